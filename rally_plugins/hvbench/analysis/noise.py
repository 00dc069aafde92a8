"""How noisy a cloud is, from a target compared with itself, and what a budget of rounds can then show."""

import math
from dataclasses import dataclass

import numpy as np

from ..model.factors import format_factors
from ..model.measurements import MeasurementTable
from ..model.metrics import METRICS
from ..model.records import Results
from .estimates import Contrast, divide, estimate_mean
from .gate import stopping
from .ratios import build_side, compute_log_costs

BUDGETS = (4, 8, 16, 32)


@dataclass(frozen=True)
class Budget:
    """Fractions, for the median case and then the noisiest. Each holds 19 times in 20."""

    rounds: int
    passable_margin: tuple[float, float]
    """The smallest margin at which an unchanged case passes."""
    detectable_slowdown: tuple[float, float]
    """The smallest true slowdown that is called a regression."""


@dataclass(frozen=True)
class Noise:
    """The round-to-round deviation and its effect on each budget."""

    deviation: tuple[float, float]
    """Of one round's ratio, for the median case and the noisiest."""
    noisiest: str
    margin: float
    budgets: list[Budget]


def _estimate_deviations(figures: MeasurementTable, runs: list[Results], baseline: str) -> np.ndarray | None:
    """Estimate the standard deviation of one round's log ratio for each case."""
    logs, baseline_rows = compute_log_costs(figures, METRICS["seconds"]), figures.list_rows(baseline)
    records = {target.name: (target.place, target.facts) for target in runs[0].run.targets}
    twins = [name for name, record in records.items() if name != baseline and record == records.get(baseline)]
    if twins:
        estimate = Contrast(
            build_side(figures, logs, figures.list_rows(twins[0])), build_side(figures, logs, baseline_rows)
        ).cases
        return np.asarray(estimate.error * np.sqrt(estimate.n))
    if set(records) - {baseline, runs[0].run.control} or not baseline_rows:
        return None
    # A recorded baseline: each host against itself, from round to round.
    hosts = {figures.rows[index].host for index in baseline_rows}
    rows = ([index for index in baseline_rows if figures.rows[index].host == host] for host in hosts)
    estimates = [estimate_mean(build_side(figures, logs, host_rows).by_round) for host_rows in rows]
    squares = np.nansum([e.error**2 * e.n * (e.n - 1) for e in estimates], 0)
    return np.asarray(np.sqrt(2 * divide(squares, np.sum([np.maximum(e.n - 1, 0) for e in estimates], 0))))


def estimate_noise(figures: MeasurementTable, runs: list[Results], baseline: str, margin: float) -> Noise | None:
    """Estimate the noise of a single run, if possible."""
    spread = _estimate_deviations(figures, runs, baseline) if len(runs) == 1 and figures.values else None
    if spread is None or np.isnan(spread).all():
        return None
    typical = np.array([np.nanmedian(spread), np.nanmax(spread)])

    def fractions(logs: np.ndarray) -> tuple[float, float]:
        median, noisiest = np.expm1(np.minimum(logs, 20)).tolist()
        return median, noisiest

    planned = max((n for n in stopping.ALARM_SHARES if n <= runs[0].run.planned_rounds), default=BUDGETS[0])
    budgets = [
        Budget(
            rounds,
            fractions(stopping.compute_detectable_effect(typical, rounds, stopping.PASS_LEVELS[rounds])),
            fractions(
                math.log1p(margin)
                + stopping.compute_detectable_effect(typical, rounds, stopping.ALARM_LEVELS[rounds] / len(spread))
            ),
        )
        for rounds in sorted({*BUDGETS, planned})
    ]
    return Noise(fractions(typical), format_factors(figures.cases[int(np.nanargmax(spread))].factors), margin, budgets)
