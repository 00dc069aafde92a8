"""Asks the cloud everything that a run depends on, and gives the remedy for each problem. Creates nothing."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from keystoneauth1.identity import v3

from ...errors import InputError
from ...formatting import format_count, format_list
from ...study.study import Study
from ...study.targets import Target
from ...telemetry import measures, reader
from ..waiting import never
from . import clients, leftovers
from .catalogue import pick
from .clients import API_ERRORS, Clients
from .clouds import Cloud, open_clouds, owners
from .driver import OpenStackDriver
from .layout import Layout

DOUBTFUL_LOGINS = {
    v3.Token: "a bare token cannot be renewed in a long run",
    v3.ApplicationCredential: "Heat makes a trust for each stack, which Keystone may refuse an application credential",
}


@dataclass(frozen=True)
class Finding:
    state: Literal["ok", "warning", "problem"]
    topic: str
    text: str
    remedy: str = ""


class Readiness:
    def __init__(self, study: Study, options: Any) -> None:
        self.study = study
        self.options = options
        self.findings: list[Finding] = []
        self.driver: OpenStackDriver | None = None

    def passes(self, topic: str, remedy: str, test: Callable[[], str]) -> bool:
        try:
            self.findings.append(Finding("ok", topic, test()))
        except (InputError, *API_ERRORS) as error:
            self.findings.append(Finding("problem", topic, str(error), remedy))
        return self.findings[-1].state == "ok"

    def examine(self) -> None:
        """Goes on after a problem wherever what follows does not depend on it."""
        logins = owners(self.study, functools.partial(clients.from_environment, self.options))
        if False in [self.reachable(f"{name}: " * bool(name), each.user) for name, each in logins.items()]:
            return
        clouds = open_clouds(self.study, logins, self.options)
        if False not in [self.target(target, clouds[target.name]) for target in self.study.targets]:
            self.passes("quota and sizes", "", lambda: self.lay_out(clouds))
        if self.driver:
            self.findings += [*placement(self.driver.layout), *capacity(self.driver.layout)]
        for cloud in dict.fromkeys(clouds.values()):
            self.findings += [telemetry(cloud, self.study), *left_over(cloud)]

    def reachable(self, whose: str, cloud: Clients) -> bool:
        if not self.passes(f"{whose}credentials", f"Check them: {clients.HOW_TO_LOG_IN}.", lambda: logged_in(cloud)):
            return False
        for kind, text in DOUBTFUL_LOGINS.items():
            if isinstance(getattr(cloud.session.auth, "_plugin", None) or cloud.session.auth, kind):
                self.findings.append(Finding("warning", f"{whose}credentials", text, "Log in with a password."))
        services = {
            "compute": lambda: cloud.nova.limits.get(),
            "orchestration": lambda: list(cloud.heat.stacks.list(limit=1)),
            "image": lambda: cloud.service("image").get("/v2/images", params={"limit": 1}),
        }
        remedy = "Check that it runs and is in the catalogue, for this region and interface."
        return False not in [
            self.passes(f"{whose}{kind} service", remedy, answering(c)) for kind, c in services.items()
        ]

    def target(self, target: Target, cloud: Cloud) -> bool:
        catalogue, topology = cloud.catalogue, cloud.topology

        def flavors() -> str:
            found = [pick("flavor", name, catalogue.flavors) for name in target.flavors]
            return "; ".join(
                f"{f['name']}: {format_count(f['vcpus'], 'vCPU')}, {f['ram']} MiB, {f['disk']} GiB" for f in found
            )

        def place() -> str:
            specs = catalogue.extra_specs(pick("flavor", target.where, catalogue.flavors)["id"]) if bound else {}
            hosts = topology.site(target, specs or {}).hosts
            return target.place + ("" if hosts is None else f" has {format_count(len(hosts), 'host')} to use")

        bound = target.kind == "flavor"
        tests = [
            ("image", "Name one that `openstack image list` shows.", lambda: catalogue.image(target.image)["name"]),
            ("flavor", "Name one that `openstack flavor list` shows.", flavors),
            ("place", "Name hosts that are up and enabled, and that this login may use.", place),
        ]
        if target.network:
            tests.append(
                ("network", "Name one of the project's, or none.", lambda: catalogue.network(target.network)["name"])
            )
        return False not in [self.passes(f"{target.name}: {topic}", remedy, test) for topic, remedy, test in tests]

    def lay_out(self, clouds: dict[str, Cloud]) -> str:
        self.driver = driver = OpenStackDriver(self.study, "", clouds, self.options, never)
        guests, most = len(driver.layout.first_round), min(limit.guests for limit in driver.layout.limits)
        return (
            f"{format_count(guests, 'guest')} at once fit, of {most:g}; user data is {driver.user_data_bytes:,} bytes"
        )


def logged_in(cloud: Clients) -> str:
    access = cloud.session.auth.get_access(cloud.session)
    if not access.project_id:
        raise InputError("the login has no project")
    return f"{access.username} in project {access.project_name}"


def answering(call: Callable[[], object]) -> Callable[[], str]:
    def test() -> str:
        call()
        return "answers"

    return test


def placement(layout: Layout) -> Iterator[Finding]:
    for seat in layout.seats:
        topic, site = f"{seat.target.name}: placement", seat.site
        if site.hosts is None:
            remedy = "Use a login that may see hosts" + (", or waive `placement`." if layout.study.gate else ".")
            blocks = layout.study.gate and "placement" not in layout.study.gate.waive
            yield Finding("problem" if blocks else "warning", topic, f"cannot be verified: {site.note}", remedy)
        elif site.unavailable:
            hosts = format_list([f"{host} is {why}" for host, why in site.unavailable.items()], separator="; ")
            yield Finding(
                "warning", topic, hosts, "Bring them back or `exclude` them; unmeasured hosts hold back a pass."
            )
        else:
            yield Finding("ok", topic, "each guest's host will be checked")


def capacity(layout: Layout) -> Iterator[Finding]:
    for seat in layout.seats:
        topic, remedy = f"{seat.target.name}: capacity", "Use a smaller flavor, free some room, or `exclude` them."
        roomy = layout.cloud_of(seat).topology.hosts_with_room(
            max(seat.shapes, key=lambda shape: (shape.vcpus, shape.ram_mib))
        )
        if roomy is None or seat.site.hosts is None:
            yield Finding("warning", topic, "this login cannot ask Placement", "--probe shows whether a guest fits.")
        elif full := sorted(seat.site.hosts - roomy):
            state: Any = "warning" if seat.site.hosts & roomy else "problem"
            yield Finding(state, topic, f"there is no room for the flavor on {format_list(full)}", remedy)
        else:
            yield Finding("ok", topic, "every host has the vCPUs and RAM for a guest")


def telemetry(cloud: Cloud, study: Study) -> Finding:
    topic = f"telemetry{cloud.mention}"
    if cloud.telemetry is None:
        return Finding("ok", topic, "turned off")
    source = cloud.telemetry.source
    try:
        interval = cloud.telemetry.estimate_interval()
    except reader.TelemetryUnavailableError as why:
        remedy = "The comparison stands on the guests' own CPU figures; [hvbench] telemetry chooses the source."
        return Finding("warning", topic, f"{source} gives no figures: {why}", remedy)
    if interval is None:
        remedy = f"At Ceilometer's usual {measures.DEFAULT_POLL_SECONDS} s, each case's figures need hold_seconds."
        return Finding("warning", topic, f"{source} has no earlier instance to tell its granularity by", remedy)
    hold, text = math.ceil(measures.REQUIRED_POLL_COUNT * interval), f"{source} has a measure every {interval:.0f} s"
    if study.method.hold_seconds >= hold:
        return Finding("ok", topic, f"{text}, which is enough for each case")
    return Finding("warning", topic, f"{text}, too seldom for each case", f"Set hold_seconds: {hold} to get them.")


def left_over(cloud: Cloud) -> Iterator[Finding]:
    if found := leftovers.stacks(cloud.owner):
        text = f"another run has {format_list([stack.name for stack in found], 3)}, whose guests load their hosts"
        remedy = "Wait for it to end, or run hvbench cleanup if it was killed."
        yield Finding("warning", f"other runs{cloud.mention}", text, remedy)
