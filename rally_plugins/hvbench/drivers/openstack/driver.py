"""A round on a cloud: boot a stack, check where its guests landed, read their consoles, delete it."""

import contextlib
import functools
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from novaclient import exceptions as nova_errors

from ...errors import InputError, Interrupted, RunError
from ...formatting import format_count, format_list, sanitize_text
from ...guest.plan import Plan
from ...model.records import Guest, Phase, Placement, Round
from ...protocol.bundle import build_nova_user_data
from ...protocol.session import AgentSession, VisitWindow
from ...study.study import Study
from .. import tally, watch
from ..waiting import Deadline, StopReason, pause, phase
from . import channels, heartbeat, leftovers, template
from .clients import API_ERRORS
from .clouds import Cloud
from .layout import Layout
from .seats import Done, Seat, crowds_of, turns_for
from .stack import Stack, Unplaced, stack_name
from .vacancy import objection

LOG = logging.getLogger(__name__)
# A later round's seed and turns may pack a little less well than the first's.
SPARE_USER_DATA_BYTES = 256
# Heat adds a URL and a token, which on an old cloud may be a PKI one.
SIGNAL_BYTES = 8192


@dataclass
class Server:
    seat: Seat
    cloud: Cloud
    transcript: AgentSession
    id: str
    read: Callable[[], str]
    host: str = ""
    placement: Placement = "unverified"
    host_facts: dict[str, str] = field(default_factory=dict)
    neighbours: int | None = None


def authority(path: str | None) -> str:
    try:
        return Path(path).expanduser().read_text(encoding="ascii") if path else ""
    except (OSError, UnicodeError) as error:
        raise InputError(f"[hvbench] heat_ca_file is no PEM file that can be read: {error}") from None


