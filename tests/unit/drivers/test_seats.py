import collections
import json
import unittest

from rally_plugins.hvbench.drivers.openstack.placement import Site
from rally_plugins.hvbench.drivers.openstack.seats import Seat, Seating, turns_for
from rally_plugins.hvbench.study.targets import Target
from tests import making

SERVER = json.loads((making.DATA / "lab/server-aesni.json").read_text())["server"]
AS_USER = {key: value for key, value in SERVER.items() if not key.startswith("OS-EXT-SRV-ATTR")}


def seat(site, name="a", hosts_per_round=1):
    return Seat(Target(name, "aggregate", "x", "image", ["flavor"], "", hosts_per_round, {}), None, site)


def aggregate(*hosts):
    return Site(frozenset(hosts), forced={host: f"nova:{host}" for host in hosts})


class Seats(unittest.TestCase):
    def test_a_landing_is_verified_only_by_a_host_that_can_be_seen(self):
        for site, server, expected in [
            (aggregate("compute-aesni"), SERVER, "verified"),
            (Site(frozenset(["compute-plain"])), SERVER, "misplaced"),
            (Site(None), SERVER, "unverified"),
            (Site(None, "aesni"), AS_USER, "unverified"),
            (Site(None, "plain"), AS_USER, "misplaced"),
        ]:
            self.assertEqual(expected, seat(site).landing(server)[1], site)

    def test_rounds_cover_an_aggregates_hosts_evenly(self):
        targets = [seat(aggregate("a1", "a2", "a3"), "a", 2), seat(aggregate("b1", "b2"), "b", "all")]
        used = collections.Counter(
            h for n in (1, 2, 3) for s in Seating(targets, "id").for_round(n) for h in s.site.forced
        )
        self.assertEqual({"a1": 2, "a2": 2, "a3": 2, "b1": 3, "b2": 3}, used)

    def test_each_target_boots_first_equally_often(self):
        targets = [seat(Site(None, "one"), "a"), seat(Site(None, "two"), "b")]
        self.assertCountEqual("aabb", [Seating(targets, "id").for_round(n)[0].target.name for n in (1, 2, 3, 4)])

    def test_only_guests_that_may_share_a_host_take_turns(self):
        for sites, turns in [
            ([aggregate("h1"), aggregate("h2"), aggregate("h1")], [0, 0, 1]),
            ([Site(None, "one"), Site(None, "two")], [0, 0]),
            ([Site(None, "one"), Site(None, "one")], [0, 1]),
            ([Site(None), Site(None), aggregate("h1")], [0, 1, 2]),
        ]:
            self.assertEqual(turns, turns_for(list(map(seat, sites)), None))
        self.assertEqual([0, 1], turns_for([seat(aggregate("h1")), seat(aggregate("h2"))], True))
