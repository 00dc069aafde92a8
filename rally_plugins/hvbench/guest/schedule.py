"""The schedule of cases and time slots. Every guest derives the same one from the plan and its wall clock."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator

from .plan import Plan

TIME_SLOT_SECONDS = 5.0
# A guest that sets its clock from the RTC is up to a second off.
GUARD_SECONDS = 1.5


def compute_permutation(count: int, *seed: object) -> list[int]:
    """Return a permutation that is the same on every Python version, which random.shuffle does not guarantee."""
    generator = random.Random(repr(seed))
    return sorted(range(count), key=lambda _: generator.random())


def compute_case_order(plan: Plan, pass_index: int) -> list[int]:
    """Return the case indexes of one pass. Long trials keep one order, so that any full cycle covers every case."""
    return compute_permutation(
        len(plan.cases), plan.seed, "cases", 0 if plan.hold_seconds or plan.long_visits else pass_index
    )


def compute_slot_order(count: int, cycle: int, *seed: object) -> list[int]:
    """Return the slot order of one cycle. In each block of `count` cycles, every index takes every position once."""
    block, shift = divmod(cycle, count)
    order = compute_permutation(count, *seed, "turns", block)
    return order[shift:] + order[:shift]


def cycle_cases(plan: Plan) -> Iterator[int]:
    """Yield the case indexes of successive passes, without end."""
    for pass_index in itertools.count():
        yield from compute_case_order(plan, pass_index)


def compute_slot_seconds(plan: Plan) -> float:
    """Return the duration of a single guest's time slot, including the guard interval."""
    return max(TIME_SLOT_SECONDS, plan.visit_seconds + 1) + plan.step_seconds + GUARD_SECONDS


def compute_group_slot_seconds(plan: Plan) -> float:
    """Return the duration of a guest group's time slot, including the guard interval."""
    return plan.hold_seconds + GUARD_SECONDS


def iter_group_slots(plan: Plan, slot_index: int, now: float) -> Iterator[tuple[int, int, float]]:
    """Yield the case index, slot number and wall-clock start of each slot of `slot_index` after `now`."""
    slot_seconds = compute_group_slot_seconds(plan)
    slots_per_cycle = max(plan.turns) + 1
    case_order = compute_case_order(plan, 0)
    for slot in itertools.count(int(now // slot_seconds) + 1):
        if slot % slots_per_cycle == slot_index:
            yield case_order[slot // slots_per_cycle % len(case_order)], slot, slot * slot_seconds


def compute_slot_delay(plan: Plan, slot_index: int, now: float, seconds: float) -> float:
    """Return the delay from `now` until `seconds` of work fit into a time slot of `slot_index`."""
    slots_per_cycle = max(plan.turns) + 1
    if slots_per_cycle == 1:
        return 0.0
    slot_seconds = compute_slot_seconds(plan)
    slot = int(now // slot_seconds)
    while True:
        cycle, position = divmod(slot, slots_per_cycle)
        start = max(now, slot * slot_seconds)
        fits = start + seconds <= (slot + 1) * slot_seconds - GUARD_SECONDS
        if fits and compute_slot_order(slots_per_cycle, cycle, plan.seed)[position] == slot_index:
            return start - now
        slot += 1
