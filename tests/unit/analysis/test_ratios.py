import math
import unittest

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.model.records import Sample, Series
from tests.making import guest, results

TIMES = st.lists(st.integers(1, 10_000).map(lambda n: n / 100), min_size=3, max_size=8, unique=True)


def paired(baseline, target):
    return results([[guest("a", [x]), guest("b", [y])] for x, y in zip(baseline, target, strict=False)], ["aes"])


def only_case(*runs, baseline=None):
    analysis = compare_runs(list(runs), baseline)
    return analysis.select(analysis.candidates[0], "case", "seconds")[0]


class Ratios(unittest.TestCase):
    def assert_interval(self, test, ratio):
        np.testing.assert_allclose(np.exp(test.confidence_interval()), (ratio.low, ratio.high), rtol=1e-6)

    @given(TIMES, TIMES)
    def test_guests_of_one_round_are_paired(self, baseline, target):
        n = min(len(baseline), len(target))
        ratio = only_case(paired(baseline, target))
        self.assertEqual(n, ratio.n)
        self.assertAlmostEqual(ratio.ratio, ratio.value / ratio.baseline_value)
        if np.ptp(np.log(target[:n]) - np.log(baseline[:n])) > 1e-6:
            self.assert_interval(stats.ttest_rel(np.log(target[:n]), np.log(baseline[:n])), ratio)

    @given(TIMES, TIMES)
    def test_rounds_of_different_runs_are_compared_by_welchs_method(self, baseline, target):
        before = results([[guest("a", [x])] for x in baseline], ["aes"], id="before")
        ratio = only_case(before, results([[guest("b", [y])] for y in target], ["aes"], id="after"))
        self.assert_interval(stats.ttest_ind(np.log(target), np.log(baseline), equal_var=False), ratio)
        self.assertEqual(min(len(baseline), len(target)), ratio.n)

    @given(TIMES, TIMES)
    def test_swapping_the_baseline_inverts_the_ratio(self, baseline, target):
        forth, back = only_case(paired(baseline, target)), only_case(paired(baseline, target), baseline="b")
        np.testing.assert_allclose([forth.ratio * back.ratio, forth.low * back.high], 1)

    def test_a_stall_counts_and_uncounted_samples_do_not(self):
        samples = [Sample(0, 10, 1, 1, 0, True), Sample(0, 1, 10, 1, 1, True), Sample(0, 1, 99, 1, 2, False)]
        ratio = only_case(results([[guest("a", [1]), guest("b", [], series=[Series(0, {}, samples)])]], ["aes"]))
        self.assertEqual((1, None, 1), (ratio.ratio, ratio.low, ratio.n))

    def test_guests_that_share_a_round_and_a_host_count_as_one(self):
        crowd = [guest(target, [1 + n / 100], id=f"{target}{n}") for target in "ab" for n in range(10)]
        ratio = only_case(results([crowd], ["aes"]))
        self.assertEqual((1, None), (ratio.n, ratio.low))

    def test_logs_are_averaged_within_each_round_before_the_interval(self):
        rounds = [[guest("a", [1, 100]), guest("b", [2 * x, 100 / x])] for x in (0.8, 1, 1.3)]
        (overall,) = compare_runs([results(rounds)]).select("b", "overall", "seconds")
        np.testing.assert_allclose([overall.low, overall.ratio, overall.high], math.sqrt(2))

    def test_a_guest_that_lacks_a_slow_case_does_not_look_fast(self):
        before = results([[guest("a", [1, 1000])]] * 3, id="before")
        after = results([[guest("b", [1, 1000])], [guest("b", [1, None])]], id="after")
        self.assertAlmostEqual(1, compare_runs([before, after]).select("b", "overall", "seconds")[0].ratio)

    def test_failed_and_misplaced_guests_give_no_figures(self):
        for fault in ({"error": "died"}, {"placement": "misplaced"}):
            self.assertEqual(["b"], compare_runs([results([[guest("a", [1]), guest("b", [1], **fault)]])]).uncompared)

    def test_intervals_cover_the_truth_95_times_in_100(self):
        chance = np.random.default_rng(3)
        drift, noise = np.exp(chance.normal(0, 0.2, (4, 1, 1))), np.exp(chance.normal(0, 0.03, (4, 2, 2000)))
        rounds = [[guest("a", a), guest("b", 1.1 * b)] for a, b in drift * noise]
        cases = compare_runs([results(rounds, list(map(str, range(2000))))]).select("b", "case", "seconds")
        self.assertAlmostEqual(0.95, np.mean([each.low < 1.1 < each.high for each in cases]), delta=0.015)
