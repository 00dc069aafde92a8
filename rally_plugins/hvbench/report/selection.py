"""Selection and ordering of the metrics, ratios and findings that the report shows."""

import collections
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..analysis.comparison import Analysis
from ..analysis.gate.verdict import SEVERITY, Finding, HostVerdict, Verdict
from ..analysis.ratios import Ratio
from ..model.metrics import Metric
from .labels import format_finding
from .numbers import RatioEstimate


class HostFinding(NamedTuple):
    """A finding and the host that it is about."""

    host: HostVerdict
    finding: Finding


def list_ratio_metrics(analysis: Analysis) -> list[Metric]:
    """Return the metrics whose ratios get a column. CPU time makes utilisation redundant."""
    names = {metric.name for metric in analysis.figures.values}
    return [
        metric
        for metric in analysis.figures.values
        if not metric.part
        and not (metric.name.endswith("cpu_percent") and metric.name.replace("percent", "seconds") in names)
    ]


def list_level_ratios(analysis: Analysis, target: str, metric_name: str) -> list[Ratio]:
    """Return the ratio for each level of the main factor. Cases without that factor are grouped by workload."""
    varying = analysis.varying_factors
    factor = "algorithm" if "algorithm" in varying else next(iter(varying), None)
    other_workloads = {case.factors.get("workload") for case in analysis.figures.cases if factor not in case.factors}
    return [
        ratio
        for breadth in ("level", "case")
        for ratio in analysis.select(target, breadth, metric_name)
        if len(ratio.scope) == 1
        and (factor in ratio.scope or ("workload" in ratio.scope and ratio.scope["workload"] in other_workloads))
    ]


def list_overall_ratios(analysis: Analysis, target: str) -> list[Ratio]:
    """Return each metric's ratio over all cases. For a table with no factors, that is its only case."""
    return [ratio for breadth in ("overall", "case") for ratio in analysis.select(target, breadth) if not ratio.scope]


def select_extreme_rows[Key, ColumnKey, Cell: RatioEstimate](
    rows: Mapping[Key, dict[ColumnKey, Cell]], max_rows: int
) -> dict[Key, dict[ColumnKey, Cell]]:
    """Return the `max_rows` rows with a ratio furthest from 1, in their original order."""
    ranked = sorted(rows, key=lambda key: -max(abs(math.log(cell.ratio)) for cell in rows[key].values()))
    selected = set(ranked[:max_rows])
    return {key: row for key, row in rows.items() if key in selected}


def sort_findings(findings: Iterable[Finding]) -> list[Finding]:
    """Return regressions, then undecided cases, then passes, each by descending ratio relative to its margin."""
    return sorted(
        findings, key=lambda finding: (-SEVERITY.index(finding.outcome), -finding.ratio / (1 + finding.margin))
    )


def list_reported_findings(verdict: Verdict) -> list[HostFinding]:
    """Return every finding of a host, and the regressions of pooled hosts."""
    return [
        HostFinding(host, finding)
        for host in verdict.hosts + verdict.pools
        for finding in host.findings
        if not host.subject.pooled or finding.outcome == "regression"
    ]


def find_worst_hosts(verdict: Verdict) -> dict[tuple[str, str], HostFinding]:
    """Return, by target and case label, the host with the worst outcome, and then the highest ratio."""
    groups = collections.defaultdict(list)
    for pair in list_reported_findings(verdict):
        groups[pair.host.subject.target, format_finding(pair.finding, verdict)].append(pair)
    return {
        key: max(pairs, key=lambda pair: (SEVERITY.index(pair.finding.outcome), pair.finding.ratio))
        for key, pairs in groups.items()
    }
