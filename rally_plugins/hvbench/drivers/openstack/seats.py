"""Where each guest of a round goes, whose turn it takes, and where it landed."""

import collections
import itertools
import math
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from ...errors import InputError
from ...guest.schedule import compute_permutation, compute_slot_order
from ...model.records import Placement
from ...study.targets import Target
from .catalogue import Shape
from .placement import Site, lot

CONTROL_HOSTS = 3
Done = Collection[tuple[str, str]]
"""Targets' hosts that get no more guests. With no host, the whole target."""


@dataclass(frozen=True)
class Limit:
    """On how many guests some targets may have at once."""

    targets: Collection[str]
    guests: float
    why: str


@dataclass(frozen=True)
class Seat:
    target: Target
    shapes: list[Shape]
    """One for each of the target's flavors."""
    site: Site
    flavor: int = 0
    member: int = 0
    """Its place among guests that must share a host."""

    @property
    def shape(self) -> Shape:
        return self.shapes[self.flavor]

    @property
    def host(self) -> str:
        """Empty where Nova chooses."""
        return next(iter(self.site.forced), "")

    def parameters(self, index: int) -> dict[str, object]:
        """This guest's entry in the template's parameter `guests`."""
        network = {"network": self.shape.network_id} if self.shape.network_id else {"allocate_network": "none"}
        entry: dict[str, object] = {
            "index": str(index),
            "image": self.shape.image_id,
            "flavor": self.shape.flavor_id,
            "zone": next(iter(self.site.forced.values()), self.site.zone),
            "networks": [network],
        }
        if volume := self.shape.volume:
            entry |= {"volume_gib": volume.size, "volume_type": volume.type, "volume_zone": volume.zone}
        return entry | ({"signals": True} if self.target.signals else {})

    def landing(self, server: dict[str, Any]) -> tuple[str, Placement]:
        """The host of Nova's server record, and whether the guest belongs there."""
        host = server.get("OS-EXT-SRV-ATTR:host")
        # An ordinary user sees only a hash, which still tells hosts apart.
        name = (host or f"hidden-{server['hostId'][:12]}") + self.site.suffix
        if self.site.zone and server.get("OS-EXT-AZ:availability_zone", self.site.zone) != self.site.zone:
            return name, "misplaced"
        if not host or self.site.hosts is None:
            return name, "unverified"
        return name, "verified" if name in self.site.hosts else "misplaced"

    def on(self, hosts: Iterable[str]) -> Seat:
        forced = {host: self.site.forced[host] for host in hosts}
        return replace(self, site=replace(self.site, hosts=frozenset(forced), forced=forced))


def apart(baseline: Seat, others: list[Seat]) -> Seat:
    """A canary often stays in the old aggregate too. Baseline guests there would hide its loss."""
    chosen = {host for seat in others for host in seat.site.hosts or () if seat.site.forced}
    # An aggregate's other hosts are upgraded too, unless it is the baseline's own.
    members = {host for seat in others for host in seat.site.members if seat.target.place != baseline.target.place}
    rest = [host for host in baseline.site.forced if host not in chosen | members]
    # A host beside itself gives the noise, and the gate holds that back.
    hosts = rest or [host for host in baseline.site.forced if host in chosen]
    if baseline.site.forced and not hosts:
        raise InputError(f"every host of the baseline {baseline.target.name} is also in an aggregate under test")
    return baseline.on(hosts) if hosts else baseline


def in_rotation(hosts: list[str], count: int, number: int, *seed: object) -> list[str]:
    """Round after round goes through the hosts in one shuffled order."""
    order, count = compute_permutation(len(hosts), *seed), min(count, len(hosts))
    return [hosts[order[position % len(hosts)]] for position in range((number - 1) * count, number * count)]


