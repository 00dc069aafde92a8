"""The gate's part of the JSON output."""

import collections
import math
from typing import NamedTuple

from ...analysis.comparison import Analysis
from ...analysis.gate.blockers import Blocker
from ...analysis.gate.verdict import Outcome, Verdict, get_worst_outcome
from ...analysis.ranking import Standing
from ..selection import list_reported_findings
from ..sentences.verdict_notes import list_untested


class OutcomeKey(NamedTuple):
    """The comparison that an outcome belongs to. An empty `scope` means all cases."""

    target: str
    metric_name: str
    scope: frozenset[tuple[str, str | int]]


def collect_outcomes(verdict: Verdict) -> dict[OutcomeKey, Outcome]:
    """Return each comparison's worst outcome over all hosts. No case passes while data is missing or unusable."""
    host_outcomes: dict[OutcomeKey, list[Outcome]] = collections.defaultdict(list)
    for host, finding in list_reported_findings(verdict):
        key = OutcomeKey(host.subject.target, finding.metric.name, frozenset(finding.scope.items()))
        host_outcomes[key].append(finding.outcome)
        if verdict.unmeasured or any(not blocker.waiver for blocker in verdict.holds + host.holds):
            host_outcomes[key].append("inconclusive")
    outcomes = {key: get_worst_outcome(values) for key, values in host_outcomes.items()}
    for key in {key._replace(scope=frozenset()) for key in host_outcomes}:
        outcomes[key] = verdict.outcome_of(key.target)
    return outcomes


def serialize_gate(analysis: Analysis, verdict: Verdict) -> dict[str, object]:
    """Return the value of the key `gate`."""
    hosts = [_serialize_host(analysis, verdict, standing) for standing in analysis.standings]
    hosts += [_serialize_unmeasured_host(target, host, reason) for (target, host), reason in verdict.unmeasured.items()]
    return {
        "margin": verdict.gate.margin,
        "sequential": verdict.sequential,
        "holds": _serialize_blockers(verdict.holds),
        "controls": verdict.controls.hosts,
        "not_tested": list_untested(analysis, verdict),
        "hosts": hosts,
    }


def _serialize_blockers(blockers: list[Blocker]) -> list[dict[str, str]]:
    return [{"text": blocker.text, "waiver": blocker.waiver} for blocker in blockers]


def _serialize_host(analysis: Analysis, verdict: Verdict, standing: Standing) -> dict[str, object]:
    host = standing.host
    explanation = analysis.explain(host)
    required_rounds = host.more_rounds()
    return {
        "target": host.subject.target,
        "host": host.subject.host or None,
        "verdict": verdict.outcome_for(host),
        "not_measured": None,
        "ratio": standing.ratio,
        "outlier": standing.outlier,
        "unlike_peers": standing.causes,
        "compared_with": host.subject.basis,
        "more_rounds": int(required_rounds) if math.isfinite(required_rounds) else None,
        "holds": _serialize_blockers(host.holds),
        "waived": _serialize_blockers(host.waived),
        "likely_causes": [{"text": cause.text, "cases": cause.cases} for cause in explanation.likely],
        "other_differences": explanation.idle,
        "cases": [
            {
                "metric": finding.metric.name,
                "verdict": finding.outcome,
                "scope": finding.scope,
                "margin": finding.margin,
                "ratio": finding.ratio,
                "low": finding.low,
                "high": finding.high,
                "n": finding.n,
            }
            for finding in host.findings
        ],
    }


def _serialize_unmeasured_host(target: str, host: str, reason: str) -> dict[str, object]:
    return {
        "target": target,
        "host": host,
        "verdict": "inconclusive",
        "not_measured": reason,
        "outlier": False,
        "ratio": None,
        "compared_with": None,
        "more_rounds": None,
        "holds": [],
        "waived": [],
        "likely_causes": [],
        "other_differences": [],
        "unlike_peers": [],
        "cases": [],
    }
