"""A cloud of any size behind the real OpenStack clients. Hosts and servers are replies captured from the lab."""

import base64
import collections
import itertools
import json
import lzma
import math
import random
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import requests
from keystoneauth1 import access, fixture, session
from keystoneauth1.identity.access import AccessInfoPlugin

from rally_plugins.hvbench.drivers.openstack import clients
from rally_plugins.hvbench.guest.channels import wire

CAPTURED = Path(__file__).parent.parent / "tests" / "data" / "lab"
HYPERVISOR = json.loads((CAPTURED / "hypervisors-detail.json").read_text())["hypervisors"][0]
SERVER = json.loads((CAPTURED / "server-aesni.json").read_text())["server"]
IN_ERROR = 'ResourceInError: resources.{}: Went to status ERROR due to "Message: %s , Code: 500"'
REASONS = {"full": IN_ERROR % "No valid host was found.", "flaky": IN_ERROR % "Build of instance aborted."}
# As many as a real server's guest has.
FLAGS = ["aes", *(f"flag_{number}" for number in range(150))]
FACTS = {"vcpus": "2"} | {f"mitigation {number}": "Mitigation: Enhanced / Automatic IBRS" for number in range(16)}
NUMBERS = itertools.count()


@dataclass
class Host:
    aggregate: str
    cost: float = 1.0
    fault: str = ""
    """`full`, `down`, `flaky` for one that starts a guest on Heat's second try, or `dead` if they never report."""
    facts: dict[str, str] = field(default_factory=dict)


