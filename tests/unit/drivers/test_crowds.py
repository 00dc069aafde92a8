import random
import unittest

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.drivers import tally
from rally_plugins.hvbench.guest.channels import wire
from rally_plugins.hvbench.guest.schedule import iter_group_slots
from rally_plugins.hvbench.model.measurements import iter_usable_guests
from rally_plugins.hvbench.protocol.session import AgentSession
from tests import making
from tests.unit.drivers.test_watch import told, work

SPIN = {"workload": "spin"}


def slot(number, start, case=0, length=10):
    return [["slice", case, number, second == length - 1, start + second, 1, 1, 1] for second in range(length)]


class Overlap(unittest.TestCase):
    def counted(self, *members, cases=({"guests": 2},), ready=0):
        plan = making.plan(
            cases=[SPIN | c for c in cases], turns=[0] * len(members), crowds=[0] * len(members), hold_seconds=10
        )
        prepared = [["prepared", case, {}, {}] for case in range(len(cases))]
        self.guests = [told(plan, i, *prepared, ["ready", ready * i], *said) for i, said in enumerate(members)]
        self.windows = tally.counted_visits(self.guests)
        records = [g.build_record("", "", "", "local", each) for g, each in zip(self.guests, self.windows, strict=True)]
        return [[s.started for series in record.series for s in series.samples if s.counted] for record in records]

    def test_only_the_time_that_all_members_worked_counts(self):
        self.assertEqual([list(range(22, 30))] * 2, self.counted(slot(1, 20), slot(1, 22)))

    def test_a_slot_that_a_slow_boot_missed_is_never_counted(self):
        self.assertEqual([list(range(40, 50))] * 2, self.counted(slot(1, 20) + slot(2, 40), slot(2, 40)))

    def test_guests_that_hardly_overlapped_do_not_count_whatever_the_timetable_says(self):
        self.assertEqual([[], []], self.counted(slot(1, 20), slot(1, 27)))
        self.assertEqual(1, tally.visits_lacking(self.guests[0], self.windows[0], 1))

    def test_a_lone_guest_is_not_alone_while_another_boots_or_overruns(self):
        cases = [{"guests": 1}, {"guests": 2}]
        self.assertEqual([[], []], self.counted(slot(2, 20), [], cases=cases, ready=28))
        self.assertEqual(23, self.counted(slot(2, 20), slot(1, 13, case=1), cases=cases)[0][0])

    def test_neighbours_must_work_and_are_not_measured(self):
        cases = [{"users": 1, "neighbours": 1, "noise": "cpu"}]
        self.assertEqual([list(range(20, 30)), []], self.counted(slot(1, 20), slot(1, 20), cases=cases))
        self.assertEqual([[], []], self.counted(slot(1, 20), [["skipped", 0, "no"]], cases=cases))
        self.assertEqual(0, tally.visits_lacking(self.guests[0], self.windows[0], 1))

    @given(st.floats(1.7e9, 1.8e9), st.integers(1, 3), st.integers(1, 7))
    def test_each_turn_meets_every_case_in_slots_of_its_own(self, now, turns, cases):
        plan = making.plan(cases=[SPIN] * cases, turns=list(range(turns)), hold_seconds=5)
        slots = [[next(each) for _ in range(cases)] for each in (iter_group_slots(plan, t, now) for t in range(turns))]
        self.assertEqual(turns * cases, len({start for turn in slots for _, _, start in turn}))
        for turn in slots:
            self.assertCountEqual(range(cases), [case for case, _, _ in turn])


class Clocks(unittest.TestCase):
    def watched(self, rate, seed, seconds=40, slow_reads=0.0, spoilt=0.0):
        """A guest whose wall clock is kept right, read as Nova would be."""
        chance, plan = random.Random(seed), making.plan()
        guest, frames, now = AgentSession(plan, 0), [], 0.0
        first = [["prepared", 0, {}, {}], work(0, 1.0)]
        for beat in range(seconds):
            batch = wire.encode_batch(
                plan.seed, len(frames), [*first * (not beat), ["tick", beat, beat / rate, 0, 0, 0]]
            )
            frames += [((beat + (chance.random() < spoilt)) / rate, frame) for frame in batch]
        while now < seconds / rate:
            served = now + chance.uniform(0, 0.05 + slow_reads * (now < seconds / 3))
            answered = served + chance.uniform(0, 0.05 + slow_reads * (now < seconds / 3))
            guest.feed("\n".join(frame for written, frame in frames if written < served), answered, now)
            now = answered + chance.uniform(0.6, 1)
        return guest

    @given(st.integers(), st.sampled_from([(1.07, "fast"), (0.93, "slow")]))
    def test_a_wrong_clock_is_caught_and_gives_no_figure(self, seed, fault):
        guest = self.watched(fault[0], seed)
        self.assertRegex(guest.error, r"has a clock that runs about \d+% " + fault[1])
        record = guest.build_record("id", "a", "host", "verified", tally.counted_visits([guest])[0])
        self.assertEqual([], list(iter_usable_guests(making.results([[record]]))))

    @given(st.integers(), st.floats(0, 2), st.floats(0, 0.15))
    def test_a_right_clock_is_not_blamed_for_slow_reads_or_late_frames(self, seed, slow_reads, spoilt):
        self.assertEqual("", self.watched(1.0005, seed, 90, slow_reads, spoilt).error)

    def test_what_no_machine_can_do_is_set_aside_with_the_reason(self):
        for figures, reason in [
            ((125, 0.0, 0), "work done in 0.00 s"),
            ((1, -1.0, 0), "work done in -1.00 s"),
            ((1, 1.0, 3.0), "3.00 s of CPU time in 1.00 s"),
            ((5000, 1.0, 1.0), "5,369 GB a second"),
        ]:
            guest = told(making.plan(), 0, ["prepared", 0, {}, {}], work(0, 1.0), ["slice", 0, 1, True, 2.0, *figures])
            record = guest.build_record("id", "a", "host", "verified", {})
            self.assertEqual(([], True), (record.series, record.unmeasured_cases[0].failed))
            self.assertIn(reason, record.unmeasured_cases[0].reason)
