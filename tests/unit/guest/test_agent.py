import unittest
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.guest import agent, workloads
from rally_plugins.hvbench.guest.workloads import cipher
from tests import making


class SliceTimerTest(unittest.TestCase):
    @given(st.integers(1, 50), st.lists(st.integers(1, 120), min_size=1))
    def test_a_trial_ends_only_at_a_multiple_of_the_step_count(self, whole, rates):
        step_counts = []
        timer = agent.SliceTimer(workloads.Job(step_counts.append, whole=whole, before=list))
        for timer.steps_per_second in rates:
            timer.run_slice(1)
            self.assertEqual(sum(step_counts) % whole == 0, not timer.remaining_steps)
        self.assertGreater(min(step_counts), 0)

    def test_slices_reach_their_length_after_a_stall_in_calibration(self):
        now, stalls = [0.0], iter([0.05, 0.05])

        def run(steps):
            now[0] += steps * 1e-6 + next(stalls, 0)

        with mock.patch.object(agent.time, "monotonic", lambda: now[0]):
            timer = agent.SliceTimer(workloads.Job(run))
            self.assertAlmostEqual(0.02, [timer.run_slice(0.02)[2] for _ in range(6)][-1], 3)

    def test_a_slice_reads_the_clock_only_at_its_ends(self):
        timer = agent.SliceTimer(cipher.prepare(making.AES))
        with mock.patch.object(agent.time, "monotonic", wraps=agent.time.monotonic) as clock:
            timer.run(100)
        self.assertEqual(2, clock.call_count)
