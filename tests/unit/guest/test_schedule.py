import collections
import unittest

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.guest.schedule import (
    compute_case_order,
    compute_slot_delay,
    compute_slot_order,
    compute_slot_seconds,
)
from tests import making


class ScheduleTest(unittest.TestCase):
    @given(st.integers(2, 6), st.integers(0, 2**48))
    def test_every_target_takes_every_position_equally_often(self, count, seed):
        orders = [compute_slot_order(count, cycle, seed) for cycle in range(3 * count)]
        position_counts = collections.Counter(pair for order in orders for pair in enumerate(order))
        self.assertEqual([3] * count**2, list(position_counts.values()))

    def test_the_baseline_is_not_always_first(self):
        first_indexes = [compute_slot_order(2, 0, seed)[0] for seed in range(200)]
        self.assertTrue(70 < sum(first_indexes) < 130)

    def test_each_pass_has_every_case_in_a_new_order(self):
        plan = making.plan(cases=[making.AES] * 12)
        first, second = (compute_case_order(plan, number) for number in (0, 1))
        self.assertNotEqual(first, second)
        self.assertEqual(list(range(12)), sorted(second))

    @given(st.integers(2, 5), st.floats(1.7e9, 1.9e9), st.sampled_from([0, 3, 40, 1200]))
    def test_time_slots_do_not_overlap_even_with_clocks_a_second_apart(self, count, now, hold):
        plan = making.plan(turns=list(range(count)), hold_seconds=hold)
        starts = sorted(
            now + compute_slot_delay(plan, slot_index, now, plan.visit_seconds) for slot_index in range(count)
        )
        for earlier, later in zip(starts, starts[1:], strict=False):  # noqa: RUF007
            self.assertGreater(later, earlier + plan.visit_seconds + 1)
        self.assertLess(starts[-1], now + 2 * count * compute_slot_seconds(plan))
