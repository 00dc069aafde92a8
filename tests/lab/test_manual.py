"""The manual's commands for a cloud as they are written, with the lab's names and less work."""

import yaml

from tests import making, manual
from tests.lab.cloud import LabTest

ONE_CASE = "cases: [{algorithm: aes, key_bits: 256, operation: encrypt}], passes: 20"
NAMES = {
    "aggregate:kvm": "aggregate:aesni",
    "zone:xen": "zone:plain",
    "aggregate:production": "aggregate:aesni",
    "aggregate:canary": "aggregate:plain",
    "aggregate:wave-1": "aggregate:aesni",
    "aggregate:spare": "aggregate:plain",
    "aggregate:all": "aggregate:aesni",
    "compute-001, compute-002": "compute-aesni",
    # Emulated guests that share two cores are too noisy for a narrow margin.
    "{record: true": f"{{{ONE_CASE}, rounds: 4, record: true",
    "{baseline_file": f"{{{ONE_CASE}, margin: 100%, baseline_file",
    "debian-12": "lab",
    "m1.medium}": "lab, rounds: 1, passes: 1}",
    "m1.medium --out": "lab --quick --out",
    "m1.medium": "lab",
}


def for_the_lab(text):
    for theirs, ours in NAMES.items():
        text = text.replace(theirs, ours)
    return text


class Long(LabTest):
    def typed(self, lines):
        return self.shell(for_the_lab("\n".join(lines)))

    def test_the_quick_start(self):
        (self.home / "scenarios").symlink_to(making.ROOT / "scenarios")
        done = self.typed(line for line in manual.lines("start.md") if not line.startswith("pip "))
        self.assertEqual(0, done.returncode, done.stderr[-3000:])
        for name in ("out/report.html", "out/rally-report.html", "rally.html", "report.html"):
            self.assertIn("emulated CPU", (self.home / name).read_text())

    def test_the_pipelines_job_fails_on_a_regression_and_leaves_its_reports(self):
        arguments, job = manual.blocks("pipeline.md", "yaml")
        (self.home / "gate.yaml").write_text(for_the_lab(arguments) + "passes: 4\n")
        job = yaml.safe_load(job)["hypervisor-gate"]
        done = self.typed(job["script"])
        self.assertEqual(1, done.returncode, done.stderr[-3000:])
        self.assertEqual(0, self.typed(job["after_script"]).returncode)
        self.assertIn("<failure", (self.home / job["artifacts"]["reports"]["junit"]).read_text())

    def test_a_wave_is_matched_against_the_recorded_fleet(self):
        done = self.typed(each for each in manual.blocks("fleets.md", "sh") if "baseline_file" in each)
        self.assertEqual((0, "compute-aesni"), (done.returncode, done.stdout.splitlines()[-1]), done.stderr[-3000:])

    def test_the_same_hosts_before_and_after(self):
        done = self.typed(each for each in manual.blocks("gate.md", "sh") if "baseline_file" in each)
        self.assertEqual(0, done.returncode, done.stderr[-3000:])
        self.assertEqual(["compute-plain"], self.compared("after/results.json")["gate"]["controls"])
