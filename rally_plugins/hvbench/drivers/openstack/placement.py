"""Which hosts a target stands for, and whether a guest landed on one of them."""

import functools
import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from keystoneauth1 import exceptions as keystone_errors
from novaclient import exceptions as nova_errors
from oslo_utils import specs_matcher

from ...errors import InputError
from ...formatting import format_list
from ...study.targets import Target
from .catalogue import Shape, pick, unknown
from .clients import Clients

AGGREGATE_SPEC = "aggregate_instance_extra_specs:"
NO_PLACEMENT = (keystone_errors.Forbidden, keystone_errors.EndpointNotFound, keystone_errors.NotAcceptable)


@dataclass(frozen=True)
class Site:
    """A target's place, resolved."""

    hosts: frozenset[str] | None
    """Where its guests belong, or None if that cannot be known."""
    zone: str | None = None
    forced: dict[str, str] = field(default_factory=dict)
    """For an aggregate or host: the usable hosts, each with the zone string that forces it."""
    note: str = ""
    unavailable: dict[str, str] = field(default_factory=dict)
    members: frozenset[str] = frozenset()
    """All hosts of the aggregate, chosen or not."""
    suffix: str = ""
    """Of its hosts' names. It tells clouds apart."""

    def may_share_a_host_with(self, other: Site) -> bool:
        if self.suffix != other.suffix:
            return False
        if self.hosts is not None and other.hosts is not None:
            return bool(self.hosts & other.hosts)
        return not (self.zone and other.zone and self.zone != other.zone)


def lot(seed: str, host: str) -> bytes:
    """A host's place in a random order, which stays the same as other hosts come and go."""
    return hashlib.sha256(f"{seed} {host}".encode()).digest()


def if_allowed(call: Callable[[], list[Any]]) -> list[Any] | None:
    try:
        return call()
    except nova_errors.Forbidden:
        return None


