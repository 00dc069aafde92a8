"""What a reader must know before trusting the ratios."""

import collections
import itertools
from collections.abc import Iterator

import numpy as np

from ..formatting import format_count, format_list, sanitize_text
from ..model.factors import format_factors
from ..model.failures import find_unplaced_hosts, list_run_failures
from ..model.host_facts import is_hypervisor, split_hypervisor_name
from ..model.measurements import MeasurementTable, iter_usable_guests
from ..model.records import Guest, Results

MOST_PROBLEMS = 10
HYPERVISORS = ("kvm", "xen", "hyperv", "vmware")


def list_simulation_warnings(runs: list[Results]) -> list[str]:
    """Says which targets are no real hypervisor, whatever they are called."""
    guests = [guest for results in runs for _, guest in iter_usable_guests(results)]
    local = dict.fromkeys(guest.target for guest in guests if guest.placement == "local")
    emulated = dict.fromkeys(
        guest.target
        for guest in guests
        if guest.target not in local
        and ("emulated" in guest.facts.get("hypervisor", "") or "QEMU TCG" in guest.facts.get("cpu model", ""))
    )
    kinds = (("as local processes", local), ("on an emulated CPU", emulated))
    return [
        f"The guests of {format_list(names)} ran {how}, so their figures say nothing about a hypervisor."
        for how, names in kinds
        if names
    ]


def list_run_warnings(results: Results) -> Iterator[str]:
    """Yield the warnings about one run's records."""
    if results.ending is None:
        yield "The run did not reach its end; these are the rounds that it finished."
    problems = results.ending.problems if results.ending else list_run_failures(results)
    for problem in problems[:MOST_PROBLEMS]:
        yield f"The run failed: {problem}"
    if problems[MOST_PROBLEMS:]:
        yield f"The results file lists {format_count(len(problems) - MOST_PROBLEMS, 'more problem')}."
    if results.run.method.quick:
        yield "This was a quick run, with fewer rounds and passes than the task asks for."
    yield from results.run.notes
    by_reason = collections.defaultdict(list)
    for (target, host), why in find_unplaced_hosts(results).items():
        by_reason[target, why].append(host)
    for (target, why), hosts in by_reason.items():
        yield f"On {target}, {format_list(hosts)}{' each' * (len(hosts) > 1)} {why.rstrip('.')}."

    guests = [guest for each in results.rounds for guest in each.guests]
    if unverified := dict.fromkeys(g.target for _, g in iter_usable_guests(results) if g.placement == "unverified"):
        yield (
            f"Placement is unverified for {format_list(unverified)}: nothing shows that guests ran where the task says."
        )
    yield from _list_name_warnings(results)
    skipped: dict[tuple[str, str], dict[str, None]] = collections.defaultdict(dict)
    for guest in guests:
        for absence in guest.unmeasured_cases:
            if not absence.failed:
                skipped[guest.target, absence.reason][format_factors(results.run.cases[absence.case].factors)] = None
    for (target, reason), cases in skipped.items():
        yield f"Skipped on {target}: {format_list(cases)} ({reason})."
    for (target, note), number in collections.Counter(
        (g.target, note) for g in guests for note in g.notes.values()
    ).items():
        yield f"On {target}, {format_count(number, 'guest')} reported: {note}."
    if (
        results.run.method.take_turns is False
        and not any(g.assigned_cases for g in guests)
        and any(_has_shared_host(each.guests) for each in results.rounds)
    ):
        yield "Guests worked at the same time on one host, and may have slowed each other. Let them take turns."


def _list_name_warnings(results: Results) -> Iterator[str]:
    """Names are free labels, and still a target called xen is taken for Xen."""
    found = {
        (g.target, g.facts.get("hypervisor", "unknown"))
        for _, g in iter_usable_guests(results)
        if g.placement != "local"
    }
    for target, hypervisor in sorted(found):
        named = [word for word in split_hypervisor_name(target) if word in HYPERVISORS]
        if len(named) == 1 and not is_hypervisor(hypervisor, named[0]):
            yield f"Despite its name, the guests of {target} report the hypervisor {sanitize_text(hypervisor)}."


def _has_shared_host(guests: list[Guest]) -> bool:
    """Return whether two non-local guests share a host."""
    hosts = [guest.host for guest in guests if guest.placement != "local"]
    return len(set(hosts)) < len(hosts)


def list_table_warnings(figures: MeasurementTable, baseline: str, candidates: list[str]) -> Iterator[str]:
    """Yield warnings about one-sided cases and invalid values."""
    if not figures.values:
        return
    measured = np.any([np.isfinite(values) for values in figures.values.values()], axis=0)
    in_baseline = measured[figures.list_rows(baseline)].any(0)
    for target in candidates:
        in_candidate = measured[figures.list_rows(target)].any(0)
        for has, lacks, only in (
            (baseline, target, in_baseline & ~in_candidate),
            (target, baseline, in_candidate & ~in_baseline),
        ):
            if only.any():
                names = [format_factors(case.factors) for case in itertools.compress(figures.cases, only)]
                yield f"Measured on {has} but not on {lacks}, so not compared: {format_list(names)}."
    for metric, values in figures.values.items():
        if unusable := int((values <= 0).sum()):
            yield (
                f"Left out of {metric.name} as empty, zero, negative or implausible: "
                f"{format_count(unusable, 'figure')}."
            )


def list_direction_warnings(figures: MeasurementTable, is_gated: bool) -> Iterator[str]:
    """Yield a warning for each metric that has no stated direction."""
    for metric in figures.values:
        if metric.has_direction:
            continue
        warning = f"The metric {metric.name} has no stated direction, so a ratio above 1 only means a higher value."
        if not metric.gated:
            yield f"{warning} Declare it in the `metrics` function of its workload."
            continue
        if is_gated:
            warning += " Where a stored gate judges it, that counts as worse."
        yield f"{warning} State it as {metric.name}:higher or {metric.name}:lower, in the task or with --metric."


def list_unpaired_warnings(figures: MeasurementTable, baseline: str, candidates: list[str]) -> Iterator[str]:
    """Yield a warning for each target with rounds that its paired ratios leave out."""

    def get_rounds(target: str) -> dict[tuple[str, str], None]:
        return dict.fromkeys((row.run, row.round) for row in figures.rows if row.target == target and row.round)

    baseline_rounds = get_rounds(baseline)
    for target in candidates:
        rounds = get_rounds(target)
        unpaired = [number for run, number in rounds if (run, number) not in baseline_rounds]
        if unpaired and len(rounds) - len(unpaired) > 1:
            yield f"Left out of the ratios, as {baseline} has no such round: round {format_list(unpaired)} of {target}."


def list_load_warnings(figures: MeasurementTable, baseline: str, candidates: list[str]) -> Iterator[str]:
    """A canary is often empty while the old hosts carry tenants, which flatters it."""

    def most_neighbours(target: str) -> int:
        return max((each.guest.neighbours or 0 for each in figures.guests if each.guest.target == target), default=0)

    for target in candidates:
        baseline_count, candidate_count = most_neighbours(baseline), most_neighbours(target)
        if baseline_count != candidate_count:
            effect = "can hide a loss" if baseline_count > candidate_count else "can look like a loss"
            yield (
                f"Hosts of {baseline} carried up to {format_count(baseline_count, 'other instance')}, "
                f"and hosts of {target} up to "
                f"{candidate_count}. That {effect}; compare hosts that are equally empty."
            )
