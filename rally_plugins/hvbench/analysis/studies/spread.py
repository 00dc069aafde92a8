"""Means, deviations and correlations over a cipher's cases, and the studies' headline formula."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .grid import Grid

DIRECTIONS = ("encrypt", "decrypt")
FEWEST_TO_CORRELATE = 3


@dataclass(frozen=True)
class Spread:
    """The mean and standard deviation over one operation's cases."""

    metric: str
    operation: str
    unit: str
    target: str
    cases: int
    mean: float
    deviation: float | None


@dataclass(frozen=True)
class Correlation:
    """Pearson's, between two targets for one operation, or between the operations on one target."""

    metric: str
    targets: list[str]
    operations: list[str]
    cases: int
    r: float | None


@dataclass(frozen=True)
class Headline:
    """(target - baseline) / baseline, in percent, of the mean over ciphers of each cipher's mean."""

    metric: str
    target: str
    encrypt: float
    decrypt: float
    mean: float


def spreads(grid: Grid, columns: list[int]) -> Iterator[Spread]:
    """Yield the spread of each operation and target."""

    def kind(column: int) -> tuple[str, str]:
        return str(grid.factors(column).get("operation", "")), grid.figures.cases[column].unit

    for each in dict.fromkeys(map(kind, columns)):
        members = [column for column in columns if kind(column) == each]
        for target, values in grid.values.items():
            deviation = float(values[members].std(ddof=1)) if len(members) > 1 else None
            yield Spread(grid.metric.name, *each, target, len(members), float(values[members].mean()), deviation)


def pearson(first: np.ndarray, second: np.ndarray) -> float | None:
    """Return Pearson's r, or None for too few or constant values."""
    if len(first) < FEWEST_TO_CORRELATE or any(np.ptp(each) <= 1e-9 * each.max() for each in (first, second)):
        return None
    return float(np.corrcoef(first, second)[0, 1])


def correlations(grid: Grid, columns: list[int], baseline: str) -> Iterator[Correlation]:
    """Yield the correlations between targets and between operations."""
    name = grid.metric.name
    for operation, members in grid.by_level("operation", columns).items():
        for target in (target for target in grid.values if target != baseline):
            r = pearson(grid.values[target][members], grid.values[baseline][members])
            yield Correlation(name, [target, baseline], [str(operation)], len(members), r)
    groups = (grid.by_level("operation", group) for group in grid.alike_but_for(["operation"], columns))
    pairs = [[group[each][0] for each in DIRECTIONS] for group in groups if set(DIRECTIONS) <= set(group)]
    for target, values in grid.values.items() if pairs else ():
        yield Correlation(name, [target], list(DIRECTIONS), len(pairs), pearson(*values[np.array(pairs).T]))


def headlines(grid: Grid, baseline: str) -> Iterator[Headline]:
    """Yield each candidate's mean percentage difference from `baseline`."""
    operations = grid.by_level("operation", grid.columns)
    ciphers = [grid.by_level("algorithm", operations.get(each, [])).values() for each in DIRECTIONS]
    for target in (target for target in grid.values if target != baseline and all(ciphers)):
        means = [
            [statistics.fmean(grid.plain_mean(name, members) for members in each) for name in (target, baseline)]
            for each in ciphers
        ]
        encrypt, decrypt = (
            100 * (candidate_mean - baseline_mean) / baseline_mean for candidate_mean, baseline_mean in means
        )
        yield Headline(grid.metric.name, target, encrypt, decrypt, (encrypt + decrypt) / 2)
