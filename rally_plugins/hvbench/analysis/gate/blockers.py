"""Finds the blockers that prevent a pass whatever the statistics say. The gate fails closed."""

import collections
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...formatting import format_count, format_list
from ...model.factors import format_factors
from ...model.failures import (
    find_host_failures,
    find_unplaced_hosts,
    get_first_line,
    list_completed_rounds,
    list_failures_outside_rounds,
    list_run_failures,
)
from ...model.host_facts import matches_expectation
from ...model.measurements import MeasurementTable
from ...model.metrics import build_metric_registry, get_metric_directions
from ...model.records import Gate, Results
from ..estimates import Side
from .columns import GatedTable, get_margin, matches_rule
from .host_comparisons import HostComparison
from .stopping import Replay


@dataclass(frozen=True)
class Blocker:
    """A reason why the gate must not pass."""

    text: str
    waiver: str = ""
    """The name that lifts it, if one does."""
    spares_hosts: bool = False
    """It holds back the overall pass, and says nothing against a host that passed on its own guests."""


def get_confounder_waiver(fact: str) -> str:
    """Return the waiver name for a confounding `fact`, or an empty string.

    The waiver for a fact that makes two sets of guests unlike, other than by what is under test.
    """
    # These only steer guests to their hosts.
    if fact in ("image", "flavor") or "trait:" in fact or "aggregate_instance_extra_specs:" in fact:
        return ""
    if fact.startswith("image ") or fact in ("system", "python", "architecture", "fips"):
        return "image"
    if fact.startswith("engine ") or fact == "libcrypto cpu mask":
        return "engine"
    if fact.startswith(("script ", "method ")):
        return fact.split()[0]
    if fact.startswith("flavor ") or fact in ("vcpus", "volume"):
        return "flavor"
    return "kernel" if fact == "kernel" else ""


def find_run_blockers(results: Results, finished: bool, stored: bool) -> Iterator[Blocker]:
    """Yield the blockers in one run's records.

    A stored baseline's failed guests are left out of it, and count against nobody.
    """
    if finished and results.ending is None:
        yield Blocker("the run did not reach its end", spares_hosts=not stored)
    if finished and [round_record.number for round_record in results.rounds] != list(range(1, len(results.rounds) + 1)):
        yield Blocker("the record of a round is missing")
    of_rounds = list_run_failures(results)
    others = list_failures_outside_rounds(results)
    if stored:
        of_rounds = [
            f"round {round_record.number}: {round_record.error}"
            for round_record in list_completed_rounds(results)
            if round_record.error
        ]
    for problem in [*of_rounds, *others]:
        prefix = "in the stored baseline, " if stored else ""
        yield Blocker(prefix + get_first_line(problem), spares_hosts=True)


def find_unmeasured_hosts(
    figures: MeasurementTable, runs: list[Results], candidates: list[str]
) -> dict[tuple[str, str], str]:
    """Find the candidate hosts without measurements.

    By target and host, why a host under test has no figures.
    """
    reasons: dict[tuple[str, str], str] = {}
    for results in runs:
        reasons |= {(t.name, host): "had no guest" for t in results.run.targets for host in t.hosts}
        reasons |= find_unplaced_hosts(results) | {
            key: f"failed in {text}" for key, text in find_host_failures(results).items()
        }
    measured = {(row.target, row.host) for row in figures.rows}
    return {key: reason for key, reason in reasons.items() if key[0] in candidates and key not in measured}


def find_round_blockers(
    figures: MeasurementTable, runs: list[Results], baseline: str, candidates: list[str]
) -> Iterator[Blocker]:
    """Yield blockers for unmeasured targets and one-sided rounds."""
    for target in set(candidates) - {row.target for row in figures.rows}:
        yield Blocker(f"{target} has no measured guest", spares_hosts=True)
    # A run's own records say what became of each guest. A table has only its gaps.
    seen = [
        (r.run.id, str(round_record.number), g.target)
        for r in runs
        for round_record in r.rounds
        for g in round_record.guests
    ]
    seen = seen or [(row.run, row.round, row.target) for row in figures.rows if row.round]
    baseline_rounds = {(run, number) for run, number, target in seen if target == baseline}
    idle = {
        (r.run.id, str(round_record.number))
        for r in runs
        for round_record in r.rounds
        if all(g.error for g in round_record.guests)
    }
    for names in [candidates] if runs else [[target] for target in candidates]:
        candidate_rounds = {(run, number) for run, number, target in seen if target in names}
        paired_runs = {run for run, _ in candidate_rounds & baseline_rounds}
        if lost := sorted(number for run, number in (candidate_rounds ^ baseline_rounds) - idle if run in paired_runs):
            yield Blocker(f"round {format_list(lost)} has only one of {format_list(names)} and {baseline}")


