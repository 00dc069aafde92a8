"""Who still needs guests. Each host of a fleet has a budget of rounds; any other target has one as a whole."""

import collections
import math
from collections.abc import Iterable

from .analysis.gate.stopping import MAX_ROUNDS
from .model.failures import find_host_failures, list_completed_rounds
from .model.records import FORMAT, Results, Round

Account = tuple[str, str]
"""A target, and one of its hosts or nothing."""


class Ledger:
    def __init__(self, results: Results, budget: int) -> None:
        self.run = run = results.run
        self.fleets = {target.name for target in run.targets if target.has_rounds_per_host}
        self.accounts = {
            (t.name, host)
            for t in run.targets
            if not t.is_reference
            for host in (t.hosts if t.has_rounds_per_host else [""])
        }
        self.rounds: collections.Counter[Account] = collections.Counter()
        self.closed: set[Account] = set(find_host_failures(results)) if run.gate else set()
        """Hosts that get no more guests, whatever their budget."""
        for played in list_completed_rounds(results):
            self.count(played)
        # A gate's plan has room for more rounds than any one budget. A fixed design has only its own.
        most = MAX_ROUNDS if run.gate else run.planned_rounds
        self.limits = {account: min(most, self.rounds[account] + budget) for account in self.accounts}

    def count(self, played: Round) -> None:
        started = (guest for guest in played.guests if guest.placement != "unplaced")
        self.rounds.update({(each.target, each.host if each.target in self.fleets else "") for each in started})
        if played.error and not played.guests:
            self.rounds.update(account for account in self.accounts if account[0] not in self.fleets)

    def enter(self, played: Round) -> None:
        """A host that took no guest waits until the run is continued. One whose guest failed cannot pass a gate."""
        self.count(played)
        self.closed |= {(guest.target, guest.host) for guest in played.guests if guest.placement == "unplaced"}
        if self.run.gate:
            self.closed |= set(find_host_failures(Results(FORMAT, self.run, [played])))

    def settle(self, settled: Iterable[Account], waiting: Iterable[Account]) -> None:
        """A target whose hosts cannot be chosen is settled once all that its guests have met are."""
        self.closed |= set(settled)
        undecided = {target for target, host in waiting if (target, host) not in self.closed}
        for target in self.run.targets:
            met = {host for name, host in self.closed if name == target.name}
            if met and met >= set(target.hosts) and target.name not in undecided and (target.name, "") in self.accounts:
                self.closed.add((target.name, ""))

    @property
    def open(self) -> set[Account]:
        return {account for account in self.accounts - self.closed if self.rounds[account] < self.limits[account]}

    @property
    def done(self) -> set[Account]:
        return self.closed | (self.accounts - self.open)

    def progress(self) -> tuple[int, int]:
        """How many rounds are behind, of the most that there can be, for the average account."""
        most = sum(self.limits.values())
        left = sum(self.limits[account] - self.rounds[account] for account in self.open)
        return (most - left) // len(self.accounts), math.ceil(most / len(self.accounts))
