import json

from tests import making
from tests.calling import CallTest
from tests.commands import ratio

STORED_GATE = making.DATA / "results-undirected-metric.json"


class StoredDirectionTest(CallTest):
    def save_changed(self, change):
        document = json.loads(STORED_GATE.read_text())
        change(document["run"])
        path = making.folder(self) / "results.json"
        path.write_text(json.dumps(document))
        return path

    def compare(self, path, *options, status):
        return json.loads(self.said("compare", path, *options, "--format=json", status=status))

    def test_a_stored_gate_keeps_the_direction_that_it_judged_with(self):
        document = self.compare(STORED_GATE, status=3)
        self.assertAlmostEqual(0.5, ratio(document, "wait")["ratio"])
        self.assertTrue(any("wait has no stated direction" in warning for warning in document["warnings"]))

    def test_the_option_states_a_direction_that_the_task_left_out(self):
        document = self.compare(STORED_GATE, "--metric=wait:higher", status=3)
        self.assertAlmostEqual(2, ratio(document, "wait")["ratio"])
        self.assertIn("these have wait", self.said("compare", STORED_GATE, "--metric=iops:higher", status=2))

    def test_the_option_cannot_reverse_a_stated_direction(self):
        path = self.save_changed(lambda run: run["cases"][0]["settings"].update(metrics="wait:lower"))
        self.assertIn("contradicts", self.said("compare", path, "--metric=wait:higher", status=2))

    def test_a_run_that_was_never_gated_opens_and_needs_a_direction_for_a_gate(self):
        path = self.save_changed(lambda run: run.pop("gate"))
        self.assertAlmostEqual(0.5, ratio(self.compare(path, status=0), "wait")["ratio"])
        self.assertIn("--metric wait:higher", self.said("compare", path, "--gate=5%", status=2))
        self.said("compare", path, "--gate=5%", "--metric=wait:higher", status=1)

    def test_one_files_gate_gives_no_direction_to_another_file(self):
        path = self.save_changed(lambda run: run.update(id="other", gate=None))
        self.assertIn("--metric wait:higher", self.said("compare", STORED_GATE, path, status=2))

    def test_a_baseline_without_a_direction_takes_that_of_the_later_run(self):
        def change_to_later_run(run):
            run.update(id="later", started=run["started"] + 1)
            run["cases"][0]["settings"]["metrics"] = "wait:higher"

        document = self.compare(self.save_changed(change_to_later_run), STORED_GATE, status=1)
        self.assertAlmostEqual(2, ratio(document, "wait")["ratio"])

    def test_a_damaged_case_is_refused_with_its_cause(self):
        for change, message in [
            (lambda run: run["cases"][0]["factors"].pop("workload"), "case 0 of the run has no workload"),
            (lambda run: run["cases"][0]["settings"].update(metrics="?"), "'?' is no metric"),
        ]:
            self.assertIn(message, self.said("compare", self.save_changed(change), status=2))
