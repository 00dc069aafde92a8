"""Waiting that has a deadline, and that the operator can stop."""

import contextlib
import time
from collections.abc import Callable, Iterator

from ..errors import Interrupted
from ..model.records import Phase

StopReason = Callable[[], str]
"""Says why the run must stop, or nothing."""


def never() -> str:
    return ""


def pause(seconds: float, stop: StopReason) -> None:
    end = time.monotonic() + seconds
    while not (reason := stop()):
        if time.monotonic() >= end:
            return
        time.sleep(max(0.0, min(0.1, end - time.monotonic())))
    raise Interrupted(reason)


class Deadline:
    def __init__(self, awaited: str, seconds: float, option: str) -> None:
        self.end = time.monotonic() + seconds
        self.message = f"waited {seconds:.0f} s for {awaited}; [hvbench] {option} in rally.conf extends the wait"

    @property
    def passed(self) -> bool:
        return time.monotonic() > self.end


@contextlib.contextmanager
def phase(name: str, phases: list[Phase]) -> Iterator[None]:
    started = time.time()
    try:
        yield
    finally:
        phases.append(Phase(name, started, time.time()))
