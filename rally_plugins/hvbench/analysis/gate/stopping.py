"""When a case counts as decided. Looking after every round keeps the error rates of a single look.

Plan 1 covers 128 rounds whatever a run's budget, so a continued run stays inside it. Stored results name
their plan: these numbers must never change.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from ..estimates import Estimate, compute_mean, divide, estimate_welch_difference

WRONG_PASS = 0.05
FALSE_ALARM = 0.01
MAX_ROUNDS = 128
FIRST_LOOK = 3

# A case passes at round n if its one-sided p-value is under PASS_LEVELS[n]. The scale makes the chance
# that a case at the margin ever does 4.6%, by simulation, which test_stopping.py repeats.
PASS_LEVELS = np.zeros(MAX_ROUNDS + 2)
PASS_LEVELS[FIRST_LOOK : MAX_ROUNDS + 1] = 0.0105 * np.sqrt(FIRST_LOOK / np.arange(FIRST_LOOK, MAX_ROUNDS + 1))
PASS_LEVELS[33:] *= 0.2

# The false-alarm rate is shared out over these rounds, in percent, and then equally over cases and hosts.
# Gross losses need little of it, so most is kept for round 32.
ALARM_SHARES = {3: 4, 4: 4, 5: 3, 6: 3, 8: 4, 10: 4, 12: 5, 16: 8, 20: 8, 24: 12, 32: 35, 48: 4, 64: 3, 96: 2, 128: 1}
ALARM_LEVELS = np.zeros(MAX_ROUNDS + 2)
ALARM_LEVELS[list(ALARM_SHARES)] = FALSE_ALARM * np.array(list(ALARM_SHARES.values())) / 100

# Keeps rounding from deciding a case whose figures have no spread at all.
SMALLEST_ERROR = 1e-9


@dataclass(frozen=True)
class Test:
    """The cases of one host against their limits. Everything is in logs."""

    series: np.ndarray
    """Units by cases, in the order that they were measured: paired differences, or the host's own figures."""
    reference: Estimate | None
    """What to take from the host's own figures."""
    limits: np.ndarray
    allowance: float
    sequential: bool
    family: int
    """How many tests share the false-alarm rate."""

    def on(self, series: np.ndarray, reference: Estimate | None, allowed: bool) -> Test:
        """Return a copy for `series`, with the allowance only if `allowed`."""
        allowance = self.allowance if allowed else 0.0
        return replace(self, series=series, reference=reference, allowance=allowance)

    def against_reference(self, own: Estimate) -> Estimate:
        """Subtract the reference estimate, if there is one."""
        return own if self.reference is None else estimate_welch_difference(own, self.reference)

    def running(self) -> Estimate:
        """The series' own estimate after each unit."""
        centre = compute_mean(self.series)
        n = np.isfinite(self.series).cumsum(0)
        mean = divide(np.nancumsum(self.series - centre, 0), n)
        squares = np.maximum(np.nancumsum((self.series - centre) ** 2, 0) - n * mean**2, 0)
        return Estimate(mean + centre, np.sqrt(divide(squares, n * (n - 1))), np.maximum(n - 1, 1), n)

    def decisions(self, own: Estimate) -> tuple[np.ndarray, np.ndarray]:
        """Where a look at this estimate shows a case to be under its limit, and where over it."""
        estimate = self.against_reference(own)
        error = np.maximum(estimate.error, SMALLEST_ERROR)
        look = np.minimum(own.n, MAX_ROUNDS + 1)
        passing, alarming = (PASS_LEVELS[look], ALARM_LEVELS[look]) if self.sequential else (WRONG_PASS, FALSE_ALARM)
        under = stdtr(estimate.freedom, (estimate.mean + self.allowance - self.limits) / error) < passing
        over = stdtr(estimate.freedom, (self.limits + self.allowance - estimate.mean) / error) < alarming / self.family
        return under, over

    def replay(self) -> Replay:
        """Return the decisions after each unit."""
        own = self.running()
        under, over = self.decisions(own)
        estimate = self.against_reference(own)
        if self.sequential:
            # A decision stands, but for a pass that later rounds have pushed over the limit.
            over = np.logical_or.accumulate(over)
            under = np.logical_or.accumulate(under) & (estimate.mean < self.limits) & ~over
        return Replay(self, under, over, get_final_estimate(own), get_final_estimate(estimate))


def get_final_estimate(running: Estimate) -> Estimate:
    """Return the estimate after the last unit."""
    return Estimate(running.mean[-1], running.error[-1], running.freedom[-1], running.n[-1])


@dataclass(frozen=True)
class Replay:
    """The decision history and final estimates of a test."""

    test: Test
    passed: np.ndarray
    """After each unit, for each case."""
    regressed: np.ndarray
    own: Estimate
    estimate: Estimate

    def more_units_needed(self) -> np.ndarray:
        """For each case, how many more would decide it if its mean and spread held; infinite if none would."""
        n = np.arange(1, MAX_ROUNDS + 1)[:, None]
        future = Estimate(self.own.mean, self.own.error * np.sqrt(self.own.n / n), np.maximum(n - 1, 1), n)
        decided = np.logical_or(*self.test.decisions(future)) & (n > self.own.n)
        return np.asarray(np.where(decided.any(0), decided.argmax(0) + 1 - self.own.n, np.inf))


def compute_detectable_effect(deviation: np.ndarray, rounds: int, level: float) -> np.ndarray:
    """How far from its limit a case must truly be for a look at `level` to decide it 19 times in 20."""
    return np.asarray(-(stdtrit(rounds - 1, level) + stdtrit(rounds - 1, 0.05)) * deviation / np.sqrt(rounds))
