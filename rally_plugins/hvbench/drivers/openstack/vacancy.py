"""Keeps a crowd off hosts where it would hurt other people's instances, or would not fit."""

from dataclasses import replace

from ...errors import InputError
from ...formatting import format_count, format_list
from .catalogue import Shape
from .hosts import Inventory
from .seats import Seat


def objection(allowed: list[str], names: tuple[str, str], others: int | None) -> str:
    """`names` are the target's and the host's. Only its own name allows a host that is known to be in use."""
    if others == 0 or names[1] in allowed or (others is None and names[0] in allowed):
        return ""
    return "not seen to be empty" if others is None else f"carrying {format_count(others, 'other instance')}"


def shortage(inventory: Inventory, host: str, shapes: list[Shape], guests: int) -> str:
    free = inventory.topology.free(host)
    each = {"VCPU": sum(s.vcpus for s in shapes), "MEMORY_MB": sum(s.ram_mib for s in shapes)}
    each["DISK_GB"] = sum(shape.disk_bytes for shape in shapes if not shape.volume) // 2**30
    for name, amount in each.items():
        if guests * amount > free.get(name, float("inf")):
            return f"too small: {guests} guests need {guests * amount} {name}, and it has {free[name]} free"
    return ""


def vacant(seat: Seat, inventory: Inventory, allowed: list[str], guests: dict[str, int]) -> Seat:
    """The seat without its unfit hosts. `guests` is how many each host would get."""
    name, site = seat.target.name, seat.site
    remedy = "This task hurts whoever else is on a host; `allow_shared: [NAME]` permits that"
    if site.hosts is None:
        if objection(allowed, (name, name), None):
            raise InputError(f"target {name}: this login cannot see who else is on its hosts. {remedy}, for a target")
        return seat
    shared = {
        host: why
        for host in sorted(site.hosts)
        if (why := objection(allowed, (name, host), inventory.neighbours(host, ())))
    }
    small = {
        h: why for h in sorted(site.hosts - set(shared)) if (why := shortage(inventory, h, seat.shapes, guests[h]))
    }
    usable = sorted(site.hosts - set(shared) - set(small))
    # Where Nova chooses the host, any of them may be the one.
    if not usable or (shared and not site.forced):
        reasons = format_list([f"{host} is {why}" for host, why in (shared | small).items()], separator="; ")
        raise InputError(f"target {name}: {reasons}" + f". {remedy}, for a host" * bool(shared))
    if not site.forced:
        return seat
    seat = seat.on(usable)
    return replace(seat, site=replace(seat.site, unavailable=site.unavailable | shared | small))
