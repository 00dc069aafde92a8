"""Combines the statistical outcomes and the blockers into the verdict of the SLA and `hvbench compare --gate`."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...model.failures import find_host_failures, find_unplaced_hosts
from ...model.measurements import MeasurementTable
from ...model.metrics import Metric
from ...model.records import Gate, Results
from ...task_syntax import Factors
from ..estimates import Estimate, estimate_mean
from ..ratios import compute_bounds
from .blockers import (
    Blocker,
    find_host_blockers,
    find_round_blockers,
    find_rule_blockers,
    find_run_blockers,
    find_table_blockers,
    find_undeclared_metrics,
    find_unmeasured_hosts,
)
from .columns import GatedTable, build_gated_table, list_unmatched_rules
from .host_comparisons import Controls, HostComparison, build_test, find_controls, list_host_comparisons
from .stopping import Replay, Test

Outcome = Literal["pass", "regression", "inconclusive"]
SEVERITY = ("pass", "inconclusive", "regression")


def get_worst_outcome(outcomes: Iterable[Outcome]) -> Outcome:
    """Return the most severe outcome.

    No outcome at all is no pass.
    """
    distinct_outcomes = set(outcomes)
    return (
        "regression"
        if "regression" in distinct_outcomes
        else "pass"
        if distinct_outcomes == {"pass"}
        else "inconclusive"
    )


@dataclass(frozen=True)
class Finding:
    """One case of one host. In a table without repeats it may be a wider scope."""

    scope: Factors
    metric: Metric
    margin: float
    ratio: float
    low: float | None
    high: float | None
    n: int
    outcome: Outcome


@dataclass(frozen=True, eq=False)
class HostVerdict:
    """The findings and blockers of one host or pool."""

    subject: HostComparison
    findings: list[Finding]
    holds: list[Blocker]
    waived: list[Blocker]
    replay: Replay | None

    @functools.cached_property
    def by_numbers(self) -> Outcome:
        """The outcome without regard to blockers."""
        return get_worst_outcome(finding.outcome for finding in self.findings)

    @property
    def outcome(self) -> Outcome:
        """The outcome, including blockers."""
        return "inconclusive" if self.by_numbers == "pass" and self.holds else self.by_numbers

    @property
    def settled(self) -> bool:
        """Whether the statistical outcome is final.

        More rounds would change nothing.
        """
        return self.by_numbers != "inconclusive" or not self.findings

    def more_rounds(self) -> float:
        """Estimate the number of additional rounds.

        About how many would decide every open case; NaN if there are too few to tell.
        """
        if self.replay is None or self.settled:
            return 0
        live = np.isfinite(self.replay.estimate.mean) & ~self.replay.passed[-1]
        if np.isnan(self.replay.estimate.error[live]).any():
            return np.nan
        return float(self.replay.more_units_needed()[live].max())


@dataclass(frozen=True)
class Verdict:
    """The gate's result for all candidate hosts."""

    gate: Gate
    sequential: bool
    judged: GatedTable
    hosts: list[HostVerdict]
    pools: list[HostVerdict]
    holds: list[Blocker]
    """Those that belong to no one host."""
    controls: Controls
    unmeasured: dict[tuple[str, str], str]
    """By target and host, why a host under test has no figures."""

    @functools.cached_property
    def regressions(self) -> list[HostVerdict]:
        """Hosts, or their pools where no single host shows it."""
        hosts = [host for host in self.hosts if host.outcome == "regression"]
        return hosts or [host for host in self.pools if host.outcome == "regression"]

    def outcome_of(self, target: str | None) -> Outcome:
        """Return the outcome of `target`, or of all targets if it is None."""
        chosen = [host for host in self.hosts + self.pools if target in (None, host.subject.target)]
        outcome = get_worst_outcome(
            host.outcome for host in chosen if not host.subject.pooled or host.outcome == "regression"
        )
        return "inconclusive" if outcome == "pass" and (self.holds or self.unmeasured) else outcome

    @property
    def outcome(self) -> Outcome:
        """The outcome, including blockers."""
        return self.outcome_of(None)

    def outcome_for(self, host: HostVerdict) -> Outcome:
        """Return the outcome of `host`, including global blockers.

        A host that passes on its own guests is still held by a fault in the records or in the gate's rules.
        """
        held = not all(hold.spares_hosts for hold in self.holds)
        return "inconclusive" if host.outcome == "pass" and held else host.outcome

    def held(self, reason: str) -> Verdict:
        """Return a copy with an additional global blocker."""
        return replace(self, holds=[*self.holds, Blocker(reason)])


