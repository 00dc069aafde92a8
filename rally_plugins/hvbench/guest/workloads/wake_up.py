"""A round trip between two vCPUs, each idle while it waits: two interrupts that the hypervisor must deliver."""

from __future__ import annotations

import os

from ..plan import Factors
from ..system.echo_process import create_round_trip_job
from . import Job, Needs, Unsupported, with_defaults


def expand(factors: Factors) -> list[Factors]:
    """Return the only case. This workload has no factors."""
    return [with_defaults("wake-up", factors)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "operation"


def needs(case: Factors) -> Needs:
    """Return the requirement of two vCPUs."""
    return Needs(vcpus=2)


def prepare(case: Factors) -> Job:
    """Return a job whose two processes are pinned to different vCPUs."""
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < needs(case).vcpus:
        raise Unsupported("the guest has one vCPU")
    return create_round_trip_job(cpus[0], cpus[-1])
