"""The host's account of CPU time beside the guests' own, for each target."""

import collections
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

from ..model.measurements import iter_usable_guests
from ..model.metrics import DRIVER_UNITS
from ..model.records import FROM_LOGS, CpuWindow, Results
from ..task_syntax import Factors


@dataclass(frozen=True)
class Utilisation:
    """Means over guests, each of whose own rate was taken first."""

    target: str
    case: Factors | None
    """None for the whole load, which includes the time spent waiting for a turn."""
    source: str
    guests: int
    window_seconds: float
    percent: float
    guest_busy_percent: float | None
    guest_steal_percent: float | None


def mean_if_known(values: Iterable[float | None]) -> float | None:
    """Return the mean, or None if any value is None."""
    values = list(values)
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if len(known) == len(values) else None


def utilisations(runs: list[Results]) -> list[Utilisation]:
    """Compute the CPU utilisation by target, source and case."""
    groups: dict[tuple[str, str, object], list[tuple[str, CpuWindow]]] = collections.defaultdict(list)
    factors: dict[object, Factors | None] = {None: None}
    for results in runs:
        for _, guest in iter_usable_guests(results):
            for window in guest.telemetry.windows if guest.telemetry else []:
                key = None
                if window.case is not None:
                    key = results.run.cases[window.case].key
                    factors[key] = results.run.cases[window.case].factors
                groups[guest.target, guest.telemetry.source, key].append((guest.id, window))  # type: ignore[union-attr]
    found = [
        Utilisation(
            target,
            factors[key],
            source,
            len({guest for guest, _ in members}),
            statistics.fmean(window.ended - window.started for _, window in members),
            statistics.fmean(window.percent for _, window in members),
            mean_if_known(window.guest_busy_percent for _, window in members),
            mean_if_known(window.guest_steal_percent for _, window in members),
        )
        for (target, source, key), members in groups.items()
    ]
    order = list(factors.values())
    return sorted(found, key=lambda each: (order.index(each.case), each.target != runs[0].run.baseline, each.target))


def not_measured(runs: list[Results]) -> list[str]:
    """For each target that lacks some of the host's figures, the commonest reason."""
    reasons: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for results in runs:
        for _, guest in iter_usable_guests(results):
            if results.run.cases[0].unit in DRIVER_UNITS:
                continue
            if guest.telemetry is None:
                reason = (
                    "local processes have no telemetry" if guest.placement == "local" else "telemetry was turned off"
                )
                reason = (
                    "guests outside Nova have no telemetry" if results.run.targets[0].place == FROM_LOGS else reason
                )
                reasons[guest.target][f"The host's view of CPU time was not measured on %s: {reason}."] += 1
            elif guest.telemetry.missing:
                what = "CPU time for each case" if guest.telemetry.windows else "CPU time"
                source, reason = guest.telemetry.source, guest.telemetry.missing
                reasons[guest.target][f"{source}'s {what} was not measured on %s: {reason}."] += 1
    targets = collections.defaultdict(list)
    for target, counter in reasons.items():
        targets[counter.most_common(1)[0][0]].append(target)
    return [sentence.replace("%s", ", ".join(sorted(names)), 1) for sentence, names in targets.items()]
