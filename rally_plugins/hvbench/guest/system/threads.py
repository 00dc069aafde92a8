"""Runs a case's threads concurrently. The engines release the GIL while they work."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

_T = TypeVar("_T")


@functools.cache
def _get_executor(size: int) -> Executor:
    """Return a cached executor: a new thread starts on its parent's vCPU, and the kernel is slow to migrate it."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(size)


def run_concurrently(functions: Sequence[Callable[[int], _T]], steps: int) -> list[_T]:
    """Call each of `functions` with `steps`, the first in this thread, and return their results."""
    futures = [_get_executor(len(functions) - 1).submit(function, steps) for function in functions[1:]]
    try:
        first_result = functions[0](steps)
    finally:
        # Wait even after a failure, so that no thread runs during another case's slice.
        for future in futures:
            future.exception()
    return [first_result, *(future.result() for future in futures)]
