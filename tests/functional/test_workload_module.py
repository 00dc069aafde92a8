"""A workload that is added as one file."""

import json
import os
import shutil
import subprocess
import sys

from tests import making
from tests.commands import CommandTest, ratio

MODULE = """
import os

from ..plan import Factors
from . import Job, Outcome, with_defaults


def expand(factors: Factors) -> list[Factors]:
    return [with_defaults("queue", factors)]


def unit(case: Factors) -> str:
    return "operation"


def prepare(case: Factors) -> Job:
    def run(steps: int) -> Outcome:
        for _ in range(steps):
            os.getppid()
        return Outcome(metrics={"messages": float(os.environ["MESSAGES"])})

    return Job(run)
"""
DECLARATION = """

def metrics(case: Factors) -> dict[str, str]:
    return {"messages": "higher"}
"""


class WorkloadModuleTest(CommandTest):
    def run_gate(self, module_source, status):
        """Run a copy of the package that has `module_source` as one more workload."""
        package = self.home / "rally_plugins" / "hvbench"
        shutil.copytree(making.ROOT / "rally_plugins" / "hvbench", package)
        for directory in ("examples", "heat_templates", "scenarios"):
            shutil.copytree(making.ROOT / directory, package / directory)
        (package / "guest" / "workloads" / "queue.py").write_text(module_source)
        arguments = dict(
            targets={
                "old": {"place": "local", "environment": {"MESSAGES": "1000"}},
                "new": {"place": "local", "environment": {"MESSAGES": "100"}},
            },
            cases=[{"workload": "queue"}],
            margins=[{"metric": "seconds", "margin": "9000%"}],
            passes=2,
        )
        command = ["rally_plugins.hvbench.cli", "run", "upgrade-gate", "--out=.", "--task-args", json.dumps(arguments)]
        environment = self.environment | {"PYTHONPATH": os.fspath(self.home)}
        process = subprocess.run(
            [sys.executable, "-m", *command],
            cwd=self.home,
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        return " ".join(self.check_status(process, status).stdout.split())

    def test_a_declared_metric_is_stored_gated_and_reported(self):
        self.assertIn("queue (messages) costs 10.000×", self.run_gate(MODULE + DECLARATION, status=1))
        self.assertEqual({"messages": "higher"}, self.stored()["run"]["cases"][0]["metrics"])
        self.assertIn("queue (messages)", (self.home / "report.html").read_text())
        # This process does not have the module.
        self.assertAlmostEqual(10, ratio(self.compared("results.json", status=1), "messages")["ratio"])

    def test_an_undeclared_metric_is_shown_and_blocks_the_pass(self):
        self.assertIn("declares no direction for the metric messages", self.run_gate(MODULE, status=3))
        self.assertAlmostEqual(0.1, ratio(self.compared("results.json", status=3), "messages")["ratio"])
        self.compared("results.json", "--margin=metric=messages:off", status=0)
