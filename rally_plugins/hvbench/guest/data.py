"""The kinds of input data for ciphers. Every guest generates the same bytes."""

from __future__ import annotations

import functools
import math
import mmap
import random

# Large enough to hide the cost of a call from Python, small enough to stay in the cache.
BUFFER_BYTES = 256 * 1024
KINDS = ("random", "text", "zeros", "picture")
_PICTURE_WIDTH = 512


def _generate_text(generator: random.Random) -> bytes:
    """Return random words with Zipf-distributed frequencies."""
    letters = "eeeeetttaaaooiinnsshhrrddllcumwfgypbvk"
    words = ["".join(generator.choices(letters, k=generator.randint(2, 9))) for _ in range(2000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return " ".join(generator.choices(words, weights, k=BUFFER_BYTES // 3)).encode()[:BUFFER_BYTES]


def _generate_picture(generator: random.Random) -> bytes:
    """Return a greyscale bitmap of smooth waves with low-amplitude noise."""
    wave = bytes(round(120 + 100 * math.sin(x / 90) * math.cos(x / 37)) for x in range(2 * _PICTURE_WIDTH))
    smooth = b"".join(wave[row : row + _PICTURE_WIDTH] for row in range(BUFFER_BYTES // _PICTURE_WIDTH))
    return bytes(level + noise % 8 for level, noise in zip(smooth, generator.randbytes(BUFFER_BYTES)))


def copy_aligned(content: bytes | memoryview) -> memoryview:
    """Return a writable, page-aligned copy of `content`, so that alignment is the same in every guest."""
    buffer = memoryview(mmap.mmap(-1, len(content), mmap.MAP_PRIVATE))
    buffer[:] = content
    return buffer


@functools.cache
def _get_doubled_buffer(kind: str) -> memoryview:
    generator = random.Random(0)
    if kind == "text":
        content = _generate_text(generator)
    elif kind == "picture":
        content = _generate_picture(generator)
    elif kind == "zeros":
        content = bytes(BUFFER_BYTES)
    else:
        content = generator.randbytes(BUFFER_BYTES)
    return copy_aligned(2 * content)


def get_chunk(kind: str, index: int = 0, length: int = BUFFER_BYTES) -> memoryview:
    """Return `length` bytes of `kind` data. The offset varies with `index`, so storage cannot deduplicate blocks."""
    start = index * 4099 % BUFFER_BYTES
    return _get_doubled_buffer(kind)[start : start + length]


@functools.cache
def get_thread_buffers(thread_index: int) -> tuple[memoryview, memoryview]:
    """Return one thread's source and sink buffers, which all cases share."""
    return copy_aligned(bytes(BUFFER_BYTES)), copy_aligned(bytes(BUFFER_BYTES))
