"""Tests against the lab. `tox -e lab` runs them inside it, with its admin's OS_* variables."""

import contextlib
import json
import os
import subprocess
import time
import uuid

from keystoneauth1 import session
from keystoneauth1.identity import v3

from rally_plugins.hvbench.drivers.openstack.clients import Clients
from tests.commands import CommandTest

TENANT = dict(username="tenant", password="tenant-secret", project_name="tenant")
CPU_ALLOCATION_RATIO = 16
ZONES = {"aesni": "zone:aesni", "plain": "zone:plain"}
AGGREGATES = {"aesni": "aggregate:aesni", "plain": "aggregate:plain"}
SMALL = dict(image="lab", flavor="lab", algorithm="aes", key_bits=128, operation="encrypt", rounds=1, passes=10)


class LabTest(CommandTest):
    def setUp(self):
        if "HVBENCH_LAB" not in os.environ:
            self.skipTest("needs the lab; run tox -e lab")
        self.login = {name: value for name, value in os.environ.items() if name.startswith("OS_")}
        super().setUp()
        self.admin = self.clients(username="admin", password=self.login["OS_PASSWORD"], project_name="admin")
        self.addCleanup(self.assert_nothing_left)

    def clients(self, **who):
        login = v3.Password(self.login["OS_AUTH_URL"], user_domain_id="default", project_domain_id="default", **who)
        return Clients(session.Session(login), self.login["OS_REGION_NAME"], "public")

    def wait_until(self, done, child=None):
        """Returns what `done` then gives. `child` must not end first."""
        deadline = time.monotonic() + 600
        while not (found := done()):
            self.assertIsNone(child and child.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.3)
        return found

    def in_the_lab(self, script, *arguments):
        lab = os.environ["HVBENCH_LAB"]
        subprocess.run([f"{lab}/run", "--rootfs", f"/lab/inside/{script}", *arguments], check=True)

    def run_command(self, task="kvm-vs-xen", **task_args):
        return "hvbench", "run", task, "--task-args", json.dumps(task_args), "--out", "."

    def servers(self):
        return self.admin.nova.servers.list(search_opts={"all_tenants": True})

    def assert_nothing_left(self):
        stacks = [
            stack.stack_name for each in (self.admin, self.clients(**TENANT)) for stack in each.heat.stacks.list()
        ]
        self.assertEqual(([], []), (stacks, self.servers()))

    def set_up_rally_with(self, **logins):
        spec = {"existing@openstack": {"auth_url": self.login["OS_AUTH_URL"], **logins}}
        (self.home / "env.json").write_text(json.dumps(spec))
        self.set_up_rally("--spec", "env.json")

    def flavor(self, name, extra_specs):
        flavor = self.admin.nova.flavors.create(name, 512, 1, 1)
        self.addCleanup(flavor.delete)
        flavor.set_keys(extra_specs)
        return name

    def tag_aggregate(self, name, metadata):
        aggregate = self.admin.nova.aggregates.find(name=name)
        aggregate.set_metadata(metadata)
        self.addCleanup(aggregate.set_metadata, dict.fromkeys(metadata))

    def placement(self, method, path, **body):
        headers = {"OpenStack-API-Version": "placement 1.18"}
        return self.admin.service("placement").request(path, method, headers=headers, json=body or None)

    def provider(self, host):
        return self.placement("GET", f"/resource_providers?name={host}").json()["resource_providers"][0]["uuid"]

    @contextlib.contextmanager
    def filled(self, host):
        """Takes all of the host's vCPUs, as tenants would."""
        project = self.admin.session.get_project_id()
        consumers = [f"/allocations/{uuid.uuid4()}" for _ in range(CPU_ALLOCATION_RATIO)]
        taken = {self.provider(host): {"resources": {"VCPU": os.cpu_count()}}}
        try:
            for path in consumers:
                self.placement("PUT", path, allocations=taken, project_id=project, user_id=project)
            yield
        finally:
            for path in consumers:
                self.placement("DELETE", path)

    def guests(self, name="results.json"):
        return [guest for each in self.stored(name)["rounds"] for guest in each["guests"]]