def find_table_blockers(figures: MeasurementTable, gate: Gate) -> Iterator[Blocker]:
    """Yield a blocker for unmeasured gated cases.

    Cases that have rows, and no figure for the gate anywhere.
    """
    missing_cases = []
    for index, case in enumerate(figures.cases):
        metrics = [metric for metric in figures.values if get_margin(gate, case.factors, metric) is not None]
        if metrics and all(np.isnan(figures.values[metric][:, index]).all() for metric in metrics):
            missing_cases.append(format_factors(case.factors))
    if missing_cases:
        yield Blocker(f"there is no figure for {format_list(missing_cases)}")


def find_rule_blockers(judged: GatedTable, gate: Gate) -> Iterator[Blocker]:
    """Yield a blocker for each margin rule whose metric was not measured."""
    for rule in (rule for rule in gate.margins if rule.metric and rule.margin is not None):
        tables = (values for metric, values in judged.figures.values.items() if metric.name == rule.metric)
        cases = [index for index, case in enumerate(judged.figures.cases) if matches_rule(rule, case.factors)]
        if any(np.isnan(values[:, cases]).all() for values in tables):
            yield Blocker(
                f"{rule.metric} was not measured for {format_factors(rule.factors)}, which has a margin for it"
            )


def find_undeclared_metrics(figures: MeasurementTable, gate: Gate) -> Iterator[Blocker]:
    """Yield a blocker for each metric that its workload does not declare, unless a margin rule turns it off."""
    for metric, values in figures.values.items():
        if metric.has_direction or metric.gated:
            continue
        gated_metric = replace(metric, gated=True)
        measured_cases = itertools.compress(figures.cases, ~np.isnan(values).all(axis=0))
        if any(get_margin(gate, case.factors, gated_metric) is not None for case in measured_cases):
            yield Blocker(
                f"the workload declares no direction for the metric {metric.name}; "
                f"declare it, or exclude it with the margin metric={metric.name}:off"
            )


def find_measurement_gaps(judged: GatedTable, subject: HostComparison, compared: np.ndarray) -> Iterator[Blocker]:
    """Yield blockers for missing or invalid measurements."""

    def names(columns: np.ndarray | np.bool_) -> str:
        return format_list(
            dict.fromkeys(format_factors(judged.factors(column)) for column in np.flatnonzero(columns).tolist())
        )

    both = subject.rows + subject.reference
    if (unusable := judged.unusable[both].any(0)).any():
        yield Blocker(f"a figure is empty, zero, negative or implausible for {names(unusable)}")
    present = np.isfinite(judged.logs[both]) | judged.unusable[both]
    in_candidate, in_baseline = present[: len(subject.rows)], present[len(subject.rows) :]
    if (only := in_candidate.any(0) & ~in_baseline.any(0)).any():
        yield Blocker(f"the baseline lacks {names(only)}")
    # A stored baseline may have more cases than the run, whose own plan says which of them its guests owe.
    cases = np.array([column.case for column in judged.columns], int)
    is_assigned = np.isin(cases, cases[in_candidate.any(0)]) | (not judged.figures.guests)
    if (only := in_baseline.any(0) & ~in_candidate.any(0) & is_assigned).any():
        metrics = format_list(
            dict.fromkeys(judged.columns[index].metric.name for index in np.flatnonzero(only).tolist())
        )
        yield Blocker(f"{subject.target} lacks {names(only)} ({metrics})")
    if (only := in_candidate.any(0) & in_baseline.any(0) & ~compared & ~unusable).any():
        yield Blocker(f"no round has {names(only)} on both sides and on any control")
    # A crowd's members each have their own list, which `of_guests` goes by.
    for presence in () if judged.figures.has_guest_groups else (in_candidate, in_baseline):
        # Guests may split the cases between them. Sets that overlap and differ mean that one lost some.
        sets = np.array(list({row.tobytes(): row for row in presence}.values()))
        if (shared := sets.sum(0) > 1).any():
            overlapping = sets[sets[:, shared].any(1)]
            yield Blocker(f"some guests lack {names(overlapping.any(0) & ~overlapping.all(0) & ~shared)}")


def _list_unpaired_rounds(side: Side, partner: Side, columns: np.ndarray) -> list[str]:
    """Return the rounds in which `side` has a value in one of `columns` and `partner` has none."""
    round_numbers = []
    for key, row in side.rounds.items():
        is_unpaired = np.isfinite(side.by_round[row, columns])
        if key in partner.rounds:
            is_unpaired &= np.isnan(partner.by_round[partner.rounds[key], columns])
        if is_unpaired.any():
            round_numbers.append(key[1])
    return round_numbers


