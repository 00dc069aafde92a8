"""What a workload gives the agent to time. Workload modules import these from their package."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .plan import Factors

_heartbeat: Callable[[], object] = tuple


def set_heartbeat(heartbeat: Callable[[], object]) -> None:
    """Make `keep_alive` call `heartbeat`."""
    global _heartbeat
    _heartbeat = heartbeat


def keep_alive() -> None:
    """Let the agent report. A long step calls this every second."""
    _heartbeat()


class Unsupported(Exception):
    """This guest cannot run the case. It is skipped; any other exception fails it."""


class Outcome(NamedTuple):
    """The optional results of one call of `Job.run`."""

    parts: dict[str, float] = {}  # noqa: RUF012
    """The slice's wall time, split by what it was spent on."""
    metrics: dict[str, float] = {}  # noqa: RUF012
    """The workload's own measurements, by name."""


class Job(NamedTuple):
    """A case that is ready to be timed."""

    run: Callable[[int], Outcome | None]
    """Runs the given number of steps, and raises if one fails."""
    work: float = 1
    """One step's share of the case's stated work."""
    resolved: Factors = {}  # noqa: RUF012
    """Factors that only the guest can resolve, such as the engine behind `auto`."""
    facts: dict[str, str] = {}  # noqa: RUF012
    """Additions to the guest's fingerprint."""
    children: Sequence[int] = ()
    """The IDs of running processes whose CPU time counts towards the job."""
    whole: int = 1
    """A trial runs a multiple of this many steps, in as many slices as that needs."""
    before: Callable[[], Iterator[None]] | None = None
    """Untimed setup before each trial. It yields often, so that the agent can report and stay within its time slot."""
    after: Callable[[], None] | None = None
    """Untimed checks after each trial."""
    pause: Callable[[], float] | None = None
    """If set, each step is a sample of its own. It is due after this many seconds, and timed from then."""
