"""Smaller copies of results that give the same measurements, for a fleet's interim verdicts and stored baseline."""

from collections.abc import Callable

from msgspec.structs import replace

from .records import Guest, Results, Round, Sample, Series

MAX_RAW_SAMPLES = 200_000
"""A run's rounds keep their samples while it has no more than this. Later ones are summed."""


def _sum_samples(samples: list[Sample]) -> Sample:
    first = samples[0]
    return Sample(
        started=first.started,
        work=sum(sample.work for sample in samples),
        seconds=sum(sample.seconds for sample in samples),
        cpu_seconds=sum(sample.cpu_seconds for sample in samples),
        visit=first.visit,
        counted=True,
        parts={name: sum(sample.parts.get(name, 0) for sample in samples) for name in first.parts},
    )


def _sum_series(series: Series) -> Series:
    samples = [sample for sample in series.samples if sample.counted]
    # Percentiles and a workload's own metrics cannot be derived from a sum.
    needs_every_sample = series.is_per_operation or any(sample.metrics for sample in samples)
    if needs_every_sample or not samples:
        return replace(series, samples=samples)
    return replace(series, samples=[_sum_samples(samples)])


def sum_guest_samples(guest: Guest) -> Guest:
    """Return `guest` with one sample for each case, its first and last CPU counters, and no raw telemetry."""
    steal, busy = [tick.steal for tick in guest.ticks], [tick.busy for tick in guest.ticks]
    is_monotonic = steal == sorted(steal) and busy == sorted(busy)
    return replace(
        guest,
        series=[_sum_series(series) for series in guest.series],
        ticks=guest.ticks[:1] + guest.ticks[-1:] if is_monotonic else [],
        telemetry=None if guest.telemetry is None else replace(guest.telemetry, measures=[]),
    )


def sum_round_samples(round_: Round) -> Round:
    """Return `round_` with each guest's samples summed."""
    return replace(round_, guests=[sum_guest_samples(guest) for guest in round_.guests])


def sum_results_samples(results: Results) -> Results:
    """Return `results` with each guest's samples summed."""
    return replace(results, rounds=[sum_round_samples(round_) for round_ in results.rounds])


def count_samples(round_: Round) -> int:
    """Return how many samples the guests of `round_` took."""
    return sum(len(series.samples) for guest in round_.guests for series in guest.series)


def filter_guests(results: Results, predicate: Callable[[Guest], bool]) -> Results:
    """Return `results` with only the guests for which `predicate` is true."""
    rounds = [replace(round_, guests=list(filter(predicate, round_.guests))) for round_ in results.rounds]
    return replace(results, rounds=rounds)
