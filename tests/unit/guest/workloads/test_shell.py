import time
import unittest

from rally_plugins.hvbench.guest import agent, workloads


class ShellTest(unittest.TestCase):
    def test_latency_excludes_the_pause_and_timeouts_are_counted(self):
        shell = workloads.load_workload("shell")
        job = shell.prepare(shell.expand({"timeout_ms": 1})[0])
        self.assertIn({"timeouts": 1}, [job.run(1).metrics for _ in range(10)])
        before = time.monotonic()
        self.assertGreaterEqual(agent.SliceTimer(job._replace(pause=lambda: 0.2)).run_slice(1)[0], before + 0.199)
