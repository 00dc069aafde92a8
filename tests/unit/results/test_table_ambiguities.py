"""Tables that must never be misread into a pass."""

import json

from tests import making
from tests.calling import CallTest
from tests.commands import ratio

INPUTS = making.DATA / "inputs"


def build_table(old_values, new_values, separator=","):
    rows = [("target", "guest", "seconds")]
    for target, values in (("old", old_values), ("new", new_values)):
        rows += [(target, f"{target}-{index}", value) for index, value in enumerate(values)]
    return "".join(f"{separator.join(row)}\n" for row in rows)


class DirectionTest(CallTest):
    def test_a_gate_refuses_a_metric_without_a_direction(self):
        for gate_option in ("--gate=5%", "--margin=metric=iops:5%"):
            message = self.said("compare", INPUTS / "iops.csv", "--metric=iops", gate_option, status=2)
            self.assertRegex(message, "--metric iops:higher.*--metric iops:lower")

    def test_the_stated_direction_decides_the_verdict(self):
        self.said("compare", INPUTS / "iops.csv", "--metric=IOPS:Higher", "--gate=5%", status=1)
        self.said("compare", INPUTS / "iops.csv", "--metric=iops:lower", "--gate=5%", status=0)
        self.said("compare", INPUTS / "iops.csv", "--metric=iops:higher", "--metric=iops:lower", status=2)

    def test_without_a_gate_no_direction_is_implied(self):
        output = self.said("compare", INPUTS / "iops.csv", "--metric=iops")
        self.assertIn("new is lower than old", output)
        self.assertIn("iops has no stated direction", output)
        self.assertNotIn("better", output)


class ThousandsSeparatorTest(CallTest):
    def test_a_separator_that_changes_the_ratio_is_refused(self):
        self.assertIn("row 8, column seconds: '1.198'", self.said("compare", INPUTS / "thousands.csv", status=2))
        for separator, old, new in [
            ("|", "990", "1.200"),
            ("\t", "20", "1.200"),
            (",", "990", "1.200"),
            (",", "1101", "1.501"),
            (";", "990", "1,200"),
            (",", '"1,200"', "2"),
        ]:
            with self.subTest(separator=separator, old=old, new=new):
                message = self.said("compare", self.saved(build_table([old] * 3, [new] * 3, separator)), status=2)
                self.assertIn("could be a whole number or a fraction", message)

    def test_two_files_are_checked_together(self):
        paths = self.saved(build_table(["990", "990.5"], [], "\t")), self.saved(build_table([], ["1.200"], "\t"))
        self.assertIn("could be a whole number", self.said("compare", *paths, status=2))

    def test_only_the_values_of_one_case_are_checked_together(self):
        text = "target\tsize\tseconds\nold\t1MiB\t990\nnew\t1024 KiB\t{}\nold\t2MiB\t1.200\nnew\t2MiB\t1.200\n"
        self.said("compare", self.saved(text.format("991")), status=0)
        self.assertIn("row 3", self.said("compare", self.saved(text.format("1.200")), status=2))

    def test_effects_refuses_it_too(self):
        message = self.said("effects", INPUTS / "thousands.csv", "--metric=seconds", "--factors=target", status=2)
        self.assertIn("could be a whole number", message)

    def test_an_unambiguous_table_is_read(self):
        for separator, old, new, expected in [
            ("\t", ["1.200"], ["2.400"], 2),
            ("\t", ["990", "990.0"], ["1.980"], 0.002),
            (",", ["10"], ["9.985"], 0.9985),
            ("\t", ["10"], ["9.985"], 0.9985),
            (";", ["10"], ["9,985"], 0.9985),
            (",", ["990"], ['"1,980"'], 2),
        ]:
            with self.subTest(separator=separator, old=old, new=new):
                document = self.document("compare", self.saved(build_table(old, new, separator)))
                self.assertAlmostEqual(expected, ratio(document)["ratio"])


class QuoteTest(CallTest):
    def test_a_quote_inside_a_cell_is_text(self):
        header, *rows = (INPUTS / "inch.csv").read_text().splitlines()
        for level in ('2.5" ssd', 'ssd 2.5"', '2.5" or 3.5"'):
            quoted_level = '"{}"'.format(level.replace('"', '""'))
            for line_end, row_count in (("\n", 10), ("\r\n", 9), ("\r", 10)):
                text = line_end.join(['3.5" trays', header, *rows[:row_count]])
                with self.subTest(level, line_end=line_end):
                    document = self.document("compare", self.saved(text.replace('2.5" ssd', level)))
                    clean_text = "\n".join([header, *rows[:row_count]]).replace('2.5" ssd', quoted_level)
                    self.assertEqual(self.document("compare", self.saved(clean_text)), document)
                    self.assertEqual(row_count - 5, ratio(document, disk=level)["n"])

    def test_an_unclosed_quote_is_named_by_its_row(self):
        text = 'target,disk,seconds\nold,ssd,1\nnew,"ssd,2\nnew,ssd,3\n'
        self.assertIn("row 3: a quoted cell lacks its closing quote", self.said("compare", self.saved(text), status=2))


