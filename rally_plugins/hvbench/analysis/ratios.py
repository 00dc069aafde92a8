"""Each target's ratio to the baseline: overall, for each level of each factor, and for each case."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..model.measurements import MeasurementTable
from ..model.metrics import Metric
from ..task_syntax import Factors
from .estimates import Contrast, Estimate, Side, estimate_mean

TAIL = 0.025


@dataclass(frozen=True)
class Ratio:
    """The target's cost over the baseline's. Above 1 is worse, for rates too."""

    target: str
    metric: Metric
    scope: Factors
    breadth: Literal["overall", "level", "case"]
    case_count: int
    ratio: float
    low: float | None
    high: float | None
    n: int
    value: float | None = None
    baseline_value: float | None = None
    unit: str = ""

    @property
    def direction(self) -> int:
        """1 if shown to be worse, -1 if shown to be better."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > 1) - (self.high < 1)


def compute_log_costs(figures: MeasurementTable, metric: Metric) -> np.ndarray:
    """Return log costs, in which higher is worse and invalid values are NaN."""
    values = figures.values[metric]
    logs = np.log(np.where(np.isfinite(values) & (values > 0), values, np.nan))
    return np.asarray(-logs if metric.higher_is_better else logs)


def build_side(figures: MeasurementTable, logs: np.ndarray, indices: list[int]) -> Side:
    """Build the sample of the rows at `indices`."""
    return Side([figures.rows[index] for index in indices], logs[indices])


def _list_scopes(figures: MeasurementTable, columns: list[int]) -> Iterator[tuple[Factors, list[int]]]:
    """The scopes wider than a case. One that is spelt like a case is left to that case."""
    members: dict[tuple[tuple[str, str | int], ...], list[int]] = {(): columns}
    for column in columns:
        for item in figures.cases[column].factors.items():
            members.setdefault((item,), []).append(column)
    taken = {figures.cases[column].key for column in columns}
    return ((dict(scope), each) for scope, each in members.items() if frozenset(scope) not in taken)


def compute_bounds(estimate: Estimate) -> list[tuple[float, float | None, float | None, int]]:
    """Return each column's ratio, 95% confidence bounds and sample size."""
    half = estimate.half_width(TAIL)
    with np.errstate(over="ignore"):
        table = np.exp([estimate.mean, estimate.mean - half, estimate.mean + half]).T.tolist()
    return [
        (ratio, low, high, n) if math.isfinite(high) else (ratio, None, None, n)
        for (ratio, low, high), n in zip(table, estimate.n.tolist(), strict=True)
    ]


def estimate_over_cases(figures: MeasurementTable, contrast: Contrast, columns: list[int]) -> Estimate:
    """Without repeats, the spread between cases is all there is."""
    return contrast.over(columns) if figures.has_repeats else estimate_mean(contrast.cases.mean[columns, None])


def compute_ratios(figures: MeasurementTable, baseline: str, candidates: list[str]) -> Iterator[Ratio]:
    """Yield each candidate's ratios for every metric."""
    for metric in figures.values:
        logs = compute_log_costs(figures, metric)
        baseline_sample = build_side(figures, logs, figures.list_rows(baseline))
        for target in candidates:
            contrast = Contrast(build_side(figures, logs, figures.list_rows(target)), baseline_sample)
            yield from _compute_target_ratios(figures, metric, target, contrast)


def _compute_target_ratios(
    figures: MeasurementTable, metric: Metric, target: str, contrast: Contrast
) -> Iterator[Ratio]:
    """Yield the overall, level and case ratios of `target`."""
    columns = np.flatnonzero(contrast.compared).tolist()
    if not columns:
        return
    cases = contrast.cases
    for scope, members in _list_scopes(figures, columns):
        estimate = estimate_over_cases(figures, contrast, members)
        yield Ratio(target, metric, scope, "level" if scope else "overall", len(members), *compute_bounds(estimate)[0])
    sign = -1 if metric.higher_is_better else 1
    case_bounds = compute_bounds(cases)
    for column in columns:
        case, baseline_mean = figures.cases[column], contrast.baseline_mean[column]
        values = math.exp(sign * (baseline_mean + cases.mean[column])), math.exp(sign * baseline_mean)
        yield Ratio(target, metric, case.factors, "case", 1, *case_bounds[column], *values, case.unit)
