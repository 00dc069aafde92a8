"""From one guest's cumulative CPU counter to its utilisation while it was loaded."""

import itertools
from collections.abc import Sequence

import numpy as np

from ..model.records import CpuCounters, CpuWindow, Guest, Sample, Telemetry
from .diagnosis import describe_short_load, describe_stall
from .measures import Measure, get_clock_margin_seconds


def _compute_increase(spans: np.ndarray, times: list[float], counter: Sequence[float]) -> float:
    """Return how much `counter`, which was read at `times`, increased within `spans`."""
    return float(np.diff(np.interp(spans, times, counter)).sum())


def _compute_work(spans: np.ndarray, load: list[Sample]) -> float:
    times = [load[0].started, *(sample.started + sample.seconds for sample in load)]
    return _compute_increase(spans, times, list(itertools.accumulate((sample.work for sample in load), initial=0.0)))


def _compute_guest_percent(spans: np.ndarray, ticks: list[CpuCounters], counter: list[int]) -> float | None:
    """Return the share of the guest's own total that `counter` has in `spans`, or None if a counter decreased."""
    times, totals = [tick.time for tick in ticks], [tick.total for tick in ticks]
    if not ticks or counter != sorted(counter) or totals != sorted(totals):
        return None
    total = _compute_increase(spans, times, totals)
    return 100 * _compute_increase(spans, times, counter) / total if total else None


def _list_increases(measures: list[Measure], start: float, end: float) -> list[tuple[float, float, float]]:
    """Return the start, end and nanoseconds of each step of the counter, at the finest granularity that has one."""
    for granularity in sorted({granularity for _, granularity, _ in measures}):
        # Only whole buckets are sure to hold no poll from before or after the load.
        points = sorted(
            (time + granularity / 2, nanoseconds)
            for time, length, nanoseconds in measures
            if length == granularity and start <= time <= end - granularity
        )
        # The counter restarts when a guest is migrated.
        increases = [
            (time, next_time, next_value - value)
            for (time, value), (next_time, next_value) in itertools.pairwise(points)
            if next_time > time and next_value > value
        ]
        if increases:
            return increases
    return []


def _build_window(
    measures: list[Measure], case: int | None, load: list[Sample], guest: Guest, vcpus: int
) -> CpuWindow | None:
    margin_seconds = get_clock_margin_seconds(guest)
    load_end = load[-1].started + load[-1].seconds
    increases = _list_increases(measures, load[0].started + margin_seconds, load_end - margin_seconds)
    if not increases:
        return None
    spans = np.array([(start, end) for start, end, _ in increases])
    cpu_seconds = sum(nanoseconds for _, _, nanoseconds in increases) / 1e9
    return CpuWindow(
        case=case,
        started=increases[0][0],
        ended=increases[-1][1],
        cpu_seconds=cpu_seconds,
        percent=100 * cpu_seconds / (float(np.diff(spans).sum()) * vcpus),
        guest_busy_percent=_compute_guest_percent(spans, guest.ticks, [tick.busy for tick in guest.ticks]),
        guest_steal_percent=_compute_guest_percent(spans, guest.ticks, [tick.steal for tick in guest.ticks]),
        work=None if case is None else _compute_work(spans, load),
    )


def build_telemetry(source: str, measures: list[Measure], guest: Guest, vcpus: int, is_held: bool) -> Telemetry:
    """Return a window for the guest's whole load and, if its visits were held long, one for each visit."""
    samples_by_case = {series.case: [sample for sample in series.samples if sample.counted] for series in guest.series}
    whole_load = sorted(itertools.chain(*samples_by_case.values()), key=lambda sample: sample.started)
    windows = [_build_window(measures, None, whole_load, guest, vcpus)] if whole_load else []
    if is_held:
        for case, samples in samples_by_case.items():
            for _, visit_samples in itertools.groupby(samples, lambda sample: sample.visit):
                windows.append(_build_window(measures, case, list(visit_samples), guest, vcpus))
    reason = ""
    if not (is_held and all(windows)):
        is_whole_load_measured = bool(windows) and windows[0] is not None
        reason = describe_stall(measures, guest, whole_load) or describe_short_load(
            measures, guest, is_whole_load_measured
        )
    return Telemetry(source, [window for window in windows if window], reason, measures)
