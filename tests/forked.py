"""Runs an installed command in a fork of a process that has already imported the large libraries.

A new `rally` process spends about three seconds on imports. Neither Rally nor hvbench is imported in advance, so
each command still loads its plugins and reads its configuration.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "alembic.command",
        "jsonschema",
        "keystoneauth1.identity",
        "kubernetes.client.api.core_v1_api",
        "matplotlib.figure",
        "oslo_db.sqlalchemy.session",
        "paramiko",
        "rich.progress",
        "scipy.special",
        "tests.forked",
    ]
)


def _execute_script(command, directory, environment, output_directory):
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(Path(output_directory, name), os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    sys.argv = command
    runpy.run_path(command[0], run_name="__main__")


def run_forked(command, directory, environment, timeout):
    """Return the CompletedProcess of the Python script and arguments in `command`."""
    with tempfile.TemporaryDirectory() as output_directory:
        process = _CONTEXT.Process(target=_execute_script, args=(command, directory, environment, output_directory))
        process.start()
        try:
            process.join(timeout)
            if process.exitcode is None:
                raise subprocess.TimeoutExpired(command, timeout)
        finally:
            process.terminate()
            process.join()
        outputs = (Path(output_directory, name).read_text() for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(command, process.exitcode, *outputs)
