"""What a set of guests have in common."""

import statistics
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .records import Guest, Run

ABSENT = "none"
"""The value of a fact that a guest does not have."""


class DescribedGuest(NamedTuple):
    """A guest with its run and all facts about it."""

    guest: Guest
    run: Run
    facts: dict[str, str]
    """The guest's own, its target's, and its host's with `host ` in front."""


@dataclass(frozen=True)
class FingerprintSummary:
    """Every value that each fact had among some guests, and the CPU flags that all or any of them had."""

    facts: dict[str, list[str]]
    common_flags: frozenset[str]
    any_flags: frozenset[str]

    def get_values(self, fact: str) -> list[str]:
        """Return the sorted values of `fact`."""
        return self.facts.get(fact, [ABSENT])

    def describe_changes_from(self, baseline: FingerprintSummary) -> dict[str, str]:
        """Return a description of each fact that differs from `baseline`."""
        changes = {}
        for fact in baseline.facts | self.facts:
            values, baseline_values = self.get_values(fact), baseline.get_values(fact)
            if values != baseline_values:
                changes[fact] = f"{fact} is {' or '.join(values)} against {' or '.join(baseline_values)}"
        return changes

    def list_flags_lost_from(self, baseline: FingerprintSummary) -> list[str]:
        """Return the CPU flags that every guest of `baseline` had, and that some of these guests lack."""
        return sorted(baseline.common_flags - self.common_flags)


def _compute_steal_percent(guest: Guest) -> float | None:
    """Return the stolen share of the time that `guest` was runnable, or None if a counter decreased."""
    steal, busy = [tick.steal for tick in guest.ticks], [tick.busy for tick in guest.ticks]
    if not steal or steal != sorted(steal) or busy != sorted(busy) or busy[-1] == busy[0]:
        return None
    return 100 * (steal[-1] - steal[0]) / (steal[-1] - steal[0] + busy[-1] - busy[0])


@dataclass(frozen=True)
class GuestSet:
    """Guests that are judged together. Each summary is computed once."""

    members: list[DescribedGuest]

    @cached_property
    def fingerprints(self) -> FingerprintSummary:
        """The members' facts and CPU flags."""
        names = dict.fromkeys(name for member in self.members for name in member.facts)
        flag_sets = {frozenset(member.guest.flags) for member in self.members} or {frozenset()}
        facts = {name: sorted({member.facts.get(name, ABSENT) for member in self.members}) for name in names}
        return FingerprintSummary(facts, frozenset.intersection(*flag_sets), frozenset.union(*flag_sets))

    @cached_property
    def steal_percent(self) -> float | None:
        """The mean over the members whose steal time is known."""
        percents = [_compute_steal_percent(member.guest) for member in self.members]
        known_percents = [percent for percent in percents if percent is not None]
        return statistics.fmean(known_percents) if known_percents else None

    @cached_property
    def median_neighbour_count(self) -> float:
        """The median number of other instances on the members' hosts."""
        return statistics.median(member.guest.neighbours or 0 for member in self.members)

    @cached_property
    def placements(self) -> set[str]:
        """Every placement that a member had."""
        return {member.guest.placement for member in self.members}

    @cached_property
    def note_kinds(self) -> set[str]:
        """Every kind of note that a member has, such as `busy`."""
        return {kind for member in self.members for kind in member.guest.notes}

    @cached_property
    def grouped_members(self) -> list[DescribedGuest]:
        """The members that ran in a guest group."""
        return [member for member in self.members if member.guest.assigned_cases is not None]
