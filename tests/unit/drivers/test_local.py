import os
import unittest
from unittest import mock

from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.drivers.waiting import never
from rally_plugins.hvbench.experiment import Budget, Experiment
from rally_plugins.hvbench.study_loading import load_study
from tests import making

FIPS = "openssl_conf = init\n[init]\nalg_section = algorithms\n[algorithms]\ndefault_properties = fips=yes\n"


class LocalTargets(unittest.TestCase):
    def play(self, cases, environment=None):
        targets = {"a": "local", "b": {"place": "local", "environment": environment or {}}}
        study = load_study({"targets": targets, "cases": cases, "passes": 4, "slice_seconds": 0.005})
        experiment = Experiment(study, Budget(1), making.folder(self) / "results.json", None, making.options(), never)
        experiment.play_round()
        experiment.finish()
        return experiment.results

    def fips(self):
        path = making.folder(self) / "openssl.cnf"
        path.write_text(FIPS)
        return {"OPENSSL_CONF": str(path)}

    def test_targets_alternate_and_each_goes_first_half_the_time(self):
        a, b = self.play([{"algorithm": "des"}]).rounds[0].guests
        for ours, theirs in zip(a.series, b.series, strict=True):
            pairs = list(zip(ours.samples, theirs.samples, strict=True))
            self.assertEqual((4, 2), (len(pairs), sum(x.started < y.started for x, y in pairs)))

    def test_a_refused_cipher_is_skipped_with_the_reason_and_the_rest_run(self):
        results = self.play([{"algorithm": "des", "engine": "libcrypto"}, {"algorithm": "twofish"}], self.fips())
        analysis = compare_runs([results])
        self.assertEqual({"twofish"}, {each.scope["algorithm"] for each in analysis.select("b", "case")})
        self.assertRegex("\n".join(analysis.warnings), r"Skipped on b: des .*\(libcrypto: .*unsupported")
        self.assertRegex("\n".join(analysis.warnings), "Measured on a but not on b, so not compared: des")

    def test_two_targets_are_never_compared_across_engines(self):
        results = self.play([{"algorithm": "des"}], self.fips())
        self.assertEqual(["libcrypto", "nettle"], [g.series[0].resolved["engine"] for g in results.rounds[0].guests])
        self.assertEqual(["b"], compare_runs([results]).uncompared)

    def test_a_guest_that_can_run_nothing_fails_the_run(self):
        results = self.play([{"algorithm": "des", "engine": "libcrypto"}], self.fips())
        self.assertRegex(results.ending.problems[0], "the guest of b could run none of the cases")

    def test_a_process_that_dies_fails_the_run_and_shows_why(self):
        results = self.play([{"algorithm": "des"}], {"LD_SHOW_AUXV": "1", "LD_TRACE_LOADED_OBJECTS": "1"})
        self.assertRegex(results.ending.problems[0], r"(?s)the guest of b ended with status 0.*libc\.so")

    def test_the_agent_does_not_inherit_the_operators_environment(self):
        with mock.patch.dict(os.environ, OPENSSL_ia32cap="~0"):
            guest = self.play([{"algorithm": "des"}]).rounds[0].guests[0]
        self.assertNotIn("libcrypto cpu mask", guest.facts)
