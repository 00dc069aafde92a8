"""The gate's treatment of the metrics that a workload module reports."""

import unittest

from msgspec.structs import replace

from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.model.records import Case, Gate, Guest, Sample, Series
from tests import making

QUEUE = Case({"workload": "queue"}, "operation")


def build_sample(metrics, seconds=1.0, parts=()):
    return Sample(0.0, 1.0, seconds, seconds, 0, True, dict(parts), metrics)


def build_guest(target, round_index, samples):
    series = [Series(case_index, {}, [sample]) for case_index, sample in enumerate(samples)]
    return Guest(f"{target}-{round_index}", target, f"{target}-host", "verified", series=series)


def evaluate_gate(cases, baseline_samples, candidate_samples):
    rounds = [
        [build_guest("old", index, baseline_samples), build_guest("new", index, candidate_samples)]
        for index in range(6)
    ]
    return compare_runs([making.results(rounds, cases=cases)], "old", Gate(waive=["hardware"])).verdict


class WorkloadMetricTest(unittest.TestCase):
    def assert_blocked_by(self, metric_name, verdict):
        self.assertEqual("inconclusive", verdict.outcome)
        self.assertIn(f"no direction for the metric {metric_name};", verdict.holds[0].text)

    def test_an_undeclared_metric_with_a_built_in_name_blocks_the_pass(self):
        for name in ("p99_seconds", "cpu_seconds", "disk_mb", "seconds"):
            verdict = evaluate_gate([QUEUE], [build_sample({name: 1})], [build_sample({name: 10})])
            self.assert_blocked_by(f"queue.{name}", verdict)

    def test_a_reported_metric_does_not_replace_the_measured_time(self):
        verdict = evaluate_gate([QUEUE], [build_sample({"seconds": 1})], [build_sample({"seconds": 1}, seconds=10)])
        self.assertEqual("regression", verdict.outcome)

    def test_a_declaration_applies_only_to_its_own_case(self):
        cases = [Case({"workload": "other"}, "operation", {}, {"score": "higher"}), QUEUE]
        unchanged = build_sample({"score": 1})
        verdict = evaluate_gate(cases, [unchanged, unchanged], [unchanged, build_sample({"score": 10})])
        self.assert_blocked_by("queue.score", verdict)

    def test_a_part_does_not_replace_a_declared_metric(self):
        case = replace(QUEUE, metrics={"wait_seconds": "lower"})
        baseline, candidate = (build_sample({"wait_seconds": value}, parts={"wait": 0.1}) for value in (1, 10))
        self.assertEqual("regression", evaluate_gate([case], [baseline], [candidate]).outcome)

    def test_a_declared_metric_named_timeouts_is_not_a_command_timeout(self):
        case = replace(QUEUE, metrics={"timeouts": "lower"})
        samples = [build_sample({"timeouts": 1})]
        self.assertEqual("pass", evaluate_gate([case], samples, samples).outcome)
