"""A round trip between two processes on one vCPU: two context switches."""

from __future__ import annotations

import os

from ..plan import Factors
from ..system.echo_process import create_round_trip_job
from . import Job, with_defaults


def expand(factors: Factors) -> list[Factors]:
    """Return the only case. This workload has no factors."""
    return [with_defaults("context-switch", factors)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "operation"


def prepare(case: Factors) -> Job:
    """Return a job whose two processes are pinned to the same vCPU."""
    cpu = min(os.sched_getaffinity(0))
    return create_round_trip_job(cpu, cpu)
