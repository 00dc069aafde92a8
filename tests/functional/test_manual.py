"""The manual's commands: run if they need no cloud, and else taken as far as the login. The lab runs more of them."""

import json
import re
import shlex
import shutil
from unittest import mock

import yaml

from rally_plugins.hvbench.cli.main import build_parser
from tests import making, manual
from tests.commands import CommandTest
from tools import write_reference

# What the pages tell the reader to have.
LOGS = {"kvm-1.log": "kvm.log", "kvm-2.log": "kvm.log", "xen-1.log": "xen.log", "xen-2.log": "xen.log"}


class Manual(CommandTest):
    def commands(self):
        for page in manual.PAGES:
            for line in manual.lines(page):
                if found := re.search(r"^(?:tools/lab/run )?(?:\.venv/bin/)?(hvbench .*?)(?: \| .*)?$", line):
                    yield found[1]
        job = yaml.safe_load(manual.blocks("pipeline.md", "yaml")[1])["hypervisor-gate"]
        yield from (line.removesuffix(" || true") for line in job["script"] + job["after_script"])

    def expand_run_arguments(self, command):
        """Return the arguments that a shell would pass to `hvbench run`."""
        return self.shell(command.replace("hvbench run", r"printf '%s\0'")).stdout.split("\0")[:-1]

    @mock.patch.multiple("rally_plugins.hvbench.experiment", QUICK_ROUNDS=1, QUICK_GATE_ROUNDS=1)
    @mock.patch("rally_plugins.hvbench.study.method.QUICK_PASSES", 1)
    def run_one_round(self, command):
        # One round cannot decide a gate.
        status = 3 if "upgrade-gate" in command else 0
        self.call_in_process("run", *self.expand_run_arguments(command), "--quick", status=status)

    def test_the_reference_is_current(self):
        self.assertEqual(write_reference.page(), write_reference.PAGE.read_text(), "run tools/write_reference.py")

    def test_every_hvbench_command_parses(self):
        commands = list(self.commands())
        self.assertGreater(len(commands), 25)
        for command in commands:
            build_parser().parse_args(shlex.split(command.partition(" > ")[0], comments=True)[1:])

    def test_commands_that_need_no_cloud_run(self):
        (self.home / "mine.yaml").write_text(manual.blocks("workloads.md", "yaml")[0])
        for name, source in LOGS.items():
            shutil.copy(making.DATA / "logs" / source, self.home / name)
        chosen = [each for each in self.commands() if re.search(r"=local|user-data|\.log|-2014", each)]
        self.assertGreater(len(chosen), 6)
        for command in chosen:
            if command.startswith("hvbench run"):
                self.run_one_round(command)
            else:
                done = self.shell(command)
                self.assertEqual(0, done.returncode, command + done.stderr)

    def test_commands_for_a_cloud_lack_only_their_login(self):
        (self.home / "gate.yaml").write_text(manual.blocks("pipeline.md", "yaml")[0])
        (self.home / "clouds.yaml").write_text(json.dumps({"clouds": {}}))
        runs = {each for each in self.commands() if each.startswith("hvbench run") and "=local" not in each}
        for command in (each for each in runs if "baseline_file" not in each):
            done = self.call_in_process("check", *self.expand_run_arguments(command), status=2)
            self.assertRegex(done.stderr, "no OpenStack credentials|credentials are missing|has no cloud", command)
