"""The evidence for the gate's verdict."""

from ...analysis.comparison import Analysis
from ...analysis.gate.verdict import SEVERITY, Verdict
from ...analysis.ranking import Standing
from ...formatting import format_list
from ..blocks import Blocks, BulletList, Figure, Heading, Paragraph, Restricted, Table, View, build_columns
from ..labels import format_finding, format_host
from ..numbers import format_estimate, format_fraction, format_ratio
from ..selection import find_worst_hosts, sort_findings
from ..sentences.summary import describe_noise, list_conclusions
from ..sentences.verdict_notes import list_verdict_notes
from .noise import build_noise_blocks
lazy from ..plots.gate import draw_host_ranking, draw_margins

_BASIS_LABELS = frozendict(
    {"itself": "the same host", "class": "hosts of its class", "any": "all baseline guests", "none": "nothing"}
)


def build_gate_section(analysis: Analysis) -> Blocks:
    """Yield the verdict's notes, and its results by host and by case."""
    verdict = analysis.verdict
    if verdict is None:
        return
    yield Figure(lambda: draw_margins(analysis, verdict))
    yield BulletList(list_verdict_notes(analysis, verdict))
    yield Restricted(View.TEXT, map(Paragraph, describe_noise(analysis)))
    yield Figure(lambda: draw_host_ranking(analysis, verdict))
    unmeasured_rows = [[target, host, reason] for (target, host), reason in verdict.unmeasured.items()]
    yield Table("Hosts that could not be measured", build_columns("Target", "Host", "Why"), unmeasured_rows, 3)
    if any(host.subject.host for host in verdict.hosts):
        yield _build_host_table(analysis, verdict)
    yield _build_margin_table(verdict)
    yield from build_noise_blocks(analysis)
    if analysis.compared:
        yield Restricted(View.HTML, _build_conclusion_blocks(analysis))


def _build_conclusion_blocks(analysis: Analysis) -> Blocks:
    yield Heading("The targets as a whole")
    yield from map(Paragraph, list_conclusions(analysis))


def _build_host_table(analysis: Analysis, verdict: Verdict) -> Table:
    ranked = sorted(analysis.standings, key=lambda standing: -SEVERITY.index(verdict.outcome_for(standing.host)))
    columns = build_columns(
        "Target", "Host", "Verdict", "Compared with", "Version", "Worst case", "Mean", "Other instances", "Guests"
    )
    rows = [_build_host_row(analysis, verdict, standing) for standing in ranked]
    return Table("Each host, worst first", columns, rows, 6)


def _build_host_row(analysis: Analysis, verdict: Verdict, standing: Standing) -> list[str]:
    host = standing.host
    guests = [analysis.figures.guests[index].guest for index in host.subject.rows] if analysis.figures.guests else []
    outcome = verdict.outcome_for(host)
    worst_case = ""
    if host.findings:
        worst = sort_findings(host.findings)[0]
        worst_case = f"{format_finding(worst, verdict)}, {format_ratio(worst.ratio)}×"
    return [
        host.subject.target,
        host.subject.host,
        f"{outcome}, outlier" if standing.outlier else outcome,
        _BASIS_LABELS[host.subject.basis],
        format_list(dict.fromkeys(guest.host_facts.get("hypervisor version", "") for guest in guests)),
        worst_case,
        f"{format_ratio(standing.ratio)}×" if standing.ratio else "",
        str(max((guest.neighbours for guest in guests if guest.neighbours is not None), default="")),
        str(len(host.subject.rows)),
    ]


def _build_margin_table(verdict: Verdict) -> Table:
    ranked = sorted(find_worst_hosts(verdict).values(), key=lambda pair: -SEVERITY.index(pair.finding.outcome))
    rows = [
        [
            format_finding(finding, verdict),
            format_host(host),
            finding.outcome,
            format_estimate(finding),
            format_fraction(finding.margin),
            str(finding.n),
        ]
        for host, finding in ranked
    ]
    columns = build_columns("Case", "Worst on", "By the numbers", "Ratio (95% interval)", "Margin", "n")
    note = ""
    if verdict.sequential and verdict.outcome == "regression":
        note = "A host gets no more rounds after its first regression, so its other cases may be left undecided."
    return Table("Each case against its margin", columns, rows, 3, note)
