import json
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.analysis.comparison import compare_table
from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.model.records import Gate
from rally_plugins.hvbench.report import render_json
from rally_plugins.hvbench.results.table import read_tables
from rally_plugins.hvbench.results.tables.hosts import read_host_table
from tests.calling import CallTest
from tests.commands import ratio

CLEAN = "target,round,size,seconds\n" + "".join(
    f"{target},{number},{size},{seconds + number / 64}\n"
    for number in range(1, 5)
    for target in ("old", "new")
    for size, seconds in (("1MiB", 1.5), ("2MiB", 3.25))
)


class TableTest(CallTest):
    def compared(self, text, *metrics, gate=None):
        return json.loads(render_json(compare_table(read_tables([self.saved(text)], list(metrics)), gate=gate)))


class Reading(TableTest):
    @given(
        st.sampled_from(",;\t"), st.booleans(), st.sampled_from(["\n", "\r\n", "\r"]), st.sets(st.integers(0, 5))
    )  # fmt: skip
    def test_a_table_as_spreadsheets_save_it_gives_the_clean_result(self, separator, comma, ending, habits):
        head, *rows = CLEAN.splitlines()
        if 0 in habits:
            head = " Target,ROUND,Size ,Seconds"
        if 1 in habits:
            rows[2:] = [row.replace("1MiB", "1024 KiB").replace("old", "Old") for row in rows[2:]]
        if 2 in habits:
            rows[3:3] = ["", ",,,"]
        text = "\n".join(["Upgrade of hall 2,,,", ""] * (3 in habits) + [head, *rows] + [""] * (4 in habits))
        text = text.replace(",", separator).replace(".", "," if comma and separator != "," else ".")
        self.assertEqual(self.compared(CLEAN), self.compared("\ufeff" * (5 in habits) + text.replace("\n", ending)))

    @given(st.permutations(CLEAN.splitlines()[1:] * 2), st.integers(1, 9), st.sampled_from(["", "new,9,1MiB,n/a"]))
    def test_the_size_of_a_batch_changes_nothing(self, rows, size, last):
        path = self.saved("\n".join([CLEAN.splitlines()[0], *rows, last]))
        whole = read_tables([path], [])
        with mock.patch("rally_plugins.hvbench.results.tables.sheets.BATCH_ROWS", size):
            batched = read_tables([path], [])
        self.assertEqual((whole.rows, whole.cases), (batched.rows, batched.cases))
        np.testing.assert_allclose(*whole.values.values(), *batched.values.values())

    @mock.patch("rally_plugins.hvbench.results.tables.sheets.BATCH_ROWS", 1)
    def test_a_late_row_decides_what_the_first_ones_mean(self):
        late_comma = self.compared('target,guest,seconds\na,1,1.200\nb,2,"600,0"\n')
        self.assertAlmostEqual(0.5, ratio(late_comma)["ratio"])
        with self.assertRaisesRegex(InputError, "row 2: the column guest is empty"):
            self.compared("target,guest,seconds\na,,1\nb,2,1\n")

    def test_a_whole_number_is_one_level_however_it_ends(self):
        figures = read_tables([self.saved("target;threads;seconds\na;4;1\na;4.;1\nb;4,0;1\nb;4.00;1\n")], [])
        self.assertEqual([{"threads": 4}], [case.factors for case in figures.cases])

    def test_what_cannot_be_read_is_named(self):
        for text, message in [
            (CLEAN + "new,5,1MiB,fast\n", "row 18, column seconds: 'fast' is not a number"),
            (CLEAN + "new,5,1MiB,1,5\n", "row 18 has more cells"),
            (CLEAN + ",5,1MiB,1.5\n", "row 18: the column target is empty"),
            ("target;seconds\na;1.234\nb;2.345\n", "row 2, column seconds: '1.234' could be"),
            ("target,time\na,1\nb,2\n", "none of the metrics"),
            ("target,seconds,Seconds\n", "two columns called 'seconds'"),
            ("target,seconds\n", "no rows"),
            ("target,^a$,seconds\n", "cannot be called"),
            ("", "no header"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(InputError, message):
                self.compared(text)

    def test_a_guests_rows_combine_by_total_time_and_a_lower_rate_is_worse(self):
        document = self.compared("target,guest,seconds,iops\na,1,1,10\na,1,3,30\nb,2,4,5\n", "iops:higher")
        self.assertAlmostEqual(2, ratio(document)["ratio"])
        self.assertAlmostEqual(3, ratio(document, "iops")["ratio"])

    def test_a_host_table_is_read_as_typed(self):
        table = read_host_table(self.saved("Hall 2\nHost;Hardware class;Microcode\nH1; r650 ;0x2b\n;;\n"))
        self.assertEqual({"h1": {"class": "r650", "microcode": "0x2b"}}, table)
        with self.assertRaisesRegex(InputError, "row 3: host h1 is listed twice"):
            read_host_table(self.saved("host,class\nh1,a\nH1,b\n"))


class Gating(TableTest):
    def verdict(self, text):
        return self.compared(text, gate=Gate())["verdict"]

    def test_a_clean_table_is_judged_on_its_numbers(self):
        self.assertEqual("pass", self.verdict(CLEAN))
        slower = "".join(row.replace(",3.", ",4.") if "new" in row else row for row in CLEAN.splitlines(True))
        self.assertEqual("regression", self.verdict(slower))

    def test_any_one_row_lost_or_spoilt_is_no_pass(self):
        rows = CLEAN.splitlines()
        for index in range(1, len(rows)):
            start = rows[index].rpartition(",")[0]
            for spoilt in ("", *(f"{start},{figure}" for figure in ("", "0", "-1.5", "NaN", "inf"))):
                with self.subTest(spoilt or index):
                    self.assertEqual(
                        "inconclusive", self.verdict("\n".join([*rows[:index], spoilt, *rows[index + 1 :]]))
                    )

    def test_a_missing_case_a_lost_round_or_a_single_guest_is_no_pass(self):
        for lost in (("new", "2MiB"), ("old", "2MiB"), ("new,3,",)):
            kept = [row for row in CLEAN.splitlines() if not all(part in row for part in lost)]
            self.assertEqual("inconclusive", self.verdict("\n".join(kept)))
        self.assertEqual("inconclusive", self.verdict("target,guest,seconds\n" + "old,1,1\nnew,2,1\n" * 50))

    def test_without_repeats_there_is_never_a_pass(self):
        for cost, outcome in ((1, "inconclusive"), (2, "regression")):
            rows = "".join(f"old,{case},1\nnew,{case},{cost + case / 1000}\n" for case in range(20))
            self.assertEqual(outcome, self.verdict("target,case,seconds\n" + rows))

    def test_versions_that_are_equal_as_numbers_stay_apart(self):
        rows = "".join(
            f"{name},{n},{cost}.0{n}\n" for n in range(4) for name, cost in (("6.1", 1), ("8.0", 1), ("6.10", 2))
        )
        document = self.compared("target,round,seconds\n" + rows, gate=Gate())
        self.assertEqual(
            {"8.0": "pass", "6.10": "regression"}, {h["target"]: h["verdict"] for h in document["gate"]["hosts"]}
        )

    def test_a_case_that_is_never_in_one_round_on_both_sides_is_no_pass(self):
        rows = "".join(
            f"{t},{n},sha,1\n{t},{n},{('aes', 'rsa')[(n + i) % 2]},{1 + i}\n"
            for n in range(6)
            for i, t in enumerate(("old", "new"))
        )
        self.assertEqual("inconclusive", self.verdict("target,round,algorithm,seconds\n" + rows))

    def test_a_pass_never_rests_on_guessing_the_baseline(self):
        rows = "".join(f"b,{number},2.{number}\na,{number},1.{number}\n" for number in range(4))
        self.assertEqual("inconclusive", self.verdict("target,round,seconds\n" + rows))

    def test_a_column_that_differs_in_every_row_is_refused_from_the_first_rows(self):
        rows = "".join(f"{'ab'[number % 2]},{number},1\n" for number in range(270_000))
        for column, found in (("stamp", "2 guests and 262,144 cases"), ("guest", "262,144 guests and 1 cases")):
            said = self.said("compare", path := self.saved(f"target,{column},seconds\n{rows}"), status=2)
            self.assertIn(f"at least {found}", said)
            said = self.said("effects", path, "--metric=seconds", "--factors=target", status=2)
            self.assertRegex(said, f"more than 250,000 combinations of .*{column}")
