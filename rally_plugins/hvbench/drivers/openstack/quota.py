"""How many more guests the project may have."""

import math
from dataclasses import dataclass

from .catalogue import Shape
from .clients import Clients

LIMITS = {
    "instances": ("maxTotalInstances", "totalInstancesUsed"),
    "cores": ("maxTotalCores", "totalCoresUsed"),
    "ram": ("maxTotalRAMSize", "totalRAMUsed"),
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
}


@dataclass(frozen=True)
class Room:
    guests: float
    why: str


def nova_limits(clients: Clients) -> dict[str, int]:
    return {each.name: each.value for each in clients.nova.limits.get().absolute}


def room_in_groups(clients: Clients, members: int) -> Room:
    """For guests in server groups of that size."""
    limits = nova_limits(clients)
    if 0 <= (most := limits.get("maxServerGroupMembers", -1)) < members:
        return Room(most, f"the quota on server_group_members is {most}")
    most, used = limits.get("maxServerGroups", -1), limits.get("totalServerGroupsUsed", 0)
    return Room(
        math.inf if most < 0 else (most - used) * members, f"the quota on server_groups is {most}, with {used} used"
    )


def room(clients: Clients, shapes: list[Shape]) -> Room:
    """For guests as large as the largest of `shapes`."""
    limits = nova_limits(clients)
    each = {"instances": 1, "cores": max(s.vcpus for s in shapes), "ram": max(s.ram_mib for s in shapes)}
    if sizes := [shape.volume.size for shape in shapes if shape.volume]:
        limits |= clients.service("block-storage").get("/limits").json()["limits"]["absolute"]
        each |= {"volumes": 1, "gigabytes": max(sizes)}
    rooms = [
        Room(
            max(0, limits[most] - limits[used]) // each[name],
            f"the quota on {name} is {limits[most]}, with {limits[used]} used",
        )
        for name, (most, used) in LIMITS.items()
        # With unified limits, Nova gives 0 for cores and RAM that have no limit.
        if limits.get(most, -1) >= (name in ("cores", "ram"))
    ]
    return min(rooms, key=lambda room: room.guests, default=Room(math.inf, "the project has no limit"))
