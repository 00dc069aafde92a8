"""Which visits count: those made while no guest was booting and none was working out of turn."""

import bisect
import collections
import itertools
import math

from ..protocol.session import AgentSession, VisitWindow
from .overlap import counted_slots

CLEAN_SHARE = 0.9


def counted_visits(guests: list[AgentSession]) -> list[dict[int, VisitWindow]]:
    """For each guest, the visits that count."""
    living = [guest for guest in guests if not guest.error]
    if any(guest.ready_time is None or not guest.heartbeats for guest in living):
        return [{} for _ in guests]
    opening = max((guest.ready_time + guest.offset for guest in living if guest.ready_time is not None), default=0.0)
    if guests and guests[0].plan.crowds:
        return counted_slots(guests, opening)
    others = {turn: Others([g for g in guests if g.turn != turn and g.heartbeats]) for turn in {g.turn for g in living}}
    return [{} if guest.error else visits(guest, opening, others[guest.turn]) for guest in guests]


class Others:
    """When the guests of the other turns were at work."""

    def __init__(self, guests: list[AgentSession]) -> None:
        spans = sorted((s.started + g.offset, s.started + g.offset + s.seconds) for g in guests for s in g.slices)
        self.starts = [start for start, _ in spans]
        self.ends = list(itertools.accumulate((end for _, end in spans), max))
        self.known_until = min((g.heartbeats[-1].time + g.offset for g in guests if not g.error), default=math.inf)

    def idle_at(self, time: float) -> bool:
        begun = bisect.bisect_right(self.starts, time)
        return time <= self.known_until and (begun == 0 or self.ends[begun - 1] <= time)


def visits(guest: AgentSession, opening: float, others: Others) -> dict[int, VisitWindow]:
    counted = {}
    for visit, group in itertools.groupby(guest.slices, lambda each: each.visit):
        slices = list(group)
        # Judged by its start alone: a slice that stalls into the next turn still counts against its guest.
        starts = [each.started + guest.offset for each in slices]
        if slices[-1].last and starts[0] >= opening and sum(map(others.idle_at, starts)) >= CLEAN_SHARE * len(starts):
            counted[visit] = VisitWindow(slices[0].case)
    return counted


def visits_lacking(guest: AgentSession, counted: dict[int, VisitWindow], passes: int) -> int:
    made = collections.Counter(window.case for window in counted.values())
    return sum(
        max(0, passes - made[case])
        for case in guest.prepared_cases.keys() & guest.assigned_cases - guest.cancelled_cases
    )
