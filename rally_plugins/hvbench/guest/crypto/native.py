"""Calling C libraries through ctypes."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable
from typing import Any

from ..jobs import Unsupported


def load_library(*names: str) -> ctypes.CDLL:
    """Load the first of `names` that is installed. Raise Unsupported if none is."""
    for name in names:
        with contextlib.suppress(OSError):
            return ctypes.CDLL(name)
    raise Unsupported(f"{names[0]} is not installed")


def to_c_array(buffer: memoryview) -> Any:
    """Return a C array that shares the memory of `buffer` and keeps it alive."""
    return (ctypes.c_char * len(buffer)).from_buffer(buffer)


def get_c_size(data: Any) -> ctypes.c_size_t:
    """Return the length of `data` as a size_t."""
    return ctypes.c_size_t(len(data))


def chain_calls(first: Callable[[], object], second: Callable[[], bytes]) -> Callable[[], bytes]:
    """Return a function that calls `first`, then returns the result of `second`."""

    def step() -> bytes:
        first()
        return second()

    return step
