"""The clouds that a task's targets are in."""

from collections.abc import Callable
from typing import Any

from ...model.host_facts import HostTable
from ...model.host_names import match_host_table
from ...study.study import Study
from ...telemetry.sources import open_reader
from .catalogue import Catalogue
from .clients import Clients, Logins
from .hosts import Inventory
from .placement import Topology


class Cloud:
    """One project of one Nova. A round has a stack in each."""

    def __init__(self, name: str, owner: Clients, admin: Clients, suffix: str, table: HostTable, options: Any) -> None:
        self.name = name
        """Its entry in clouds.yaml. Empty for the task's own login."""
        self.owner, self.admin = owner, admin
        self.catalogue = Catalogue(owner)
        self.topology = Topology(admin, suffix)
        self.inventory = Inventory(self.topology, table)
        self.telemetry = open_reader(owner, options)

    @property
    def mention(self) -> str:
        return f" in cloud {self.name}" if self.name else ""

    def leftover(self, stack_name: str) -> str:
        return f"stack {stack_name}" + f" (give hvbench cleanup --cloud {self.name})" * bool(self.name)


def owners(study: Study, log_in: Callable[[str], Logins]) -> dict[str, Logins]:
    """By cloud, with the stacks' owner as the user. Only that one can force a host."""
    found = {}
    for name in dict.fromkeys(target.cloud for target in study.targets):
        logins = log_in(name)
        forcing = any(target.kind in ("aggregate", "host") for target in study.targets if target.cloud == name)
        found[name] = Logins(logins.admin if forcing else logins.user, logins.admin)
    return found


def open_clouds(study: Study, logins: dict[str, Logins], options: Any) -> dict[str, Cloud]:
    """By target. Two clouds may each have a compute-1, so hosts outside the first target's Nova get a suffix."""
    suffixes: dict[str, str] = {}
    projects: dict[tuple[str, str], Cloud] = {}
    by_name = {}
    for name, each in logins.items():
        # Two entries may lead to one Nova, whose hosts must then be known to be the same.
        nova = each.user.deployment
        suffix = suffixes.setdefault(nova, f"@{name or 'default'}" if suffixes else "")
        cloud = Cloud(name, each.user, each.admin, suffix, study.host_table, options)
        by_name[name] = projects.setdefault((nova, each.user.session.get_user_id() + each.user.project_id), cloud)
    if study.host_table:
        _match_host_names(study.host_table, list(projects.values()))
    return {target.name: by_name[target.cloud] for target in study.targets}


def _match_host_names(table: HostTable, clouds: list[Cloud]) -> None:
    """Give each cloud's inventory the facts of `table` under Nova's host names, if a login may list those."""
    hosts = {host for cloud in clouds for host in cloud.topology.services or ()}
    if not hosts:
        return
    matched_table = match_host_table(table, hosts)
    for cloud in clouds:
        cloud.inventory.table = table | matched_table
