"""Puts the studies' questions to each cipher."""

import collections
from dataclasses import dataclass

import numpy as np

from ...model.measurements import MeasurementTable
from ..estimates import Contrast
from ..ratios import compute_bounds, estimate_over_cases
from .cpu_cost import CpuCost, cpu_costs
from .grid import Grid
from .spread import Correlation, Headline, Spread, correlations, headlines, spreads
from .steps import Step, steps


@dataclass(frozen=True)
class Suits:
    """The targets with the lowest cost for one cipher."""

    metric: str
    target: str | None
    """Set if it is shown to cost less than every other."""
    leaders: list[str]
    """The cheapest, and those that were not shown to cost more."""


@dataclass(frozen=True)
class CipherAnswers:
    """The results for one cipher."""

    algorithm: str | int
    suits: list[Suits]
    spreads: list[Spread]
    correlations: list[Correlation]
    steps: list[Step]


@dataclass(frozen=True)
class Answers:
    """The results of the encryption studies."""

    headlines: list[Headline]
    ciphers: list[CipherAnswers]
    cpu_costs: list[CpuCost]


def suits(grid: Grid, columns: list[int]) -> Suits:
    """Find the targets with the lowest cost over `columns`."""
    sign = -1 if grid.metric.higher_is_better else 1
    best, *others = sorted(grid.values, key=lambda target: sign * np.log(grid.values[target][columns]).mean())
    lows = (
        compute_bounds(estimate_over_cases(grid.figures, Contrast(grid.sides[t], grid.sides[best]), columns))[0][1]
        for t in others
    )
    level = [target for target, low in zip(others, lows, strict=True) if low is None or low <= 1]
    return Suits(grid.metric.name, None if level else best, [best, *level])


def answers(figures: MeasurementTable, baseline: str, candidates: list[str]) -> Answers:
    """Compute the results for each cipher."""
    every = (Grid(figures, metric, [baseline, *candidates]) for metric in figures.values if not metric.part)
    grids = [grid for grid in every if baseline in grid.values and (len(grid.values) > 1 or not candidates)]
    by_cipher = collections.defaultdict(list)
    for grid in grids if candidates else ():
        for algorithm, columns in grid.by_level("algorithm", grid.columns).items():
            by_cipher[algorithm].append((grid, columns))
    ciphers = [
        CipherAnswers(
            algorithm,
            [suits(*part) for part in parts],
            [each for part in parts for each in spreads(*part)],
            [each for part in parts for each in correlations(*part, baseline)],
            [each for part in parts for each in steps(*part)],
        )
        for algorithm, parts in by_cipher.items()
    ]
    costs = [
        each for grid in grids if grid.metric.name.endswith("cpu_seconds") for each in cpu_costs(grid, grid.columns)
    ]
    return Answers([each for grid in grids for each in headlines(grid, baseline)], ciphers, costs)
