import json

from tests.commands import UPGRADE_GATE
from tests.lab.cloud import TENANT, LabTest

TARGETS = ("--target=old=aggregate:aesni", "--target=new=aggregate:plain")
AES = [dict(algorithm="aes", key_bits=256, operation="encrypt")]


def words(done):
    return " ".join(done.stdout.split())


class Short(LabTest):
    def test_check_names_every_problem_with_its_remedy_and_creates_nothing(self):
        ready = words(self.call("hvbench", "check", "upgrade-gate", *TARGETS, "--image=lab", "--flavor=lab-2"))
        self.assertRegex(ready, "ok new: capacity.*Ready. A round times 18 cases in 2 guests.*after 3 to 32 rounds")
        said = words(self.call("hvbench", "check", "upgrade-gate", *TARGETS, "--image=x", "--flavor=y", status=2))
        self.assertRegex(said, "problem old: image: unknown image 'x'.*openstack image list.*unknown flavor 'y'")
        self.environment["OS_PASSWORD"] = "wrong"
        said = words(self.call("hvbench", "check", "upgrade-gate", *TARGETS, "--image=lab", "--flavor=lab", status=2))
        self.assertIn("problem credentials", said)

    def test_a_probe_proves_the_image(self):
        said = words(self.call("hvbench", "check", "kvm-vs-xen", *TARGETS, "--image=lab", "--flavor=lab", "--probe"))
        self.assertIn("ok new: probe: the agent started on compute-plain and its reports arrived (Python 3.", said)


class Long(LabTest):
    def both_nodes(self):
        aggregate = self.admin.nova.aggregates.create("fleet", None)
        self.addCleanup(aggregate.delete)
        for host in ("compute-aesni", "compute-plain"):
            aggregate.add_host(host)
            self.addCleanup(aggregate.remove_host, host)
        return {"fleet": "aggregate:fleet"}

    def test_each_node_of_a_fleet_gets_a_verdict_and_a_rerun_takes_the_one_that_was_full(self):
        self.set_up_rally("--from-sysenv")
        fleet = dict(targets=self.both_nodes(), image="lab", flavor="lab", cases=AES, passes=20)
        self.call(*self.task_command(UPGRADE_GATE, **fleet, record=True, rounds=4, results="before.json"))
        wave = fleet | dict(baseline_file="before.json", margin="100%")

        def verdicts(status):
            hosts = self.compared("results.json", status=status)["gate"]["hosts"]
            return {host["host"]: host["not_measured"] or host["verdict"] for host in hosts}

        with self.filled("compute-plain"):
            task_args = json.dumps(wave)
            said = words(self.call("hvbench", "check", "upgrade-gate", "--task-args", task_args))
            self.assertIn("no room for the flavor on compute-plain", said)
            self.call(*self.task_command(UPGRADE_GATE, **wave), status=2)
        self.assertEqual("pass", verdicts(3)["compute-aesni"])
        self.assertIn("No valid host", verdicts(3)["compute-plain"])
        before = len(self.guests())
        self.call(*self.task_command(UPGRADE_GATE, **wave, resume="results.json"))
        self.assertEqual({"compute-aesni": "pass", "compute-plain": "pass"}, verdicts(0))
        self.assertEqual({"compute-plain"}, {guest["host"] for guest in self.guests()[before:]})

    def test_check_as_an_ordinary_user_with_a_small_quota_and_a_dead_image(self):
        self.environment |= {f"OS_{name.upper()}": value for name, value in TENANT.items()}
        zones = ("--target=old=zone:aesni", "--target=new=zone:plain", "--flavor=lab")
        said = words(self.call("hvbench", "check", "upgrade-gate", *zones, "--image=lab", status=2))
        self.assertRegex(said, "problem new: placement: cannot be verified.*waive `placement`")
        self.configure(boot_timeout=20)
        said = words(self.call("hvbench", "check", "kvm-vs-xen", *zones, "--image=lab-dead", "--probe", status=4))
        self.assertRegex(said, "problem new: probe: .*Kernel panic.*needs cloud-init")
        project = self.clients(**TENANT).session.get_project_id()
        self.addCleanup(self.admin.nova.quotas.delete, project)
        self.admin.nova.quotas.update(project, instances=1)
        said = words(self.call("hvbench", "check", "kvm-vs-xen", *zones, "--image=lab", status=2))
        self.assertIn("needs 2 guests at once, and the quota on instances is 1", said)

    def test_a_guest_that_stays_busy_is_waited_for_and_flagged(self):
        self.configure(settle_timeout=5)
        self.set_up_rally("--from-sysenv")
        targets = {"quiet": "aggregate:aesni", "busy": {"place": "aggregate:plain", "image": "lab-busy"}}
        self.call(*self.task_command(targets=targets, image="lab", flavor="lab", cases=AES, passes=10, rounds=1))
        self.assertEqual(
            {"quiet": False, "busy": True}, {g["target"]: "busy" in g.get("notes", {}) for g in self.guests()}
        )
        self.assertIn("still busy with other work 5 s after boot", " ".join(self.compared("results.json")["warnings"]))
