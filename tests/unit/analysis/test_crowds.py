import random

from rally_plugins.hvbench.model import records
from rally_plugins.hvbench.results import store
from tests import making
from tests.calling import CallTest, only


class Crowds(CallTest):
    def stored(self, cases, unit, samples, members=4, **changes):
        """`samples` takes a target, a case and a member, and gives its times, or None if it is not measured there."""
        chance = random.Random(0)

        def guest(target, member):
            times = {index: each for index, case in enumerate(cases) if (each := samples(target, case, member))}
            series = [
                records.Series(
                    index, {}, [records.Sample(0, 1, x * chance.gauss(1, 1e-4), x, 0, True) for x in each], True
                )
                for index, each in times.items()
            ]
            return making.guest(
                target, [], series=series, assigned_cases=list(times), host_facts={"cores": "2", "class": "a"}
            )

        rounds = [[guest(target, member) for target in ("old", "new") for member in range(members)] for _ in range(4)]
        path = making.folder(self) / "results.json"
        store.save_results(making.results(rounds, cases=[records.Case(case, unit) for case in cases], **changes), path)
        return path

    def density(self, new):
        def samples(target, case, member):
            fair = max(1, case["guests"] / 2)
            return [new(case["guests"], member) or fair if target == "new" else fair] * (member < case["guests"])

        return self.stored([{"workload": "spin", "guests": n} for n in (1, 2, 3, 4)], "operation", samples)

    def test_the_published_curves_and_their_impossible_figures(self):
        document = self.document("compare", "density-2011")
        aside = [
            (c["target"], c["scope"], p["guests"]) for c in document["density"] for p in c["points"] if p["set_aside"]
        ]
        self.assertEqual([("xen-pv", {"workload": "rsa4096-sign"}, guests) for guests in (6, 8, 10)], aside)
        web = only(document["density"], target="kvm-virtio", scope={"workload": "web"})
        last = web["points"][-1]
        self.assertEqual((4, 2), (web["cores"], web["most_guests"]))
        self.assertEqual([621, 6211, 1382], [round(last[name]) for name in ("per_guest", "total", "ideal")])
        unpack = only(document["density"], target="xen-pv", scope={"workload": "unpack"})
        self.assertAlmostEqual(1 / 27.4, unpack["points"][0]["per_guest"])
        self.assertEqual(3, self.said("compare", "density-2011", "--format=html").count(">set aside</text>") // 2)

    def test_totals_fairness_and_the_knee(self):
        path = self.density(lambda guests, member: guests == 4 and (1 if member else 1e6))
        old, new = self.document("compare", path)["density"]
        self.assertEqual([1, 2, 2, 2], [round(each["total"], 2) for each in old["points"]])
        self.assertEqual(
            [2, 1.0, 0.75], [old["most_guests"], *(round(c["points"][3]["fairness"], 3) for c in (old, new))]
        )
        self.assertEqual(3, self.document("compare", path, "--service-level=60%")["density"][0]["most_guests"])

    def test_an_implausible_figure_blocks_a_pass(self):
        self.assertIn("PASS", self.said("compare", self.density(lambda *_: None), "--gate=5%"))
        for seconds, reason in ((0.8, "each got 1.25×"), (1, "the work of 4.0 cores, on a host with 2")):
            said = self.said(
                "compare", self.density(lambda guests, _, s=seconds: guests == 4 and s), "--gate=5%", status=3
            )
            self.assertIn(reason, " ".join(said.split()))

    def test_percentiles_are_taken_within_each_guest_and_can_be_gated(self):
        def samples(target, case, member):
            tail = 0.02 if target == "new" and case["neighbours"] else 0.01
            return [0.001] * 90 + [0.005] * 8 + [tail] * 2 if not member else None

        cases = [
            {"workload": "shell", "users": 1, "neighbours": 0},
            {"workload": "shell", "users": 1, "neighbours": 3, "noise": "cpu"},
        ]
        path = self.stored(cases, "command", samples)
        loud = only(self.document("compare", path)["isolation"], target="new", scope=cases[1])
        self.assertEqual([0.001, 0.005, 0.02], [round(each["seconds"], 4) for each in loud["percentiles"]])
        self.assertEqual([1, 1, 2], [round(each["slowdown"]["ratio"], 2) for each in loud["percentiles"]])
        self.said("compare", path, "--gate=20%")
        self.assertIn(
            "99th percentile", self.said("compare", path, "--gate=20%", "--margin=metric=p99_seconds:20%", status=1)
        )