def list_findings(table: GatedTable, replay: Replay) -> list[Finding]:
    """Return a finding for each compared column."""
    outcomes = np.where(replay.regressed[-1], "regression", np.where(replay.passed[-1], "pass", "inconclusive"))
    return [
        Finding(table.factors(index), column.metric, column.margin, *figures, outcome)
        for index, (column, figures, outcome) in enumerate(
            zip(table.columns, compute_bounds(replay.estimate), outcomes.tolist(), strict=True)
        )
        if not np.isnan(figures[0])
    ]


def find_group_regressions(table: GatedTable, replay: Replay, family: int) -> list[Finding]:
    """Find regressions across groups of cases.

    With no repeats, the spread between cases is all there is. It can show a regression, and never a pass.
    """
    groups: dict[tuple[Metric, float, tuple[tuple[str, str | int], ...]], list[int]] = {}
    for index in np.flatnonzero(np.isfinite(replay.estimate.mean)).tolist():
        column = table.columns[index]
        for scope in ((), *((item,) for item in table.factors(index).items())):
            groups.setdefault((column.metric, column.margin, scope), []).append(index)
    wholes = sum(not scope for _, _, scope in groups)
    regressions = []
    for (metric, margin, scope), members in groups.items():
        estimate: Estimate = estimate_mean(replay.estimate.mean[members, None])
        # Half of the false-alarm rate goes to the overall ratios, and half to the factors' levels.
        share = 2 * family * (len(groups) - wholes if scope else wholes)
        if replace(replay.test, reference=None, limits=np.log1p([margin]), family=share).decisions(estimate)[1][0]:
            regressions.append(Finding(dict(scope), metric, margin, *compute_bounds(estimate)[0], "regression"))
    return regressions


def evaluate_gate(
    figures: MeasurementTable,
    runs: list[Results],
    baseline: str,
    candidates: list[str],
    gate: Gate,
    finished: bool = True,
) -> Verdict:
    """Evaluate `gate` for every candidate host.

    `finished` is false for the looks that a run takes between its rounds.
    """
    table = build_gated_table(figures, gate)
    comparisons = list_host_comparisons(figures, baseline, candidates, any_hardware="hardware" in gate.waive)
    control = find_controls(figures, table.logs, baseline, candidates)
    sequential = any(results.run.gate for results in runs if {t.name for t in results.run.targets} & set(candidates))
    limits = np.log1p([column.margin for column in table.columns])
    # Hosts and their pools, counted from the plan, so that every look of a fleet's run has the same level.
    planned_hosts = sum(len(t.hosts) for results in runs for t in results.run.targets if t.name in candidates)
    tests = max(planned_hosts, sum(not each.pooled for each in comparisons)) * 3 // 2
    family = max(1, len(table.columns) * tests)
    template = Test(table.logs, None, limits, float(np.log1p(gate.day_allowance)), sequential, family)

    faults = {key: text for results in runs for key, text in find_host_failures(results).items()}
    refusals = {key: text for results in runs for key, text in find_unplaced_hosts(results).items()}

    hosts = []
    for subject in comparisons:
        replay = build_test(table, subject, control, template).replay() if subject.reference else None
        host_findings = list_findings(table, replay) if replay else []
        if replay and not figures.has_repeats:
            host_findings += find_group_regressions(table, replay, tests)
        host_blockers = [] if subject.pooled else list(dict.fromkeys(find_host_blockers(table, subject, gate, replay)))
        key = (subject.target, subject.host)
        fault = faults.get(key)
        if fault:
            host_blockers.append(Blocker(f"it failed in {fault}"))
        if key in refusals and get_worst_outcome(each.outcome for each in host_findings) == "inconclusive":
            host_blockers.append(Blocker(f"it {refusals[key]}"))
        waived = [hold for hold in host_blockers if hold.waiver in gate.waive]
        hosts.append(
            HostVerdict(subject, host_findings, [hold for hold in host_blockers if hold not in waived], waived, replay)
        )

    stored = {results.stored.run.id for results in runs if results.stored}
    global_blockers = [
        hold for results in runs for hold in find_run_blockers(results, finished, results.run.id in stored)
    ]
    global_blockers += find_round_blockers(figures, runs, baseline, candidates)
    global_blockers += find_table_blockers(figures, gate)
    planned = [case.factors for case in figures.cases] + [c.factors for results in runs for c in results.run.cases]
    global_blockers += map(Blocker, list_unmatched_rules(gate, planned, (metric.name for metric in figures.values)))
    global_blockers += find_rule_blockers(table, gate)
    global_blockers += find_undeclared_metrics(figures, gate)
    if not table.columns and figures.rows:
        global_blockers.append(Blocker("there is no figure for the gate to judge"))
    singles, pools = ([each for each in hosts if each.subject.pooled == pooled] for pooled in (False, True))
    unmeasured = find_unmeasured_hosts(figures, runs, candidates)
    return Verdict(gate, sequential, table, singles, pools, list(dict.fromkeys(global_blockers)), control, unmeasured)
