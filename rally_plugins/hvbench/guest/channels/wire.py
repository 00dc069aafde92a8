"""The console's wire format: messages in numbered, checksummed frames.

A frame is `hvb1:NUMBER:LAST:BASE64:CRC;`. Frames up to one with LAST set form a batch: a deflated JSON list of
messages. Frames are short because a kernel message inside one corrupts all of it.
"""

from __future__ import annotations

import base64
import json
import re
import zlib
from collections.abc import Iterator

_CHUNK_CHARACTERS = 320
FRAME_PATTERN = re.compile(r"hvb1:([0-9]{1,9}):([01]):([A-Za-z0-9+/=]{1,%d}):([0-9a-f]{8});" % _CHUNK_CHARACTERS)  # noqa: UP031
BOOT_PATTERN = re.compile(r"hvb1-boot:([0-9]{1,15});")


def format_boot_line(seed: int) -> str:
    """Return the line that gives the checksum seed to a reader that has no plan."""
    return f"hvb1-boot:{seed};"


def compute_checksum(seed: int, number: int, last: bool, chunk: str) -> str:
    """Return a frame's CRC-32, salted with `seed`, in hexadecimal."""
    return format(zlib.crc32(f"{seed}:{number}:{last:d}:{chunk}".encode()), "08x")


def encode_batch(seed: int, first: int, messages: list[list[object]]) -> list[str]:
    """Return the frames of one batch, numbered from `first`."""
    text = base64.b64encode(zlib.compress(json.dumps(messages, separators=(",", ":")).encode())).decode()
    frames = []
    for number, start in enumerate(range(0, len(text), _CHUNK_CHARACTERS), first):
        chunk = text[start : start + _CHUNK_CHARACTERS]
        last = start + _CHUNK_CHARACTERS >= len(text)
        frames.append(f"hvb1:{number}:{last:d}:{chunk}:{compute_checksum(seed, number, last, chunk)};")
    return frames


def iter_intact_frames(seed: int, text: str) -> Iterator[tuple[int, bool, str]]:
    """Yield the number, LAST flag and chunk of each frame in `text` whose checksum is valid."""
    for number, last, chunk, crc in FRAME_PATTERN.findall(text):
        if compute_checksum(seed, int(number), last == "1", chunk) == crc:
            yield int(number), last == "1", chunk
