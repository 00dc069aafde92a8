"""Has Nova live-migrate one of our own guests while it works, and times the move from both sides."""

import contextlib
import itertools
import logging
import random
import time
from dataclasses import dataclass, field
from typing import Any

from keystoneauth1 import exceptions as keystone_errors
from msgspec.structs import replace

from ...errors import Interrupted, RunError
from ...formatting import sanitize_text
from ...guest.plan import Plan
from ...model.records import Guest, MigrationDestination, Sample
from ...protocol.session import VisitWindow
from ...units import GIB
from ..waiting import Deadline, pause
from ..watch import Listener
from .clients import API_ERRORS
from .driver import Server
from .seats import Seat
from .serial import SerialDriver

LOG = logging.getLogger(__name__)
# The first that works out for itself whether disks must move too. Up to 2.29, Nova goes to the host that it is told.
MICROVERSION = {"X-OpenStack-Nova-API-Version": "2.25"}
VISIT_SECONDS, STEADY_SECONDS, POLL_SECONDS = 1, 6, 0.25


@dataclass
class Journey:
    destination: str
    began: float = 0
    ended: float = 0
    host_facts: dict[str, str] = field(default_factory=dict)


def rate(samples: list[Sample], opens: float, closes: float) -> float:
    """In MB/s. A slice that crosses an edge counts in proportion."""
    shares = ((min(closes, s.started + s.seconds) - max(opens, s.started)) / s.seconds for s in samples)
    return sum(max(0, share) * s.work for share, s in zip(shares, samples, strict=True)) * GIB / 1e6 / (closes - opens)


class MigrationDriver(SerialDriver):
    def plan(self, seats: list[Seat]) -> Plan:
        plan = super().plan(seats)
        lifetime = plan.lifetime_seconds + self.options.migration_timeout
        changes: dict[str, Any] = {
            "hold_seconds": VISIT_SECONDS,
            "turns": [0] * len(seats),
            "lifetime_seconds": lifetime,
        }
        return plan._replace(cases=[plan.cases[self.case]], moves=True, **changes)

    @property
    def steady_seconds(self) -> float:
        return self.study.method.hold_seconds or STEADY_SECONDS

    def measure(self, servers: list[Server]) -> None:
        (server,) = servers
        guest, others = server.transcript, self.layout.destinations[server.seat.target.name] - {server.host}
        alike = [host for host in others if self.layout.class_of(host) == self.layout.class_of(server.host)]
        self.journey = journey = Journey(random.choice(sorted(alike or others)))
        listener = Listener(guest, server.read, self.options)

        def works_until(moment: float | None) -> bool:
            """Frames arrive in order, so a slice from after the moment shows that none before it was lost."""
            while not (guest.error or guest.unmeasured_cases):
                goal = moment or (guest.ready_time or float("inf")) + guest.offset + self.steady_seconds
                if guest.slices and guest.slices[-1].last and guest.slices[-1].started + guest.offset > goal:
                    return True
                pause(min(POLL_SECONDS, self.options.poll_interval), self.stop)
                listener.poll()
            return False

        if works_until(None):
            LOG.info("migrating it from %s to %s", server.host, journey.destination)
            journey.host_facts, journey.began = self.layout.facts(journey.destination), time.time()
            try:
                self.move(server, listener)
            except Interrupted:
                raise
            except RunError as failure:
                guest.error = f"was not moved: {failure}"
            journey.ended = time.time()
            if not (guest.error or works_until(journey.ended + self.steady_seconds)) and guest.error:
                guest.error = f"was moved to {journey.destination}, and then {guest.error}"

    def ask(self, method: str, server: Server, path: str, **body: Any) -> Any:
        return server.cloud.admin.service("compute").request(
            f"/servers/{server.id}{path}", method, headers=MICROVERSION, **body
        )

    def move(self, server: Server, listener: Listener) -> None:
        """Nova reports a failed migration as an ACTIVE server, so only a change of host is success."""
        trip = f"the migration from {server.host} to {self.journey.destination}"
        destination = self.journey.destination.removesuffix(server.seat.site.suffix)
        order = {"os-migrateLive": {"host": destination, "block_migration": "auto"}}
        try:
            self.ask("POST", server, "/action", json=order)
        except keystone_errors.HttpError as error:
            raise RunError(f"Nova refused {trip}: {sanitize_text(str(error))}") from None
        deadline = Deadline(f"{trip} to converge", self.options.migration_timeout, "migration_timeout")
        try:
            while not deadline.passed:
                pause(min(POLL_SECONDS, self.options.poll_interval), self.stop)
                listener.poll()
                now = self.shown(server)
                if now["status"] != "MIGRATING" and not now.get("OS-EXT-STS:task_state"):
                    host = now.get("OS-EXT-SRV-ATTR:host")
                    if (now["status"], host) == ("ACTIVE", destination):
                        return
                    raise RunError(f"{trip} failed, and left the guest {now['status']} on {host}; see Nova's logs")
            raise RunError(f"{deadline.message}. A lower dirty_mib_per_s converges sooner")
        except RunError:
            self.abort(server)
            raise

    def abort(self, server: Server) -> None:
        with contextlib.suppress(*API_ERRORS):
            for migration in self.ask("GET", server, "/migrations").json()["migrations"]:
                self.ask("DELETE", server, f"/migrations/{migration['id']}")

    def record(self, server: Server, visits: dict[int, VisitWindow]) -> Guest:
        """The guest's slices are kept, and one more sample, the only one that counts, sums the move up."""
        said, guest = server.transcript, super().record(server, {})
        series = [replace(each, case=self.case) for each in guest.series]
        guest = replace(
            guest, series=series, unmeasured_cases=[replace(each, case=self.case) for each in guest.unmeasured_cases]
        )
        if guest.error or not (visits and series and self.journey.ended):
            return guest
        slices, began, ended = series[0].samples, self.journey.began, self.journey.ended
        # A hypervisor may stop the guest's clock with the guest. That shows only against ours.
        slip = said.clock.compute_paused_seconds(began - said.offset, ended - said.offset)
        moving = [
            each for each in slices if each.started + each.seconds > began and each.started < ended + VISIT_SECONDS
        ]
        metrics = {"pause_seconds": slip + max(each.metrics.get("pause_seconds", 0) for each in moving)}
        edges = began - self.steady_seconds, began, ended, ended + self.steady_seconds
        for name, (opens, closes) in zip(("before", "during", "after"), itertools.pairwise(edges), strict=True):
            metrics[f"{name}_mb_per_s"] = rate(slices, opens, closes - slip * (name == "during"))
        summary = Sample(began, 1, ended - began, 0, slices[-1].visit + 1, True, metrics=metrics)
        later = said.later_fingerprint
        facts, flags = (said.facts | later.facts, later.flags or said.flags) if later else (said.facts, said.flags)
        moved = MigrationDestination(self.journey.destination, self.journey.host_facts, facts, flags)
        return replace(guest, series=[replace(series[0], samples=[*slices, summary])], migration_destination=moved)
