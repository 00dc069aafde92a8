"""What one factor does to a cipher's cost, from cases that differ in nothing else."""

import collections
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...model.factors import normalize_level
from ..estimates import compute_mean, estimate_mean
from ..ratios import compute_bounds
from .grid import Grid

FACTORS = ("vcpus", "ram", "threads", "key_bits", "size", "data", "source", "mode", "engine")


@dataclass(frozen=True)
class Step:
    """The cost at one level over the cost at the level before it."""

    metric: str
    factors: list[str]
    """More than one where they always change together, as a flavor's vCPUs and RAM may."""
    before: list[str | int]
    after: list[str | int]
    target: str
    pairs: int
    ratio: float
    low: float | None
    high: float | None


def tied(grid: Grid, columns: list[int]) -> list[list[str]]:
    """The factors that vary. Those that split the cases in the same way are one."""
    groups = collections.defaultdict(list)
    for name in FACTORS:
        if len(levels := grid.by_level(name, columns)) > 1:
            groups[frozenset(map(tuple, levels.values()))].append(name)
    return list(groups.values())


def steps(grid: Grid, columns: list[int]) -> Iterator[Step]:
    """Yield the cost ratios between adjacent levels of each factor."""
    for names in tied(grid, columns):
        pairs = collections.defaultdict(list)
        for group in grid.alike_but_for(names, (column for column in columns if names[0] in grid.factors(column))):
            for pair in itertools.pairwise(sorted(group, key=lambda c: normalize_level(grid.factors(c)[names[0]]))):
                pairs[tuple(tuple(grid.factors(column)[name] for name in names) for column in pair)].append(pair)
        for before, after in sorted(pairs, key=lambda step: [normalize_level(levels[0]) for levels in step]):
            lower, upper = np.array(pairs[before, after]).T
            for target, side in grid.sides.items():
                rises = side.independent[:, upper] - side.independent[:, lower]
                # Without repeats, the spread between pairs of cases is all there is.
                estimate = estimate_mean(compute_mean(rises, 1)[:, None] if grid.figures.has_repeats else rises.T)
                ratio, low, high, n = compute_bounds(estimate)[0]
                if n:
                    yield Step(grid.metric.name, names, [*before], [*after], target, len(lower), ratio, low, high)
