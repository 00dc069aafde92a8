"""What was not the same on every target."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..model.fingerprints import ABSENT, FingerprintSummary
from ..model.measurements import MeasurementTable


@dataclass(frozen=True)
class Difference:
    """A fact whose value is not the same on all guests."""

    fact: str
    values: dict[str, str]
    """By target."""


def summarize_fingerprints(figures: MeasurementTable, targets: Iterable[str]) -> dict[str, FingerprintSummary]:
    """Return the fingerprint summary of each target."""
    rows = {target: figures.list_rows(target) for target in targets if figures.guests}
    return {target: figures.get_guest_set(each).fingerprints for target, each in rows.items() if each}


def find_differences(by_target: dict[str, FingerprintSummary]) -> list[Difference]:
    """Facts that differ between targets, or between the guests of one."""
    found = []
    for fact in dict.fromkeys(name for each in by_target.values() for name in each.facts):
        values = {target: each.get_values(fact) for target, each in by_target.items()}
        if len({value for each in values.values() for value in each}) > 1:
            found.append(Difference(fact, {target: " or ".join(each) for target, each in values.items()}))
    everywhere = frozenset.intersection(*(each.common_flags for each in by_target.values())) if by_target else set()
    flags = {
        target: " ".join(f if f in each.common_flags else f"({f})" for f in sorted(each.any_flags - everywhere))
        for target, each in by_target.items()
    }
    if any(flags.values()):
        found.append(Difference("cpu flags not everywhere", {target: text or ABSENT for target, text in flags.items()}))
    return found
