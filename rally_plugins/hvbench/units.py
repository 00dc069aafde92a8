"""Amounts of data as people write them. KB is 1000 bytes, and KiB 1024. The agent uses this too, on Python 3.9."""

from __future__ import annotations

import re

MIB, GIB = 2**20, 2**30
_SIZE_PATTERN = re.compile(r"(\d{1,15})(?:[.,](\d{1,15}))?\s*(?:([kmgt])(i?))?b", re.IGNORECASE)
_BYTES_BY_UNIT = {
    f"{prefix}{infix}B": base**power
    for power, prefix in enumerate("KMGT", 1)
    for infix, base in (("i", 1024), ("", 1000))
}


def parse_size(level: object) -> int | None:
    """Return the bytes in a size such as `4.77GiB`, or None if `level` is no size. An integer counts bytes."""
    if isinstance(level, int):
        return level
    match = _SIZE_PATTERN.fullmatch(str(level).strip())
    if not match:
        return None
    whole, fraction, prefix, infix = match.groups("")
    unit_bytes = _BYTES_BY_UNIT.get(f"{prefix.upper()}{infix.lower()}B", 1)
    return int(int(whole + fraction) * unit_bytes // 10 ** len(fraction))


def format_size(size_bytes: int) -> str:
    """Return the shortest spelling that means exactly `size_bytes`."""
    spellings = [
        f"{round(size_bytes / unit_bytes, 2):g}{unit}"
        for unit, unit_bytes in _BYTES_BY_UNIT.items()
        if size_bytes >= unit_bytes
    ]
    return min((text for text in [*spellings, f"{size_bytes}B"] if parse_size(text) == size_bytes), key=len)
