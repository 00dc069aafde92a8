"""An earlier run as the stored baseline of a later one."""

from collections.abc import Collection

from msgspec.structs import replace

from ..errors import InputError
from ..formatting import format_list
from .factors import format_factors
from .failures import list_failures_outside_rounds
from .measurements import iter_usable_guests
from .records import Case, Results
from .summation import filter_guests, sum_results_samples


def _rename_targets(results: Results, reserved_names: Collection[str]) -> Results:
    """Return `results` with another name for each target whose name is in `reserved_names`."""

    def choose_name(name: str) -> str:
        while name in reserved_names:
            name += " (stored)"
        return name

    targets = [replace(target, name=choose_name(target.name)) for target in results.run.targets]
    rounds = [
        replace(round_, guests=[replace(guest, target=choose_name(guest.target)) for guest in round_.guests])
        for round_ in results.rounds
    ]
    run = replace(results.run, targets=targets, baseline=choose_name(results.run.baseline), control="")
    return replace(results, run=run, rounds=rounds, stored=None)


def _get_default_target(results: Results) -> str:
    # The result of a gate against a stored baseline can be the next upgrade's baseline.
    if results.stored:
        return next(target.name for target in results.run.targets if target.name != results.run.control)
    return results.run.baseline


def build_stored_baseline(results: Results, target: str | None, reserved_names: Collection[str]) -> Results:
    """Return a summed copy of `results` whose `baseline` is `target`. `reserved_names` are the later run's targets."""
    target = target or _get_default_target(results)
    measured_targets = list(dict.fromkeys(guest.target for _, guest in iter_usable_guests(results)))
    if target not in measured_targets:
        known_targets = format_list(measured_targets) or "none at all"
        raise InputError(f"it has no measured guest of {target!r}; it has {known_targets}")
    if results.ending:
        # The rounds still record their own failures, under the targets' new names.
        results = replace(results, ending=replace(results.ending, problems=list_failures_outside_rounds(results)))
    results = replace(results, run=replace(results.run, baseline=target))
    return sum_results_samples(_rename_targets(results, reserved_names))


def attach_baseline(results: Results, stored: Results) -> Results:
    """Return `results` as if it had been run against the stored baseline `stored`."""
    return replace(results, run=replace(results.run, baseline=stored.run.baseline), stored=stored)


def check_baseline_cases(stored: Results, cases: list[Case]) -> None:
    """Raise InputError if the stored baseline lacks one of `cases`."""
    stored_keys = {case.key for case in stored.run.cases}
    missing_cases = [format_factors(case.factors) for case in cases if case.key not in stored_keys]
    if missing_cases:
        raise InputError(f"the stored baseline lacks {format_list(missing_cases)}; run the task with the same cases")


def narrow_baseline(results: Results) -> Results | None:
    """Return the stored baseline without the rest of its fleet, if it has every host that the run measured."""
    stored = results.stored
    if stored is None:
        return None
    measured_hosts = {guest.host for _, guest in iter_usable_guests(results)}
    stored_hosts = {guest.host for _, guest in iter_usable_guests(stored)}
    if not measured_hosts or not measured_hosts <= stored_hosts:
        return stored
    return filter_guests(stored, lambda guest: guest.host in measured_hosts)
