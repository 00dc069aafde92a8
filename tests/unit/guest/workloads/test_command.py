import unittest

from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.guest import workloads
from rally_plugins.hvbench.study.cases import expand


def run_script(script, **settings):
    (case,) = expand([dict(workload="command", name="mine", script=script, **settings)])
    return workloads.load_workload("command").prepare(case.parameters).run(1)


class CommandTest(unittest.TestCase):
    def test_metrics_come_from_the_last_json_among_other_output(self):
        script = """echo 'Note: {'; echo '{"Jobs": 1}'; printf '{\\n"Jobs": [\\n{"IOPS": 5.5}], "lat": "2"}\\ndone'"""
        self.assertEqual(
            {"iops": 5.5, "lat": 2}, run_script(script, metrics=["iops:higher=Jobs.0.IOPS", "lat"]).metrics
        )

    def test_a_level_reaches_the_script_as_text(self):
        result = run_script('echo "{\\"n\\": ${#HVBENCH_WORD}}"', metrics="n", word="$(exit 1)")
        self.assertEqual({"n": 9}, result.metrics)

    def test_a_failing_script_gives_no_measurement(self):
        for script, settings, message in [
            ("echo oops >&2; false; true", {}, "status 1: oops"),
            ("""echo '{"error": "unable to connect"}'; exit 1""", {}, "status 1: unable to connect"),
            ("sleep 60", dict(timeout_seconds=1), "timeout_seconds"),
            ("echo 0.00", dict(metrics="n"), "no JSON"),
            ("""echo '{"n": NaN}'""", dict(metrics="n"), "no number at n"),
            ("echo '{}'", dict(metrics="n=a.b"), "no number at a.b"),
        ]:
            self.assertRaisesRegex(RuntimeError, message, run_script, script, **settings)

    def test_an_invalid_definition_is_rejected(self):
        for settings, message in [
            (dict(metrics="seconds"), "of its own"),
            (dict(metrics="a b!"), "no metric"),
            (dict(metrics=["n:lower=a", "n:lower=b"]), "two metrics called n"),
            (dict(json_documents="first"), "choose from all, last"),
        ]:
            self.assertRaisesRegex(InputError, message, run_script, "true", **settings)
        duplicate_cases = [dict(workload="command", name="x", script=script) for script in ("true", "false")]
        self.assertRaisesRegex(InputError, "both called", expand, duplicate_cases)
