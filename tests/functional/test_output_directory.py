"""No run overwrites what another wrote."""

import json
import subprocess
import time

from tests.commands import CommandTest

TARGETS = {"a": "local", "b": "local"}


def build_run_arguments(**changes):
    arguments = dict(targets=TARGETS, algorithm="sha256", rounds=1, passes=1) | changes
    return "run", "kvm-vs-xen", "--task-args", json.dumps(arguments), "--out=out"


class OutputDirectoryTest(CommandTest):
    def read_outputs(self):
        return {path.name: path.read_text() for path in (self.home / "out").iterdir()}

    def test_a_second_run_is_refused_until_the_first_has_ended(self):
        self.set_up_rally()
        first_run = self.start("hvbench", *build_run_arguments(title="First", rounds=1000), stderr=subprocess.DEVNULL)
        while not (self.home / "out/results.json").exists():
            self.assertIsNone(first_run.poll())
            time.sleep(0.05)
        self.assertIn("another run is writing", self.call_in_process(*build_run_arguments(), status=2).stderr)
        rally_run = self.call(*self.task_command(targets=TARGETS, results="out/results.json"), status=2)
        self.assertIn("another run is writing", rally_run.stderr)
        first_run.kill()
        first_run.wait()
        self.assertEqual("First", self.stored("out/results.json")["run"]["title"])
        self.call_in_process(*build_run_arguments())
        self.assertEqual("First", self.stored("out/results.1.json")["run"]["title"])

    def test_a_later_run_keeps_the_earlier_results_and_reports(self):
        self.call_in_process(*build_run_arguments())
        first_outputs = self.read_outputs()
        self.assertCountEqual(["results.json", "report.html", "rally-report.html"], first_outputs)
        self.call_in_process(*build_run_arguments(algorithm="rot13"), status=2)
        self.assertEqual(first_outputs, self.read_outputs())
        self.call_in_process(*build_run_arguments(title="Second"))
        outputs = self.read_outputs()
        self.assertEqual(first_outputs, {name: outputs[name.replace(".", ".1.")] for name in first_outputs})
        self.assertIn("<h1>Second</h1>", outputs["report.html"])
