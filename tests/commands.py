"""The real `rally` and `hvbench` commands, each test with a home and a database of its own."""

import contextlib
import functools
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from rally_plugins.hvbench.cli.main import main
from tests import making
from tests.forked import run_forked

BIN = Path(sys.executable).parent
KVM_VS_XEN = making.ROOT / "scenarios" / "kvm-vs-xen.yaml"
UPGRADE_GATE = KVM_VS_XEN.with_name("upgrade-gate.yaml")


@functools.cache
def _get_database_template_directory():
    """Return a directory that lasts as long as this process."""
    return tempfile.TemporaryDirectory()


class CommandTest(unittest.TestCase):
    login = {}  # noqa: RUF012

    def setUp(self):
        self.home = making.folder(self)
        (self.home / ".rally").mkdir()
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(("OS_", "RALLY_"))}
        self.environment |= {"HOME": str(self.home), "MPLCONFIGDIR": str(BIN.parent / "matplotlib"), **self.login}
        self.configure()

    def shell(self, script):
        environment = self.environment | {"PATH": f"{BIN}:{self.environment['PATH']}"}
        return subprocess.run(["bash", "-ec", script], cwd=self.home, env=environment, capture_output=True, text=True)

    def configure(self, **options):
        lines = ["[database]", f"connection = sqlite:///{self.home}/rally.sqlite", "[hvbench]"]
        lines += [f"{name} = {value}" for name, value in options.items()]
        (self.home / ".rally" / "rally.conf").write_text("\n".join(lines))

    def start(self, program, *arguments, **streams):
        child = subprocess.Popen(
            [BIN / program, *map(str, arguments)],
            cwd=self.home,
            env=self.environment,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        )
        self.addCleanup(child.communicate)
        self.addCleanup(child.terminate)
        return child

    def call(self, program, *arguments, status=0):
        command = [str(BIN / program), *map(str, arguments)]
        return self.check_status(run_forked(command, self.home, self.environment, timeout=1500), status)

    def check_status(self, process, status):
        expected = status if isinstance(status, tuple) else (status,)
        self.assertIn(process.returncode, expected, process.stdout[-3000:] + process.stderr[-3000:])
        return process

    @contextlib.contextmanager
    def isolate_process(self):
        """Give this process the home, directory and environment that the test's commands get."""
        with mock.patch.dict(os.environ, self.environment, clear=True), contextlib.chdir(self.home):
            try:
                yield
            finally:
                if "rally.common.db" in sys.modules:
                    sys.modules["rally.common.db"].engine_reset()

    def call_in_process(self, *arguments, status=0):
        """Call `hvbench` without the seconds that a new process takes to import Rally."""
        stdout, stderr = io.StringIO(), io.StringIO()
        with self.isolate_process(), contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
            exit_code = main([*map(str, arguments)])
        process = subprocess.CompletedProcess(arguments, exit_code, stdout.getvalue(), stderr.getvalue())
        return self.check_status(process, status)

    def set_up_rally(self, *env_options):
        """Create a database and an environment. One without a cloud is created once, and then copied."""
        template = Path(_get_database_template_directory().name)
        files = ("rally.sqlite", ".rally/globals")
        if not env_options and any(template.iterdir()):
            for name in files:
                shutil.copy(template / Path(name).name, self.home / name)
            return
        self.call("rally", "db", "create")
        self.call("rally", "env", "create", "--name", "test", *env_options)
        if not env_options:
            for name in files:
                shutil.copy(self.home / name, template)

    def task_command(self, task=KVM_VS_XEN, **task_args):
        return "rally", "task", "start", task, "--task-args", json.dumps({"results": "results.json"} | task_args)

    def stored(self, name="results.json"):
        return json.loads((self.home / name).read_text())

    def compared(self, *arguments, status=0):
        return json.loads(self.call_in_process("compare", *arguments, "--format", "json", status=status).stdout)


def ratio(document, metric="seconds", **scope):
    (found,) = (each for each in document["comparisons"] if (each["metric"], each["scope"]) == (metric, scope))
    return found
