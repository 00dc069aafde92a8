import json
import unittest
from xml.etree import ElementTree

from msgspec.structs import replace

from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.model import records
from rally_plugins.hvbench.model.baselines import attach_baseline, build_stored_baseline
from rally_plugins.hvbench.report import render_html, render_json, render_junit, render_markdown, render_text
from rally_plugins.hvbench.study.gate import parse_gate
from tests.gating import FLAGS, canary, run, side


class GateTest(unittest.TestCase):
    def check(self, analysis, outcome, *phrases):
        """Every format must give the same answer."""
        if isinstance(analysis, records.Results):
            analysis = compare_runs([analysis])
        document = json.loads(render_json(analysis))
        said = " ".join(render_text(analysis).split())
        self.assertEqual(outcome, document["verdict"], said)
        self.assertTrue(said.startswith(outcome.upper()))
        self.assertTrue(render_markdown(analysis).startswith(f"## Test: {outcome}\n"))
        failures = int(ElementTree.fromstring(render_junit(analysis)).get("failures"))
        self.assertEqual(outcome == "pass", failures == 0)
        for phrase in phrases:
            self.assertIn(phrase, said)
        return document


def without(*lost):
    return [flag for flag in FLAGS if flag not in lost]


class Causes(GateTest):
    def test_no_change_passes_and_says_what_it_did_not_test(self):
        self.check(canary(), "pass", "less than 5% worse than old", "Not tested: context-switch", "networking")

    def test_lost_flags_are_named_and_idle_ones_kept_apart(self):
        for lost in (["aes"], ["avx512f", "vaes"]):
            document = self.check(canary(2, 1, 1, 1, flags=without("xop", *lost)), "regression", "aes gcm costs 2.00")
            (host,) = document["gate"]["hosts"]
            self.assertTrue(host["likely_causes"][0]["text"].endswith(", ".join(lost)))
            self.assertEqual(["it lacks the CPU flag xop"], host["other_differences"])

    def test_an_average_does_not_hide_one_case(self):
        self.check(canary(5, 0.5, 0.5, 0.5), "regression", "Nothing that was recorded explains it")

    def test_a_lost_flag_holds_back_a_pass_until_waived_by_name(self):
        for waive, outcome in (([], "inconclusive"), (["flag:aes"], "inconclusive"), (["flag:avx2"], "pass")):
            analysis = canary(flags=without("avx2"), gate=parse_gate({"waive": waive}))
            self.check(analysis, outcome, "lost the CPU flag avx2")

    def test_a_clock_source_explains_only_the_clock(self):
        cause = "Likely cause for clock: clock source is acpi_pm against tsc"
        self.check(canary(1, 1, 1, 9, facts={"clock source": "acpi_pm"}), "regression", cause)
        note = "its clock source changed from tsc to hpet during the run"
        self.check(canary(1, 1, 1, 9, notes={"clock": note}), "regression", f"Likely cause for clock: {note}")

    def test_a_mitigation_explains_system_calls(self):
        analysis = canary(1, 1, 1.6, 1, facts={"mitigation retbleed": "IBRS"})
        self.check(analysis, "regression", "Likely cause for syscall: mitigation retbleed is IBRS")

    def test_steal_time_is_a_cause_unless_its_counter_ran_backwards(self):
        def ticks(*steal):
            return [records.CpuCounters(i, 100 * i, each, 200 * i) for i, each in enumerate(steal)]

        for steal, shown in (((0, 25, 50), True), ((0, 900, 50), False)):
            results = run(side("old", ticks=ticks(0, 0, 0)), side("new", (1.3,) * 4, ticks=ticks(*steal)))
            self.assertEqual(shown, "steal time is 20% against 0%" in self.check(results, "regression")["summary"])


