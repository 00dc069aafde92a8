"""Effects, interactions and shares of variation, after R. Jain, The Art of Computer Systems Performance Analysis."""

import functools
import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from ..task_syntax import Factors
from .design import Design


@dataclass(frozen=True)
class Effect:
    """How far these levels lie from what the mean and the simpler terms predict."""

    levels: Factors
    effect: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Term:
    """A main effect or an interaction."""

    term: str
    variation_percent: float
    effects: list[Effect]
    """For each combination of its levels. With two levels each, the last is the effect under ±1 coding."""
    two_level: bool
    significant: bool


@dataclass(frozen=True)
class Effects:
    """A fitted factorial model."""

    design: Design
    metric: str
    confidence: float
    mean: float
    terms: list[Term]
    error_percent: float
    freedom: int
    """Of the intervals. 0 if there are none."""
    fitted: np.ndarray
    residuals: np.ndarray


def _build_coding_matrix(shape: tuple[int, ...], members: tuple[int, ...], others: bool) -> np.ndarray:
    """A term's columns, whose effects sum to zero, for each cell or only for each combination of its own levels."""
    parts = [
        np.vstack([-np.ones(count - 1), np.eye(count - 1)])
        if index in members
        else np.ones((count if others else 1, 1))
        for index, count in enumerate(shape)
    ]
    return functools.reduce(lambda left, right: np.asarray(np.kron(left, right)), parts)


def _estimate_covariance(design: Design, residuals: np.ndarray) -> tuple[np.ndarray, int]:
    """Of the cells' means, and its degrees of freedom."""
    repeats = np.bincount(design.cell)
    if design.units is None:
        degrees_of_freedom = len(residuals) - len(repeats)
        return np.diag(residuals @ residuals / max(degrees_of_freedom, 1) / repeats), degrees_of_freedom
    # A guest's figures share its luck, so errors are summed for each unit before they are squared (CR2).
    by_unit = np.zeros((design.units.max() + 1, len(repeats)))
    by_unit[design.units, design.cell] = residuals / np.sqrt(repeats * np.maximum(repeats - 1, 1))[design.cell]
    return by_unit.T @ by_unit, int(repeats.min()) - 1


def _build_term(
    design: Design,
    members: tuple[int, ...],
    estimates: np.ndarray,
    errors: np.ndarray,
    degrees_of_freedom: int,
    tail: float,
) -> Term:
    """Its share of the variation is still to be filled in."""
    chosen = dict(list(design.levels.items())[index] for index in members)
    rows = _build_coding_matrix(design.shape, members, others=False)
    # An effect that is zero but for rounding would print as noise.
    sizes = np.where(np.abs(rows @ estimates) < 1e-12 * np.abs(design.values).max(), 0, rows @ estimates)
    deviations = np.sqrt(np.abs((rows @ errors * rows).sum(1)))
    halves = -stdtrit(degrees_of_freedom, tail) * deviations
    level_effects = [
        Effect(
            dict(zip(chosen, levels, strict=True)),
            size,
            *((size - half, size + half) if degrees_of_freedom else (None, None)),
        )
        for levels, size, half in zip(itertools.product(*chosen.values()), sizes.tolist(), halves.tolist(), strict=True)
    ]
    # The two effects of a two-level factor are one test.
    tests = math.prod(len(levels) for levels in chosen.values() if len(levels) > 2)
    significant = bool((np.abs(sizes) > -stdtrit(degrees_of_freedom, tail / tests) * deviations).any())
    return Term(":".join(chosen), 0.0, level_effects, len(estimates) == 1, significant)


def estimate_effects(design: Design, metric: str, confidence: float) -> Effects:
    """With every interaction in it, the least-squares model fits each cell's mean, so only those need solving for."""
    factors = range(len(design.shape))
    subsets = [each for size in range(len(factors) + 1) for each in itertools.combinations(factors, size)]
    blocks = [_build_coding_matrix(design.shape, members, others=True) for members in subsets]
    weights, repeats = np.linalg.inv(np.hstack(blocks)), np.bincount(design.cell)
    means = np.bincount(design.cell, design.values) / repeats
    estimates, residuals = weights @ means, design.values - means[design.cell]
    of_means, degrees_of_freedom = _estimate_covariance(design, residuals)
    errors, unscaled = weights @ of_means @ weights.T, weights / repeats @ weights.T

    edges = list(itertools.starmap(slice, itertools.pairwise(itertools.accumulate(b.shape[1] for b in blocks))))
    # Type III: what the fit would lose without each term. With equal repeats it is the textbook's.
    squares = [
        estimates[term_slice] @ np.linalg.solve(unscaled[term_slice, term_slice], estimates[term_slice])
        for term_slice in edges
    ]
    error = float(residuals @ residuals) * (len(design.values) > math.prod(design.shape))
    # Figures that are all equal have no variation to share out, only rounding.
    share = float(100 / (sum(squares) + error)) if np.ptp(design.values) else 0.0
    tail = 0.5 - confidence / 200
    terms = [
        replace(
            _build_term(
                design, members, estimates[term_slice], errors[term_slice, term_slice], degrees_of_freedom, tail
            ),
            variation_percent=share * part,
        )
        for members, term_slice, part in zip(subsets[1:], edges, map(float, squares), strict=True)
    ]
    mean = float(estimates[0])
    return Effects(
        design, metric, confidence, mean, terms, share * error, degrees_of_freedom, means[design.cell], residuals
    )
