"""What makes a round or a run a failure, and which hosts took no guest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .factors import format_factors
from .records import Guest, Results, Round, Run

# In results format 1, this prefix is all that marks an entry of `ending.problems` as a round's.
_ROUND_PREFIX_PATTERN = re.compile(r"round (\d+): ")


class HostKey(NamedTuple):
    """A host in its role for one target. One host may serve several."""

    target: str
    host: str


def _describe_guest(guest: Guest) -> str:
    if guest.placement == "local":
        return f"the guest of {guest.target}"
    return f"the guest of {guest.target} on {guest.host or 'no host'}"


def get_first_line(failure: str) -> str:
    """Return a failure's message without the console lines that may follow it."""
    return failure.partition("\n")[0].removesuffix(" Its last console lines:")


def iter_guest_failures(run: Run, round_: Round, guest: Guest) -> Iterator[str]:
    """Yield a message for each failure of `guest`. One that never started has none, since it lost no measurement."""
    if guest.placement == "unplaced":
        return
    if guest.error:
        yield f"{_describe_guest(guest)} {guest.error}"
        return
    if not (guest.series or round_.error or guest.assigned_cases == []):
        reasons = "; ".join(dict.fromkeys(unmeasured.reason for unmeasured in guest.unmeasured_cases))
        yield f"{_describe_guest(guest)} could run none of the cases: {reasons}"
        return
    for unmeasured in guest.unmeasured_cases:
        if unmeasured.failed:
            case_name = format_factors(run.cases[unmeasured.case].factors)
            yield f"{_describe_guest(guest)} failed {case_name}: {unmeasured.reason}"


def _list_guest_failures(run: Run, round_: Round) -> list[str]:
    return [message for guest in round_.guests for message in iter_guest_failures(run, round_, guest)]


def list_round_failures(run: Run, round_: Round) -> list[str]:
    """Return a message for the round's own error, if it has one, and for each failure of its guests."""
    guest_failures = _list_guest_failures(run, round_)
    return [round_.error, *guest_failures] if round_.error else guest_failures


def list_completed_rounds(results: Results) -> list[Round]:
    """Return the rounds that were not interrupted. An interrupted one is no failure of a run that was resumed."""
    return [round_ for round_ in results.rounds if not round_.interrupted]


def list_run_failures(results: Results) -> list[str]:
    """Return a message for each failure in any round. A guest's failure counts even in an interrupted round."""
    messages = []
    for round_ in results.rounds:
        list_failures = _list_guest_failures if round_.interrupted else list_round_failures
        messages += [f"round {round_.number}: {message}" for message in list_failures(results.run, round_)]
    return messages


def list_failures_outside_rounds(results: Results) -> list[str]:
    """Return the stored failures that no round's record accounts for, such as a leaked stack.

    A stored failure is attributed by its round's number. Its wording is that of the release that wrote it.
    """
    if results.ending is None:
        return []
    failed_rounds = {round_.number for round_ in results.rounds if list_round_failures(results.run, round_)}
    failures = []
    for message in results.ending.problems:
        prefix = _ROUND_PREFIX_PATTERN.match(message)
        if not prefix or int(prefix[1]) not in failed_rounds:
            failures.append(message)
    return failures


def find_host_failures(results: Results) -> dict[tuple[str, str], str]:
    """Return the first failure of a guest on each host, by HostKey."""
    failures: dict[tuple[str, str], str] = {}
    for round_ in results.rounds:
        for guest in round_.guests:
            for message in iter_guest_failures(results.run, round_, guest):
                key = HostKey(guest.target, guest.host)
                failures.setdefault(key, f"round {round_.number}: {get_first_line(message)}")
    return failures


def find_unplaced_hosts(results: Results) -> dict[tuple[str, str], str]:
    """Return why each host took no guest at its last attempt, or was unavailable, by HostKey."""
    last_guests = {HostKey(guest.target, guest.host): guest for round_ in results.rounds for guest in round_.guests}
    reasons: dict[tuple[str, str], str] = {
        key: guest.error for key, guest in last_guests.items() if guest.placement == "unplaced"
    }
    for target in results.run.targets:
        for host, reason in target.unavailable.items():
            reasons[HostKey(target.name, host)] = f"is {reason}"
    return reasons
