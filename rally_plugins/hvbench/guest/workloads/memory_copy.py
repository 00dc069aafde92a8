"""Copying between two buffers that are larger than a guest's share of the cache."""

from __future__ import annotations

import mmap
import random

from ..plan import Factors
from . import GIB, MIB, Job, with_defaults


def expand(factors: Factors) -> list[Factors]:
    """Return the case, with the default `buffer_mib`."""
    return [with_defaults("memory-copy", factors, buffer_mib=64)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "GiB"


def prepare(case: Factors) -> Job:
    """Check one copy, and return a job that copies the buffer once per step."""
    size_bytes = int(case["buffer_mib"]) * MIB
    source, sink = (memoryview(mmap.mmap(-1, size_bytes, mmap.MAP_PRIVATE)) for _ in range(2))
    # No two pages are alike, so the host cannot merge them.
    for offset in range(0, size_bytes, MIB):
        source[offset : offset + MIB] = random.Random(offset).randbytes(MIB)

    def run(steps: int) -> None:
        for _ in range(steps):
            sink[:] = source

    run(1)
    if sink.cast("Q") != source.cast("Q"):
        raise RuntimeError("the copy differs from its source")
    return Job(run, size_bytes / GIB)
