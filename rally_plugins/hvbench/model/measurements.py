"""The table that analysis reads: one measurement for each guest, case and metric."""

import collections
import functools
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .fingerprints import DescribedGuest, GuestSet
from .metrics import (
    DRIVER_UNITS,
    METRICS,
    PERCENTILES,
    UNUSABLE,
    Metric,
    build_metric_registry,
    build_undeclared_metric,
    get_metric_directions,
)
from .records import Case, Guest, Results, Run, Sample, Telemetry

# The workload `shell` marks a command that timed out with this. It is a count, and no measurement.
_TIMEOUT_COUNT = "timeouts"


class RowKey(NamedTuple):
    """Identifies whose measurements a row holds. A field that is not known is empty."""

    target: str
    run: str = ""
    round: str = ""
    host: str = ""
    guest: str = ""


class MeasuredCase(NamedTuple):
    """One case of one guest."""

    case: Case
    """With the factors that the guest resolved."""
    case_index: int
    """In the run's list of cases."""
    samples: list[Sample]
    """Those that count."""


@dataclass(frozen=True)
class MeasurementTable:
    """For each metric, a matrix with a row for each guest and a column for each case."""

    targets: list[str]
    rows: list[RowKey]
    cases: list[Case]
    values: dict[Metric, np.ndarray]
    """NaN where nothing was measured, and 0 or less where the measurement is unusable."""
    guests: list[DescribedGuest] = field(default_factory=list)
    """For each row, if the measurements come from results."""
    totals: dict[Metric, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    """For a CSV table without repeats: the plain sum and the number of the lines behind each value."""
    spreads: np.ndarray | None = None
    """For a CSV table of means over guests: their standard deviation over the mean. Negative where not given."""
    warnings: list[str] = field(default_factory=list)
    """How a CSV table's ambiguous columns were read."""

    @functools.cached_property
    def has_repeats(self) -> bool:
        """Whether any row names its guest, host or round."""
        return any(row.round or row.host or row.guest for row in self.rows)

    @functools.cached_property
    def implied_factors(self) -> set[str]:
        """The factors that a case's name can omit: the engine, unless it alone distinguishes two cases."""
        keys_without_engine = {frozenset(item for item in case.key if item[0] != "engine") for case in self.cases}
        return {"engine"} if len(keys_without_engine) == len(self.cases) else set()

    @functools.cached_property
    def has_guest_groups(self) -> bool:
        """Whether any guest ran in a group."""
        return any(described.guest.assigned_cases is not None for described in self.guests)

    @functools.cached_property
    def _guest_sets(self) -> dict[tuple[int, ...], GuestSet]:
        return {}

    def get_guest_set(self, rows: Iterable[int]) -> GuestSet:
        """Return the guests of `rows`. The set is cached, since a fleet's hosts share their baseline guests."""
        key = tuple(rows)
        if key not in self._guest_sets:
            self._guest_sets[key] = GuestSet([self.guests[row] for row in key])
        return self._guest_sets[key]

    def list_rows(self, target: str) -> list[int]:
        """Return the indices of the rows of `target`."""
        return [index for index, row in enumerate(self.rows) if row.target == target]


def iter_usable_guests(results: Results) -> Iterator[tuple[int, Guest]]:
    """Yield each guest whose samples count, after its round's number."""
    for round_ in results.rounds:
        for guest in round_.guests:
            has_samples = any(sample.counted for series in guest.series for sample in series.samples)
            if has_samples and not guest.error and guest.placement != "misplaced":
                yield round_.number, guest


def iter_measured_cases(run: Run, guest: Guest) -> Iterator[MeasuredCase]:
    """Yield each case of which `guest` has a sample that counts."""
    for series in guest.series:
        samples = [sample for sample in series.samples if sample.counted]
        if samples:
            planned_case = run.cases[series.case]
            yield MeasuredCase(Case(planned_case.factors | series.resolved, planned_case.unit), series.case, samples)


def _compute_percentiles(samples: list[Sample]) -> dict[str, float]:
    # Rounding up keeps a few samples from looking better than many.
    seconds = np.percentile([sample.seconds for sample in samples], list(PERCENTILES.values()), method="higher")
    return dict(zip(PERCENTILES, seconds.tolist(), strict=True))


def _qualify_reported_name(run: Run, case: Case, name: str) -> str:
    """Return the table's name for a metric that `case` reported.

    An undeclared metric gets its workload as a prefix if a built-in metric or another case has the same name. Otherwise
    it would overwrite that metric, or inherit its direction.
    """
    if name in get_metric_directions(case) or (case.unit in DRIVER_UNITS and name in METRICS):
        return name
    if name in build_metric_registry(run.cases):
        return f"{case.factors['workload']}.{name}"
    return name


def _compute_reported_means(case: Case, samples: list[Sample]) -> dict[str, float]:
    """Return the mean of each metric that the workload or the driver reported, or that `case` declares."""
    directions = get_metric_directions(case)
    reported_names = [name for sample in samples for name in sample.metrics if name != _TIMEOUT_COUNT]
    means = {}
    for name in dict.fromkeys([*reported_names, *directions]):
        values = [sample.metrics.get(name, 0) for sample in samples]
        if min(values) <= 0:
            means[name] = UNUSABLE
        elif directions.get(name) == "higher":
            means[name] = statistics.harmonic_mean(values)
        else:
            means[name] = statistics.fmean(values)
    return means


def _compute_telemetry_measurements(telemetry: Telemetry) -> dict[int | None, dict[str, float]]:
    """Return the host's CPU measurements by case index."""
    windows_by_case = collections.defaultdict(list)
    for window in telemetry.windows:
        if window.work:
            windows_by_case[window.case].append(window)
    source = telemetry.source.lower()
    measurements = {}
    for case_index, windows in windows_by_case.items():
        work = sum(window.work or 0 for window in windows)
        measurements[case_index] = {
            f"{source}_cpu_seconds": sum(window.cpu_seconds for window in windows) / work,
            f"{source}_cpu_percent": sum(window.percent for window in windows) / len(windows),
        }
    return measurements


def compute_guest_measurements(run: Run, guest: Guest) -> Iterator[tuple[Case, dict[str, float]]]:
    """Yield each case with its value of each metric. A time is total time over total work, so stalls count."""
    telemetry_measurements = _compute_telemetry_measurements(guest.telemetry) if guest.telemetry else {}
    vcpus = guest.facts.get("vcpus", "")
    for case, case_index, samples in iter_measured_cases(run, guest):
        work = sum(sample.work for sample in samples)
        seconds = sum(sample.seconds for sample in samples)
        cpu_seconds = sum(sample.cpu_seconds for sample in samples)
        measurements = {"seconds": seconds / work}
        if case.unit == "command":
            measurements |= _compute_percentiles(samples)
        planned_case = run.cases[case_index]
        for name, mean in _compute_reported_means(planned_case, samples).items():
            measurements[_qualify_reported_name(run, planned_case, name)] = mean
        if case.unit not in DRIVER_UNITS:
            measurements["cpu_seconds"] = cpu_seconds / work
            for name in samples[0].parts:
                metric_name = f"{name}_seconds"
                if metric_name in METRICS and metric_name not in measurements:
                    measurements[metric_name] = sum(sample.parts.get(name, 0) for sample in samples) / work
            if vcpus.isdecimal() and int(vcpus):
                measurements["cpu_percent"] = 100 * cpu_seconds / (seconds * int(vcpus))
            measurements |= telemetry_measurements.get(case_index, {})
        yield case, measurements


def _describe_guest(guest: Guest, run: Run, target_facts: dict[str, str]) -> DescribedGuest:
    # What distinguishes a run's flavors is a factor of their cases, and no fact about the target.
    guest_facts = {name: value for name, value in guest.facts.items() if name not in guest.series[0].resolved}
    host_facts = {f"host {name}": value for name, value in guest.host_facts.items()}
    return DescribedGuest(guest, run, guest_facts | target_facts | host_facts)


def build_measurement_table(runs: list[Results]) -> MeasurementTable:
    """Return the measurements of every usable guest of `runs`."""
    rows: list[RowKey] = []
    columns: dict[object, tuple[int, Case]] = {}
    cells_by_metric = collections.defaultdict(list)
    guests = []
    for results in runs:
        facts_by_target = {target.name: target.facts for target in results.run.targets}
        for round_number, guest in iter_usable_guests(results):
            for case, measurements in compute_guest_measurements(results.run, guest):
                column, _ = columns.setdefault(case.key, (len(columns), case))
                for name, value in measurements.items():
                    cells_by_metric[name].append((len(rows), column, value))
            rows.append(RowKey(guest.target, results.run.id, str(round_number), guest.host, guest.id))
            guests.append(_describe_guest(guest, results.run, facts_by_target[guest.target]))
    oldest_first = sorted(runs, key=lambda results: results.run.started)
    metrics = build_metric_registry([case for results in oldest_first for case in results.run.cases])
    for name in cells_by_metric:
        metrics.setdefault(name, build_undeclared_metric(name))
    values = {}
    for name, metric in metrics.items():
        if name in cells_by_metric:
            row_indices, column_indices, cell_values = zip(*cells_by_metric[name], strict=True)
            values[metric] = np.full((len(rows), len(columns)), np.nan)
            values[metric][row_indices, column_indices] = cell_values
    targets = list(dict.fromkeys(target.name for results in runs for target in results.run.targets))
    return MeasurementTable(targets, rows, [case for _, case in columns.values()], values, guests)
