"""The load of a guest during live migration: it encrypts, and dirties its memory at a constant rate."""

from __future__ import annotations

import mmap
import time

from .. import data
from ..crypto import checks, ciphers, libcrypto
from ..data import BUFFER_BYTES
from ..plan import Factors
from ..system import machine
from . import GIB, MIB, Job, Needs, Outcome, with_defaults

_CIPHER = ciphers.find_cipher({"algorithm": "aes", "mode": "ctr"})
_FILLED_MEMORY_FRACTION = 0.5
_PAGES_PER_CHUNK = BUFFER_BYTES // mmap.PAGESIZE
# Catching up after a pause must not look like another.
_MAX_CHUNKS_PER_STEP = 16


def expand(factors: Factors) -> list[Factors]:
    """Return the case, with the default `dirty_mib_per_s`."""
    return [with_defaults("migration", factors, dirty_mib_per_s=16)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "migration"


def needs(case: Factors) -> Needs:
    """Return the requirement that the case runs outside a guest group."""
    return Needs(alone=True)


class MigrationLoad:
    """Encrypts and dirties memory, and records the longest gap between two steps."""

    def __init__(self, bytes_per_second: int, chunk_count: int) -> None:
        self.chunk_count = chunk_count
        self.chunks_per_second = bytes_per_second / BUFFER_BYTES
        # The hypervisor would skip zero pages.
        self.memory = mmap.mmap(-1, chunk_count * BUFFER_BYTES, mmap.MAP_PRIVATE)
        for index in range(chunk_count):
            self.memory.write(data.get_chunk("random", index))
        self.memory[:: mmap.PAGESIZE] = bytes(chunk_count * _PAGES_PER_CHUNK)
        self.encrypt = libcrypto.create_stream(_CIPHER, _CIPHER.answers[256], True).bind(
            data.get_chunk("random"), data.get_thread_buffers(0)[1]
        )
        self.dirtied_chunks = 0
        self.start_time = self.last_time = 0.0

    def _dirty_next_chunk(self) -> None:
        """Write to each page of the next chunk. A page holds its write count, so a stale one is detected."""
        sweep, chunk_index = divmod(self.dirtied_chunks, self.chunk_count)
        pages = slice(chunk_index * BUFFER_BYTES, (chunk_index + 1) * BUFFER_BYTES, mmap.PAGESIZE)
        if self.memory[pages] != bytes([sweep % 256]) * _PAGES_PER_CHUNK:
            raise RuntimeError("a page of memory lost a write")
        self.memory[pages] = bytes([(sweep + 1) % 256]) * _PAGES_PER_CHUNK
        self.dirtied_chunks += 1

    def run(self, steps: int) -> Outcome:
        """Run `steps` steps, and report the longest as `pause_seconds`."""
        if not self.start_time:
            self.start_time = self.last_time = time.monotonic()
        max_gap = 0.0
        for _ in range(steps):
            self.encrypt()
            due_chunks = int((self.last_time - self.start_time) * self.chunks_per_second) - self.dirtied_chunks
            for _ in range(min(_MAX_CHUNKS_PER_STEP, due_chunks)):
                self._dirty_next_chunk()
            previous_time, self.last_time = self.last_time, time.monotonic()
            max_gap = max(max_gap, self.last_time - previous_time)
        return Outcome(metrics={"pause_seconds": round(max_gap, 6)})


def _check_cipher() -> None:
    checks.check_bulk_cipher(libcrypto, _CIPHER, 256, data.get_chunk("random", 0, 4096))


def prepare(case: Factors) -> Job:
    """Fill part of the free memory, and return the job that dirties it."""
    _check_cipher()
    load = MigrationLoad(
        int(case["dirty_mib_per_s"]) * MIB,
        int(_FILLED_MEMORY_FRACTION * machine.read_free_memory_bytes()) // BUFFER_BYTES,
    )
    return Job(load.run, BUFFER_BYTES / GIB, facts={"engine libcrypto": libcrypto.get_version()}, after=_check_cipher)