class Cloud(requests.adapters.BaseAdapter):
    """Takes the place of the network under a keystoneauth session."""

    def __init__(self, hosts: dict[str, Host], noise: float, seed: int, instances: int = -1, passes: int = 1) -> None:
        self.passes = passes
        self.address = f"http://cloud-{next(NUMBERS)}.invalid"
        self.hosts = hosts
        self.noise = noise
        self.random = random.Random(seed)
        self.instances = instances
        self.stacks: dict[str, dict[str, str]] = {}
        self.servers: dict[str, tuple[str, str]] = {}
        self.boots: collections.Counter[str] = collections.Counter()
        self.version = HYPERVISOR["hypervisor_version"]
        self.calls = self.most_at_once = 0

    def logins(self, options: Any) -> clients.Logins:
        token = fixture.V3Token(project_id="admin", user_id="admin")
        for kind in ("compute", "orchestration", "image"):
            token.add_service(kind, id=kind).add_endpoint("public", self.address)
        login = session.Session(AccessInfoPlugin(access.create(body=token, auth_token="token")))
        login.session.trust_env = False
        login.mount("http://", self)
        admin = clients.Clients(clients.patient(login, clients.Pace(options.api_rate)), None, "public")
        return clients.Logins(admin, admin)

    def send(self, request: Any, *_: Any, **__: Any) -> requests.Response:
        self.calls += 1
        url, reply = urlsplit(request.url), requests.Response()
        given = json.loads(request.body) if request.body else dict(parse_qsl(url.query))
        reply.request, reply.url, reply.headers["Content-Type"] = request, request.url, "application/json"
        answer, match = next(
            (a, m) for p, a in self.routes().items() if (m := re.fullmatch(p, f"{request.method} {url.path}"))
        )
        gone = match.groups() and match[1] not in self.stacks and match[1] not in self.servers
        reply.status_code = 404 if gone else 200
        reply._content = json.dumps({"error": {"message": "gone"}} if gone else answer(given, *match.groups())).encode()
        return reply

    def close(self) -> None:
        return None

    def routes(self) -> dict[str, Callable[..., object]]:
        flavor = {"id": "1", "name": "small", "vcpus": 2, "ram": 2048, "disk": 20}
        # Nova with unified limits, of which only that on servers is registered.
        limits = {"maxTotalInstances": self.instances, "totalInstancesUsed": 0, "maxTotalCores": 0, "totalCoresUsed": 0}
        return {
            "POST /servers/(.+)/action": lambda _, id: {"output": self.servers[id][1]},
            "POST /servers/(.+)/metadata": lambda given, _: given,
            "GET /servers/(.+)": lambda _, id: {"server": SERVER | {"OS-EXT-SRV-ATTR:host": self.servers[id][0]}},
            "GET /servers": lambda _: {"servers": []},
            "POST /stacks": self.create,
            "POST /stacks/preview": lambda _: {"stack": {}},
            "GET /stacks": lambda _: {"stacks": []},
            "GET /stacks/([^/]+)/1": self.show,
            "GET /stacks/(.+)/1/resources": self.resources,
            "GET /stacks/(.+)/1/events": self.events,
            "DELETE /stacks/(.+)/1": lambda _, name: (
                [self.servers.pop(id) for id in self.stacks.pop(name).values()] and {}
            ),
            "GET /v2/images": lambda _: {"images": [{"id": "1", "name": "debian", "status": "active"}]},
            "GET /flavors/detail": lambda given: {"flavors": [] if "marker" in given else [flavor]},
            "GET /flavors/1": lambda _: {"flavor": flavor},
            "GET /flavors/1/os-extra_specs": lambda _: {"extra_specs": {}},
            "GET /limits": lambda _: {"limits": {"absolute": limits, "rate": []}},
            "GET /os-services": self.services,
            "GET /os-aggregates": self.aggregates,
            "GET /os-hypervisors/detail": lambda _: {
                "hypervisors": [
                    HYPERVISOR | {"service": {"host": h}, "hypervisor_version": self.version} for h in self.hosts
                ]
            },
        }

    def services(self, _: object) -> object:
        states = {name: "down" if host.fault == "down" else "up" for name, host in self.hosts.items()}
        return {
            "services": [{"host": name, "zone": "nova", "status": "enabled", "state": s} for name, s in states.items()]
        }

    def aggregates(self, _: object) -> object:
        members = collections.defaultdict(list)
        for name, host in self.hosts.items():
            members[host.aggregate].append(name)
        return {
            "aggregates": [
                {"id": name, "name": name, "hosts": hosts, "metadata": {}} for name, hosts in members.items()
            ]
        }

    def create(self, given: Any) -> object:
        payload = re.findall(r'PAYLOAD = "(.+)"', given["parameters"]["agent"])[0]
        plan, drift = json.loads(lzma.decompress(base64.b85decode(payload)))["plan"], self.random.gauss(0, self.noise)
        stack = self.stacks[given["stack_name"]] = {name: str(uuid.uuid4()) for name in given["parameters"]["guests"]}
        for name, guest in given["parameters"]["guests"].items():
            host = guest["zone"].partition(":")[2]
            self.boots[host] += 1
            self.servers[stack[name]] = host, self.console(self.hosts[host], plan, drift)
        self.most_at_once = max(self.most_at_once, len(self.servers))
        return {"stack": {"id": "1"}}

    def console(self, host: Host, plan: Any, drift: float) -> str:
        """A guest that was ready a minute ago, and has since made its passes."""
        luck, visits = drift + self.random.gauss(0, self.noise), itertools.count()
        said: list[list[object]] = [["hello", FACTS | host.facts, FLAGS], ["ready", 0]]
        for case in range(len(plan["cases"])):
            seconds = round(0.02 * host.cost * math.exp(luck + self.random.gauss(0, self.noise)), 7)
            said.append(["prepared", case, {}, {}])
            for visit in itertools.islice(visits, self.passes):
                said.append(["slice", case, visit, True, 60 + visit / 50, 0.02, seconds, seconds])
        frames = wire.encode_batch(plan["seed"], 0, [*said, ["tick", 100, 0, 0, 0, 0]])
        return "Kernel panic" if host.fault == "dead" else "\n".join(frames)

    def refused(self, name: str, fault: str = "full") -> list[str]:
        return [each for each, id in self.stacks[name].items() if self.hosts[self.servers[id][0]].fault == fault]

    def show(self, _: object, name: str) -> object:
        state = "CREATE_IN_PROGRESS" if self.refused(name) else "CREATE_COMPLETE"
        return {"stack": {"id": "1", "stack_status": state, "stack_status_reason": ""}}

    def resources(self, _: object, name: str) -> object:
        return {
            "resources": [{"resource_name": each, "physical_resource_id": id} for each, id in self.stacks[name].items()]
        }

    def events(self, _: object, name: str) -> object:
        failed = [(each, why.format(each)) for fault, why in REASONS.items() for each in self.refused(name, fault)]
        return {"events": [{"resource_name": each, "resource_status_reason": why} for each, why in failed]}
