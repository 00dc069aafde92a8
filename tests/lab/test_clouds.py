"""Other clouds' shapes."""

import json
import re
import subprocess

from tests.commands import ratio
from tests.lab import proxy
from tests.lab.cloud import AGGREGATES, SMALL, TENANT, ZONES, LabTest


def like_kilo(url, body):
    versions = re.findall(rb'"heat_template_version": "([^"]+)"', body)
    return 400 if any(version > b"2015-04-30" for version in versions) else None


class CloudsTest(LabTest):
    def write_clouds(self):
        """The region Old has Nova's legacy endpoint. No other login is left in the environment."""
        auth = dict(auth_url=self.login["OS_AUTH_URL"], user_domain_id="default", project_domain_id="default")
        admin = auth | dict(username="admin", password=self.login["OS_PASSWORD"], project_name="admin")
        clouds = {
            "new": {"auth": admin, "region_name": "RegionOne"},
            "old": {"auth": admin, "region_name": "Old"},
            "tenant": {"auth": auth | TENANT, "region_name": "RegionOne"},
        }
        (self.home / "clouds.yaml").write_text(json.dumps({"clouds": clouds}))
        self.environment = {name: value for name, value in self.environment.items() if name not in self.login}


class Short(CloudsTest):
    def test_a_guest_on_another_hypervisor_than_the_task_expects_is_refused(self):
        self.write_clouds()
        targets = {
            "a": {"place": "aggregate:aesni", "cloud": "new", "expect": {"hypervisor": "emulated"}},
            "b": {"place": "aggregate:plain", "cloud": "old", "expect": {"hypervisor": "Xen"}},
        }
        done = self.call(*self.run_command(targets=targets, **SMALL | {"rounds": 3}), status=4)
        self.assertIn(
            "compute-plain@old is on the hypervisor emulated (QEMU TCG), and the task expects Xen", done.stderr
        )
        self.assertEqual([("a", False), ("b", True)], sorted((g["target"], "error" in g) for g in self.guests()))
        self.assertEqual([], self.compared("results.json", status=2)["comparisons"])


