"""The gate's verdict: the outcome, its size, its confidence and the next step."""

import collections
import math
from collections.abc import Iterator

from ...analysis.comparison import Analysis
from ...analysis.gate import stopping
from ...analysis.gate.verdict import HostVerdict, Verdict
from ...formatting import format_count, format_list
from ..labels import format_finding, format_host
from ..numbers import format_fraction, format_multiplier, format_ratio
from ..selection import HostFinding, sort_findings
from .verdict_notes import describe_untested, list_blockers


def format_verdict(analysis: Analysis) -> str:
    """Return the verdict, what it does not cover and the caveats about the targets, as one paragraph."""
    verdict = analysis.verdict
    sentences = [*list_verdict_sentences(analysis, verdict), describe_untested(analysis, verdict)] if verdict else []
    return " ".join([*sentences, *analysis.stand_ins])


def list_verdict_sentences(analysis: Analysis, verdict: Verdict) -> list[str]:
    """Return the sentences of `verdict`. The first starts with its outcome."""
    describers = {"pass": _describe_pass, "regression": _describe_regression, "inconclusive": _describe_inconclusive}
    return [*describers[verdict.outcome](analysis, verdict), *_describe_host_counts(verdict)]


def _format_host_finding(pair: HostFinding, verdict: Verdict) -> str:
    return f"{format_finding(pair.finding, verdict)} on {format_host(pair.host)}, at {format_multiplier(pair.finding)}"


def _format_margins(verdict: Verdict) -> str:
    margins = sorted({column.margin for column in verdict.judged.columns}) or [verdict.gate.margin]
    if len(margins) == 1:
        return format_fraction(margins[0])
    return f"its margin ({format_fraction(margins[0])} to {format_fraction(margins[-1])})"


def _describe_pass(analysis: Analysis, verdict: Verdict) -> Iterator[str]:
    nearest = max(
        (HostFinding(host, sort_findings(host.findings)[0]) for host in verdict.hosts),
        key=lambda pair: pair.finding.ratio / (1 + pair.finding.margin),
    )
    cases = format_count(len({column.case for column in verdict.judged.columns}), "case")
    yield (
        f"PASS: on {format_list([format_host(host) for host in verdict.hosts])}, every case is shown to be less than "
        f"{_format_margins(verdict)} worse than {analysis.baseline}."
    )
    yield f"Of {cases}, the nearest to the margin is {_format_host_finding(nearest, verdict)}."
    yield "A case that is truly at its margin gets through at most 1 time in 20."
    yield "The upgrade may go on; the verdict speaks for these hosts and cases only."


def _describe_regression(analysis: Analysis, verdict: Verdict) -> Iterator[str]:
    hosts = verdict.regressions
    worst_host = max(
        hosts, key=lambda host: max(finding.ratio for finding in host.findings if finding.outcome == "regression")
    )
    worst, *others = sort_findings(finding for finding in worst_host.findings if finding.outcome == "regression")
    yield (
        f"REGRESSION: on {format_host(worst_host)}, {format_finding(worst, verdict)} costs {format_multiplier(worst)} "
        f"what it does on {analysis.baseline}, against a margin of {format_fraction(worst.margin)}."
    )
    if others:
        names = [f"{format_finding(finding, verdict)} at {format_ratio(finding.ratio)}×" for finding in others]
        yield f"Also over the margin: {format_list(names, 4)}."
    other_hosts = [format_host(host) for host in hosts if host is not worst_host]
    if other_hosts:
        yield f"It shows on {format_list(other_hosts)} too."
    yield "The gate raises a false alarm in at most 1 run in 100."
    causes = analysis.explain(worst_host).likely
    if causes:
        yield f"Likely cause: {'; '.join(cause.text for cause in causes)}."
    elif analysis.runs:
        yield "Nothing that was recorded explains it; look at the host's kernel, firmware and power settings."
    yield "Hold the upgrade until it is fixed, or give those cases a margin of their own if the cost is accepted."


def _describe_inconclusive(analysis: Analysis, verdict: Verdict) -> Iterator[str]:
    yield "INCONCLUSIVE, so do not go on with the upgrade yet."
    undecided_hosts = [host for host in verdict.hosts if not host.settled]
    if undecided_hosts:
        pairs = [
            HostFinding(host, finding)
            for host in undecided_hosts
            for finding in host.findings
            if finding.outcome == "inconclusive"
        ]
        worst = max(pairs, key=lambda pair: (pair.finding.high or pair.finding.ratio) / (1 + pair.finding.margin))
        cases = format_count(len({format_finding(pair.finding, verdict) for pair in pairs}), "case")
        yield (
            f"{cases} could not be shown to be either more or less than {_format_margins(verdict)} worse than "
            f"{analysis.baseline}. The most doubtful is {_format_host_finding(worst, verdict)}."
        )
        yield _describe_required_rounds(analysis, verdict, undecided_hosts)
    elif verdict.hosts and all(host.by_numbers == "pass" for host in verdict.hosts):
        yield f"Every measured case is less than {_format_margins(verdict)} worse than {analysis.baseline}."
    unmatched_classes = {host.subject.hardware for host in verdict.hosts if host.subject.basis == "none"}
    if unmatched_classes:
        missing_hosts = format_count(len(unmatched_classes), "more baseline host")
        yield f"At least {missing_hosts} is needed, one for each class that has none."
    blockers = list_blockers(verdict)
    if blockers:
        yield f"A pass is held back because {format_list([text.rstrip('.') for text in blockers], 3, '; ')}."


def _describe_required_rounds(analysis: Analysis, verdict: Verdict, undecided_hosts: list[HostVerdict]) -> str:
    round_counts = [host.more_rounds() for host in undecided_hosts]
    resume = "run the task again with `resume` set to this run's results file"
    if not analysis.figures.has_repeats:
        return "The table needs repeats: two guests or more for each target, told apart by a column guest or round."
    if any(map(math.isnan, round_counts)):
        if not verdict.sequential:
            return "A single guest shows no spread; each host needs at least 2, and so does its baseline."
        return f"Each host needs at least {stopping.FIRST_LOOK} rounds, and its baseline 2; {resume}."
    if math.isfinite(max(round_counts)):
        rounds = format_count(int(max(round_counts)), "more round")
        if verdict.sequential:
            return f"About {rounds} would decide it; {resume}."
        return f"About {rounds} would decide it, in a new and longer run."
    has_stored_baseline = any(host.replay and host.replay.test.reference for host in undecided_hosts) and analysis.runs
    remedy = "a longer baseline or control hosts" if has_stored_baseline else "quieter hosts"
    return (
        "More rounds are unlikely to decide it, since a case is too near its margin for its noise. "
        f"It needs {remedy}, or a margin of its own."
    )


def _describe_host_counts(verdict: Verdict) -> Iterator[str]:
    outcomes = collections.Counter(verdict.outcome_for(host) for host in verdict.hosts)
    counts = {
        "passed": outcomes["pass"],
        "regressed": outcomes["regression"],
        "undecided": outcomes["inconclusive"],
        "not measured": len(verdict.unmeasured),
    }
    total = sum(counts.values())
    if total <= 1 or verdict.outcome == "pass":
        return
    yield f"Of {total} hosts: {', '.join(f'{count} {name}' for name, count in counts.items() if count)}."
    if outcomes["pass"]:
        yield "Those that passed may be released."
