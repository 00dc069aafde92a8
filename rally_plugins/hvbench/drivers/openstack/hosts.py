"""What Nova and the operator know about a host."""

import functools
import json
from collections.abc import Collection
from typing import Any

from ...model.host_facts import HostTable, format_version
from .placement import Topology, if_allowed


def hardware(hypervisor: Any) -> str:
    """The host's own CPU, which a common CPU model hides from guests. Some drivers do not report it."""
    try:
        cpu = json.loads(hypervisor.cpu_info) if isinstance(hypervisor.cpu_info, str) else hypervisor.cpu_info
        shape = cpu.get("topology", {})
        counts = [str(shape[name]) for name in ("cells", "sockets", "cores", "threads") if name in shape]
        return " ".join(filter(None, [cpu.get("vendor"), str(cpu["model"]), "×".join(counts)])) if cpu["model"] else ""
    except ValueError, KeyError, AttributeError:
        return ""


class Inventory:
    def __init__(self, topology: Topology, table: HostTable) -> None:
        self.topology = topology
        self.table = table

    @functools.cached_property
    def from_nova(self) -> dict[str, dict[str, str]]:
        return {
            host: {
                "hardware": hardware(each),
                "cores": str(getattr(each, "vcpus", "")),
                "hypervisor type": each.hypervisor_type,
                "hypervisor version": format_version(each.hypervisor_version),
            }
            for host, each in self.topology.hypervisors or []
        }

    def refresh(self) -> None:
        """A fleet's run takes hours, in which a host may be upgraded or rolled back."""
        vars(self.topology).pop("hypervisors", None)
        vars(self).pop("from_nova", None)
        self.facts("")

    def facts(self, host: str) -> dict[str, str]:
        """What Nova reports of a hypervisor is current, where a table may hold what was planned."""
        known = {name: value for name, value in self.from_nova.get(host, {}).items() if value}
        return self.table.get(host.casefold(), {}) | known

    def neighbours(self, host: str, ours: Collection[str]) -> int | None:
        """Nova ignores the filter by host for a login that may not see hosts."""
        if host not in (self.topology.services or {}):
            return None
        search = {"all_tenants": True, "host": host.removesuffix(self.topology.suffix)}
        servers = if_allowed(lambda: self.topology.clients.nova.servers.list(detailed=False, search_opts=search))
        # Nova leaves out a cell that does not answer, which shows where a guest of ours is missing too.
        if servers is None or (ours and not any(server.id in ours for server in servers)):
            return None
        return sum(server.id not in ours for server in servers)
