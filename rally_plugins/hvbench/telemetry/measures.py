"""A cumulative CPU counter as a time series, and how often it is polled."""

import itertools
import statistics

from ..model.records import Guest

Measure = tuple[float, float, float]
"""As a results file stores it: the start of a bucket, its length in seconds, and the counter's mean in nanoseconds."""
DEFAULT_POLL_SECONDS = 300
"""Ceilometer's."""
REQUIRED_POLL_COUNT = 4
"""A load of this many polling intervals is sure to contain two whole buckets."""


def get_finest_granularity(measures: list[Measure]) -> float:
    """Return the length of the shortest bucket, or 0 if there is none."""
    return min((granularity for _, granularity, _ in measures), default=0)


def estimate_interval(measures: list[Measure]) -> float | None:
    """Return the median time from one measure to the next at the finest granularity, or None with fewer than two."""
    finest_granularity = get_finest_granularity(measures)
    times = sorted(time for time, granularity, _ in measures if granularity == finest_granularity)
    if len(times) < 2:
        return None
    return statistics.median_low(later - earlier for earlier, later in itertools.pairwise(times))


def get_clock_margin_seconds(guest: Guest) -> float:
    """Return how far a poll's time stamp may be from the controller's clock. A guest's clock is its host's."""
    return 1 + abs(guest.clock_offset_seconds)
