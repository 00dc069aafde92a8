"""Explains why a guest's CPU measures do not cover its load."""

import math

from ..model.records import Guest, Sample
from .measures import (
    DEFAULT_POLL_SECONDS,
    REQUIRED_POLL_COUNT,
    Measure,
    estimate_interval,
    get_clock_margin_seconds,
    get_finest_granularity,
)

_STALL_REMEDY = "processing has stalled. Check Ceilometer's agents, and for Gnocchi its metricd and `gnocchi status`"


def _guess_interval(measures: list[Measure]) -> float:
    return estimate_interval(measures) or max(DEFAULT_POLL_SECONDS, get_finest_granularity(measures))


def describe_stall(measures: list[Measure], guest: Guest, load: list[Sample]) -> str | None:
    """Return how far `measures` lag behind the end of `load`, or None if polling explains the lag."""
    if not load:
        return None
    load_end = load[-1].started + load[-1].seconds
    if not measures:
        load_seconds = load_end - load[0].started
        if load_seconds < REQUIRED_POLL_COUNT * DEFAULT_POLL_SECONDS:
            return None
        return f"it has no cpu measures of this guest after {load_seconds / 60:.0f} min of load, so {_STALL_REMEDY}"
    finest_granularity = get_finest_granularity(measures)
    newest_time = max(time for time, granularity, _ in measures if granularity == finest_granularity)
    lag_seconds = load_end - newest_time - finest_granularity
    if lag_seconds <= REQUIRED_POLL_COUNT * _guess_interval(measures) + get_clock_margin_seconds(guest):
        return None
    lag = f"{lag_seconds / 60:.0f} min" if lag_seconds >= 120 else f"{lag_seconds:.0f} s"
    return f"its newest measure is {lag} older than the end of the load, so {_STALL_REMEDY}"


def describe_short_load(measures: list[Measure], guest: Guest, is_whole_load_measured: bool) -> str:
    """Return how often the guest was polled, and the `hold_seconds` that would measure each case."""
    interval = _guess_interval(measures)
    if estimate_interval(measures):
        text = f"it has a measure every {interval:g} s"
    else:
        text = f"it has {'one measure' if measures else 'no cpu measures'} of this guest"
        text += f" (Ceilometer polls every {DEFAULT_POLL_SECONDS} s unless told otherwise)"
    text += ", and each case's load must span two." if is_whole_load_measured else ", and the load must span two."
    hold_seconds, skew_seconds = REQUIRED_POLL_COUNT * interval, abs(guest.clock_offset_seconds)
    if skew_seconds > interval / 2:
        hold_seconds += 2 * skew_seconds
        text += f" The guest's clock is {skew_seconds:.0f} s from this machine's,"
        text += " which costs that much at each end of a hold."
    return f"{text} A run with hold_seconds: {math.ceil(hold_seconds)} would measure each case"
