import math
import unittest
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import gate_errors
from rally_plugins.hvbench.analysis.gate import stopping
from rally_plugins.hvbench.model.records import Gate

LIMIT = math.log(1.05)


def sequence(series, sequential=True):
    return stopping.Test(np.array(series, float), None, np.array(LIMIT), 0.0, sequential, 1)


class Boundaries(unittest.TestCase):
    def test_a_case_at_the_margin_passes_under_5_times_in_100_however_long_it_is_watched(self):
        replay = sequence(np.random.default_rng(1).normal(LIMIT, 0.02, (stopping.MAX_ROUNDS, 40_000))).replay()
        self.assertTrue(0.042 < replay.passed.any(0).mean() < 0.05)
        self.assertTrue(0.002 < replay.regressed.any(0).mean() < 0.01)

    def test_a_fixed_look_is_the_one_sided_t_test(self):
        series = np.random.default_rng(2).normal(LIMIT, 0.02, (6, 3000))
        replay = sequence(series, sequential=False).replay()
        less, more = (stats.ttest_1samp(series, LIMIT, alternative=side).pvalue for side in ("less", "greater"))
        np.testing.assert_array_equal(less < 0.05, replay.passed[-1])
        np.testing.assert_array_equal(more < 0.01, replay.regressed[-1])

    @given(st.integers(0, 10**6), st.integers(1, 20))
    def test_a_replay_takes_the_same_looks_as_the_run_did(self, seed, played):
        series = np.random.default_rng(seed).normal(0.04, 0.02, (20, 8))
        whole, early = sequence(series).replay(), sequence(series[:played]).replay()
        np.testing.assert_array_equal(whole.passed[played - 1], early.passed[-1])
        np.testing.assert_array_equal(whole.regressed[played - 1], early.regressed[-1])

    def test_two_rounds_decide_nothing_even_with_no_spread(self):
        replay = sequence([[0, 1]] * 3).replay()
        self.assertEqual([[False, False]] * 2 + [[True, False]], replay.passed.tolist())
        self.assertEqual([[False, False]] * 2 + [[False, True]], replay.regressed.tolist())

    def test_a_pass_does_not_outlive_later_rounds_over_the_margin(self):
        self.assertFalse(sequence([[0]] * 3 + [[0.5]]).replay().passed[-1, 0])

    def test_the_rounds_that_it_asks_for_do_decide(self):
        early = [[0.05], [-0.05]] * 2
        needed = int(sequence(early).replay().more_units_needed()[0])
        self.assertFalse(sequence(early).replay().passed[-1, 0])
        self.assertTrue(sequence((early * 32)[: 4 + needed]).replay().passed[-1, 0])
        self.assertLess(needed, 16)


class Simulated(unittest.TestCase):
    def test_every_row_of_the_benchmark_holds_in_a_short_run(self):
        for truth in gate_errors.TRUTHS:
            with self.subTest(truth.name):
                runs = 20 if truth.hosts > 1 else 150
                share, _ = gate_errors.Simulation(truth).repeat(0.01, "t(3)", runs)
                self.assertTrue(gate_errors.holds(truth, share, runs), share)

    def test_the_benchmark_notices_a_gate_that_ignores_the_day(self):
        truth = replace(gate_errors.AT_MARGIN, stored=True)
        simulation = gate_errors.Simulation(truth, gate=Gate(day_allowance=0))
        self.assertFalse(gate_errors.holds(truth, simulation.repeat(0.004, "normal", 50)[0], 50))
