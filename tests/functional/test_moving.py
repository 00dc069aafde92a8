import json

from tests import browser
from tests.commands import CommandTest, ratio


class Moving(CommandTest):
    def run_task(self, task, **task_args):
        options = ("--target=a=local", "--target=b=local", "--quick", "--out=.")
        self.call_in_process("run", task, *options, "--task-args", json.dumps(task_args | {"rounds": 2}))
        self.assertEqual(2, ratio(document := self.compared("results.json"))["n"])
        page, trouble = browser.open_page(self, self.home / "report.html")
        self.assertEqual([], trouble)
        return document, page.locator("body").text_content()

    def test_exchange_gets_a_factorial_analysis_of_each_phase(self):
        _, text = self.run_task("exchange", clients=[1, 2])
        for phrase in ("For each handshake.", "For each request.", "target:cipher:key_bits:clients", "RT3", "Q-Q"):
            self.assertIn(phrase, text)

    def test_transfer_gets_overheads_and_a_fit_and_its_memory_does_not_grow(self):
        document, text = self.run_task("transfer", algorithm=["none", "aes"], size=["4MiB", "256MiB"], disk="none")
        self.assertIn("Over the clear transfer", text)
        costs = [each for each in document["studies"]["cpu_costs"] if each["metric"] == "sender_cpu_seconds"]
        self.assertEqual([True] * 4, [each["fitted"] for each in costs])
        self.assertLess(self.stored()["rounds"][0]["guests"][0]["peak_memory_bytes"], 100e6)
