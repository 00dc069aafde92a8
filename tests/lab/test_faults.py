import json
import random
import signal
import subprocess
import time

from tests.commands import ratio
from tests.lab import proxy
from tests.lab.cloud import AGGREGATES, SMALL, TENANT, ZONES, LabTest

GNOCCHI_PORT = 8041


def run_command(**changes):
    return (
        "hvbench",
        "run",
        "kvm-vs-xen",
        "--out",
        "out",
        "--task-args",
        json.dumps(SMALL | {"targets": AGGREGATES} | changes),
    )


class Long(LabTest):
    def rounds(self):
        return self.stored("out/results.json")["rounds"] if (self.home / "out/results.json").exists() else []

    def active(self):
        return [server for server in self.servers() if "hvbench-beat" in server.metadata]

    def test_errors_rate_limits_expired_tokens_and_a_dead_gnocchi_lose_nothing(self):
        chance, issued = random.Random(0), {}

        def fault(method, url, headers):
            if url.port == GNOCCHI_PORT:
                return 503
            token = headers.get("X-Auth-Token")
            if token and time.monotonic() - issued.setdefault(token, time.monotonic()) > 15:
                return 401
            return chance.choice([429, 503, 500 if method == "GET" else 429]) if chance.random() < 0.15 else None

        between = proxy.start(self, fault)
        self.configure(api_rate=4)
        done = self.call(*run_command(rounds=2))
        document = self.compared("out/results.json")
        self.assertEqual(2, ratio(document)["n"])
        self.assertIn("the query failed", document["not_measured"][0])
        self.assertTrue(between.faults > 20 and len(issued) > 3, (between.faults, len(issued)))
        times = [when for when, _, _ in between.seen]
        self.assertGreater(min(later - earlier for earlier, later in zip(times, times[20:], strict=False)), 4)

        stacks = [body.decode() for _, _, body in between.seen if b"stack_name" in body]
        texts = [done.stdout, done.stderr, *stacks, *(path.read_text() for path in (self.home / "out").iterdir())]
        self.assertTrue(stacks)
        for secret in (self.login["OS_PASSWORD"], *issued):
            self.assertFalse(any(secret in text for text in texts))

    def test_a_stack_whose_reply_was_lost_is_deleted(self):
        proxy.start(
            self, lambda method, url, _: proxy.DROP if method == "POST" and url.path.endswith("/stacks") else None
        )
        self.assertIn("Heat did not confirm stack", self.call(*run_command(), status=4).stderr)

    def test_a_stack_stuck_in_create_is_given_up_and_deleted(self):
        self.addCleanup(self.in_the_lab, "signal", "CONT", "nova-scheduler")
        self.in_the_lab("signal", "STOP", "nova-scheduler")
        self.configure(stack_timeout=15)
        self.assertRegex(self.call(*run_command(), status=4).stderr, "waited 15 s for stack .* stack_timeout")

    def test_a_stack_stuck_in_delete_fails_the_run_by_name_and_keeps_its_round(self):
        between = proxy.start(self, lambda method, *_: 204 if method == "DELETE" else None)
        self.configure(delete_timeout=5)
        self.call(*run_command(), status=4)
        (stack,) = self.admin.heat.stacks.list()
        self.assertEqual([f"stack {stack.stack_name}"], self.stored("out/results.json")["ending"]["leaks"])
        self.assertGreater(ratio(self.compared("out/results.json"))["ratio"], 3)
        between.fault = lambda *_: None
        self.configure()
        self.assertIn("Deleted 1 stack", self.call("hvbench", "cleanup", "--yes").stdout)

    def test_a_killed_guest_costs_only_itself(self):
        child = self.start(*run_command(rounds=2, passes=500))
        self.wait_until(self.rounds, child)
        (victim,) = self.wait_until(self.active, child)
        self.wait_until(lambda: "hvb1:3:" in victim.get_console_output(), child)
        victim.delete()
        _, errors = child.communicate(timeout=300)
        self.assertEqual(4, child.returncode)
        self.assertRegex(errors, "round 2: the guest of .* was deleted by someone else")
        self.assertEqual(3, sum("error" not in guest for guest in self.guests("out/results.json")))

    def test_sigterm_keeps_the_finished_round_and_the_run_can_be_continued(self):
        child = self.start(*run_command(rounds=2))
        first = self.wait_until(self.rounds, child)
        self.wait_until(self.servers, child)
        child.terminate()
        child.communicate(timeout=120)
        self.assertEqual(4, child.returncode)
        self.assert_nothing_left()
        self.call(*run_command(rounds=2, resume="out/results.json"))
        self.assertEqual((first[0], 2), (self.rounds()[0], ratio(self.compared("out/results.json"))["n"]))

    def test_a_full_disk_stops_the_run_and_its_round_is_saved_elsewhere(self):
        (self.home / "out").mkdir()
        self.environment["TMPDIR"] = str(self.home)
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", self.home / "out"], check=True)
        self.addCleanup(subprocess.run, ["umount", self.home / "out"], check=True)
        errors = self.call(*run_command(rounds=3), status=4).stderr
        (rescued,) = self.home.glob("hvbench-*.json")
        self.assertIn(f"No space left on device; they are in {rescued}", errors)
        self.assertEqual(1, ratio(self.compared(rescued))["n"])

    def test_cleanup_takes_only_a_killed_runs_stack_and_asks_first(self):
        empty = {"heat_template_version": "2016-10-14"}
        name, tags = "hvbench-0123456789abcdef-1-abcd", "hvbench,hvbench-run-0123456789abcdef"
        others = [
            (self.admin, "hvbench-notes", "hvbench"),
            (self.admin, name, "mine"),
            (self.clients(**TENANT), name, tags),
        ]
        for owner, stack_name, own_tags in others:
            made = owner.heat.stacks.create(stack_name=stack_name, template=empty, tags=own_tags)["stack"]["id"]
            self.addCleanup(self.delete_stack, owner, made)
        killed = self.start(*run_command(passes=10_000))
        self.wait_until(self.active, killed)
        killed.kill()
        living = self.start(*run_command(targets=ZONES, passes=10_000))
        self.wait_until(lambda: len(self.active()) == 2, living)

        for answer, outcome, servers in (("n", "Nothing was deleted", 4), ("y", "Deleted 1 stack", 2)):
            said, _ = self.start("hvbench", "cleanup", stdin=subprocess.PIPE).communicate(f"{answer}\n", timeout=300)
            self.assertEqual((1, 1, 2), (said.count("left over"), said.count("in use"), said.count("hvbench-")), said)
            self.assertIn(outcome, said)
            self.assertEqual(servers, len(self.servers()))
        self.assertEqual(len(others) + 1, len(list(self.admin.heat.stacks.list())))
        self.assertIsNone(living.poll())
        living.send_signal(signal.SIGINT)
        living.communicate(timeout=120)

    def delete_stack(self, owner, id):
        owner.heat.stacks.delete(id)
        self.wait_until(lambda: all(stack.id != id for stack in owner.heat.stacks.list()))
