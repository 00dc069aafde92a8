"""The workload interface. Each module here is one workload, and only those that a task uses are sent to the guest.

A workload defines the three functions of `Workload`, and may define `needs(case) -> Needs`. One that returns
`Outcome.metrics` also defines `metrics(case) -> dict[str, str]`, with the better direction: `higher` or `lower`.
"""

from __future__ import annotations

import collections
import importlib
import itertools
from collections.abc import Callable, Collection
from typing import NamedTuple, Protocol, cast

from ...units import GIB as GIB
from ...units import MIB as MIB
from ..jobs import Job as Job
from ..jobs import Outcome as Outcome
from ..jobs import Unsupported as Unsupported
from ..jobs import keep_alive as keep_alive
from ..plan import Factors


class Needs(NamedTuple):
    """A case's resource and scheduling requirements."""

    vcpus: int = 1
    disk_bytes: int = 0
    seconds: float = 0
    """An estimate of the shortest possible trial, where that may be longer than a slice."""
    step_seconds: float = 0
    """The longest that one step can take, where that is too long for an ordinary time slot."""
    alone: bool = False
    """Whether the case cannot be interrupted at the end of a guest group's time slot."""


class Workload(Protocol):
    """The functions that a workload module defines."""

    def expand(self, factors: Factors) -> list[Factors]:
        """Return the cases for a task's `factors`, on the driver. Raise ValueError for an invalid one."""

    def unit(self, case: Factors) -> str:
        """Return the unit of the case's work, such as `GiB` or `operation`."""

    def prepare(self, case: Factors) -> Job:
        """Check in the guest that `case` gives correct results, and return its job."""


def load_workload(name: str) -> Workload:
    """Import and return the workload called `name`."""
    return cast(Workload, importlib.import_module("." + name.replace("-", "_"), __name__))


def get_needs(case: Factors) -> Needs:
    """Return the requirements of `case`, or the defaults if its workload declares none."""
    workload = load_workload(str(case["workload"]))
    if not hasattr(workload, "needs"):
        return Needs()
    return cast(Needs, workload.needs(case))


def get_metric_directions(case: Factors) -> dict[str, str]:
    """Return the direction of each metric that the workload of `case` declares."""
    workload = load_workload(str(case["workload"]))
    if not hasattr(workload, "metrics"):
        return {}
    return dict(workload.metrics(case))


def method(name: str, version: int) -> dict[str, str]:
    """Return the fact that versions a measurement method.

    Report it when a change to a workload alters its times, so that no gate attributes the change to the host.
    """
    return {f"method {name}": str(version)}


def require(what: str, value: object, known: Collection[object]) -> None:
    """Raise ValueError, naming `what` and the choices, unless `value` is in `known`."""
    if value not in known:
        choices = f"choose from {', '.join(map(str, known))}" if known else "leave it out"
        raise ValueError(f"unknown {what} {value!r}; {choices}")


def with_defaults(workload: str, factors: Factors, **defaults: str | int) -> Factors:
    """Return `factors` merged over `defaults`.

    Raise ValueError for a factor that has no default, and for a numeric one that is not a positive integer.
    """
    for name, level in factors.items():
        require(f"{workload} factor", name, defaults)
        if isinstance(defaults[name], int) and not (isinstance(level, int) and level > 0):
            raise ValueError(f"{workload} {name} must be a whole number above 0, not {level!r}")
    return {**defaults, **factors}


def calling(step: Callable[[], object]) -> Callable[[int], None]:
    """Return a `Job.run` that calls `step` in a C loop, to minimize the interpreter's overhead per step."""

    def run(steps: int) -> None:
        collections.deque(itertools.starmap(step, itertools.repeat((), steps)), maxlen=0)

    return run
