"""Rounds that time the cloud's own work. Targets share its controllers, so they take each case one after another."""

import dataclasses

from msgspec.structs import replace

from ...guest.groups import count_members
from ...guest.schedule import compute_permutation
from ...model.records import Guest, Phase, Round
from .driver import OpenStackDriver
from .seats import Seat


class SerialDriver(OpenStackDriver):
    case = 0
    """The one under way."""

    def attempt(self, number: int, seats: list[Seat], phases: list[Phase]) -> Round:
        guests: list[Guest] = []
        for case in compute_permutation(len(self.study.cases), self.run_id, number):
            self.case = case
            for leader in seats:
                members = range(count_members(self.study.cases[case].factors))
                played = super().attempt(number, [dataclasses.replace(leader, member=n) for n in members], phases)
                refused = [f"{guest.host} {guest.error}" for guest in played.guests if guest.placement == "unplaced"]
                guests += [replace(guest, assigned_cases=[case]) for guest in played.guests]
                if played.error or refused:
                    return replace(played, guests=guests, error=played.error or refused[0])
        return Round(number, guests, phases)
