"""Short names of metrics, cases and hosts, shared by tables, plots and sentences."""

from ..analysis.comparison import Analysis
from ..analysis.density import Curve
from ..analysis.gate.verdict import Finding, HostVerdict, Verdict
from ..analysis.isolation import Waits
from ..analysis.ratios import Ratio
from ..model.factors import format_factors
from ..model.metrics import Metric

ALL_CASES = "all cases"


def format_metric(metric: Metric) -> str:
    """Return the capitalized title of `metric`, with its source."""
    title = metric.title[:1].upper() + metric.title[1:]
    return f"{title} ({metric.source})" if metric.source else title


def format_case(analysis: Analysis, ratio: Ratio) -> str:
    """Return the case of `ratio`, without the minor factors that are the same in all cases."""
    constant = set(ratio.scope) - set(analysis.varying_factors) - {"workload", "algorithm", "operation", "size"}
    return format_factors(ratio.scope, constant)


def format_host(host: HostVerdict) -> str:
    """Return the target and the name of `host`."""
    subject = host.subject
    if subject.pooled:
        return f"the hosts of {subject.target} together"
    return f"{subject.target} ({subject.host})" if subject.host else subject.target


def format_finding(finding: Finding, verdict: Verdict) -> str:
    """Return the case of `finding`, with its metric unless that is time."""
    name = "the mean of all cases"
    if finding.scope:
        name = format_factors(finding.scope, verdict.judged.figures.implied_factors)
    return name if finding.metric.name == "seconds" else f"{name} ({finding.metric.title})"


def format_curve(analysis: Analysis, curve: Curve) -> str:
    """Return the workload of a density curve."""
    return format_factors(curve.scope, analysis.figures.implied_factors)


def format_max_guests(curve: Curve, service_level: float) -> str:
    """Return the largest guest count of `curve` that meets `service_level`."""
    max_guests = curve.keeps(service_level)
    if max_guests is None:
        return "needs a lone guest"
    next_point = next((point for point in curve.points if point.guests > max_guests), None)
    return str(max_guests) if next_point and not next_point.set_aside else f"at least {max_guests}"


def format_isolation_case(latencies: Waits) -> str:
    """Return the case of `latencies`, without its workload and timing parameters."""
    return format_factors(latencies.scope, ("workload", "pause_ms", "timeout_ms"))