class OpenStackDriver:
    def __init__(self, study: Study, run_id: str, clouds: dict[str, Cloud], options: Any, stop: StopReason) -> None:
        """`clouds` has each target's."""
        self.run_id = run_id
        self.options = options
        self.stop = stop
        self.stacks: dict[Stack, Cloud] = {}
        self.layout = Layout(study, run_id, clouds)
        self.study, self.targets = self.layout.study, self.layout.records
        self.notes = [f"Target {s.target.name}: {s.site.note}." for s in self.layout.seats if s.site.note]
        unlisted_hosts = self.layout.list_hosts_missing_from_table()
        if unlisted_hosts:
            self.notes.append(
                f"hosts_file does not list {format_list(unlisted_hosts)}, so only Nova's facts are known there."
            )
        self.signalling = any(target.signals for target in study.targets)
        self.authority = authority(options.heat_ca_file) if self.signalling else ""
        self.user_data_bytes = len(self.pack(self.plan(self.layout.first_round), SPARE_USER_DATA_BYTES))

    def plan(self, seats: list[Seat]) -> Plan:
        method = self.study.method
        plan = self.study.build_plan(turns_for(seats, method.take_turns), crowds_of(seats))._replace(
            settle_seconds=self.options.settle_timeout,
            # Consoles are read one after another.
            poll_seconds=max(self.options.poll_interval, len(seats) * max(0.25, 1 / self.options.api_rate)),
            authority=self.authority,
            unread_seconds=self.options.stack_timeout + 2 * self.options.silence_timeout,
        )
        waits = self.options.stack_timeout + self.options.boot_timeout
        return plan._replace(lifetime_seconds=waits + watch.allowed_seconds(plan, method.passes, self.options))

    def pack(self, plan: Plan, spare_bytes: int = 0) -> str:
        return build_nova_user_data(plan, spare_bytes + SIGNAL_BYTES * self.signalling)

    def can_play(self, done: Done) -> bool:
        return bool(self.layout.seating.for_round(1, done))

    def play(self, number: int, done: Done) -> Round:
        """A host that takes no guest is noted, and the round starts again without it."""
        phases: list[Phase] = []
        unplaced: dict[tuple[str, str], Guest] = {}
        while seats := self.layout.seating.for_round(number, {*done, *unplaced}):
            played = self.attempt(number, seats, phases)
            if played.error or any(guest.placement != "unplaced" for guest in played.guests):
                return replace(played, guests=[*unplaced.values(), *played.guests])
            for guest in played.guests:
                LOG.info("%s of %s %s", guest.host, guest.target, guest.error)
                unplaced[guest.target, guest.host] = guest
        return Round(number, list(unplaced.values()), phases)

    def attempt(self, number: int, seats: list[Seat], phases: list[Phase]) -> Round:
        plan = self.plan(seats)
        clouds = dict.fromkeys(map(self.layout.cloud_of, seats))
        stacks = {cloud: Stack(cloud.owner.heat, stack_name(self.run_id, number), self.options) for cloud in clouds}
        self.stacks |= {stack: cloud for cloud, stack in stacks.items()}
        servers: list[Server] = []
        records: list[Guest] = []
        errors, interrupted = [], False
        try:
            with contextlib.ExitStack() as alive:
                with phase("boot", phases):
                    ids = self.boot(stacks, plan, seats, alive)
                    servers = [self.server(stacks, plan, index, seat, ids[index]) for index, seat in enumerate(seats)]
                    self.locate(servers, first=True)
                    for cloud in clouds:
                        self.insist(cloud.inventory.refresh)
                    for server in servers:
                        server.host_facts = server.cloud.inventory.facts(server.host)
                        server.neighbours = self.insist(server.cloud.inventory.neighbours, server.host, ids.values())
                    if self.study.has_guest_groups:
                        self.check_crowds(servers)
                with phase("measure", phases):
                    self.measure(servers)
        except Unplaced as failure:
            for seat, reason in ((seats[index], reason) for index, reason in failure.reasons.items()):
                if seat.host:
                    records.append(Guest("", seat.target.name, seat.host, "unplaced", error=sanitize_text(reason)))
                else:
                    errors.append(f"{seat.target.place} {sanitize_text(reason)}")
        except (RunError, *API_ERRORS) as failure:
            errors.append(str(failure))
            interrupted = isinstance(failure, Interrupted)
        finally:
            counted = [{} for _ in servers] if errors else tally.counted_visits([s.transcript for s in servers])
            with phase("delete", phases), ThreadPoolExecutor() as pool:
                LOG.info("deleting stack %s", " and ".join(stack.name for stack in stacks.values()))
                errors += pool.map(self.delete, stacks.values())
        records += [self.record(server, visits) for server, visits in zip(servers, counted, strict=True)]
        return Round(number, records, phases, "; ".join(filter(None, errors)), interrupted)

    def boot(
        self, stacks: dict[Cloud, Stack], plan: Plan, seats: list[Seat], alive: contextlib.ExitStack
    ) -> dict[int, str]:
        """Creates every cloud's stack at once, and gives the servers' ids. One that fails stops the others."""
        agent, crowds, failures, failed = self.pack(plan), crowds_of(seats), list[Exception](), threading.Event()

        def start(cloud: Cloud) -> dict[int, str]:
            guests = {
                index: seat.parameters(index) | ({"crowd": crowds[index]} if plan.crowds and not seat.host else {})
                for index, seat in enumerate(seats)
                if self.layout.cloud_of(seat) is cloud
            }
            LOG.info(
                "creating stack %s%s with %s", stacks[cloud].name, cloud.mention, format_count(len(guests), "guest")
            )
            try:
                ids = self.create(cloud, stacks[cloud], agent, guests, lambda: self.stop() or "lost" * failed.is_set())
            except Exception as failure:
                failures.append(failure)
                failed.set()
                return {}
            alive.enter_context(heartbeat.beating(cloud.owner.nova, list(ids.values())))
            return ids

        with ThreadPoolExecutor(len(stacks)) as pool:
            ids = {index: id for each in pool.map(start, stacks) for index, id in each.items()}
        for failure in failures:
            raise failure
        return ids

    def create(
        self, cloud: Cloud, stack: Stack, agent: str, guests: template.Guests, stop: StopReason
    ) -> dict[int, str]:
        return stack.create(agent, guests, stop)

    def server(self, stacks: dict[Cloud, Stack], plan: Plan, index: int, seat: Seat, id: str) -> Server:
        cloud, target = self.layout.cloud_of(seat), seat.target
        read = functools.partial(channels.console, cloud.owner.nova, id)
        if target.signals:
            read = functools.partial(channels.signals, stacks[cloud], index)
        guest = AgentSession(plan, index, target.hypervisor, target.signals)
        if reason := stacks[cloud].retried.get(index):
            guest.notes["boot"] = sanitize_text(f"it started only when Heat tried again, after its host {reason}")
        return Server(seat, cloud, guest, id, read, seat.host)

    def measure(self, servers: list[Server]) -> None:
        guests, readers = [server.transcript for server in servers], [server.read for server in servers]
        watch.watch(guests, readers, self.study.method.passes, self.options, self.stop)
        # The cloud may have moved a guest meanwhile.
        self.locate(servers, first=False)

    def delete(self, stack: Stack) -> str:
        return stack.delete()

    def check_crowds(self, servers: list[Server]) -> None:
        """Before their guests have booted. A host that was empty at the start may have got a tenant since."""
        for index, server in enumerate(servers):
            names, leader = (server.seat.target.name, server.host), servers[index - server.seat.member]
            if server.host != leader.host:
                raise RunError(
                    f"the guests of {names[0]} must share a host, and landed on {leader.host} and {server.host}"
                )
            if why := objection(self.study.allow_shared, names, server.neighbours):
                raise RunError(f"{server.host} is {why}, so its guests were deleted at once")

    def record(self, server: Server, visits: dict[int, VisitWindow]) -> Guest:
        seat, plan = server.seat, server.transcript.plan
        guest = server.transcript.build_record(server.id, seat.target.name, server.host, server.placement, visits)
        series = [replace(s, resolved=s.resolved | self.layout.flavor_factors[seat.flavor]) for s in guest.series]
        guest = replace(guest, series=series, host_facts=server.host_facts, neighbours=server.neighbours)
        if not (visits and server.cloud.telemetry):
            return guest
        # A long visit is as good as a hold, unless it waits for its turn on the way.
        held = bool(plan.hold_seconds) or (plan.long_visits and not max(plan.turns))
        return replace(guest, telemetry=server.cloud.telemetry.read_telemetry(guest, seat.shape.vcpus, held))

    def insist(self, call: Callable[..., Any], *arguments: object) -> Any:
        """Waits out an outage, where giving up would cost the round."""
        deadline = Deadline("Nova to answer", self.options.silence_timeout, "silence_timeout")
        while True:
            try:
                return call(*arguments)
            except nova_errors.NotFound:
                raise
            except API_ERRORS as error:
                if deadline.passed:
                    raise RunError(f"{deadline.message}. The last error was: {error}") from None
            pause(self.options.poll_interval, self.stop)

    def shown(self, server: Server) -> dict[str, Any]:
        return dict(self.insist(server.cloud.admin.nova.servers.get, server.id).to_dict())

    def locate(self, servers: list[Server], first: bool) -> None:
        for server in servers:
            if server.transcript.error:
                continue
            try:
                host, placement = server.seat.landing(self.shown(server))
            except nova_errors.NotFound:
                server.transcript.error = channels.DELETED
                continue
            if not first and host != server.host:
                placement = "misplaced"
                server.transcript.error = f"was moved to {host} while it was measured"
            elif placement == "misplaced":
                server.transcript.error = f"landed on a host outside {server.seat.target.place}, so it was not measured"
                if server.seat.target.kind == "flavor":
                    server.transcript.error += "; is AggregateInstanceExtraSpecsFilter among Nova's enabled_filters?"
            server.host, server.placement = host if first else server.host, placement

    def leftovers(self) -> list[str]:
        clouds = dict.fromkeys(self.layout.clouds.values())
        try:
            return [cloud.leftover(s.name) for cloud in clouds for s in leftovers.stacks(cloud.owner, self.run_id)]
        except API_ERRORS as error:
            raise RunError(f"cannot ask the cloud for its stacks: {error}") from None

    def close(self) -> list[str]:
        return [cloud.leftover(stack.name) for stack, cloud in self.stacks.items() if stack.delete()]
