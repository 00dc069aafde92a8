"""One target's own figures, with no baseline: a case's level, and its rise over another case."""

import functools
from dataclasses import dataclass

import numpy as np

from ..model.measurements import MeasurementTable
from ..model.metrics import Metric
from ..task_syntax import Factors
from .estimates import estimate_mean
from .ratios import build_side, compute_bounds, compute_log_costs


@dataclass(frozen=True)
class Bounded:
    """A geometric mean over rounds or guests, with its 95% interval."""

    ratio: float
    low: float | None
    high: float | None


def bounded(logs: np.ndarray) -> Bounded | None:
    """Return the geometric mean with its interval, or None without data."""
    mean, low, high, n = compute_bounds(estimate_mean(logs[:, None]))[0]
    return Bounded(mean, low, high) if n else None


class Levels:
    """One target's absolute measurements."""

    def __init__(self, figures: MeasurementTable, target: str) -> None:
        self.figures = figures
        self.columns = {case.key: column for column, case in enumerate(figures.cases)}
        self.costs = functools.cache(
            lambda metric: (
                build_side(figures, compute_log_costs(figures, metric), figures.list_rows(target)).independent
            )
        )

    def value(self, metric: Metric, column: int) -> Bounded | None:
        """Return the geometric mean of `metric` in `column`."""
        if metric not in self.figures.values:
            return None
        return bounded(self.costs(metric)[:, column] * (-1 if metric.higher_is_better else 1))

    def rise(self, metric: Metric, column: int, reference: Factors) -> Bounded | None:
        """The case's cost over that of the case with the factors `reference`."""
        other = self.columns.get(frozenset(reference.items()), column)
        return None if other == column else bounded(self.costs(metric)[:, column] - self.costs(metric)[:, other])
