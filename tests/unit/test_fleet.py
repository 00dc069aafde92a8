import unittest
from unittest import mock

from benchmarks import fleet
from benchmarks.cloud import Cloud, Host
from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.model import summation
from rally_plugins.hvbench.model.summation import sum_results_samples
from rally_plugins.hvbench.report import render_html, render_text
from rally_plugins.hvbench.results import store
from tests import making


class Fleet(unittest.TestCase):
    def setUp(self):
        self.path = making.folder(self) / "results.json"

    def cloud(self, size, each=0, **more):
        self.hosts, self.truth = fleet.fleet(size, each, 0)
        return Cloud(self.hosts, 0.003, 0, **more)

    def verdicts(self, results):
        self.document = fleet.document(results)
        return {host["host"]: fleet.outcome(host) for host in self.document["gate"]["hosts"]}

    def booted_on(self, cloud):
        return {host for host in cloud.boots if host.startswith("new")}

    def test_each_host_gets_its_own_verdict_and_holds_back_only_itself(self):
        cloud = self.cloud(30, 1)
        results = fleet.play(cloud, self.path, rounds=12, concurrency=12)
        found = {(self.truth[host], verdict) for host, verdict in self.verdicts(results).items()}
        expected = {("unchanged", "pass"), ("12% slower", "regression"), ("at the margin", "inconclusive")}
        self.assertEqual(expected | {(kind, "not measured") for kind in ("full", "down", "guests never boot")}, found)
        self.assertEqual(({}, 12), (cloud.stacks, cloud.most_at_once))
        worst = self.document["gate"]["hosts"][0]
        self.assertEqual((True, ["microcode is 0x1 against none"]), (worst["outlier"], worst["unlike_peers"]))
        said = " ".join(render_text(compare_runs([results]), brief=True).split())
        for phrase in (
            "25 passed, 1 regressed, 1 undecided, 3 not measured",
            "No valid host",
            "is down",
            "did not report",
        ):
            self.assertIn(phrase, said)
        self.assertIn("rank, slowest first", render_html(compare_runs([results])))

    def test_a_host_that_starts_guests_only_on_a_second_try_is_held(self):
        cloud = self.cloud(2)
        self.hosts["new-1"].fault = "flaky"
        self.assertEqual({"new-0": "pass", "new-1": "inconclusive"}, self.verdicts(fleet.play(cloud, self.path)))
        self.assertEqual(
            ["boot"], [hold["waiver"] for host in self.document["gate"]["hosts"] for hold in host["holds"]]
        )

    def test_a_large_runs_samples_are_set_aside_whole_and_its_figures_stay_the_same(self):
        with mock.patch.object(summation, "MAX_RAW_SAMPLES", 1000):
            results = fleet.play(self.cloud(4, passes=5), self.path)
        (folder,) = self.path.parent.glob("results-samples-*")
        (whole,) = store.merge_results([results, *map(store.load_results, folder.iterdir())])
        self.assertEqual({5}, {len(s.samples) for each in whole.rounds for g in each.guests for s in g.series})
        self.assertEqual([5, 1], [len(results.rounds[index].guests[-1].series[0].samples) for index in (0, -1)])
        store.save_results(whole, self.path)
        with mock.patch.object(summation, "MAX_RAW_SAMPLES", 0):
            summed = store.load_results(self.path, summed=True)
        self.assertEqual(sum_results_samples(whole), summed)
        self.assertEqual(*(fleet.document(each)["comparisons"] for each in (whole, results)))

    def test_a_round_with_too_many_samples_is_refused_before_it_boots(self):
        cloud = self.cloud(30)
        self.assertRaisesRegex(InputError, "limit is 4,000,000", fleet.play, cloud, self.path, passes=10_000)
        self.assertEqual({}, cloud.boots)

    def test_a_rerun_takes_only_the_undecided_hosts(self):
        cloud = self.cloud(8)
        self.hosts["new-1"].fault, self.hosts["new-2"].fault = "full", "down"
        self.assertEqual(6, [*self.verdicts(fleet.play(cloud, self.path)).values()].count("pass"))
        self.assertEqual("inconclusive", self.document["verdict"])
        self.hosts["new-1"].fault = self.hosts["new-2"].fault = ""
        cloud.boots.clear()
        self.assertEqual("pass", fleet.play(cloud, self.path, resume=True).ending.verdict)
        self.assertEqual({"new-1", "new-2"}, self.booted_on(cloud))
        self.assertRaisesRegex(InputError, "nothing to continue", fleet.play, cloud, self.path, resume=True)

    def test_a_host_whose_guest_failed_does_not_pass_on_a_second_try(self):
        cloud = self.cloud(3)
        self.hosts["new-1"].fault = "dead"
        fleet.play(cloud, self.path, rounds=2)
        self.hosts["new-1"].fault = ""
        found = self.verdicts(fleet.play(cloud, self.path, resume=True))
        self.assertEqual({"new-0": "pass", "new-1": "not measured", "new-2": "pass"}, found)
        self.assertEqual("inconclusive", self.document["verdict"])

    def test_an_interrupted_run_keeps_its_decided_hosts_and_can_be_continued(self):
        cloud = self.cloud(6)
        results = fleet.play(cloud, self.path, concurrency=3, stop=lambda: "stopped" * (len(self.booted_on(cloud)) > 4))
        self.assertIn("pass", self.verdicts(results).values())
        self.assertEqual(("inconclusive", {}), (results.ending.verdict, cloud.stacks))
        self.assertEqual("pass", fleet.play(cloud, self.path, resume=True).ending.verdict)

    def test_a_sample_a_list_and_exclusions(self):
        for changes, count, allowed in [
            (dict(hosts=3, exclude=["new-0", "old-5"]), 3, {f"new-{n}" for n in range(1, 8)}),
            (dict(hosts=["new-1", "new-2", "new-3"], exclude=["new-2"]), 2, {"new-1", "new-3"}),
        ]:
            cloud = self.cloud(8)
            self.assertEqual("pass", fleet.play(cloud, self.path, **changes).ending.verdict)
            self.assertEqual((count, set()), (len(self.booted_on(cloud)), self.booted_on(cloud) - allowed))
            self.assertFalse(set(changes["exclude"]) & set(cloud.boots))
        for changes, message in ((dict(hosts=["old-1"]), "has no host 'old-1'"), (dict(exclude=["x"]), "host 'x'")):
            self.assertRaisesRegex(InputError, message, fleet.play, cloud, self.path, **changes)

    def test_upgraded_hosts_that_were_not_chosen_are_no_baseline(self):
        cloud = self.cloud(8)
        hosts = {"old": list(self.hosts), "new": list(self.truth)}
        cloud.aggregates = lambda _: {
            "aggregates": [dict(id=n, name=n, hosts=h, metadata={}) for n, h in hosts.items()]
        }
        fleet.play(cloud, self.path, hosts=["new-0"], rounds=32)
        self.assertEqual({"new-0"}, self.booted_on(cloud))
        hosts["old"] = ["new-1"]
        self.assertRaisesRegex(
            InputError, "also in an aggregate under test", fleet.play, cloud, self.path, hosts=["new-0"]
        )

    def test_a_host_that_was_rolled_back_before_its_turn_does_not_meet_expect(self):
        cloud = self.cloud(1)
        create = cloud.create
        cloud.create = lambda given: setattr(cloud, "version", 6002000) or create(given)
        expect = dict(expect={"hypervisor_version": "7.2"})
        self.assertIn("is 6.2.0", fleet.document(fleet.play(cloud, self.path, rounds=2, **expect))["summary"])
        self.assertRaisesRegex(InputError, "change of expect", fleet.play, cloud, self.path, resume=True)

    def test_the_quota_bounds_a_round_or_refuses_it_with_the_numbers(self):
        cloud = self.cloud(8, instances=5)
        self.assertEqual(("pass", 5), (fleet.play(cloud, self.path).ending.verdict, cloud.most_at_once))
        with self.assertRaisesRegex(InputError, "needs 2 guests at once, and the quota on instances is 1, with 0 used"):
            fleet.play(self.cloud(8, instances=1), self.path)

    def test_waves_are_matched_against_one_stored_baseline(self):
        cloud, before = self.cloud(10), self.path.with_name("before.json")
        for number, host in enumerate(self.hosts.values()):
            host.cost = 1 + number / 10
        self.hosts["new-9"].fault = "dead"
        targets = {"fleet": "aggregate:new"}
        fleet.play(cloud, before, rounds=6, record=True, targets=targets, concurrency=4)
        self.assertEqual([6] * 9, [cloud.boots[f"new-{number}"] for number in range(9)])
        self.hosts["new-3"].cost *= 1.2
        for wave, expected in (((0, 1), ["pass", "pass"]), ((2, 3), ["pass", "regression"])):
            hosts = [f"new-{number}" for number in wave]
            results = fleet.play(cloud, self.path, targets=targets, baseline_file=str(before), hosts=hosts)
            self.assertEqual(
                (expected, expected[1]), ([*map(self.verdicts(results).get, hosts)], results.ending.verdict)
            )

    def test_a_baseline_with_no_room_fails_the_run_and_says_so(self):
        cloud = Cloud({"new": Host("new"), "old": Host("old", fault="full")}, 0.003, 0)
        (problem,) = fleet.play(cloud, self.path).ending.problems
        self.assertEqual("no host of old took a guest: old took no guest: No valid host was found.", problem)

    def test_api_calls_grow_no_faster_than_the_guests(self):
        clouds = [Cloud({f"h{n}": Host("new" if n else "old") for n in range(size)}, 0.003, 0) for size in (10, 100)]
        for cloud in clouds:
            fleet.play(cloud, self.path)
        small, large = (cloud.calls / cloud.boots.total() for cloud in clouds)
        self.assertLessEqual(large, small)