class Long(CloudsTest):
    def test_a_cloud_with_only_microversion_2_1_and_kilos_templates_beside_a_new_one(self):
        self.write_clouds()
        self.addCleanup(self.in_the_lab, "heat-as")
        self.in_the_lab("heat-as", "2.1")
        proxy.start(self, refuses=like_kilo)
        places = (
            "--target=kvm=aggregate:aesni",
            "--target=legacy=aggregate:plain",
            "--cloud=new",
            "--cloud=legacy=old",
        )
        command = "kvm-vs-xen", *places, "--task-args", json.dumps(SMALL | {"rounds": 2}), "--out", "."
        refused = self.call("hvbench", "check", *command, status=2).stdout
        self.assertRegex(" ".join(refused.split()), "too old to boot a guest without a network.* has lab")
        self.call("hvbench", "check", *command, "--network=lab")
        self.call("hvbench", "run", *command, "--network=lab")
        document = self.compared("results.json")
        self.assertEqual((True, 2), (ratio(document)["ratio"] > 3, ratio(document)["n"]))
        landings = {(guest["host"], guest["placement"]) for guest in self.guests()}
        self.assertEqual({("compute-aesni", "verified"), ("compute-plain@old", "verified")}, landings)
        self.assertIn("no stack", self.call("hvbench", "cleanup", "--cloud=old").stdout)

    def test_a_stack_that_fails_in_one_cloud_leaves_nothing_in_the_other(self):
        self.write_clouds()
        impossible = self.flavor("impossible", {"resources:VGPU": "1"})
        targets = {
            "a": {"place": "zone:aesni", "cloud": "tenant"},
            "b": {"place": "zone:plain", "cloud": "old", "flavor": impossible},
        }
        self.assertIn("No valid host", self.call(*self.run_command(targets=targets, **SMALL), status=4).stderr)
        targets["b"]["cloud"] = "olf"
        done = self.call(*self.run_command(targets=targets, **SMALL), status=2)
        self.assertIn("no cloud 'olf'; it has new, old, tenant", done.stderr)

    def test_guests_boot_from_volumes_that_go_with_their_stack(self):
        self.in_the_lab("extra", "volumes")
        cinder = self.clients(**TENANT).service("block-storage")
        self.environment |= {f"OS_{name.upper()}": value for name, value in TENANT.items()}
        for volume, message in [({"size": 1, "type": "gold"}, "unknown volume type"), (900, "quota on gigabytes")]:
            self.assertIn(message, self.call(*self.run_command(targets=ZONES, volume=volume, **SMALL), status=2).stderr)
        child = self.start(*self.run_command(targets=ZONES, volume=2, **SMALL))
        self.assertEqual("", self.wait_until(self.servers, child)[0].image)
        self.assertEqual(2, len(cinder.get("/volumes").json()["volumes"]))
        _, errors = child.communicate(timeout=600)
        self.assertEqual((0, []), (child.returncode, cinder.get("/volumes").json()["volumes"]), errors)
        self.assertGreater(ratio(self.compared("results.json"))["ratio"], 3)
        impossible = SMALL | {"flavor": self.flavor("impossible", {"resources:VGPU": "1"})}
        self.call(*self.run_command(targets=ZONES, volume=1, **impossible), status=4)
        self.assertEqual([], cinder.get("/volumes").json()["volumes"])

    def test_with_consoles_closed_guests_report_to_heat_and_their_token_is_in_no_file(self):
        seen = proxy.start(self, refuses=lambda _, body: 403 if b"os-getConsoleOutput" in body else None)
        self.assertIn("wait-condition", self.call(*self.run_command(targets=ZONES, **SMALL), status=4).stderr)
        self.set_up_rally("--from-sysenv")
        arguments = SMALL | dict(targets=ZONES, image="lab-stock", network="lab", channel="wait-condition", passes=500)
        rally, *command = self.task_command(**arguments)
        with (self.home / "debug.log").open("w") as log:
            child = self.start(rally, "--debug", *command, stdout=log, stderr=subprocess.STDOUT)
            server = self.wait_until(self.servers, child)[0]
            stack, _, index = server.name.rpartition("-guest-")
            token = self.admin.heat.resources.get(stack, f"guest-{index}-signals").attributes["token"]
            seen.faults = 0
            child.wait(timeout=900)
        self.assertEqual((0, 0), (child.returncode, seen.faults), (self.home / "debug.log").read_text()[-3000:])
        self.assertGreater(ratio(self.compared("results.json"))["ratio"], 3)
        self.assertGreater(len(token), 100)
        for path in filter(lambda path: path.is_file(), self.home.rglob("*")):
            self.assertNotIn(token.encode(), path.read_bytes(), path)

    def test_prometheus_and_aetos_read_the_same_as_the_guest(self):
        self.in_the_lab("extra", "prometheus")
        held = SMALL | dict(flavor="lab-2", hold_seconds=45, passes=1, take_turns=True)
        for options, targets in [
            (dict(telemetry="prometheus", prometheus_url="http://127.0.0.1:9090"), AGGREGATES),
            (dict(telemetry="aetos"), ZONES),
        ]:
            self.configure(**options)
            self.call(*self.run_command(targets=targets, **held))
            document = self.compared("results.json")
            cases = [each for each in document["utilisation"] if each["case"]]
            self.assertEqual(["Prometheus"] * 2, [each["source"] for each in cases], document["not_measured"])
            for each in cases:
                own = each["guest_busy_percent"] + each["guest_steal_percent"]
                self.assertAlmostEqual(own, each["percent"], delta=10)
            self.assertGreater(ratio(document, "prometheus_cpu_seconds")["ratio"], 3)
            checked = self.call("hvbench", "check", *self.run_command(targets=targets, **held)[2:]).stdout
            self.assertRegex(checked, r"Prometheus has a measure every \d+ s")
            # Aetos shows an ordinary user only that project's series.
            self.environment |= {f"OS_{name.upper()}": value for name, value in TENANT.items()}
