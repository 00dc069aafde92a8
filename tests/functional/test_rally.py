import contextlib
import json
import signal
import sqlite3
import subprocess
import time

from tests import browser
from tests.commands import KVM_VS_XEN, CommandTest, ratio

SMALL = dict(targets={"one": "local", "two": "local"}, algorithm="des", rounds=2, passes=2)


class RallyTask(CommandTest):
    def setUp(self):
        super().setUp()
        self.set_up_rally()

    def edited_task(self, old, new):
        text = KVM_VS_XEN.read_text()
        self.assertIn(old, text)
        (self.home / "task.yaml").write_text(text.replace(old, new))
        return "task.yaml"

    def test_a_task_whose_results_rally_cannot_store_does_not_pass(self):
        with contextlib.closing(sqlite3.connect(self.home / "rally.sqlite")) as database:
            database.execute("CREATE TRIGGER full BEFORE INSERT ON workloaddata BEGIN SELECT RAISE(FAIL, 'full'); END")
            # Rally's own printing may then crash.
            self.call(*self.task_command(**SMALL), status=(1, 2))
            self.assertEqual([(0,)], database.execute("SELECT pass_sla FROM tasks").fetchall())
        self.assertEqual(2, len(self.stored()["rounds"]))

    def test_a_task_gives_atomics_a_results_file_and_a_report(self):
        done = self.call(*self.task_command(**SMALL | {"results": None}))
        self.assertRegex(done.stdout, r"\| two: des 64-bit cbc encrypt libcrypto \(GiB\) +\| \d+\.\d+ ")
        (path,) = (self.home / ".rally/hvbench").iterdir()
        self.assertIn(str(path), done.stderr)
        self.assertEqual(2, ratio(self.compared(path))["n"])

        self.call("rally", "task", "report", "--html-static", "--out", "report.html")
        page, trouble = browser.open_page(self, self.home / "report.html", "#/HVBench.compare/output")
        frame = page.frame_locator("#embeddedChart")
        self.assertIn("over 2 cases", frame.locator(".answer").first.inner_text())
        self.assertEqual(3, frame.locator("figure svg").count())
        self.assertIn("des decrypt", frame.locator("table", has_text="Each case").inner_text())
        page.wait_for_function("embeddedChart.offsetHeight >= embeddedChart.contentDocument.body.offsetHeight")
        page.get_by_text("Per iteration").click()
        page.get_by_role("cell", name="one-1").wait_for()
        self.assertEqual([], trouble)

    def test_an_unknown_cipher_is_refused_by_name(self):
        done = self.call(*self.task_command(**SMALL | {"algorithm": "rot13"}), status=114)
        self.assertIn("unknown cipher 'rot13'", done.stdout)

    def test_a_cloud_target_without_a_cloud_says_what_to_do(self):
        done = self.call(*self.task_command(image="debian", flavor="small"), status=114)
        self.assertIn("rally env create", done.stdout)

    def test_a_task_without_our_runner_or_sla_is_refused(self):
        for old, new, message in [
            ("hvbench_rounds", "serial", "use the runner"),
            ("hvbench_complete: {}", "failure_rate: {max: 100}", "add the SLA"),
        ]:
            self.assertIn(
                message, self.call(*self.task_command(self.edited_task(old, new), **SMALL), status=114).stdout
            )

    def test_a_broken_guest_fails_the_task_and_its_text_stays_text(self):
        # The loader prints the path of a library that it cannot load.
        folder = self.home / "<img src=x onerror=broken()>"
        folder.mkdir()
        (folder / "libc.so.6").write_text("not a library")
        targets = {"one": "local", "<b>two": {"place": "local", "environment": {"LD_LIBRARY_PATH": str(folder)}}}
        self.call(*self.task_command(**SMALL | {"targets": targets}), status=2)
        self.assertEqual(1, len(self.stored()["rounds"]))
        self.call("rally", "task", "report", "--html-static", "--out", "report.html")
        page, trouble = browser.open_page(self, self.home / "report.html", "#/HVBench.compare/output")
        self.assertIn("<img src=x", page.frame_locator("#embeddedChart").locator(".warnings").inner_text())
        self.assertEqual([], trouble)

    def test_a_name_that_would_end_rallys_script_is_refused(self):
        done = self.call(*self.task_command(**SMALL | {"targets": {"a": "local", "</Script>": "local"}}), status=114)
        self.assertIn("would break Rally's own report", done.stdout)

    def test_signals_and_abort_fail_the_task_and_keep_finished_rounds(self):
        for how in (signal.SIGINT, signal.SIGTERM, "abort"):
            name = f"{how}.json"
            child = self.start(
                *self.task_command(**SMALL | {"rounds": 1000, "results": name}), stderr=subprocess.DEVNULL
            )
            while not ((self.home / name).exists() and self.stored(name)["rounds"]):
                self.assertIsNone(child.poll())
                time.sleep(0.05)
            self.call("rally", "task", "abort") if how == "abort" else child.send_signal(how)
            child.communicate(timeout=60)
            self.assertEqual(2, child.returncode)
            self.assertRegex(json.dumps(self.stored(name)["ending"]), "interrupted by SIG|aborted")
            self.assertGreaterEqual(ratio(self.compared(name))["n"], 1)
