"""The notes that qualify a verdict: causes, blockers, day-to-day correction and coverage."""

import collections
import math
from collections.abc import Iterator

import numpy as np

from ...analysis.comparison import Analysis
from ...analysis.estimates import estimate_mean
from ...analysis.gate.columns import get_margin
from ...analysis.gate.verdict import Verdict
from ...analysis.ratios import compute_bounds
from ...formatting import format_list
from ...model.factors import format_factors
from ..labels import format_host
from ..numbers import format_fraction, format_ratio
from .summary import format_affected_cases

_NEVER_TESTED = ("networking", "live migration", "a full host")
_DEFAULT_WORKLOADS = ("cipher", "syscall", "context-switch", "wake-up", "page-fault", "clock", "memory-copy", "disk")
_MIN_FLEET_HOSTS = 3
_MAX_NOTES = 20


def list_verdict_notes(analysis: Analysis, verdict: Verdict) -> list[str]:
    """Return the notes on `verdict`, ending with what it does not cover."""
    notes = [*_describe_causes(analysis, verdict), *_describe_blockers(verdict), *_describe_controls(verdict)]
    return [
        *_describe_outliers(analysis),
        *dict.fromkeys(notes),
        *_describe_fleet(verdict),
        describe_untested(analysis, verdict),
    ]


def list_blockers(verdict: Verdict) -> list[str]:
    """Return the reasons that prevent a pass, as clauses. Hosts with the same blocker share one."""
    hosts_by_blocker = collections.defaultdict(list)
    for host in verdict.hosts:
        for blocker in host.holds:
            hosts_by_blocker[blocker].append(format_host(host))
    reasons = [blocker.text for blocker in verdict.holds]
    reasons += [f"{target} ({host}) {reason}" for (target, host), reason in verdict.unmeasured.items()]
    for blocker, names in hosts_by_blocker.items():
        waiver = f" (waive: {blocker.waiver})" if blocker.waiver else ""
        reasons.append(f"for {format_list(names, 3)}, {blocker.text}{waiver}")
    return reasons


def list_untested(analysis: Analysis, verdict: Verdict) -> list[str]:
    """Return the cases, workloads and subsystems that `verdict` does not cover."""
    names = [
        format_factors(case.factors)
        for case in analysis.figures.cases
        if all(get_margin(verdict.gate, case.factors, metric) is None for metric in analysis.figures.values)
    ]
    if analysis.runs:
        run = analysis.runs[0].run
        workloads = {str(case.factors["workload"]) for case in run.cases}
        workloads |= {name.split()[0] for name in run.omitted_cases}
        names += [*run.omitted_cases, *(name for name in _DEFAULT_WORKLOADS if name not in workloads), *_NEVER_TESTED]
    return [*names, "other hosts"]


def describe_untested(analysis: Analysis, verdict: Verdict) -> str:
    """Return `list_untested` as a sentence."""
    return f"Not tested: {format_list(list_untested(analysis, verdict), 12)}."


def _describe_outliers(analysis: Analysis) -> Iterator[str]:
    outliers = [standing for standing in analysis.standings if standing.outlier]
    for outlier in outliers[:_MAX_NOTES]:
        cause = "Nothing that was recorded sets it apart"
        if outlier.causes:
            cause = f"Likely cause: {'; '.join(outlier.causes)}"
        yield f"{format_host(outlier.host)} is an outlier among the hosts of its class. {cause}."


def _describe_causes(analysis: Analysis, verdict: Verdict) -> Iterator[str]:
    hosts = verdict.regressions or [standing.host for standing in analysis.standings]
    for host in hosts[:_MAX_NOTES]:
        explanation = analysis.explain(host)
        for cause in explanation.likely:
            yield f"Likely cause for {format_affected_cases(analysis, cause)}: {cause.text}."
        if explanation.idle:
            yield f"Also different, with no effect shown: {'; '.join(explanation.idle)}."


def _describe_blockers(verdict: Verdict) -> Iterator[str]:
    blockers = list_blockers(verdict)
    # An inconclusive verdict already names its first three.
    if verdict.outcome == "regression" or len(blockers) > 3:
        for text in blockers[:_MAX_NOTES]:
            yield f"Holds back a pass: {text.rstrip('.')}."
    for host in verdict.hosts:
        for blocker in host.waived:
            yield f"Waived ({blocker.waiver}): {blocker.text}."


def _describe_controls(verdict: Verdict) -> Iterator[str]:
    controls = verdict.controls
    if controls.changed:
        yield f"Not used as controls, having changed since the baseline: {format_list(controls.changed)}."
    if any(host.replay and host.replay.test.allowance for host in verdict.hosts):
        allowance = format_fraction(verdict.gate.day_allowance)
        yield f"The baseline is from another run, with no control host, so the gate allows {allowance} for the day."
    elif controls.hosts:
        yield f"The gate's ratios are corrected for the day by the controls {format_list(controls.hosts)}."


def _describe_fleet(verdict: Verdict) -> Iterator[str]:
    """Yield each target's interval for its unmeasured hosts, with the host as the sampling unit."""
    for target in dict.fromkeys(host.subject.target for host in verdict.hosts):
        hosts = [host for host in verdict.hosts if host.subject.target == target and host.findings]
        if len(hosts) < _MIN_FLEET_HOSTS:
            continue
        log_means = [[np.mean([math.log(finding.ratio) for finding in host.findings])] for host in hosts]
        _, low, high, host_count = compute_bounds(estimate_mean(np.array(log_means)))[0]
        if low and high:
            yield (
                f"If these {host_count} hosts of {target} are typical, hosts like them average {format_ratio(low)}× to "
                f"{format_ratio(high)}× over all cases (95% interval). Any one host may lie outside that."
            )
