"""Arithmetic that keeps one vCPU busy and touches nothing else."""

from __future__ import annotations

from ..plan import Factors
from . import Job, calling, with_defaults


def expand(factors: Factors) -> list[Factors]:
    """Return the only case. This workload has no factors."""
    return [with_defaults("spin", factors)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "operation"


def prepare(case: Factors) -> Job:
    """Return a job that computes one modular exponentiation per step."""
    return Job(calling(lambda: pow(3, 2**256, 2**521 - 1)))
