import datetime
import json
import unittest

from keystoneauth1 import session, token_endpoint

from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.drivers.openstack.clients import Clients
from rally_plugins.hvbench.model.records import CpuCounters, Guest, Sample, Series
from rally_plugins.hvbench.telemetry import gnocchi, windows
from tests import making
from tests.unit.telemetry.replies import replying

MIGRATED = (making.DATA / "lab/migrated-gnocchi-cpu.json").read_text()
MIGRATED_START = datetime.datetime.fromisoformat(json.loads(MIGRATED)[0][0]).timestamp()


def held(start, seconds, vcpus=1, target="a", **changes):
    """A guest that kept one vCPU busy with case 0, at 2 GiB a second."""
    times = [start + second for second in range(seconds + 1)]
    samples = [Sample(time, 2.0, 1.0, 1.0, 0, True) for time in times[:-1]]
    ticks = [CpuCounters(time, 100 * n, 0, 100 * n * vcpus) for n, time in enumerate(times)]
    return Guest(
        **dict(id="id", target=target, host="h", placement="verified", series=[Series(0, {}, samples)], ticks=ticks)
        | changes
    )


def counter(times, granularity=1, load=1.0, start=0.0):
    return [(float(time), float(granularity), start + load * time * 1e9) for time in times]


class Replies(unittest.TestCase):
    def read_telemetry(self, status, body, guest):
        with replying(status, body) as (address, _):
            login = token_endpoint.Token(f"http://{address}", "token")
            return gnocchi.GnocchiReader(Clients(session.Session(login), None, "public")).read_telemetry(guest, 1, True)

    def test_the_interval_with_a_reset_is_dropped(self):
        _, window = self.read_telemetry(200, MIGRATED, held(MIGRATED_START - 5, 90)).windows
        self.assertAlmostEqual(27.66 + 28.99, window.cpu_seconds)
        self.assertAlmostEqual(100 * 56.65 / 60, window.percent)
        self.assertAlmostEqual(120, window.work)

    def test_no_data_is_not_measured_and_never_zero(self):
        for status, body, reason in [
            (200, "[]", "no cpu measures.*hold_seconds: 1200"),
            (404, '{"description": "Resource id does not exist"}', "no cpu measures"),
            (500, '{"description": "indexer down"}', "query failed.*indexer down"),
            (403, '{"description": "no"}', "query failed"),
            (200, "<html>", "query failed"),
        ]:
            telemetry = self.read_telemetry(status, body, held(0, 60))
            self.assertEqual([], telemetry.windows)
            self.assertRegex(telemetry.missing, reason)


class Windows(unittest.TestCase):
    def test_the_percentage_is_over_all_vcpus_and_beside_the_guests_own(self):
        _, window = windows.build_telemetry(
            "Gnocchi", counter(range(0, 100, 10)), held(15, 40, vcpus=4), 4, True
        ).windows
        self.assertEqual((20.5, 50.5), (window.started, window.ended))
        self.assertEqual((25, 25, 0), (window.percent, window.guest_busy_percent, window.guest_steal_percent))

    def test_polling_and_granularity_need_not_match(self):
        for poll, granularity in ((300, 300), (300, 60), (10, 1)):
            measures = counter(range(0, 10 * poll, poll), granularity, load=0.5)
            telemetry = windows.build_telemetry("Gnocchi", measures, held(7, 4 * poll), 1, True)
            self.assertEqual(([50, 50], ""), ([window.percent for window in telemetry.windows], telemetry.missing))

    def test_a_short_load_says_how_long_a_hold_would_do(self):
        telemetry = windows.build_telemetry("Gnocchi", counter([0, 300, 600], 300), held(310, 30), 1, False)
        self.assertEqual([], telemetry.windows)
        self.assertRegex(telemetry.missing, "every 300 s.*hold_seconds: 1200")

    def test_measures_that_lag_the_load_are_a_stall_and_not_a_short_hold(self):
        for measures, guest, expected in [
            (counter([0, 300, 600], 300), held(900 + 70 * 60, 30), "newest measure is 70 min older"),
            (counter(range(0, 30, 10)), held(15, 200), "newest measure is 3 min older"),
            ([], held(0, 1200), "no cpu measures of this guest after 20 min"),
        ]:
            reason = windows.build_telemetry("Gnocchi", measures, guest, 1, True).missing
            self.assertRegex(reason, f"{expected}.*processing has stalled")
            self.assertNotIn("hold_seconds", reason)

    def test_a_skewed_clock_narrows_the_window(self):
        telemetry = windows.build_telemetry(
            "Gnocchi", counter(range(0, 100, 10)), held(15, 40, clock_offset_seconds=30), 1, True
        )
        self.assertEqual([], telemetry.windows)
        self.assertRegex(telemetry.missing, "clock is 30 s from")

    def test_steal_that_runs_backwards_is_unknown(self):
        ticks = [CpuCounters(n, 100 * n, 50 if n < 30 else 3, 100 * n) for n in range(61)]
        window = windows.build_telemetry(
            "Gnocchi", counter(range(0, 60, 10)), held(0, 60, ticks=ticks), 1, True
        ).windows[0]
        self.assertEqual((100, None), (window.guest_busy_percent, window.guest_steal_percent))

    def test_each_guests_rate_is_taken_before_guests_are_combined(self):
        def guest(target, load, start, phase):
            telemetry = windows.build_telemetry(
                "Gnocchi", counter(range(phase, 70, 10), 1, load, start), held(0, 60), 1, True
            )
            return held(0, 60, target=target, telemetry=telemetry)

        rounds = [[guest("a", 0.4, 9e12, 0), guest("b", 0.8, 0, 3)], [guest("a", 0.4, 0, 7), guest("b", 0.8, 5e11, 1)]]
        analysis = compare_runs([making.results(rounds, ["aes"])])
        self.assertEqual([40, 80, 40, 80], [round(each.percent) for each in analysis.utilisations])
        (ratio,) = analysis.select("b", "case", "gnocchi_cpu_seconds")
        self.assertEqual((2, 0.4, "Gnocchi"), (round(ratio.ratio, 6), round(ratio.value, 6), ratio.metric.source))
