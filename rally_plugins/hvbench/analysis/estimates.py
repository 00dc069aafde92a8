"""Differences of logs between two sets of guests, with their uncertainty. Every array has a column for each case."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from ..model.measurements import RowKey


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard error for each case."""

    mean: np.ndarray
    error: np.ndarray
    """The standard error. NaN with fewer than two units."""
    freedom: np.ndarray
    n: np.ndarray

    def half_width(self, tail: float) -> np.ndarray:
        """How far from the mean a bound lies that is wrong with probability `tail`."""
        return np.asarray(-stdtrit(self.freedom, tail) * self.error)


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Divide elementwise, with NaN where the denominator is not positive."""
    return np.asarray(np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0))


def compute_mean(matrix: np.ndarray, axis: int = 0) -> np.ndarray:
    """Of what is there; NaN where nothing is."""
    return divide(np.nansum(matrix, axis), np.isfinite(matrix).sum(axis))


def estimate_mean(matrix: np.ndarray) -> Estimate:
    """Estimate the mean of each column."""
    n, mean = np.isfinite(matrix).sum(0), compute_mean(matrix)
    variance = divide(np.nansum((matrix - mean) ** 2, 0), n - 1)
    return Estimate(mean, np.sqrt(divide(variance, n)), np.maximum(n - 1, 1), n)


def estimate_welch_difference(target: Estimate, baseline: Estimate) -> Estimate:
    """Estimate `target` minus `baseline` by Welch's method."""
    target_variance, baseline_variance = target.error**2, baseline.error**2
    degrees_of_freedom = divide(
        (target_variance + baseline_variance) ** 2,
        target_variance**2 / target.freedom + baseline_variance**2 / baseline.freedom,
    )
    degrees_of_freedom = np.where(np.isnan(degrees_of_freedom), target.freedom + baseline.freedom, degrees_of_freedom)
    return Estimate(
        target.mean - baseline.mean,
        np.sqrt(target_variance + baseline_variance),
        degrees_of_freedom,
        np.minimum(target.n, baseline.n),
    )


def _average_by_key(matrix: np.ndarray, keys: Sequence[Hashable]) -> tuple[list[int], np.ndarray]:
    """The first row of each key, and the mean of its rows."""
    members: dict[Hashable, list[int]] = {}
    for index, key in enumerate(keys):
        members.setdefault(key, []).append(index)
    if len(members) < len(keys):
        matrix = np.array([compute_mean(matrix[rows]) for rows in members.values()])
    return [rows[0] for rows in members.values()], matrix


class Side:
    """One target's logs, by unit of evidence and by round."""

    def __init__(self, rows: Sequence[RowKey], logs: np.ndarray) -> None:
        # Guests that share a round and a host count as one.
        keys = [(row.run, row.round, row.host, "" if row.round and row.host else row.guest) for row in rows]
        firsts, self.units = _average_by_key(logs, keys)
        units = [rows[index] for index in firsts]
        firsts, self.by_round = _average_by_key(
            self.units, [(u.run, u.round) if u.round else i for i, u in enumerate(units)]
        )
        self.rounds = {(units[i].run, units[i].round): row for row, i in enumerate(firsts) if units[i].round}

    @property
    def independent(self) -> np.ndarray:
        """Guests of one round share its drift, so several rounds are better evidence than their guests."""
        return self.by_round if len(self.by_round) > 1 else self.units


class Contrast:
    """A target against the baseline: paired where they share two rounds or more, else by Welch's method."""

    def __init__(self, target: Side, baseline: Side) -> None:
        shared = [key for key in target.rounds if key in baseline.rounds]
        self.paired = len(shared) > 1
        if self.paired:
            self.target = target.by_round[[target.rounds[key] for key in shared]]
            self.baseline = baseline.by_round[[baseline.rounds[key] for key in shared]]
            unpaired = np.isnan(self.target - self.baseline)
            self.target, self.baseline = (np.where(unpaired, np.nan, side) for side in (self.target, self.baseline))
        else:
            self.target, self.baseline = target.independent, baseline.independent
        self.baseline_mean = compute_mean(self.baseline)
        self.compared = np.isfinite(compute_mean(self.target) - self.baseline_mean)

    def between(self, target: np.ndarray, baseline: np.ndarray) -> Estimate:
        """Estimate the paired or unpaired difference."""
        return (
            estimate_mean(target - baseline)
            if self.paired
            else estimate_welch_difference(estimate_mean(target), estimate_mean(baseline))
        )

    @cached_property
    def cases(self) -> Estimate:
        """The estimated difference for each case."""
        return self.between(self.target, self.baseline)

    def over(self, columns: Sequence[int]) -> Estimate:
        """Several cases as one column. Centring keeps a unit that lacks a slow case from looking fast."""
        centre = self.baseline_mean[columns]
        target, baseline = (
            compute_mean(side[:, columns] - centre, 1)[:, None] for side in (self.target, self.baseline)
        )
        return self.between(target, baseline)
