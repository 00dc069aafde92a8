"""The cheapest system call: what entering and leaving the kernel costs, mitigations included."""

from __future__ import annotations

import os

from ..plan import Factors
from . import Job, calling, with_defaults


def expand(factors: Factors) -> list[Factors]:
    """Return the only case. This workload has no factors."""
    return [with_defaults("syscall", factors)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "operation"


def prepare(case: Factors) -> Job:
    """Return a job that calls getppid once per step."""
    return Job(calling(os.getppid))
