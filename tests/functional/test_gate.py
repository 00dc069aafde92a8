import signal
import subprocess
import time
from xml.etree import ElementTree

from rally_plugins.hvbench.cli.demo import HIDE_AESNI
from rally_plugins.hvbench.guest.system import machine
from tests import browser
from tests.commands import UPGRADE_GATE, CommandTest, ratio

# A margin so wide that a busy test machine cannot change the verdict.
SAME = dict(targets={"old": "local", "new": "local"}, cases=[{"workload": "syscall"}], passes=4, margin="900%")
# Rally loads these from ~/.rally/plugins, to break a run in each way that it would otherwise pass.
FAULTS = {
    "the last deletion fails": "LocalDriver.close = lambda self: ['stack hvbench-1']",
    "the last deletion raises": "LocalDriver.close = fail",
    "every iteration raises": "LocalDriver.play = fail",
    "the SLA raises": "sla.extract_results = fail",
    "results are malformed and dropped": "Compare.atomic_actions = lambda self: [{'name': 'x', 'started_at': 1}]",
    "the first result is dropped": (
        "send, calls = RoundRunner.send, itertools.count()\n"
        "RoundRunner.send = lambda *arguments: next(calls) and send(*arguments)"
    ),
}
PREAMBLE = """
import itertools
from rally_plugins.hvbench.drivers.local import LocalDriver
from rally_plugins.hvbench.plugins import sla
from rally_plugins.hvbench.plugins.runner import RoundRunner
from rally_plugins.hvbench.plugins.scenario import Compare
def fail(*_):
    raise OSError("broken on purpose")
"""


class RallyGate(CommandTest):
    def setUp(self):
        super().setUp()
        self.set_up_rally()

    def gate(self, status, **changes):
        return self.call(*self.task_command(UPGRADE_GATE, **SAME | changes), status=status)

    def test_a_pass_stops_early_and_both_doors_agree(self):
        self.assertIn("PASS: on new", self.gate(0).stderr)
        self.assertLess(len(self.stored()["rounds"]), 32)
        self.assertEqual("pass", self.compared("results.json")["verdict"])
        suites = ElementTree.fromstring(self.call("hvbench", "compare", "results.json", "--format=junit").stdout)
        self.assertEqual(("2", "0"), (suites.get("tests"), suites.get("failures")))

    def test_a_regression_fails_the_task_and_names_its_cause(self):
        if not {"aes", "sse2"} <= set(machine.read_fingerprint()[1]):
            self.skipTest("this CPU has no AES-NI to hide")
        targets = {"old": "local", "new": {"place": "local", "environment": HIDE_AESNI}}
        done = self.gate(2, targets=targets, cases=[dict(algorithm="aes", mode="gcm", key_bits=256)], margin="5%")
        self.assertRegex(done.stderr, "REGRESSION: .*aes 256-bit gcm.*Likely cause: libcrypto cpu mask")
        self.assertEqual("regression", self.compared("results.json", status=1)["verdict"])
        self.call("rally", "task", "report", "--html-static", "--out", "report.html")
        page, trouble = browser.open_page(self, self.home / "report.html", "#/HVBench.compare/output")
        self.assertIn("REGRESSION", page.frame_locator("#embeddedChart").locator(".verdict").inner_text())
        self.assertEqual([], trouble)

    def test_an_inconclusive_run_fails_the_task_and_can_be_continued(self):
        self.assertIn("INCONCLUSIVE", self.gate(2, rounds=2).stderr)
        first = self.stored()["rounds"]
        self.assertEqual("inconclusive", self.compared("results.json", status=3)["verdict"])
        self.assertIn("cannot be continued with a change of", self.gate(2, resume="results.json", passes=6).stderr)
        self.gate(0, resume="results.json")
        self.assertEqual(first, self.stored()["rounds"][:2])
        self.assertGreater(ratio(self.compared("results.json"))["n"], 2)

    def test_a_budget_of_minutes_ends_the_run(self):
        self.gate(2, minutes=0.0001)
        self.assertEqual(1, len(self.stored()["rounds"]))

    def test_a_stored_baseline_works_and_an_unreadable_one_is_refused(self):
        self.gate(0, targets={"wave": "local"}, record=True, rounds=4, results="before.json")
        after = dict(targets={"wave": "local"}, baseline_file="before.json")
        self.assertIn("PASS", self.gate(0, **after).stderr)
        self.assertIn("lacks clock", self.gate(114, **after, cases=[{"workload": "clock"}]).stdout)
        (self.home / "before.json").write_text((self.home / "before.json").read_text()[:-40])
        self.assertEqual("pass", self.compared("results.json")["verdict"])
        self.assertIn("not a usable hvbench results file", self.gate(114, **after).stdout)

    def test_each_broken_run_that_rally_would_pass_fails(self):
        (self.home / ".rally/plugins").mkdir()
        for name, fault in FAULTS.items():
            with self.subTest(name):
                (self.home / ".rally/plugins/fault.py").write_text(PREAMBLE + fault)
                self.assertNotIn("PASS", self.gate(2).stderr)

    def test_ctrl_c_fails_the_task(self):
        child = self.start(*self.task_command(UPGRADE_GATE, **SAME | {"passes": 50}), stderr=subprocess.DEVNULL)
        while not ((self.home / "results.json").exists() and self.stored()["rounds"]):
            self.assertIsNone(child.poll())
            time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        child.communicate(timeout=60)
        self.assertEqual((2, "inconclusive"), (child.returncode, self.stored()["ending"]["verdict"]))