class FailsClosed(GateTest):
    def test_a_confounder_holds_back_a_pass_until_waived_by_name(self):
        facts = {"engine libcrypto": "engine", "kernel": "kernel", "image checksum": "image", "vcpus": "flavor"}
        facts |= {"method rsa": "method", "volume": "flavor"}
        for fact, waiver in facts.items():
            self.check(canary(facts={fact: "9"}), "inconclusive", f"confounded: {fact} is 9", f"(waive: {waiver})")
            self.check(canary(facts={fact: "9"}, gate=parse_gate({"waive": waiver})), "pass", f"Waived ({waiver})")

    def test_doubtful_guests_never_pass(self):
        for changes, phrase in [
            (dict(placement="unverified"), "placement is unverified"),
            (dict(placement="misplaced"), "new has no measured guest"),
            (dict(notes={"busy": "busy"}), "still busy"),
            (dict(host="old-host"), "compared with itself"),
            (dict(host_facts={"class": "b"}), "no host of its class (b)"),
            (dict(host_facts={"class": ""}), "nothing shows that it has the baseline's hardware"),
            (dict(error="crashed"), "crashed"),
        ]:
            with self.subTest(changes):
                self.check(canary(**changes), "inconclusive", phrase)

    def test_a_time_that_was_cut_off_by_a_time_out_never_passes(self):
        def impatient(generator):
            guest = side("new")(generator)
            series = [replace(s, samples=[replace(s.samples[0], metrics={"timeouts": 1})]) for s in guest.series]
            return replace(guest, series=series)

        self.check(run(side("old"), impatient), "inconclusive", "a command timed out")

    def test_a_gated_metric_that_only_the_baseline_has_never_passes(self):
        windows = [records.CpuWindow(case, 0, 1, 1, 100, None, None, 1) for case in range(4)]
        results = run(side("old", telemetry=records.Telemetry("Gnocchi", windows)), side("new"))
        gate = parse_gate({"margins": [dict(metric="gnocchi_cpu_seconds", margin="10%")]})
        self.check(compare_runs([results], gate=gate), "inconclusive", "(gnocchi_cpu_seconds)")

    def test_no_host_is_released_for_matching_another_canary(self):
        document = self.check(
            run(side("old", host="c1"), side("new", host="c1"), side("new", host="c2")), "inconclusive"
        )
        self.assertEqual(["inconclusive"] * 2, [host["verdict"] for host in document["gate"]["hosts"]])

    def test_an_interruption_does_not_erase_a_wrong_answer(self):
        whole = run(side("old"), side("new"))
        old, new = whole.rounds[0].guests
        wrong = replace(new, series=[], unmeasured_cases=[records.UnmeasuredCase(0, "wrong answer", True)])
        cut = records.Round(1, [replace(old, series=[]), wrong], error="Ctrl-C", interrupted=True)
        document = self.check(replace(whole, rounds=[cut, *whole.rounds[1:]]), "inconclusive", "wrong answer")
        self.assertEqual("inconclusive", document["gate"]["hosts"][0]["verdict"])

    def test_a_missing_case_never_passes(self):
        whole, short = (1, 1, 1, 1), (1, None, 1, 1)
        for old, new in ((whole, short), (short, whole), (short, short)):
            self.assertIn("rsa", self.check(run(side("old", old), side("new", new)), "inconclusive")["summary"])

    def test_one_or_two_rounds_never_pass(self):
        for rounds in (1, 2):
            self.check(run(side("old"), side("new"), rounds=rounds), "inconclusive", "round")

    def test_a_lost_round_never_passes_and_the_report_says_which(self):
        whole = run(side("old"), side("new"))
        first, second, *rest = whole.rounds
        for rounds, phrase in [
            ([first, *rest], "the record of a round is missing"),
            ([first, replace(second, guests=[], error="Heat is down"), *rest], "round 2: Heat is down"),
            ([first, replace(second, guests=second.guests[:1]), *rest], "round 2 has only one of new and old"),
        ]:
            self.check(replace(whole, rounds=rounds), "inconclusive", phrase)
            self.assertIn(phrase, render_html(compare_runs([replace(whole, rounds=rounds)])))
        self.check(replace(whole, ending=None), "inconclusive", "did not reach its end")

    def test_a_host_that_was_never_upgraded_does_not_pass(self):
        targets = [records.TargetRecord("old", ""), records.TargetRecord("new", "", expect={"qemu": "8.2"})]
        for version, outcome in (("8.2.1", "pass"), ("8.20", "inconclusive"), ("", "inconclusive")):
            self.check(run(side("old"), side("new", host_facts={"qemu": version}), targets=targets), outcome)

    def test_a_host_with_no_guest_holds_back_the_pass(self):
        for fields in (dict(hosts=["new-host", "other"]), dict(unavailable={"other": "down"})):
            targets = [records.TargetRecord("old", ""), records.TargetRecord("new", "", **fields)]
            self.check(run(side("old"), side("new"), targets=targets), "inconclusive", "new (other)")


