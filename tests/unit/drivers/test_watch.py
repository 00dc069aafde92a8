import json
import subprocess
import sys
import unittest

from rally_plugins.hvbench.drivers import tally, watch
from rally_plugins.hvbench.drivers.waiting import never
from rally_plugins.hvbench.errors import Interrupted
from rally_plugins.hvbench.guest.channels import wire
from rally_plugins.hvbench.protocol.session import AgentSession, VisitWindow
from tests import making

AGENT = """
import json, sys
from rally_plugins.hvbench.guest import agent
from rally_plugins.hvbench.guest.channels import console
console.find_serial_devices = lambda: [sys.argv[1]]
agent.main(json.loads(sys.argv[2]), int(sys.argv[3]))
"""
TICK = ["tick", 100.0, 100.0, 0, 0, 0]


def told(plan, index, *messages):
    """A guest whose clock matches the driver's."""
    guest = AgentSession(plan, index)
    guest.feed("\n".join(wire.encode_batch(plan.seed, 0, [*messages, TICK])), 100.0)
    return guest


def work(visit, started, seconds=1.0):
    return ["slice", 0, visit, True, started, 1.0, seconds, seconds]


class Watching(unittest.TestCase):
    def start(self, plan, index):
        log = making.folder(self) / "console.log"
        log.touch()
        child = subprocess.Popen([sys.executable, "-c", AGENT, log, json.dumps(plan._asdict()), str(index)])
        self.addCleanup(child.wait)
        self.addCleanup(child.kill)
        return lambda: log.read_text()[-102_400:]

    def watch(self, plan, readers, passes=2, stop=never, **options):
        guests = [AgentSession(plan, index) for index in range(len(readers))]
        watch.watch(guests, readers, passes, making.options(poll_interval=0.1, **options), stop)
        return guests

    def test_real_agents_take_turns_by_the_clock_alone(self):
        plan = making.plan(turns=[0, 1], lifetime_seconds=120)
        guests = self.watch(plan, [self.start(plan, 0), self.start(plan, 1)])
        self.assertEqual(["", ""], [guest.error for guest in guests])
        self.assertTrue(all(len(visits) >= 2 for visits in tally.counted_visits(guests)))
        ours, theirs = ([each.started for each in guest.slices] for guest in guests)
        self.assertGreater(min(abs(a - b) for a in ours for b in theirs), 0.5)

    def test_a_hold_is_one_visit_of_many_slices(self):
        plan = making.plan(hold_seconds=0.8, lifetime_seconds=60)
        (guest,) = self.watch(plan, [self.start(plan, 0)], passes=1)
        held = [each for each in guest.slices if each.visit == 0]
        self.assertEqual([False] * (len(held) - 1) + [True], [each.last for each in held])
        self.assertGreaterEqual(held[-1].started + held[-1].seconds - held[0].started, 0.75)

    def test_rows_4_and_23_a_guest_that_never_reports_ends_the_wait_with_its_console(self):
        log = (making.DATA / "lab/console-aesni.log").read_text() + "\n\x1b[2JKernel panic - not syncing\n"
        plan = making.plan(turns=[0, 0], lifetime_seconds=60)
        dead, living = self.watch(plan, [lambda: log, self.start(plan, 1)], boot_timeout=3)
        self.assertIn("waited 3 s for its first report; [hvbench] boot_timeout", dead.error)
        self.assertTrue(dead.error.endswith("Kernel panic - not syncing"))
        self.assertNotIn("\x1b", dead.error)
        self.assertEqual("", living.error)

    def test_a_guest_that_falls_silent_names_its_own_option(self):
        frames = wire.encode_batch(7, 0, [["hello", {}, []], TICK])[0]
        (guest,) = self.watch(making.plan(), [lambda: frames], silence_timeout=0.2)
        self.assertIn("for its next report; [hvbench] silence_timeout", guest.error)

    def test_a_console_that_cannot_be_read_is_named_in_the_timeout(self):
        def refuse():
            raise watch.ConsoleUnavailable("409 not ready")

        (guest,) = self.watch(making.plan(), [refuse], boot_timeout=0.2)
        self.assertIn("409 not ready", guest.error)

    def test_the_operator_can_stop_the_wait(self):
        with self.assertRaisesRegex(Interrupted, "Ctrl-C"):
            self.watch(making.plan(), [lambda: ""], stop=lambda: "Ctrl-C")


class Counting(unittest.TestCase):
    def test_work_done_while_another_guest_booted_does_not_count(self):
        plan = making.plan(turns=[0, 0])
        early = told(plan, 0, ["ready", 0.0], work(0, 5.0), work(1, 20.0))
        self.assertEqual([{1: VisitWindow(0)}, {}], tally.counted_visits([early, told(plan, 1, ["ready", 10.0])]))

    def test_work_begun_in_anothers_turn_does_not_count_and_a_stall_does(self):
        plan = making.plan(turns=[0, 1])
        stalled = told(plan, 0, ["ready", 0.0], work(0, 10.0, seconds=8.0))
        other = told(plan, 1, ["ready", 0.0], work(0, 16.0), work(1, 19.0))
        self.assertEqual([{0: VisitWindow(0)}, {1: VisitWindow(0)}], tally.counted_visits([stalled, other]))

    def test_a_case_that_fails_keeps_no_figure(self):
        guest = told(making.plan(), 0, ["prepared", 0, {}, {}], work(0, 1.0), ["failed", 0, "bad tag"])
        record = guest.build_record("id", "a", "host", "verified", {0: VisitWindow(0)})
        self.assertEqual(([], True), (record.series, record.unmeasured_cases[0].failed))

    def test_impossible_figures_fail_the_guest(self):
        for message in (work(0, 1.0, float("nan")), ["skipped", 5, ""], [3]):
            self.assertIn("makes no sense", told(making.plan(), 0, message).error)
