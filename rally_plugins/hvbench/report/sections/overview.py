"""Each candidate's ratios to the baseline, by the levels of the main factor."""

import collections
from dataclasses import replace

from ...analysis.comparison import Analysis
from ...analysis.ratios import Ratio
from ...model.factors import format_factors
from ...model.metrics import Metric
from ..blocks import Blocks, BulletList, Column, Figure, Restricted, SideBySide, Table, View, build_columns
from ..labels import ALL_CASES, format_metric
from ..numbers import NOT_MEASURED, format_estimate
from ..selection import list_level_ratios, list_overall_ratios, list_ratio_metrics
from ..sentences.summary import list_likely_causes
from .cipher_tables import build_best_target_table, build_formula_table
from .noise import build_noise_blocks
lazy from ..plots.ratios import draw_overview

_MAX_TOTAL_HTML_ROWS = 2000
_MAX_CIPHER_HTML_ROWS = 100


def build_overview_section(analysis: Analysis) -> Blocks:
    """Yield the summary ratios, and the likely causes and the noise unless the gate's section has them."""
    if analysis.compared:
        yield Figure(lambda: draw_overview(analysis))
    if not analysis.verdict:
        yield BulletList(list_likely_causes(analysis))
        yield from build_noise_blocks(analysis)
    if analysis.compared:
        yield Restricted(View.HTML if analysis.verdict else View.ALL, _build_ratio_blocks(analysis))
        yield Restricted(View.DETAIL, _build_formula_blocks(analysis))


def _build_ratio_blocks(analysis: Analysis) -> Blocks:
    tables = [_build_ratio_table(analysis, target) for target in analysis.compared]
    yield SideBySide([*tables, replace(build_best_target_table(analysis), max_html_rows=_MAX_CIPHER_HTML_ROWS)])


def _build_formula_blocks(analysis: Analysis) -> Blocks:
    yield build_formula_table(analysis)


def _build_ratio_table(analysis: Analysis, target: str) -> Table:
    metrics = list_ratio_metrics(analysis)
    columns = [Column("Cases")]
    ratios_by_label: dict[str, dict[Metric, Ratio]] = collections.defaultdict(dict)
    for metric in metrics:
        columns += build_columns("ratio (95% interval)", "", group=format_metric(metric))
        for ratio in list_level_ratios(analysis, target, metric.name):
            ratios_by_label[format_factors(ratio.scope)][metric] = ratio
    ratios_by_label[ALL_CASES] = {ratio.metric: ratio for ratio in list_overall_ratios(analysis, target)}
    rows = [
        [label, *(cell for metric in metrics for cell in _format_ratio_cells(ratios.get(metric)))]
        for label, ratios in ratios_by_label.items()
    ]
    max_rows = _MAX_TOTAL_HTML_ROWS // len(analysis.compared)
    return Table(f"{target} over {analysis.baseline}", columns, rows, max_html_rows=max_rows)


def _format_ratio_cells(ratio: Ratio | None) -> list[str]:
    if ratio is None:
        return [NOT_MEASURED, ""]
    above, below = ("worse", "better") if ratio.metric.has_direction else ("higher", "lower")
    return [format_estimate(ratio), {1: above, -1: below, 0: ""}[ratio.direction]]