class Hosts(GateTest):
    def test_newer_hardware_does_not_mask_a_loss(self):
        fast = dict(host_facts={"class": "fast"})
        sides = side("old"), side("old", (0.8,) * 4, host="old-fast", **fast), side("new", (0.88,) * 4, **fast)
        self.check(run(*sides), "regression", "costs 1.10")

    def test_one_slow_host_is_named_and_the_others_pass(self):
        hosts = [side("new", (1.12 if number == 7 else 1,) * 4, host=f"h{number}") for number in range(12)]
        document = self.check(run(side("old"), *hosts), "regression", "on new (h7)", "If these 12 hosts")
        self.assertEqual(["h7"], [each["host"] for each in document["gate"]["hosts"] if each["verdict"] != "pass"])

    def test_a_noisy_run_says_how_many_more_rounds(self):
        document = self.check(run(side("old"), side("new", noise=0.04), rounds=4), "inconclusive", "more rounds")
        self.assertGreater(document["gate"]["hosts"][0]["more_rounds"], 0)

    def test_guests_of_one_round_say_nothing_about_noise_between_rounds(self):
        for rounds in (1, 2):
            noise = compare_runs([run(side("old"), side("old"), rounds=rounds, gate=None)]).noise
            self.assertEqual(rounds > 1, noise is not None)

    def test_a_target_beside_itself_gives_the_clouds_noise(self):
        targets = [records.TargetRecord(name, "zone:z") for name in ("old", "new")]
        results = run(side("old", noise=0.02), side("new", noise=0.02), rounds=100, targets=targets)
        noise = self.check(results, "pass", "What a budget can show")["noise"]
        self.assertAlmostEqual(0.02 * 2**0.5, noise["deviation"][0], delta=0.004)
        smallest = [each["detectable_slowdown"][0] for each in noise["budgets"]]
        self.assertEqual(sorted(smallest, reverse=True), smallest)
        self.assertTrue(0.07 < smallest[-1] < 0.09, smallest)


class Margins(GateTest):
    def test_a_case_can_have_its_own_margin_or_none(self):
        for margin, outcome in (("10%", "regression"), ("30 %", "pass"), ("off", "pass")):
            self.check(
                canary(1, 1, 1.2, 1, gate=parse_gate({"margins": [dict(workload="Syscall", margin=margin)]})), outcome
            )

    def test_cpu_cost_is_judged_only_when_asked(self):
        def hungry(generator):
            guest = side("new")(generator)
            series = [replace(s, samples=[replace(s.samples[0], cpu_seconds=1.5)]) for s in guest.series]
            return replace(guest, series=series)

        results = run(side("old"), hungry)
        self.check(results, "pass")
        gate = parse_gate({"margins": [dict(metric="cpu_seconds", margin="10%")]})
        self.check(compare_runs([results], gate=gate), "regression", "(CPU time)")

    def test_a_misspelt_rule_or_nothing_to_judge_is_no_pass(self):
        self.check(canary(gate=parse_gate({"margins": [dict(algorithm="aez", margin=1)]})), "inconclusive", "aez")
        self.check(canary(gate=parse_gate({"margins": [dict(margin="off")]})), "inconclusive", "no figure")

    def test_a_margin_that_could_be_misread_is_refused(self):
        self.assertEqual([0.05] * 3 + [0.005], [parse_gate({"margin": m}).margin for m in (5, "5%", "5,0 %", "0.5%")])
        for margin in (0.05, "-5%", "five", "nan"):
            self.assertRaises(InputError, parse_gate, {"margin": margin})


class StoredBaseline(GateTest):
    def after(self, cost, day=1.0, control=None):
        def sides(name, ours, theirs, **changes):
            return [side(name, (ours,) * 4, host="h")] + [side("c", (theirs,) * 4, **changes)] * (control is not None)

        then = run(*sides("before", 1, 1), id="then", gate=None, rounds=12)
        now = run(*sides("after", cost * day, day, **control or {}), seed=1, started=1.0, control="c")
        return attach_baseline(now, build_stored_baseline(then, None, ["after", "c"]))

    def test_without_controls_the_day_is_allowed_for(self):
        self.check(self.after(1), "pass", "allows 2% for the day", "the same host")
        self.check(self.after(1.055, day=0.985), "inconclusive")
        self.check(self.after(1.1), "regression")

    def test_controls_take_out_the_day(self):
        self.check(self.after(1, day=1.2, control={}), "pass", "corrected for the day")
        self.check(self.after(1.1, day=0.9, control={}), "regression")

    def test_a_case_that_the_control_lacks_is_not_dropped(self):
        results = self.after(1, control={})
        rounds = [
            replace(r, guests=[r.guests[0], replace(r.guests[1], series=r.guests[1].series[1:])])
            for r in results.rounds
        ]
        self.check(replace(results, rounds=rounds), "inconclusive", "no round has aes gcm")

    def test_a_round_without_a_control_is_not_dropped(self):
        results = self.after(1, control={})
        results.rounds[-1].guests.pop()
        self.check(results, "inconclusive", "in 1 round have no control")

    def test_a_control_that_was_upgraded_too_is_not_used(self):
        changed = dict(host_facts={"hypervisor version": "9"})
        self.check(self.after(1, day=1.2, control=changed), "regression", "Not used as controls")
