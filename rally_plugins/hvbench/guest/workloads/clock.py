"""Reading the clock, which leaves user space or even the guest under a poor clock source."""

from __future__ import annotations

import time

from ..plan import Factors
from . import Job, calling, with_defaults


def expand(factors: Factors) -> list[Factors]:
    """Return the only case. This workload has no factors."""
    return [with_defaults("clock", factors)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "operation"


def prepare(case: Factors) -> Job:
    """Return a job that reads the monotonic clock once per step."""
    return Job(calling(time.monotonic))
