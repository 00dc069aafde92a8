"""Direct I/O at random offsets in a file on the guest's root disk, one request at a time."""

from __future__ import annotations

import functools
import itertools
import mmap
import os
import random

from ..plan import Factors
from ..system import scratch_files
from . import MIB, Job, Needs, require, with_defaults

_OPERATIONS = ("read", "write", "fsync")
_BLOCK_KIB = (4, 8, 16, 32, 64, 128, 256, 512, 1024)
_FILE_BYTES = 64 * MIB


def expand(factors: Factors) -> list[Factors]:
    """Return a case for each selected operation."""
    cases = [with_defaults("disk", factors, operation=operation, block_kib=4) for operation in _OPERATIONS]
    require("disk operation", cases[0]["operation"], _OPERATIONS)
    require("disk block_kib", cases[0]["block_kib"], _BLOCK_KIB)
    return cases


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "operation"


def needs(case: Factors) -> Needs:
    """Return the disk space of the test file."""
    return Needs(disk_bytes=_FILE_BYTES)


@functools.cache
def _get_test_file() -> tuple[int, memoryview]:
    """Return an unlinked file, fully written so that no request hits a hole, and a buffer aligned for direct I/O."""
    descriptor = scratch_files.create_file(os.O_DIRECT)
    buffer = memoryview(mmap.mmap(-1, MIB, mmap.MAP_PRIVATE))
    for offset in range(0, _FILE_BYTES, MIB):
        buffer[:] = random.Random(offset).randbytes(MIB)
        os.pwrite(descriptor, buffer, offset)
    os.fsync(descriptor)
    os.preadv(descriptor, [buffer], 0)
    if bytes(buffer) != random.Random(0).randbytes(MIB) or os.fstat(descriptor).st_size != _FILE_BYTES:
        raise RuntimeError("the data read from the disk differs from the data written")
    return descriptor, buffer


def prepare(case: Factors) -> Job:
    """Return a job that reads or writes one block per step."""
    descriptor, buffer = _get_test_file()
    block_bytes = int(case["block_kib"]) * 1024
    block = [buffer[:block_bytes]]
    block_offsets = range(0, _FILE_BYTES, block_bytes)
    offsets = itertools.cycle(random.Random(0).sample(block_offsets, len(block_offsets)))
    transfer = os.preadv if case["operation"] == "read" else os.pwritev
    should_sync = case["operation"] == "fsync"

    def run(steps: int) -> None:
        for offset in itertools.islice(offsets, steps):
            if transfer(descriptor, block, offset) != block_bytes:
                raise RuntimeError("short read or write: the disk transferred less than block_kib")
            if should_sync:
                os.fsync(descriptor)

    return Job(run)
