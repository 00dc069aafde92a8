import json

from tests.lab.cloud import AGGREGATES, TENANT, LabTest


class Long(LabTest):
    def run_task(self, task, status=0, **changes):
        task_args = dict(targets={"aesni": "host:compute-aesni"}, image="lab", flavor="lab", rounds=1) | changes
        return self.call(
            "hvbench", "run", task, "--quick", "--out=.", "--task-args", json.dumps(task_args), status=status
        )

    def test_density_with_the_studys_five_workloads(self):
        self.run_task("density", guests=[1, 4])
        curves = self.compared("results.json")["density"]
        self.assertEqual([[1, 4]] * 5, [[each["guests"] for each in curve["points"]] for curve in curves])
        self.assertEqual(["compute-aesni"] * 4, [guest["host"] for guest in self.guests()])

    def test_an_ordinary_user_must_allow_a_zone_and_its_guests_share_a_host(self):
        self.environment |= {f"OS_{name.upper()}": value for name, value in TENANT.items()}
        zone = dict(targets={"z": "zone:plain"}, neighbours=[0, 2], noise=["cpu", "disk"])
        self.assertIn("cannot see who else", self.run_task("isolation", 2, **zone).stderr)
        self.run_task("isolation", allow_shared=["z"], **zone)
        self.assertEqual((3, 1), (len(self.guests()), len({guest["host"] for guest in self.guests()})))
        self.assertEqual(3, len(self.compared("results.json")["isolation"]))

    def test_deploy(self):
        self.run_task("deploy", targets=AGGREGATES)
        self.assertEqual(8, len(self.guests()))
        for guest in self.guests():
            ((_, _, running, *_, own),) = guest["series"][0]["samples"]
            self.assertTrue(0 < own["active_seconds"] < running and own["delete_seconds"] > 0, own)
        self.assertIn("disk_mb", {each["metric"] for each in self.compared("results.json")["comparisons"]})

    def test_a_used_host_too_many_guests_or_too_small_a_quota_is_refused_first(self):
        self.assertRegex(
            self.run_task("density", 2, guests=999).stderr, r"999 guests need 999 VCPU, and it has \d+ free"
        )
        project = self.admin.session.get_project_id()
        self.addCleanup(self.admin.nova.quotas.delete, project)
        self.admin.nova.quotas.update(project, cores=3)
        self.assertIn(
            "needs 4 guests at once, and the quota on cores is 3", self.run_task("deploy", 2, guests=4).stderr
        )

        image = self.admin.nova.glance.find_image("lab-dead")
        flavor = self.admin.nova.flavors.find(name="lab")
        tenant = self.clients(**TENANT).nova.servers.create("theirs", image, flavor, availability_zone="aesni")
        self.addCleanup(self.delete_server, tenant)
        self.wait_until(lambda: self.servers()[0].status == "ACTIVE")
        self.assertIn("compute-aesni is carrying 1 other instance", self.run_task("deploy", 2, guests=1).stderr)
        self.assertIn("carrying", self.run_task("deploy", 2, guests=1, allow_shared=["aesni"]).stderr)
        self.run_task("deploy", guests=1, allow_shared=["compute-aesni"])

    def delete_server(self, server):
        server.delete()
        self.wait_until(lambda: not self.servers())