def find_dropped_measurements(judged: GatedTable, subject: HostComparison, replay: Replay) -> Iterator[Blocker]:
    """Yield a blocker if pairing by round left out a valid measurement, which may have been the slowest."""
    candidate, baseline = judged.side(subject.rows), judged.side(subject.reference)
    columns = np.isfinite(replay.estimate.mean)
    is_paired = replay.test.reference is None
    dropped_counts = np.isfinite(candidate.by_round).sum(0) - replay.own.n
    if (dropped_counts[columns] > 0).any():
        remedy = "start a new run" if judged.figures.guests else "complete the table"
        if is_paired:
            rounds = _list_unpaired_rounds(candidate, baseline, columns)
            location = f"in round {format_list(rounds)}" if rounds else "without a round"
            yield Blocker(f"its measurements {location} have no baseline measurement to be paired with; {remedy}")
        else:
            round_count = int(dropped_counts[columns].max())
            yield Blocker(
                f"its measurements in {format_count(round_count, 'round')} have no control to be paired with; {remedy}"
            )
    # In a run, baseline guests also serve other hosts. In a table, a host's row without its partner is a lost row.
    if is_paired and subject.basis == "itself" and not judged.figures.guests:
        rounds = _list_unpaired_rounds(baseline, candidate, columns)
        if rounds:
            yield Blocker(
                f"it lacks measurements of round {format_list(rounds)} that the baseline has on the same host"
            )


def find_guest_blockers(figures: MeasurementTable, subject: HostComparison, gate: Gate) -> Iterator[Blocker]:
    """Yield the blockers in the guests' records and fingerprints."""
    candidate, reference = map(figures.get_guest_set, (subject.rows, subject.reference))
    candidate_members = candidate.members
    missing_cases: dict[str, None] = {}
    for guest, run, _ in candidate_members + reference.grouped_members:
        measured = {series.case for series in guest.series if any(sample.counted for sample in series.samples)}
        for index in sorted(
            set(range(len(run.cases)) if guest.assigned_cases is None else guest.assigned_cases) - measured
        ):
            metrics = build_metric_registry(run.cases[index : index + 1]).values()
            if any(get_margin(gate, run.cases[index].factors, metric) is not None for metric in metrics):
                missing_cases[format_factors(run.cases[index].factors)] = None
    for guest, run, _ in candidate_members:
        for fact, expected in next(t.expect for t in run.targets if t.name == guest.target).items():
            if not matches_expectation(actual := guest.host_facts.get(fact, ""), expected):
                yield Blocker(f"its {fact} is {actual or 'not known'}, and the task expects {expected}")
    if missing_cases:
        yield Blocker(f"it did not measure {format_list(missing_cases)}")

    candidate_summary, baseline_summary = candidate.fingerprints, reference.fingerprints
    if unsteady := [fact for fact, values in candidate_summary.facts.items() if len(values) > 1] + sorted(
        candidate_summary.any_flags - candidate_summary.common_flags
    ):
        yield Blocker(f"it changed during the run ({format_list(unsteady)}); start a new one")
    if "unverified" in candidate.placements | reference.placements:
        yield Blocker("placement is unverified", "placement")
    if any(
        "timeouts" in sample.metrics
        for member in candidate_members
        for series in member.guest.series
        if "timeouts" not in get_metric_directions(member.run.cases[series.case])
        for sample in series.samples
        if sample.counted
    ):
        yield Blocker("a command timed out, so its true time is not known; raise timeout_ms")
    if "boot" in candidate.note_kinds:
        yield Blocker("a guest failed to start until Heat tried again", "boot")
    if "busy" in candidate.note_kinds | reference.note_kinds:
        yield Blocker("a guest was still busy with other work when it was measured", "busy")
    if not reference.members:
        return
    if subject.basis == "any":
        yield Blocker("nothing shows that it has the baseline's hardware", "hardware")
    if subject.beside_itself and candidate_members[0].guest.placement != "local":
        yield Blocker("it is compared with itself or another host under test, which measures only noise", "same-host")
    changes = collections.defaultdict(list)
    for fact, text in candidate_summary.describe_changes_from(baseline_summary).items():
        stated_twice = fact == "host class" and fact in candidate_summary.facts and fact in baseline_summary.facts
        changes["hardware" if stated_twice else get_confounder_waiver(fact)].append(text)
    for waiver, texts in changes.items():
        if waiver:
            yield Blocker(f"the comparison is confounded: {'; '.join(texts)}", waiver)
    for flag in candidate_summary.list_flags_lost_from(baseline_summary):
        yield Blocker(f"it lost the CPU flag {flag}", f"flag:{flag}")


def find_host_blockers(
    judged: GatedTable, subject: HostComparison, gate: Gate, replay: Replay | None
) -> Iterator[Blocker]:
    """Yield all blockers of one host."""
    if replay:
        yield from find_measurement_gaps(judged, subject, np.isfinite(replay.estimate.mean))
        yield from find_dropped_measurements(judged, subject, replay)
    elif subject.basis == "none":
        yield Blocker(f"the baseline has no host of its class ({subject.hardware})", "hardware")
    else:
        yield Blocker("the baseline has no measured guest")
    if judged.figures.guests:
        yield from find_guest_blockers(judged.figures, subject, gate)
