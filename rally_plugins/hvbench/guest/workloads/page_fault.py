"""Faulting in a new 4 KiB page, and releasing it."""

from __future__ import annotations

import contextlib
import mmap
import resource

from ..plan import Factors
from . import Job, Unsupported, with_defaults

_PAGE_COUNT = 1024


def expand(factors: Factors) -> list[Factors]:
    """Return the only case. This workload has no factors."""
    return [with_defaults("page-fault", factors)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "operation"


def prepare(case: Factors) -> Job:
    """Check that every page faults, and return a job that touches and releases the pages."""
    memory = mmap.mmap(-1, _PAGE_COUNT * mmap.PAGESIZE, mmap.MAP_PRIVATE)
    # A kernel without huge pages rejects the advice.
    with contextlib.suppress(OSError):
        memory.madvise(mmap.MADV_NOHUGEPAGE)
    marks = b"\1" * _PAGE_COUNT

    def run(steps: int) -> None:
        for _ in range(steps):
            memory[:: mmap.PAGESIZE] = marks
            memory.madvise(mmap.MADV_DONTNEED)

    initial_faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    run(2)
    if resource.getrusage(resource.RUSAGE_SELF).ru_minflt - initial_faults < 2 * _PAGE_COUNT:
        raise Unsupported("this kernel does not fault on each page")
    return Job(run, _PAGE_COUNT)
