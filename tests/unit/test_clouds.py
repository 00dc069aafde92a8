"""Two simulated clouds that are copies, with the same host names and ids, which the lab cannot be."""

import unittest

from benchmarks import fleet
from benchmarks.cloud import Cloud, Host
from rally_plugins.hvbench.errors import InputError
from tests import making

TARGETS = {"old": {"place": "aggregate:all", "cloud": "a"}, "new": {"place": "aggregate:all", "cloud": "b"}}


def cloud(*costs, **more):
    return Cloud({f"compute-{number}": Host("all", cost) for number, cost in enumerate(costs)}, 0.003, 0, **more)


class TwoClouds(unittest.TestCase):
    def setUp(self):
        self.path = making.folder(self) / "results.json"

    def judged(self, clouds, **arguments):
        document = fleet.document(fleet.play(clouds, self.path, **{"targets": TARGETS} | arguments))
        self.assertEqual([], [stack for each in clouds.values() for stack in each.stacks])
        return {host["host"]: (host["verdict"], host["compared_with"]) for host in document["gate"]["hosts"]}

    def test_hosts_of_one_name_stay_apart_and_each_cloud_has_its_own_quota(self):
        clouds = {"a": cloud(1, 1, instances=1), "b": cloud(1, 1.3, instances=1)}
        expected = {"compute-0@b": ("pass", "class"), "compute-1@b": ("regression", "class")}
        self.assertEqual(expected, self.judged(clouds))

    def test_two_entries_for_one_cloud_are_known_to_share_their_hosts(self):
        one = cloud(1)
        self.assertEqual({"compute-0": ("inconclusive", "itself")}, self.judged({"a": one, "b": one}, take_turns=False))

    def test_a_host_is_excluded_by_its_name_in_one_cloud_or_in_all(self):
        for exclude, spared in (("compute-1@b", [False, True]), ("compute-1", [True, True])):
            clouds = {"a": cloud(1, 1), "b": cloud(1, 1)}
            self.judged(clouds, exclude=[exclude])
            self.assertEqual(spared, ["compute-1" not in each.boots for each in clouds.values()])
        self.assertRaisesRegex(InputError, "unknown excluded host", self.judged, clouds, exclude=["compute-1@c"])

    def test_a_stored_host_of_another_cloud_is_not_taken_for_the_same_host(self):
        first, before = cloud(1), self.path.with_name("before.json")
        fleet.play(first, before, rounds=8, record=True, targets={"old": "aggregate:all"})
        for later, basis in ((first, "itself"), (cloud(1), "class")):
            found = self.judged({"": later}, targets={"new": "aggregate:all"}, baseline_file=str(before))
            self.assertEqual(basis, found["compute-0"][1])

    def test_a_control_of_another_cloud_does_not_cancel_a_loss(self):
        before, targets = self.path.with_name("before.json"), {"new": "host:compute-0", "spare": "host:compute-1"}
        fleet.play(cloud(1, 1), before, rounds=8, record=True, targets=targets, control="spare")
        found = self.judged({"": cloud(1.3, 1.3)}, targets=targets, control="spare", baseline_file=str(before))
        self.assertEqual("regression", found["compute-0"][0])

    def test_a_run_is_not_continued_in_another_cloud_or_with_another_hypervisor(self):
        first, targets = cloud(1, 1), {"old": "host:compute-0", "new": "host:compute-1"}
        fleet.play(first, self.path, rounds=1, targets=targets)
        for later, more, message in ((cloud(1, 1), {}, "another cloud"), (first, {"hypervisor": "kvm"}, "expect")):
            with self.assertRaisesRegex(InputError, message):
                fleet.play(later, self.path, resume=True, targets=targets, expect=more)
