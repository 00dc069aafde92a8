"""Each case's measurements and ratios."""

import collections
from collections.abc import Iterator

from ...analysis.comparison import Analysis
from ...analysis.ratios import Ratio
from ...model.metrics import Metric
from ..blocks import Blocks, Column, Figure, Heading, Restricted, Table, View, build_columns
from ..labels import format_case, format_metric
from ..numbers import NOT_MEASURED, format_estimate, format_measurement
from ..selection import list_ratio_metrics, select_extreme_rows
lazy from ..plots.ratios import draw_cases

_MAX_TOTAL_HTML_CASES = 1000
_RATIO_HEADING = "ratio (95% interval)"


def build_case_section(analysis: Analysis) -> Blocks:
    """Yield each candidate's cases: all of them in text, and those furthest from 1 in HTML."""
    if not analysis.compared:
        return
    yield Restricted(View.HTML, [Heading("Each case")])
    yield Figure(lambda: draw_cases(analysis))
    for target in analysis.compared:
        yield Restricted(View.HTML, _build_tables(analysis, target, _MAX_TOTAL_HTML_CASES // len(analysis.compared)))
        yield Restricted(View.FULL_TEXT, _build_tables(analysis, target, max_cases=None))


def _build_tables(analysis: Analysis, target: str, max_cases: int | None) -> Iterator[Table]:
    """Yield a table for the guests' own metrics, one for each telemetry source, and the time breakdown."""
    metrics_by_source = collections.defaultdict(list)
    for metric in analysis.figures.values:
        if not metric.part:
            source = "" if metric.source in ("guest", "table") else metric.source
            metrics_by_source[source].append(metric)
    title = f"Each case: {target} and {analysis.baseline}"
    for source, metrics in metrics_by_source.items():
        source_title = f"{title}, from {source}" if source else title
        yield _build_metric_table(analysis, target, source_title, metrics, max_cases)
    yield _build_breakdown_table(analysis, target, f"{title}, time split", max_cases)


def _format_values(ratio: Ratio | None) -> list[str]:
    if ratio is None:
        return [NOT_MEASURED, NOT_MEASURED]
    return [format_measurement(ratio.metric, value) for value in (ratio.baseline_value, ratio.value)]


def _build_metric_table(
    analysis: Analysis, target: str, title: str, metrics: list[Metric], max_cases: int | None
) -> Table:
    ratio_metrics = list_ratio_metrics(analysis)
    cases: dict[tuple[str, str], dict[Metric, Ratio]] = collections.defaultdict(dict)
    for ratio in analysis.select(target, "case"):
        if ratio.metric in metrics:
            cases[format_case(analysis, ratio), ratio.unit][ratio.metric] = ratio
    has_units = any(unit for _, unit in cases)
    columns = build_columns("Case", "For each") if has_units else build_columns("Case")
    text_column_count = len(columns)
    for metric in metrics:
        columns += build_columns(analysis.baseline, target, group=format_metric(metric))
        if metric in ratio_metrics:
            columns.append(Column(_RATIO_HEADING, format_metric(metric)))
    rows = []
    for (label, unit), ratios in select_extreme_rows(cases, max_cases or len(cases)).items():
        row = [label, unit] if has_units else [label]
        for metric in metrics:
            row += _format_values(ratios.get(metric))
            if metric in ratio_metrics:
                row.append(format_estimate(ratios.get(metric)))
        rows.append(row)
    note = ""
    if len(rows) < len(cases):
        note = f"These are the {len(rows)} of {len(cases)} furthest from 1; the CSV has all."
    return Table(title, columns, rows, text_column_count, note)


def _build_breakdown_table(analysis: Analysis, target: str, title: str, max_cases: int | None) -> Table:
    cases: dict[str, dict[Metric, Ratio]] = collections.defaultdict(dict)
    for ratio in analysis.select(target, "case"):
        if ratio.metric.part:
            cases[format_case(analysis, ratio)][ratio.metric] = ratio
    # A case has a row for each part, so fewer cases fit.
    selected = select_extreme_rows(cases, max(1, max_cases // 4) if max_cases else len(cases))
    rows = [
        [label, format_metric(metric), *_format_values(ratio), format_estimate(ratio)]
        for label, ratios in selected.items()
        for metric, ratio in ratios.items()
    ]
    note = ""
    if len(selected) < len(cases):
        note = f"These are the {len(selected)} cases of {len(cases)} furthest from 1."
    return Table(title, build_columns("Case", "Part", analysis.baseline, target, _RATIO_HEADING), rows, 2, note)
