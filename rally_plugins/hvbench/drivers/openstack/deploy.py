"""A round that times the cloud itself: a stack for each target and number of guests, one after another."""

import contextlib
import functools
import time
from typing import Any

from msgspec.structs import replace

from ...guest.plan import Plan
from ...model.records import Guest, Sample, Series
from ...protocol.session import VisitWindow
from ...telemetry.reader import TelemetryUnavailableError
from ..waiting import StopReason
from .clients import API_ERRORS
from .clouds import Cloud
from .driver import Server
from .seats import Seat
from .serial import SerialDriver
from .stack import Stack
from .template import Guests


class Sightings:
    """When each of a stack's servers was first seen active, and first seen gone."""

    def __init__(self, nova: Any, stack_name: str) -> None:
        self.list = functools.partial(nova.servers.list, search_opts={"name": f"^{stack_name}-"})
        self.requested = time.time()
        self.dismissed = 0.0
        self.active: dict[str, float] = {}
        self.gone: dict[str, float] = {}

    def look(self) -> None:
        with contextlib.suppress(*API_ERRORS):
            states, now = {server.id: server.status for server in self.list()}, time.time()
            self.active = {id: now for id, state in states.items() if state == "ACTIVE"} | self.active
            # Nova leaves out a cell that does not answer, so a server that is listed again had not gone.
            missing = self.active.keys() - states.keys() if self.dismissed else ()
            self.gone = {id: self.gone.get(id, now) for id in missing}


class DeployDriver(SerialDriver):
    def plan(self, seats: list[Seat]) -> Plan:
        return super().plan(seats)._replace(cases=[], crowds=[], settle_seconds=0, turns=[0] * len(seats))

    def create(self, cloud: Cloud, stack: Stack, agent: str, guests: Guests, stop: StopReason) -> dict[int, str]:
        self.sightings = Sightings(cloud.owner.nova, stack.name)
        stack.on_poll = self.sightings.look
        ids = stack.create(agent, guests, stop)
        self.sightings.look()
        return ids

    def delete(self, stack: Stack) -> str:
        self.sightings.dismissed = time.time()
        failure = stack.delete()
        self.sightings.look()
        return failure

    def record(self, server: Server, visits: dict[int, VisitWindow]) -> Guest:
        seen, said = self.sightings, server.transcript
        guest = super().record(server, {})
        if guest.error or said.start_time is None or server.id not in seen.gone:
            return guest
        metrics = {
            "active_seconds": seen.active[server.id] - seen.requested,
            "delete_seconds": seen.gone[server.id] - seen.dismissed,
        }
        notes = dict(guest.notes)
        try:
            if server.cloud.telemetry is None:
                raise TelemetryUnavailableError("telemetry was turned off")
            metrics["disk_mb"] = server.cloud.telemetry.read_disk_bytes(guest) / 1e6
        except TelemetryUnavailableError as error:
            notes["disk"] = f"its disk use was not measured: {error}"
        sample = Sample(seen.requested, 1, said.start_time + said.offset - seen.requested, 0, 0, True, metrics=metrics)
        series = Series(self.case, self.layout.flavor_factors[server.seat.flavor], [sample])
        return replace(guest, series=[series], notes=notes)
