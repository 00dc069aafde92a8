"""Continues an earlier run, if the task still describes the same experiment."""

from msgspec.structs import replace

from ..errors import InputError
from ..formatting import format_list
from ..task_syntax import parse_declarations
from .directions import fill_case_directions
from .records import Case, Results, Round, Run


def _normalize_case(case: Case) -> Case:
    """Spell out a command's defaults, so that a stored run equals the task that now states them."""
    case = fill_case_directions(case, {declaration.name: "lower" for declaration in parse_declarations(case.settings)})
    return replace(case, settings={"json_documents": "last"} | case.settings)


def _get_invariants(results: Results) -> dict[str, object]:
    """Return what must not change when a run is resumed, by its name in the error message."""
    run, method = results.run, results.run.method
    return {
        "targets, images or flavors": [(target.name, target.place, target.facts) for target in run.targets],
        "baseline": (run.baseline, run.control, results.stored.run.id if results.stored else None),
        "expect": [(target.expect, target.hypervisor) for target in run.targets],
        "cases": [(case.factors, case.unit, case.metrics, _normalize_case(case).settings) for case in run.cases],
        "passes, slices or turns": (
            method.passes,
            method.slice_seconds,
            method.hold_seconds,
            method.take_turns,
            method.quick,
        ),
        "SLA": run.gate is None,
    }


def _list_removed_host_notes(earlier: Run, current: Run) -> list[str]:
    notes = []
    for earlier_target, target in zip(earlier.targets, current.targets, strict=True):
        earlier_hosts = {*earlier_target.hosts, *earlier_target.unavailable}
        removed_hosts = sorted(earlier_hosts - {*target.hosts, *target.unavailable})
        if removed_hosts and not target.is_reference:
            notes.append(f"When the run was continued, {target.name} no longer had {format_list(removed_hosts)}.")
    return notes


def _mark_unstarted_round(round_: Round) -> Round:
    """Return `round_` as interrupted if no guest started in it, since it then lost no evidence."""
    has_started = any(guest.placement != "unplaced" for guest in round_.guests)
    return round_ if has_started else replace(round_, interrupted=True)


def resume_results(earlier: Results, current: Results) -> Results:
    """Return `current` with the rounds of `earlier`. Raise InputError if those belong to another experiment."""
    current_invariants = _get_invariants(current)
    for name, value in _get_invariants(earlier).items():
        if value != current_invariants[name]:
            raise InputError(f"the run cannot be continued with a change of {name}")
    for earlier_target, target in zip(earlier.run.targets, current.run.targets, strict=True):
        if earlier_target.deployment not in ("", target.deployment):
            raise InputError(f"the run cannot be continued with {target.name} in another cloud")
    notes = [*earlier.run.notes, *current.run.notes, *_list_removed_host_notes(earlier.run, current.run)]
    run = replace(
        current.run,
        notes=list(dict.fromkeys(notes)),
        started=earlier.run.started,
        planned_rounds=earlier.run.planned_rounds,
    )
    return replace(current, run=run, rounds=[_mark_unstarted_round(round_) for round_ in earlier.rounds])