class UnpairedRoundTest(CallTest):
    def get_blockers(self, *paths):
        document = json.loads(self.said("compare", *paths, "--gate=5%", "--format=json", status=3))
        return {host["host"]: [blocker["text"] for blocker in host["holds"]] for host in document["gate"]["hosts"]}

    def test_a_hosts_rounds_without_a_baseline_block_its_pass(self):
        blockers = self.get_blockers(INPUTS / "unpaired.csv")
        self.assertEqual([], blockers["h2"])
        self.assertIn("in round 6, 7, 8 have no baseline measurement", blockers["h1"][0])

    def test_a_hosts_lost_rounds_block_its_pass(self):
        text = (INPUTS / "unpaired.csv").read_text()
        for number in "678":
            text = text.replace(f"new,h1,{number}", f"old,h1,{number}")
        self.assertIn("lacks measurements of round 6, 7, 8", self.get_blockers(self.saved(text))["h1"][0])

    def test_a_second_file_without_a_baseline_is_not_dropped(self):
        header = "target,round,seconds\n"
        paired = self.saved(header + "".join(f"old,{n},1.0\nnew,{n},1.0\n" for n in range(5)))
        unpaired = self.saved(header + "new,1,2.0\nnew,2,2.0\n")
        self.assertIn("in round 1, 2 have no baseline", self.get_blockers(paired, unpaired)[None][0])
        self.assertIn("Left out of the ratios", self.said("compare", paired, unpaired))

    def test_one_case_without_a_partner_blocks_the_pass(self):
        rows = [f"{t},{n},{case}{n},{case},1.0" for n in range(5) for t in ("old", "new") for case in ("aes", "rsa")]
        rows += ["old,5,aes5,aes,1.0", "new,5,aes5,aes,1.0", "new,5,rsa5,rsa,2.0"]
        path = self.saved("\n".join(["target,round,guest,algorithm,seconds", *rows]))
        self.assertIn("in round 5 have no baseline", self.get_blockers(path)[None][0])


class StatisticColumnTest(CallTest):
    def test_a_statistic_is_ignored_with_a_warning(self):
        for name in ("stddev", "stdev", "Std Dev (s)", "cv", "min", "max", "seconds_max", "min_latency", "p99.9"):
            rows = "".join(
                f"{t},{t}{n},{cost}.0{n},0.{cost}{n}\n" for t, cost in (("old", 1), ("new", 2)) for n in range(4)
            )
            output = self.said("compare", self.saved(f"target,guest,seconds,{name}\n{rows}"), "--gate=5%", status=1)
            self.assertIn("is ignored as a summary statistic", " ".join(output.split()))

    def test_levels_that_every_target_has_are_a_factor_with_a_warning(self):
        text = "target,max,seconds\nold,10,1\nold,20,2\nnew,10,1\nnew,20,6\n"
        document = self.document("compare", self.saved(text))
        self.assertAlmostEqual(3, ratio(document, max=20)["ratio"])
        self.assertIn("max is taken as a factor", document["warnings"][0])

    def test_a_statistic_that_alone_tells_rows_apart_is_refused(self):
        text = "target,guest,max,seconds\nold,1,10,1\nold,1,20,2\nnew,2,10,1\n"
        self.assertIn("max is named like a summary statistic", self.said("compare", self.saved(text), status=2))

    def test_a_factor_that_only_starts_like_a_statistic_is_kept(self):
        for name, first, second in (("max_connections", 10, 20), ("sd_card", 1, 2), ("std", "c11", "c23")):
            text = f"target,{name},seconds\nold,{first},1\nold,{second},2\nnew,{first},2\n"
            self.assertAlmostEqual(2, ratio(self.document("compare", self.saved(text)), **{name: first})["ratio"])


class OtherToolTest(CallTest):
    def test_another_tools_output_gets_directions_for_command(self):
        for name, text, expected in [
            ("fio.json", '{\n  "fio version" : "fio-3.33",\n  "jobs" : []\n}', "jobs.0.read.iops"),
            ("fio.out", 'note: both iodepth and sync\n{\n  "fio version" : "fio-3.33"\n}', "jobs.0.read.iops"),
            ("iperf.json", '{\n\t"start":\t{},\n\t"end": {"lost_percent": -nan}}', "sum_received.bits_per_second"),
            ("samples.jsonl", '{"run": 1}\n{"run": 2}\n', "JSON lines"),
            ("list.json", '[{"mbit": 1}]', "looks like JSON"),
            ("sysbench.txt", "events per second: 1234.5\n", "no header with a column 'target'"),
        ]:
            path = making.folder(self) / name
            path.write_text(text)
            with self.subTest(name):
                message = self.said("compare", path, status=2)
                self.assertIn(expected, message)
                self.assertRegex(message, "reads hvbench's results files.*CSV tables.*workload: command")
