"""The packed agent, run as a process by the oldest and the newest Python that a guest may have."""

import platform
import shlex
import subprocess
import sys
import unittest
from unittest import mock

from rally_plugins.hvbench.drivers.waiting import never
from rally_plugins.hvbench.experiment import Budget, Experiment
from rally_plugins.hvbench.guest import boot
from rally_plugins.hvbench.protocol.bundle import collect_agent_sources
from rally_plugins.hvbench.study.cases import workload_names
from rally_plugins.hvbench.study.study import CLOUD_WORKLOADS
from rally_plugins.hvbench.study_loading import load_study
from tests import making
from tests.agent_python import require_python_3_9

# A Python has these only if it was built against a recent C library.
OPTIONAL_FUNCTIONS = ("memfd_create", "pidfd_open", "eventfd", "getrandom", "copy_file_range", "splice", "unshare")
LAUNCHER = f"""
import os, runpy, sys
for name in {OPTIONAL_FUNCTIONS}:
    vars(os).pop(name, None)
runpy.run_path(sys.argv[-1], run_name="__main__")
"""
CASES_WITH_FACTORS = [
    dict(workload="cipher", algorithm=["aes", "twofish", "chacha20-poly1305"], key_bits=256),
    dict(workload="cipher", algorithm=["sha256", "ed25519", "x25519"]),
    dict(workload="cipher", algorithm="rsa", key_bits=1024),
    dict(workload="cipher", algorithm="aes", key_bits=128, source="file", size="1MiB", threads=2),
    dict(workload="command", name="json", script="""echo '{"a": {"9.0": 2}}'""", metrics="n:lower=a.9.0"),
    dict(workload="exchange", phase="handshake", cipher=["rsa", "tls"], key_bits=1024),
    dict(workload="exchange", phase="request", cipher=["aes", "tls"]),
    dict(workload="transfer", algorithm="aes", size="1MiB", disk="1MiB"),
]


class AgentPythonTest(unittest.TestCase):
    def assert_every_workload_runs(self, python, expected_version):
        directory = making.folder(self)
        launcher = directory / "python"
        launcher.write_text(f'#!/bin/sh\nexec {shlex.join([python, "-I", "-c", LAUNCHER])} "$@"\n')
        launcher.chmod(0o755)
        other_workloads = (
            set(workload_names()) - {case["workload"] for case in CASES_WITH_FACTORS} - set(CLOUD_WORKLOADS)
        )
        cases = [*CASES_WITH_FACTORS, {"workload": sorted(other_workloads)}]
        study = load_study(dict(targets={"guest": "local"}, record=True, cases=cases, passes=1, slice_seconds=0.005))
        experiment = Experiment(study, Budget(1), directory / "results.json", None, making.options(), never)
        with mock.patch.object(sys, "executable", str(launcher)):
            (guest,) = experiment.play_round().guests
        self.assertEqual(("", []), (guest.error, guest.unmeasured_cases))
        self.assertTrue(guest.facts["python"].startswith(expected_version), guest.facts["python"])
        measured_cases = [series.case for series in guest.series if series.samples]
        self.assertEqual(list(range(len(experiment.results.run.cases))), measured_cases)

    def test_every_local_workload_runs_on_python_3_9(self):
        self.assert_every_workload_runs(require_python_3_9(self), "3.9.")

    def test_every_local_workload_runs_on_the_controllers_python(self):
        self.assert_every_workload_runs(sys.executable, platform.python_version())

    def test_every_packed_module_imports_on_python_3_9(self):
        python, directory = require_python_3_9(self), making.folder(self)
        modules = []
        for path, source in collect_agent_sources(workload_names()).items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_text(source)
            modules.append(path.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
        self.assertIn(f"{boot.PACKAGE}.guest.workloads.migration", modules)
        process = subprocess.run(
            [python, "-S", "-c", f"import {', '.join(modules)}"], cwd=directory, capture_output=True, text=True
        )
        self.assertEqual((0, ""), (process.returncode, process.stderr))
