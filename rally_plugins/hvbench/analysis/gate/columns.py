"""Which figures a gate judges, and against what margin."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ...model.factors import normalize_level
from ...model.measurements import MeasurementTable
from ...model.metrics import Metric
from ...model.records import Gate, MarginRule
from ...task_syntax import Factors
from ..estimates import Side
from ..ratios import build_side, compute_log_costs


def matches_rule(rule: MarginRule, factors: Factors) -> bool:
    """Return whether `rule` matches `factors`."""
    return all(normalize_level(factors.get(name, "")) == normalize_level(level) for name, level in rule.factors.items())


def get_margin(gate: Gate, factors: Factors, metric: Metric) -> float | None:
    """Return the margin of a case's metric.

    None if the figure is not judged.
    """
    rules = [rule for rule in gate.margins if matches_rule(rule, factors)]
    if not (metric.gated or any(rule.metric == metric.name for rule in rules)):
        return None
    return next((rule.margin for rule in reversed(rules) if rule.metric in ("", metric.name)), gate.margin)


def list_unmatched_rules(gate: Gate, cases: list[Factors], metrics: Iterable[str]) -> list[str]:
    """Rules that fit nothing. A misspelt one would leave its cases at another margin than was meant."""
    names = {"", *metrics}
    return [
        "no case or metric fits the margin for "
        + ", ".join(f"{name}={level}" for name, level in {**rule.factors, "metric": rule.metric}.items() if level != "")
        for rule in gate.margins
        if rule.metric not in names or not any(matches_rule(rule, factors) for factors in cases)
    ]


@dataclass(frozen=True)
class Column:
    """One gated metric of one case, with its margin."""

    metric: Metric
    case: int
    margin: float


@dataclass(frozen=True)
class GatedTable:
    """The table's gated figures, every metric side by side."""

    figures: MeasurementTable
    columns: list[Column]
    logs: np.ndarray
    unusable: np.ndarray
    sides: dict[tuple[int, ...], Side] = field(default_factory=dict)

    def side(self, rows: list[int]) -> Side:
        """Return the cached sample of `rows`."""
        key = tuple(rows)
        if key not in self.sides:
            self.sides[key] = build_side(self.figures, self.logs, rows)
        return self.sides[key]

    def factors(self, column: int) -> Factors:
        """Return the factors of the case in `column`."""
        return self.figures.cases[self.columns[column].case].factors


def build_gated_table(figures: MeasurementTable, gate: Gate) -> GatedTable:
    """Select the measurements that `gate` evaluates."""
    columns: list[Column] = []
    logs, unusable = [np.empty((len(figures.rows), 0))], [np.empty((len(figures.rows), 0), bool)]
    for metric, values in figures.values.items():
        present = np.flatnonzero(~np.isnan(values).all(0)).tolist()
        margins = {case: get_margin(gate, figures.cases[case].factors, metric) for case in present}
        gated = [Column(metric, case, margin) for case, margin in margins.items() if margin is not None]
        if gated:
            cases = [column.case for column in gated]
            columns += gated
            logs.append(compute_log_costs(figures, metric)[:, cases])
            unusable.append(np.isnan(logs[-1]) & ~np.isnan(values[:, cases]))
    return GatedTable(figures, columns, np.hstack(logs), np.hstack(unusable))
