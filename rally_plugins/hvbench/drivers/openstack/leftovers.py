"""Finds hvbench's stacks from the cloud alone, and tells those of a dead run from those of a living one."""

import contextlib
import re
from dataclasses import dataclass
from typing import Any

from heatclient import exc as heat_errors
from novaclient import exceptions as nova_errors

from . import heartbeat
from .clients import Clients
from .stack import NAME, TAG, run_tag
from .template import shipped

# Long enough for a driver that is waiting out API errors to show a beat.
WATCH_SECONDS = 6 * heartbeat.BEAT_SECONDS


@dataclass(frozen=True)
class Found:
    name: str
    id: str
    status: str
    created: str
    beats: tuple[str, ...]
    """One for each server. A living run's stack changes, in these or in its status."""

    @property
    def busy(self) -> bool:
        """Heat is at work on it, so its driver has nothing to show yet."""
        return self.status == "CREATE_IN_PROGRESS"


def marked(stack: dict[str, Any], run_id: str) -> bool:
    if "tags" not in stack:
        # A Heat from before tags.
        return bool(stack.get("description") == shipped("round.yaml")["description"])
    return {TAG, run_tag(run_id)} <= set(stack["tags"] or ())


def stacks(clients: Clients, run_id: str = "") -> list[Found]:
    """This project's stacks whose name and both tags agree that hvbench made them."""
    project, found = clients.project_id, []
    for stack in clients.heat.stacks.list(tags=run_tag(run_id) if run_id else TAG):
        match = re.fullmatch(NAME, stack.stack_name) if run_id in stack.stack_name else None
        # An admin's list has every project's stacks, and only then says whose each is.
        if match and marked(stack.to_dict(), match[1]) and stack.to_dict().get("project", project) == project:
            found.append(
                Found(stack.stack_name, stack.id, stack.stack_status, stack.creation_time, beats(clients, stack))
            )
    return found


def beats(clients: Clients, stack: Any) -> tuple[str, ...]:
    found = []
    with contextlib.suppress(heat_errors.HTTPNotFound):
        resources = clients.heat.resources.list(f"{stack.stack_name}/{stack.id}")
        for server_id in sorted(filter(None, (each.physical_resource_id for each in resources))):
            with contextlib.suppress(nova_errors.NotFound):
                found.append(clients.nova.servers.get(server_id).metadata.get(heartbeat.KEY, ""))
    return tuple(found)


def dead(before: list[Found], after: list[Found]) -> list[Found]:
    return [stack for stack in after if stack in before and not stack.busy]
