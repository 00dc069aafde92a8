import json
import unittest

from rally_plugins.hvbench import report
from rally_plugins.hvbench.analysis.comparison import compare_runs
from tests.making import guest, results


def build_analysis(slowdown=2.0, guest_configs=None, **target):
    rounds = [
        [guest("kvm", [1, 10], flags=["aes", "sse"]), guest("xen", [slowdown * x, 10 / x**2], **target)]
        for x in (0.99, 1, 1.01)
    ]
    return compare_runs([results(rounds, shapes=guest_configs)])


def render_unwrapped_text(analysis):
    return " ".join(report.render_text(analysis).split())


class FormatsTest(unittest.TestCase):
    def test_text_starts_with_the_conclusion(self):
        self.assertRegex(
            render_unwrapped_text(build_analysis()),
            r"^xen is slower than kvm: over 2 cases it takes 1\.414× .* widest for aes, at 2\.000×",
        )
        self.assertRegex(render_unwrapped_text(build_analysis(0.5)), "^xen is faster than kvm")
        self.assertRegex(
            render_unwrapped_text(build_analysis(1)), "^No overall difference between xen and kvm was shown"
        )

    def test_json_has_each_scope_once_and_values_for_cases(self):
        document = json.loads(report.render_json(build_analysis()))
        self.assertEqual((1, "kvm", None), (document["format"], document["baseline"], document["verdict"]))
        seconds = [comparison for comparison in document["comparisons"] if comparison["metric"] == "seconds"]
        scopes = [{}, {"workload": "cipher"}, {"algorithm": "aes"}, {"algorithm": "des"}]
        scopes += [{"workload": "cipher", "algorithm": name} for name in ("aes", "des")]
        self.assertEqual(scopes, [comparison["scope"] for comparison in seconds])
        self.assertEqual((2, 1, 3), (round(seconds[4]["value"], 3), seconds[4]["baseline_value"], seconds[4]["n"]))

    def test_local_and_emulated_targets_get_a_warning(self):
        self.assertIn("xen ran as local processes", render_unwrapped_text(build_analysis(placement="local")))
        self.assertIn(
            "xen ran on an emulated CPU",
            report.render_html(build_analysis(facts={"hypervisor": "emulated (QEMU TCG)"})),
        )

    def test_unverified_placement_gets_a_warning(self):
        self.assertIn("Placement is unverified for xen", render_unwrapped_text(build_analysis(placement="unverified")))
        self.assertNotIn("unverified", render_unwrapped_text(build_analysis()))

    def test_differences_include_extra_specs_and_flags(self):
        guest_configs = {"kvm": {"image": "debian"}, "xen": {"image": "debian", "flavor hw:cpu_policy": "dedicated"}}
        differences = {
            difference.fact: difference.values
            for difference in build_analysis(guest_configs=guest_configs, flags=["sse"]).differences
        }
        expected = {"flavor hw:cpu_policy": {"kvm": "none", "xen": "dedicated"}}
        self.assertEqual(expected | {"cpu flags not everywhere": {"kvm": "aes", "xen": "none"}}, differences)

    def test_text_strips_control_characters_from_guest_facts(self):
        self.assertNotIn("\x1b", report.render_text(build_analysis(facts={"cpu model": "\x1b]0;title\x07"})))
