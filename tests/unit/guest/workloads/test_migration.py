import mmap
import time
import unittest

from rally_plugins.hvbench.guest.workloads import migration


class MigrationLoadTest(unittest.TestCase):
    def test_a_pause_and_a_stale_page_are_detected(self):
        load = migration.MigrationLoad(10**12, 4)
        load.run(3)
        time.sleep(0.05)
        self.assertGreaterEqual(load.run(3).metrics["pause_seconds"], 0.05)
        load.memory[5 * mmap.PAGESIZE] ^= 1
        self.assertRaisesRegex(RuntimeError, "lost a write", load.run, 3)
