import itertools

import numpy as np
import pandas
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from rally_plugins.hvbench.results import store
from tests import gating, making
from tests.calling import STUDIES, CallTest, only


class Effects(CallTest):
    def effects(self, path, metric, factors, *more):
        return self.document("effects", path, "--metric", metric, "--factors", factors, *more)

    def table(self, header, rows):
        return self.saved("\n".join([header, *(",".join(map(str, row)) for row in rows)]))

    def test_the_textbook(self):
        found = self.effects(STUDIES / "factorial-textbook.csv", "mips", "memory_mb,cache_kb", "--confidence", "90")
        expected = [("memory_mb", 21.5, 78.88), ("cache_kb", 9.5, 15.40), ("memory_mb:cache_kb", 5.0, 4.27)]
        for each, (term, effect, share) in zip(found["effects"], expected, strict=True):
            self.assertEqual((term, share), (each["term"], round(each["variation_percent"], 2)))
            figures = [each["effect"], each["low"], each["high"]]
            np.testing.assert_allclose([effect, effect - 1.917, effect + 1.917], figures, atol=5e-4)
        self.assertAlmostEqual(1.45, found["error_percent"], 2)

    def test_the_exchange_study(self):
        for where, factors, expected in [
            (["metric=keygen"], "key_bits,clients", [0.350, 0.365, -0.010]),
            (["metric=sign"], "key_bits,clients", [0.420, 0.085, 0.015]),
            (["phase=request", "metric=overall"], "cipher,clients", [0.141, 0.071, 0.024]),
        ]:
            filters = [f"--where={each}" for each in where]
            found = self.effects(STUDIES / "exchange-log10-means.csv", "log10_mean", factors, *filters)
            np.testing.assert_allclose(expected, [each["effect"] for each in found["effects"]], atol=5e-4)
            self.assertEqual(len(where) == 1, found["effects"][0]["low"] is None)

    @given(st.integers(0, 10**6), st.integers(2, 4), st.integers(2, 3))
    def test_many_levels_and_unequal_repeats_agree_with_a_type_3_anova(self, seed, first, second):
        generator = np.random.default_rng(seed)
        cells = itertools.product(range(first), range(second))
        rows = [(a, b, a * b + generator.normal()) for a, b in cells for _ in range(generator.integers(2, 5))]
        found = self.effects(self.table("a,b,y", rows), "y", "a,b")
        fit = ols("y ~ C(a, Sum) * C(b, Sum)", pandas.DataFrame(rows, columns=list("aby"))).fit()
        squares = anova_lm(fit, typ=3)["sum_sq"].to_numpy()[1:]
        shares = [each["variation_percent"] for each in found["effects"]] + [found["error_percent"]]
        np.testing.assert_allclose(100 * squares / squares.sum(), shares, atol=1e-6)
        lowest = found["effects"][0]["levels"][0]
        np.testing.assert_allclose(fit.conf_int(0.1).iloc[1], [lowest["low"], lowest["high"]])
        self.assertEqual(first > 2, found["effects"][0]["effect"] is None)

    def test_the_guest_is_the_unit_however_many_cases_and_rows_it_has(self):
        generator = np.random.default_rng(0)
        luck = generator.normal(size=(5, 2))
        rows = [(n, "ab"[t], case, luck[n, t]) for n, t, case, _ in np.ndindex(5, 2, 6, 3)]
        found = only(
            self.effects(self.table("round,target,case,y", rows), "y", "target,case")["effects"], term="target"
        )
        paired = stats.ttest_rel(luck[:, 1] / 2, luck[:, 0] / 2).confidence_interval(0.9)
        np.testing.assert_allclose(paired, [found["low"], found["high"]])

    def test_results_take_target_as_a_factor_and_logs_are_base_10(self):
        path = making.folder(self) / "results.json"
        store.save_results(gating.run(gating.side("a"), gating.side("b", (100,) * 4)), path)
        found = self.effects(path, "Seconds", "Target, algorithm", "--log")
        self.assertAlmostEqual(1, found["effects"][0]["effect"], 2)
        self.assertIn("Left out for lack of a level", found["warnings"][0])

    def test_a_design_that_cannot_be_analysed_says_why(self):
        path = self.table("size,b,c,y", [("2MiB", 1, 1, 1), ("1MiB", 1, 1, 0), ("1024 KiB", 2, 1, 3)])
        for arguments, message in [
            (["--factors=size,b"], "lacks 1 of its 4 cells: size=2MiB, b=2"),
            (["--factors=c"], "c has 1"),
            (["--factors=d"], "no factor 'd'; there are size, b, c"),
            (["--factors=b", "--log"], "above zero"),
            (["--factors=b", "--where=size=3MiB"], "nothing has size '3MiB'"),
            (["--factors=b", "--confidence=0.9"], "percentage"),
        ]:
            self.assertIn(message, self.said("effects", path, "--metric=y", *arguments, status=2))