class Topology:
    """The cloud's hosts, as far as a login may see them. Each has `suffix` after Nova's name for it."""

    def __init__(self, clients: Clients, suffix: str = "") -> None:
        self.clients = clients
        self.suffix = suffix

    def named(self, hosts: Iterable[str]) -> list[str]:
        return [host.removesuffix(self.suffix) + self.suffix for host in hosts]

    @functools.cached_property
    def services(self) -> dict[str, Any] | None:
        services = if_allowed(lambda: self.clients.nova.services.list(binary="nova-compute"))
        return None if services is None else {service.host + self.suffix: service for service in services}

    @functools.cached_property
    def aggregates(self) -> list[Any] | None:
        return if_allowed(self.clients.nova.aggregates.list)

    @functools.cached_property
    def hypervisors(self) -> list[tuple[str, Any]] | None:
        """Each with its host."""
        nodes = if_allowed(self.clients.nova.hypervisors.list)
        return None if nodes is None else [(node.service["host"] + self.suffix, node) for node in nodes]

    def site(self, target: Target, extra_specs: dict[str, str], seed: str = "") -> Site:
        if target.kind == "zone":
            site = self.zone(target.where)
        else:
            site = self.flavor(target.where, extra_specs) if target.kind == "flavor" else self.chosen(target, seed)
        return replace(site, suffix=self.suffix)

    def chosen(self, target: Target, seed: str) -> Site:
        if self.services is None or self.aggregates is None:
            raise InputError(
                f"{target.place} needs a login that may list and choose hosts, which by default only an admin may; "
                "as an ordinary user, give a zone:NAME or a flavor:NAME that is bound to those hosts"
            )
        hosts = self.named([target.where])
        if target.kind == "aggregate":
            hosts = self.named(pick("aggregate", target.where, [each.to_dict() for each in self.aggregates])["hosts"])
        elif hosts[0] not in self.services:
            raise unknown("host", target.where, self.services)
        members = frozenset(hosts)
        if isinstance(target.hosts, list):
            for host in sorted(set(self.named(target.hosts)) - members):
                raise InputError(f"{target.place} has no host {host!r}; it has {format_list(sorted(hosts), 20)}")
            hosts = self.named(target.hosts)
        hosts = sorted(set(hosts) - set(self.named(target.exclude)))
        faults = {host: fault for host in hosts if (fault := self.fault(host))}
        if not (usable := [host for host in hosts if host not in faults]):
            reasons = format_list([f"{host} is {fault}" for host, fault in faults.items()], separator="; ")
            raise InputError(f"{target.place} has no host that can take a guest: {reasons or 'none is left in it'}")
        note = ""
        if isinstance(target.hosts, int) and target.hosts < len(usable):
            note = f"this is a sample of {target.hosts} of its {len(hosts)} hosts"
            usable, faults = sorted(sorted(usable, key=lambda host: lot(seed, host))[: target.hosts]), {}
        forced = {host: f"{self.services[host].zone}:{self.services[host].host}" for host in usable}
        return Site(frozenset(forced), forced=forced, note=note, unavailable=faults, members=members)

    def fault(self, host: str) -> str:
        service = (self.services or {}).get(host)
        if service is None:
            return "not a compute host"
        if service.status != "enabled":
            return "disabled, and Nova puts no guest on a disabled host"
        return "" if service.state == "up" else "down"

    def zone(self, name: str) -> Site:
        zones = {
            z.zoneName: z.zoneState["available"] for z in self.clients.nova.availability_zones.list(detailed=False)
        }
        if name not in zones:
            raise unknown("zone", name, zones)
        if not zones[name]:
            raise InputError(f"zone {name!r} has no enabled host")
        if self.services is None:
            return Site(None, name, note="this login may not see hosts")
        return Site(frozenset(host for host, service in self.services.items() if service.zone == name), name)

    def flavor(self, name: str, extra_specs: dict[str, str]) -> Site:
        if self.services is None or self.aggregates is None:
            return Site(None, note="this login may not see hosts")
        aggregate_keys = {key for aggregate in self.aggregates for key in aggregate.metadata}
        bounds = []
        for key, wanted in extra_specs.items():
            if key.startswith(AGGREGATE_SPEC) or (":" not in key and key in aggregate_keys):
                bounds.append(self.hosts_with_metadata(key.removeprefix(AGGREGATE_SPEC), wanted))
            elif key.startswith("trait:") and wanted == "required":
                bounds.append(self.hosts_with_trait(key.removeprefix("trait:")))
        known = [hosts for hosts in bounds if hosts is not None]
        if not known:
            return Site(None, note=f"flavor {name} is bound to no aggregate or trait that this login can see")
        if not (hosts := frozenset.intersection(*known)):
            raise InputError(f"no host has the aggregate metadata and traits that flavor {name!r} asks for")
        return Site(hosts)

    def hosts_with_metadata(self, key: str, wanted: str) -> frozenset[str] | None:
        """The hosts that AggregateInstanceExtraSpecsFilter would pass, if it were on."""
        return frozenset(
            host
            for aggregate in self.aggregates or []
            if key in aggregate.metadata
            and any(specs_matcher.match(value.strip(), wanted) for value in aggregate.metadata[key].split(","))
            for host in self.named(aggregate.hosts)
        )

    def hosts_with_trait(self, trait: str) -> frozenset[str] | None:
        return self.providers({"required": trait})

    def hosts_with_room(self, shape: Shape) -> frozenset[str] | None:
        """Disk is left out, since a host's may belong to shared storage."""
        # Nova falls back on VCPU for hosts that do not report PCPU.
        kinds = ["VCPU", *(["PCPU"] if shape.extra_specs.get("hw:cpu_policy") == "dedicated" else [])]
        found = [self.providers({"resources": f"{kind}:{shape.vcpus},MEMORY_MB:{shape.ram_mib}"}) for kind in kinds]
        return None if None in found else frozenset().union(*filter(None, found))

    def ask_placement(self, path: str, **query: str) -> Any:
        headers = {"OpenStack-API-Version": "placement 1.18"}
        return self.clients.service("placement").get(f"/resource_providers{path}", params=query, headers=headers).json()

    def free(self, host: str) -> dict[str, int]:
        """What is left of each of the host's resources. Nothing if this login cannot ask."""
        try:
            for node in (node for name, node in self.hypervisors or [] if name == host):
                for provider in self.ask_placement("", name=node.hypervisor_hostname)["resource_providers"]:
                    stock, used = (self.ask_placement(f"/{provider['uuid']}/{p}")[p] for p in ("inventories", "usages"))
                    totals = {name: (s["total"] - s["reserved"]) * s["allocation_ratio"] for name, s in stock.items()}
                    return {name: int(total) - used.get(name, 0) for name, total in totals.items()}
        except NO_PLACEMENT:
            pass
        return {}

    def providers(self, query: dict[str, str]) -> frozenset[str] | None:
        """The hosts that Placement finds. None if this login cannot ask."""
        try:
            reply = self.ask_placement("", **query)
        except keystone_errors.BadRequest:
            return frozenset()
        except NO_PLACEMENT:
            return None
        if self.hypervisors is None:
            return None
        nodes = {provider["name"] for provider in reply["resource_providers"]}
        return frozenset(host for host, node in self.hypervisors if node.hypervisor_hostname in nodes)
