"""A scripted user, who runs short commands with pauses between them."""

from __future__ import annotations

import itertools
import os
import random
import subprocess

from ..plan import Factors
from . import Job, Outcome, with_defaults

# Lists, reads a file, lists processes, and starts small programs. Every image has these.
_COMMANDS = ("ls -l /etc", "cat /etc/passwd", "grep -s State /proc/[0-9]*/status; true", "date", "uname -a | wc -c")


def expand(factors: Factors) -> list[Factors]:
    """Return the case, with the default `pause_ms` and `timeout_ms`."""
    return [with_defaults("shell", factors, pause_ms=40, timeout_ms=2000)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "command"


def prepare(case: Factors) -> Job:
    """Return a job that runs one command per sample, after a random pause."""
    commands = itertools.cycle(_COMMANDS)
    # With identical pauses, users would either always or never collide.
    generator = random.Random(os.urandom(8))

    def run(steps: int) -> Outcome:
        try:
            # Reading the output to EOF detects the exit immediately, whereas a wait with a timeout would poll.
            subprocess.run(
                next(commands), shell=True, check=True, capture_output=True, timeout=int(case["timeout_ms"]) / 1000
            )
        except subprocess.TimeoutExpired:
            return Outcome(metrics={"timeouts": 1})
        return Outcome()

    for _ in _COMMANDS:
        run(1)
    return Job(run, pause=lambda: generator.uniform(0, 2) * int(case["pause_ms"]) / 1000)
