"""Which slots of a crowd count: those in which every member's recorded times show it at work with the rest."""

import collections
import math

from ..guest.groups import count_measured_members, count_members
from ..protocol.session import AgentSession, VisitWindow

# Of the slot's length.
LEAST_OVERLAP, CLOSING_MARGIN = 0.5, 0.05
Spans = dict[int, tuple[int, float, float, bool]]
"""By slot: the case, when the guest began and ended on the driver's clock, and whether it has finished."""


def spans(guest: AgentSession) -> Spans:
    found: Spans = {}
    for each in guest.slices if guest.heartbeats else ():
        began = found[each.visit][1] if each.visit in found else each.started + guest.offset
        found[each.visit] = each.case, began, each.started + each.seconds + guest.offset, each.last
    return found


def counted_slots(guests: list[AgentSession], opening: float) -> list[dict[int, VisitWindow]]:
    """`opening` is when the last guest had booted. Also notes which cases can no longer be had."""
    plan, worked = guests[0].plan, {guest: spans(guest) for guest in guests}
    crowds = collections.defaultdict(list)
    for guest in guests:
        crowds[plan.crowds[guest.index]].append(guest)
    counted: dict[AgentSession, dict[int, VisitWindow]] = {guest: {} for guest in guests}
    for members in crowds.values():
        # Guests with another turn may share the host.
        near = [guest for guest in guests if guest in members or guest.turn != members[0].turn]
        extents: dict[int, list[float]] = collections.defaultdict(list)
        for slot, (_, began, ended, _) in (item for guest in near for item in worked[guest].items()):
            extents[slot] += [began, ended]
        for slot, (case, *_) in worked[members[0]].items():
            needed = members[: count_members(plan.cases[case])]
            theirs = [worked[guest].get(slot, (-1, 0, 0, False)) for guest in needed]
            if any(guest.error for guest in needed) or any(span[::3] != (case, True) for span in theirs):
                continue
            earlier = max((max(each) for other, each in extents.items() if other < slot), default=-math.inf)
            later = min((min(each) for other, each in extents.items() if other > slot), default=math.inf)
            opens = max(opening, earlier, *(span[1] for span in theirs))
            closes = min(later, *(span[2] for span in theirs)) - CLOSING_MARGIN * plan.hold_seconds
            measured = needed[: count_measured_members(plan.cases[case])]
            if closes - opens >= LEAST_OVERLAP * plan.hold_seconds and all(
                any(s.visit == slot and opens <= s.started + guest.offset <= closes for s in guest.slices)
                for guest in measured
            ):
                for guest in measured:
                    counted[guest][slot] = VisitWindow(case, opens, closes)
        for case, factors in enumerate(plan.cases):
            if any(guest.error or case not in guest.prepared_cases for guest in members[: count_members(factors)]):
                for guest in members:
                    guest.cancelled_cases.add(case)
    return [counted[guest] for guest in guests]
