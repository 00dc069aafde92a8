"""The cases that every target measured, with each target's figure for them."""

import collections
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ...model.measurements import MeasurementTable
from ...model.metrics import Metric
from ...task_syntax import GROUP_SIZE_FACTORS, Factors
from ..estimates import Side, compute_mean
from ..ratios import build_side, compute_log_costs


class Grid:
    """One metric. A figure is the geometric mean over a target's rounds or guests."""

    def __init__(self, figures: MeasurementTable, metric: Metric, targets: list[str]) -> None:
        self.figures = figures
        self.metric = metric
        logs = compute_log_costs(figures, metric)
        sides = {target: build_side(figures, logs, figures.list_rows(target)) for target in targets}
        self.sides: dict[str, Side] = {target: each for target, each in sides.items() if np.isfinite(each.units).any()}
        sign = -1 if metric.higher_is_better else 1
        self.values = {target: np.exp(sign * compute_mean(each.independent)) for target, each in self.sides.items()}

    @cached_property
    def columns(self) -> list[int]:
        """A crowd's cases have curves of their own."""
        if not self.values:
            return []
        shared = np.flatnonzero(np.isfinite(np.vstack(list(self.values.values()))).all(0)).tolist()
        return [column for column in shared if not self.factors(column).keys() & GROUP_SIZE_FACTORS]

    def factors(self, column: int) -> Factors:
        """Return the factors of the case in `column`."""
        return self.figures.cases[column].factors

    def plain_mean(self, target: str, columns: list[int]) -> float:
        """As the studies took it: a case that a table lists twice counts twice."""
        if self.metric not in self.figures.totals:
            return float(self.values[target][columns].mean())
        sums, lines = (
            each[np.ix_(self.figures.list_rows(target), columns)] for each in self.figures.totals[self.metric]
        )
        return float(sums.sum() / lines.sum())

    def by_level(self, name: str, columns: Iterable[int]) -> dict[str | int, list[int]]:
        """Group `columns` by their level of the factor `name`."""
        columns_by_level = collections.defaultdict(list)
        for column in columns:
            if name in self.factors(column):
                columns_by_level[self.factors(column)[name]].append(column)
        return dict(columns_by_level)

    def alike_but_for(self, names: Iterable[str], columns: Iterable[int]) -> list[list[int]]:
        """Groups of cases that differ in nothing but these factors."""
        ignored, groups = set(names), collections.defaultdict(list)
        for column in columns:
            groups[frozenset(item for item in self.factors(column).items() if item[0] not in ignored)].append(column)
        return list(groups.values())
