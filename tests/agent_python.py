"""Finds the oldest Python that a guest may have."""

import functools
import os
import subprocess


@functools.cache
def _find_python_3_9():
    command = os.environ.get("HVBENCH_PYTHON_3_9", "python3.9")
    script = "import sys; assert sys.version_info[:2] == (3, 9); print(sys.executable)"
    try:
        # PYENV_VERSION activates the command if it is a pyenv shim.
        return subprocess.check_output(
            [command, "-c", script], env=os.environ | {"PYENV_VERSION": "3.9"}, text=True, stderr=subprocess.DEVNULL
        ).strip()
    except OSError, subprocess.CalledProcessError:
        return None


def require_python_3_9(test):
    """Return the path of Python 3.9. Without one, `test` fails in CI and is skipped elsewhere."""
    path = _find_python_3_9()
    if path is None:
        reason = "python3.9 is not on PATH, and HVBENCH_PYTHON_3_9 names no Python 3.9"
        if os.environ.get("CI"):
            test.fail(reason)
        test.skipTest(reason)
    return path
