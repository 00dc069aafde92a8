"""The plan that the driver sends to the guests of one round."""

from __future__ import annotations

from typing import NamedTuple

# A user's workload module imports Factors from here.
from ..task_syntax import Factors as Factors

LONG_SLICE_SECONDS = 0.25


class Plan(NamedTuple):
    """The cases, schedule and reporting settings of one round."""

    seed: int
    """Orders the schedule and salts the frames' checksums. New for each round."""
    cases: list[Factors]
    slice_seconds: float
    hold_seconds: float
    """If positive, a trial lasts this long and has many slices. Otherwise it is one slice."""
    turns: list[int]
    """Each guest's time slot index. Guests with different indexes never work at the same time."""
    local: bool = False
    """Take cases from standard input and report on standard output, instead of the schedule and the console."""
    settle_seconds: float = 0
    poll_seconds: float = 1
    lifetime_seconds: float = 0
    """The agent then stops by itself, so that a forgotten guest does not load its host for ever."""
    long_visits: bool = False
    """Whether the shortest trial of some case takes seconds."""
    step_seconds: float = 0
    """The longest step that cannot be interrupted."""
    moves: bool = False
    """The guest will be migrated, so its fingerprint may change and its clock may stop."""
    crowds: list[int] = []  # noqa: RUF012
    """Each guest's group index, if guests work in groups. A trial is then a time slot on the wall clock."""
    authority: str = ""
    """For a guest that signals Heat: the certificate to trust, if not the image's own."""
    unread_seconds: float = 0
    """How long its signals must be kept before the driver has read them."""
    task: str = ""
    """For a guest outside Nova: the task header for the reader of its log. The agent then stops after `passes`."""
    passes: int = 0
    power_off: bool = False

    def member(self, guest: int) -> int:
        """Return the index of `guest` within its group."""
        return self.crowds[:guest].count(self.crowds[guest]) if self.crowds else 0

    @property
    def visit_seconds(self) -> float:
        """The nominal duration of one trial."""
        return self.hold_seconds or self.slice_seconds
