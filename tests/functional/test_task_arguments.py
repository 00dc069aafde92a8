"""Task arguments as people write them, through the real commands."""

import json
import socket

import yaml

from rally_plugins.hvbench.cli import tasks
from rally_plugins.hvbench.cli.private_rally import PrivateRally
from rally_plugins.hvbench.plugins.iteration_output import RUNNER, SCENARIO
from rally_plugins.hvbench.plugins.settings import load_workload_study
from tests import making
from tests.commands import UPGRADE_GATE, CommandTest, ratio

LOCAL_TARGETS = ("--target=old=local", "--target=new=local")


class CommandMetricTest(CommandTest):
    def run_gate(self, input_name, status, **case_changes):
        arguments = yaml.safe_load((making.DATA / "inputs" / input_name).read_text())
        arguments["cases"][0] |= case_changes
        return self.call_in_process(
            "run", "upgrade-gate", "--task-args", json.dumps(arguments), "--out=.", status=status
        )

    def test_malformed_json_fails_the_run_and_is_quoted(self):
        self.assertRegex(self.run_gate("malformed-last.yaml", status=4).stderr, "malformed JSON.*-nan")

    def test_json_lines_are_ambiguous_until_all_count(self):
        self.assertIn("json_documents: all", self.run_gate("json-lines.yaml", status=4).stderr)
        self.run_gate("json-lines.yaml", status=1, json_documents="all")
        self.assertAlmostEqual(1.75, ratio(self.compared("results.json", status=1), "mbit")["ratio"])

    def test_a_key_with_a_dot_is_gated(self):
        self.run_gate("dotted-key.yaml", status=0)
        self.assertEqual({"p99_ns": 1500}, self.stored()["rounds"][0]["guests"][0]["series"][0]["samples"][0][-1])

    def test_a_gate_refuses_a_metric_without_a_direction_before_it_runs(self):
        case = dict(workload="command", name="mine", script="true", metrics=["iops"])
        for command in (("run", *LOCAL_TARGETS), ("check", *LOCAL_TARGETS), ("user-data",)):
            process = self.call_in_process(
                *command, "upgrade-gate", "--task-args", json.dumps({"cases": [case]}), status=2
            )
            self.assertRegex(process.stderr, "`iops:higher`.*`iops:lower`")
        self.assertEqual([".rally"], [path.name for path in self.home.iterdir()])

    def test_a_released_run_resumes_once_its_direction_is_stated(self):
        text = (making.DATA / "results-undirected-metric.json").read_text()
        (self.home / "results.json").write_text(text.replace('"vm"', json.dumps(socket.gethostname())))
        script = self.stored()["run"]["cases"][0]["settings"]["script"]
        arguments = dict(
            targets={
                name: {"place": "local", "environment": {"RESULT": value}}
                for name, value in (("old", "900"), ("new", "450"))
            },
            cases=[dict(workload="command", name="mine", script=script, metrics=["wait:lower"])],
            margins=[dict(metric="seconds", margin="off")],
            passes=1,
            resume="results.json",
        )
        # The stored guests' machine may be another than this one, which blocks a pass.
        self.call_in_process("run", "upgrade-gate", "--task-args", json.dumps(arguments), "--out=.", status=(0, 3))
        script_hashes = [round_["guests"][0]["facts"]["script mine"] for round_ in self.stored()["rounds"]]
        self.assertEqual((3, 1), (len(script_hashes), len(set(script_hashes))))


class ArgumentSpellingTest(CommandTest):
    def test_an_emoji_survives_rally_in_every_kind_of_argument(self):
        self.set_up_rally()
        arguments = dict(
            title="Wave 1 🚀",
            targets={"old 🐢": "local", "new 🚀": "local"},
            cases=[dict(workload="command", name="🚀", script="test 🚀 = $HVBENCH_NAME")],
            margins=[dict(name="🚀", margin="9000%")],
            passes=1,
            results="🚀.json",
        )
        self.call(*self.task_command(UPGRADE_GATE, **arguments))
        run = self.stored("🚀.json")["run"]
        self.assertEqual(("Wave 1 🚀", "old 🐢"), (run["title"], run["baseline"]))

    def test_a_title_is_any_scalar(self):
        for title, expected in (('"Wave 1 🚀"', "Wave 1 🚀"), ("2027-01-08", "2027-01-08"), ('""', "Encryption")):
            arguments = f"{{title: {title}, algorithm: sha256, rounds: 1, passes: 1}}"
            self.call_in_process("run", "kvm-vs-xen", *LOCAL_TARGETS, "--task-args", arguments, "--out=.")
            self.assertIn(f"<h1>{expected}</h1>", (self.home / "report.html").read_text())

    def test_invalid_unicode_is_refused(self):
        process = self.call_in_process(
            "run", "kvm-vs-xen", *LOCAL_TARGETS, "--task-args", r'{title: "\ud83d"}', status=2
        )
        self.assertIn("is not valid Unicode text", process.stderr)

    def test_an_empty_argument_takes_its_default(self):
        # In this order, the baseline is not the first name of the alphabet.
        required = dict(targets={"old": "aggregate:old", "new": "aggregate:new"}, image="i", flavor="f")
        names = "title baseline rounds concurrency exclude quick passes hold_seconds service_level allow_shared"
        names += " cases phase margin margins waive expect day_allowance record full minutes"
        with self.isolate_process(), PrivateRally() as rally:

            def parse_task(source, arguments):
                workload = tasks.get_workload(
                    tasks.render_task(rally.api, source, arguments, tasks.TaskOptions(), self.home)
                )
                runner = workload["runner"][RUNNER]
                return load_workload_study(workload["scenario"][SCENARIO], runner, workload["sla"]), runner

            for source in map(tasks.read_task, tasks.list_shipped_tasks()):
                empty_arguments = dict.fromkeys(tasks.list_argument_names(source) & set(names.split()))
                with self.subTest(source.name):
                    self.assertEqual(parse_task(source, required), parse_task(source, required | empty_arguments))