@dataclass(frozen=True)
class Seating:
    targets: list[Seat]
    seed: str
    limits: Collection[Limit] = ()
    class_of: Callable[[str], str] = lambda host: ""
    members: int = 1

    def hosts(self, seat: Seat, done: Done) -> list[str]:
        return [host for host in seat.site.forced if (seat.target.name, host) not in done]

    def matched(self, baseline: Seat, others: list[Seat], number: int, done: Done) -> list[str]:
        """For k guests of a class, √k baseline guests give the most precision for the guests spent."""
        wanted = collections.Counter(name for seat in others for name in set(map(self.class_of, seat.site.hosts or ())))
        usable, hosts = self.hosts(baseline, done), []
        for name, count in sorted(wanted.items()):
            alike = [host for host in usable if self.class_of(host) == name]
            hosts += in_rotation(alike, math.ceil(math.sqrt(count)), number, self.seed, name)
        return hosts or in_rotation(usable, 1, number, self.seed)

    def choose(self, number: int, done: Done, batch: int) -> dict[str, list[Seat]]:
        """A fleet keeps its first `batch` open hosts until they are done, so that a run cut short has decided some."""
        chosen: dict[str, list[Seat]] = {}
        for seat in sorted(self.targets, key=lambda seat: seat.target.hosts_per_round == "matched"):
            name, count, hosts = seat.target.name, seat.target.hosts_per_round, self.hosts(seat, done)
            if count == "matched":
                tested = [
                    each for seats in chosen.values() for each in seats if each.target.hosts_per_round != "control"
                ]
                hosts = self.matched(seat, tested, number, done)
            elif count == "all":
                hosts = sorted(hosts, key=lambda host: (self.class_of(host), lot(self.seed, host)))[:batch]
            else:
                hosts = (
                    hosts[:CONTROL_HOSTS] if count == "control" else in_rotation(hosts, count, number, self.seed, name)
                )
            chosen[name] = (
                [] if (name, "") in done else [seat.on([host]) for host in hosts] if seat.site.forced else [seat]
            )
        return chosen

    def excess(self, guests: dict[str, int]) -> str:
        """Why the targets cannot have that many guests at once, if they cannot."""
        for limit in sorted(self.limits, key=lambda limit: limit.guests):
            if (needed := sum(guests.get(name, 0) for name in limit.targets)) > limit.guests:
                return f"a round needs {needed} guests at once, and {limit.why}"
        return ""

    def for_round(self, number: int, done: Done = ()) -> list[Seat]:
        """No target is always the first to boot. Empty if nobody needs a guest, or a target has no host left."""
        flavors = range(len(self.targets[0].target.flavors))
        most = min((limit.guests for limit in self.limits if len(limit.targets) == len(self.targets)), default=math.inf)
        for batch in range(int(min(most, max(len(seat.site.forced) for seat in self.targets))) or 1, 0, -1):
            chosen = self.choose(number, done, batch)
            if not (excess := self.excess({name: len(flavors) * self.members * len(s) for name, s in chosen.items()})):
                break
        else:
            raise InputError(excess)
        absent = [seat.target for seat in self.targets if not chosen[seat.target.name]]
        wanted = any(not seat.target.is_reference and seat.target not in absent for seat in self.targets)
        stranded = (t for t in absent if t.hosts_per_round not in ("all", "control") and (t.name, "") not in done)
        if not wanted or any(stranded):
            return []
        order = (self.targets[index].target.name for index in compute_slot_order(len(chosen), number - 1, self.seed))
        copies = list(itertools.product(flavors, range(self.members)))
        return [
            replace(s, flavor=flavor, member=member)
            for name in order
            for s in chosen[name]
            for flavor, member in copies
        ]


def crowds_of(seats: list[Seat]) -> list[int]:
    """A number for each guest, shared by those that must share a host."""
    return [leaders - 1 for leaders in itertools.accumulate(int(not seat.member) for seat in seats)]


def turns_for(seats: list[Seat], take_turns: bool | None) -> list[int]:
    """Unless the task decides, guests take turns with those that may share their host. A crowd has one turn."""
    leaders = [seat for seat in seats if not seat.member]
    turns: list[int] = []
    for seat in leaders:
        shares = (
            seat.site.may_share_a_host_with(other.site) if take_turns is None else take_turns for other in leaders
        )
        taken = set(itertools.compress(turns, shares))
        turns.append(next(turn for turn in itertools.count() if turn not in taken))
    return [turns[number] for number in crowds_of(seats)]
