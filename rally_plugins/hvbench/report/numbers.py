"""Number formatting."""

import math
from typing import Protocol

from ..model.metrics import Metric

NOT_MEASURED = "not measured"
_TIME_UNITS = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))


class RatioEstimate(Protocol):
    """A ratio with its 95% confidence interval, if it has one."""

    @property
    def ratio(self) -> float:
        """The point estimate."""

    @property
    def low(self) -> float | None:
        """The lower bound."""

    @property
    def high(self) -> float | None:
        """The upper bound."""


def format_significant(value: float, digits: int = 3) -> str:
    """Return `value` with `digits` significant digits, and an exponent only if it is very large or small."""
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    rounded = float(f"{value:.{digits}g}")
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(rounded))))
    return f"{value:,.{decimals}f}"


def format_duration(seconds: float) -> str:
    """Return `seconds` in the largest unit in which it rounds to at least 1."""
    if not seconds:
        return f"{format_significant(seconds)} s"
    for scale, unit in _TIME_UNITS:
        if seconds >= 0.9995 * scale:
            return f"{format_significant(seconds / scale)} {unit}"
    return f"{format_significant(seconds / 1e-9)} ns"


def format_percent(percent: float | None) -> str:
    """Return a value from 0 to 100 as a percentage."""
    return "unknown" if percent is None else f"{percent:.1f}%"


def format_fraction(fraction: float) -> str:
    """Return a value from 0 to 1 as a percentage."""
    return f"{100 * fraction:.4g}%"


def format_measurement(metric: Metric, value: float | None) -> str:
    """Return `value` in the unit of `metric`."""
    if value is None:
        return NOT_MEASURED
    if metric.name.endswith("seconds"):
        return format_duration(value)
    return format_percent(value) if metric.name.endswith("percent") else format_significant(value)


def format_mean(metric: Metric, mean: RatioEstimate | None, with_interval: bool = False) -> str:
    """Return a geometric mean in the unit of `metric`."""
    if mean is None:
        return NOT_MEASURED
    text = format_measurement(metric, mean.ratio)
    bounds = [format_measurement(metric, bound) for bound in (mean.low, mean.high) if bound]
    return f"{text} ({' to '.join(bounds)})" if with_interval and bounds else text


def format_ratio(ratio: float) -> str:
    """Return `ratio`, such as `1.250`."""
    return f"{ratio:.3f}" if 0.1 <= ratio < 10 else format_significant(ratio, 4)


def _format_interval(estimate: RatioEstimate) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"{format_ratio(estimate.low)} to {format_ratio(estimate.high)}"


def format_estimate(estimate: RatioEstimate | None) -> str:
    """Return `estimate` for a table cell, such as `1.250 (1.200 to 1.300)`. The cell is empty for None."""
    if estimate is None:
        return ""
    text = format_ratio(estimate.ratio)
    return text if estimate.low is None else f"{text} ({_format_interval(estimate)})"


def format_multiplier(estimate: RatioEstimate) -> str:
    """Return `estimate` for a sentence, such as `1.250× (95% interval 1.200 to 1.300)`."""
    text = f"{format_ratio(estimate.ratio)}×"
    interval = _format_interval(estimate)
    return f"{text} (95% interval {interval})" if interval else text
