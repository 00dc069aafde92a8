"""A study's targets resolved against the cloud: what each guest is made of, and who sits where. Creates nothing."""

import collections
import secrets
from collections.abc import Iterator
from dataclasses import replace

from heatclient import exc as heat_errors

from ...errors import InputError
from ...formatting import format_list
from ...model.host_facts import get_hardware_class
from ...model.records import TargetRecord
from ...study.study import Study
from ...study.targets import Target
from . import quota, template
from .catalogue import unknown
from .clients import API_ERRORS
from .clouds import Cloud
from .flavors import flavor_factors, shared_facts
from .seats import Limit, Seat, Seating, apart
from .stack import TAG, refusal
from .vacancy import vacant


class Layout:
    def __init__(self, study: Study, run_id: str, clouds: dict[str, Cloud]) -> None:
        self.run_id = run_id
        self.clouds = clouds
        """By target."""
        # Of two logins to one Nova, the one that sees more.
        seeing = sorted(clouds.values(), key=lambda cloud: cloud.topology.hypervisors is not None)
        self.by_suffix = {cloud.topology.suffix: cloud for cloud in seeing}
        for cloud in (cloud for cloud in clouds.values() if not cloud.owner.offers("orchestration")):
            raise InputError(f"the catalogue{cloud.mention} has no orchestration service (Heat)")
        seats = [self.resolve(target) for target in study.targets]
        self.check_excluded(study)
        if not study.stored and (study.gate or seats[0].target.is_reference):
            seats[0] = apart(seats[0], seats[1:])
        self.seats = seats = [
            self.with_room(seat) if seat.target.hosts_per_round == "matched" else seat for seat in seats
        ]

        shapes = [shape for seat in seats for shape in seat.shapes]
        self.flavor_factors = flavor_factors({seat.target.name: seat.shapes for seat in seats})
        cores = [self.facts(host).get("cores", "") for seat in seats for host in seat.site.hosts or [""]]
        fewest = min(map(int, cores)) if all(map(str.isdecimal, cores)) else None
        self.study = study.fit_to_hardware(min(shape.vcpus for shape in shapes), fewest)
        if study.has_guest_groups:
            # A deployment's stacks come one after another. Crowds are all there at once.
            sharing = collections.Counter(host for seat in seats for host in seat.site.hosts or ())
            guests = {
                host: self.study.group_size * (1 if study.cloud_workload else count) for host, count in sharing.items()
            }
            self.seats = seats = [
                vacant(seat, self.cloud_of(seat).inventory, study.allow_shared, guests) for seat in seats
            ]
        for shape in (shape for shape in shapes if shape.disk_bytes):
            # What the system itself takes of the disk, only the guest can tell.
            self.study.check_disk(shape.disk_bytes, "its volume" if shape.volume else f"flavor {shape.facts['flavor']}")

        migrating = study.cloud_workload == "migration"
        self.destinations = {seat.target.name: self.destinations_of(seat) for seat in seats if migrating}
        self.limits = list(self.find_limits())
        self.seating = Seating(seats, run_id, self.limits, self.class_of, self.study.group_size)
        if study.cloud_workload:
            for excess in filter(None, (self.seating.excess({s.target.name: self.study.group_size}) for s in seats)):
                raise InputError(excess)
            self.seating = Seating(seats, run_id, class_of=self.class_of)
        self.first_round = self.seating.for_round(1)
        self.study.check_samples(len(self.first_round))
        for cloud in dict.fromkeys(clouds.values()):
            self.preview(cloud)

    def cloud_of(self, seat: Seat) -> Cloud:
        return self.clouds[seat.target.name]

    def seats_in(self, cloud: Cloud) -> list[Seat]:
        return [seat for seat in self.seats if self.cloud_of(seat) is cloud]

    def resolve(self, target: Target) -> Seat:
        cloud = self.clouds[target.name]
        try:
            shapes = [cloud.catalogue.shape(target, flavor) for flavor in target.flavors]
            return Seat(target, shapes, cloud.topology.site(target, shapes[0].extra_specs, self.run_id))
        except InputError as error:
            raise InputError(f"target {target.name}: {error}") from None

    def check_excluded(self, study: Study) -> None:
        """A misspelt name would put guests on the host that was meant."""
        for target in (target for target in study.targets if target.exclude):
            topologies = [cloud.topology for cloud in self.clouds.values()]
            known = {host for each in topologies for host in each.services or ()}
            for host in target.exclude:
                if not known & {each.named([host])[0] for each in topologies}:
                    raise InputError(f"target {target.name}: {unknown('excluded host', host, known)}")

    def find_limits(self) -> Iterator[Limit]:
        yield Limit(list(self.clouds), self.study.concurrency, f"concurrency is {self.study.concurrency}; raise it")
        for cloud in dict.fromkeys(self.clouds.values()):
            seats = self.seats_in(cloud)
            names = [seat.target.name for seat in seats]
            room = quota.room(cloud.owner, [shape for seat in seats for shape in seat.shapes])
            remedy = "raise it, or run hvbench cleanup"
            yield Limit(names, room.guests, f"{room.why}{cloud.mention}, which leaves room for {room.guests}; {remedy}")
            grouped = [seat.target.name for seat in seats if self.study.has_guest_groups and not seat.site.forced]
            if grouped:
                room = quota.room_in_groups(cloud.owner, self.study.group_size)
                yield Limit(grouped, room.guests, f"{room.why}{cloud.mention}; raise it, or choose the hosts")
            most = min(template.most_guests(s.parameters(0) | ({"crowd": 0} if grouped else {})) for s in seats)
            yield Limit(names, most, f"a Heat stack has room for {most}")

    def preview(self, cloud: Cloud) -> None:
        """Only Heat knows what it and the Nova behind it are new enough for."""
        seats = self.seats_in(cloud)
        guests = {index: seat.parameters(index) for index, seat in enumerate(seats)}
        try:
            cloud.owner.heat.stacks.preview(stack_name=f"{TAG}-{secrets.token_hex(8)}", **template.request("#", guests))
        except heat_errors.HTTPForbidden:
            return
        except API_ERRORS as error:
            if not refusal(error):
                raise
            if "allocate_network" not in str(error):
                raise InputError(f"Heat{cloud.mention} would refuse the stack: {error}") from None
            networks = format_list(sorted(each["name"] or each["id"] for each in cloud.catalogue.networks()), 20)
            raise InputError(
                f"target {next(seat.target.name for seat in seats if not seat.target.network)}: its cloud is too old "
                f"to boot a guest without a network; give it a `network`. The cloud has {networks or 'none'}"
            ) from None

    def destinations_of(self, seat: Seat) -> set[str]:
        """The hosts that the target's guests may be migrated to."""
        target, site = seat.target, seat.site
        if target.destination:
            kind, _, where = (part.strip() for part in target.destination.partition(":"))
            if kind.lower() not in ("aggregate", "host"):
                raise InputError(f"target {target.name}: a destination is aggregate:NAME or host:NAME")
            site = self.resolve(replace(target, kind=kind.lower(), where=where, hosts=None)).site
        if not seat.site.forced:
            raise InputError(f"target {target.name}: a live migration starts from an aggregate or a host")
        for host in (host for host in seat.site.forced if not site.forced.keys() - {host}):
            raise InputError(f"target {target.name}: {host} has no other host to migrate to; give a `destination`")
        return set(site.forced)

    def with_room(self, seat: Seat) -> Seat:
        """Most hosts of a production aggregate may be full, and each try of one would cost a boot."""
        roomy = self.cloud_of(seat).topology.hosts_with_room(seat.shape) if len(seat.site.forced) > 1 else None
        hosts = [host for host in seat.site.forced if host in (roomy or ())]
        return seat.on(hosts) if hosts else seat

    def facts(self, host: str) -> dict[str, str]:
        suffix = max((suffix for suffix in self.by_suffix if host.endswith(suffix)), key=len)
        return self.by_suffix[suffix].inventory.facts(host)

    def list_hosts_missing_from_table(self) -> list[str]:
        """Return the targets' hosts that `hosts_file` does not list, if the task gives one."""
        if not self.study.host_table:
            return []
        return sorted(
            {
                host
                for seat in self.seats
                for host in seat.site.hosts or ()
                if host.casefold() not in self.cloud_of(seat).inventory.table
            }
        )

    def class_of(self, host: str) -> str:
        return get_hardware_class(self.facts(host))

    @property
    def records(self) -> list[TargetRecord]:
        return [
            TargetRecord(
                seat.target.name,
                seat.target.place,
                shared_facts(seat.shapes),
                list(seat.site.forced),
                seat.site.unavailable,
                seat.target.expect,
                has_rounds_per_host=bool(seat.site.forced) and seat.target.hosts_per_round == "all",
                is_reference=seat.target.is_reference,
                deployment=self.cloud_of(seat).owner.deployment,
                hypervisor=seat.target.hypervisor,
            )
            for seat in self.seats
        ]
