import functools
import json

from tests.commands import ratio
from tests.lab.cloud import AGGREGATES, LabTest

UPWARDS = {"place": "host:compute-plain", "destination": "host:compute-aesni"}


class Long(LabTest):
    def run_task(self, task, status=0, **changes):
        task_args = dict(targets=AGGREGATES, image="lab", flavor="lab", rounds=1) | changes
        return self.call(
            "hvbench", "run", task, "--quick", "--out=.", "--task-args", json.dumps(task_args), status=status
        )

    def test_exchange(self):
        self.run_task("exchange", key_bits=1024, clients=[1, 2])
        self.assertEqual([16, 16], [len(guest["series"]) for guest in self.guests()])
        self.assertGreater(ratio(self.compared("results.json"), "keygen_seconds")["ratio"], 0)

    def test_transfer(self):
        self.run_task("transfer", size="4MiB")
        self.assertGreater(
            ratio(self.compared("results.json"), "sender_cipher_cpu_seconds", algorithm="aes")["ratio"], 3
        )

    def test_a_live_migration_is_measured_for_each_ram_size_with_no_sample_lost(self):
        # An emulated guest does not always survive a move, so each size gets several tries.
        self.configure(silence_timeout=20)
        moved = {}
        for _ in range(5):
            self.run_task("live-migration", (0, 4), targets={"up": UPWARDS}, flavor=["lab", "lab-2"], dirty_mib_per_s=4)
            moved |= {guest["series"][0]["resolved"]["ram"]: guest for guest in self.guests() if "moved" in guest}
            if len(moved) == 2:
                break
        self.assertCountEqual(["512MiB", "768MiB"], moved)
        self.assertIn("each of which was live-migrated once", (self.home / "report.html").read_text())
        for guest in moved.values():
            self.assertEqual(("compute-plain", "compute-aesni"), (guest["host"], guest["moved"]["host"]))
            *slices, (began, _, seconds, *_, own) = guest["series"][0]["samples"]
            visits = {each[4] for each in slices}
            self.assertEqual(set(range(max(visits) + 1)), visits)
            self.assertTrue(slices[0][0] < began < began + seconds < slices[-1][0])
            self.assertTrue(all(value > 0 for value in own.values()) and own["pause_seconds"] < seconds, own)

    def test_a_migration_that_fails_or_takes_too_long_ends_with_its_cause(self):
        with self.filled("compute-aesni"):
            errors = self.run_task("live-migration", 4, targets={"up": UPWARDS}).stderr
        self.assertIn("Nova refused the migration from compute-plain to compute-aesni", errors)

        task_args = json.dumps(dict(targets={"up": UPWARDS}, image="lab", flavor="lab", dirty_mib_per_s=1000))
        child = self.start("hvbench", "run", "live-migration", "--task-args", task_args)
        (server,) = self.wait_until(self.servers, child)
        ask = functools.partial(self.admin.service("compute").request, headers={"X-OpenStack-Nova-API-Version": "2.65"})
        path = f"/servers/{server.id}/migrations"
        (running,) = self.wait_until(lambda: ask(path, "GET").json()["migrations"], child)
        ask(f"{path}/{running['id']}", "DELETE")
        self.assertIn("failed, and left the guest ACTIVE on compute-plain", child.communicate(timeout=300)[1])

        self.configure(migration_timeout=2)
        errors = self.run_task("live-migration", 4, targets={"up": UPWARDS}, dirty_mib_per_s=1000).stderr
        self.assertRegex(errors, r"waited 2 s for the migration .* to converge; \[hvbench\] migration_timeout")
        self.assertIn("no other host", self.run_task("live-migration", 2, targets={"a": "aggregate:plain"}).stderr)
