"""Forest plots of the candidates' ratios to the baseline."""

from ...analysis.comparison import Analysis
from ...model.factors import format_factors
from ...model.metrics import Metric
from ...model.records import Gate
from ..blocks import Plot
from ..labels import ALL_CASES, format_case, format_metric
from ..numbers import format_fraction
from ..selection import list_level_ratios, list_overall_ratios, list_ratio_metrics, select_extreme_rows
from ..sentences.summary import RATIO_DEFINITION
from .forest import MAX_ROWS, ForestPlot, RatioRows, get_first_cell, group_ratios
from .style import apply_style, shorten_label

_MAX_OVERVIEW_METRICS = 3
_MAX_CASE_METRICS = 4


def draw_overview(analysis: Analysis) -> list[Plot]:
    """Draw the ratios by the levels of the main factor, with a panel for each metric."""
    margin = (analysis.gate or Gate()).margin
    metrics = list_ratio_metrics(analysis)[:_MAX_OVERVIEW_METRICS]
    panel_rows = [_group_overview_ratios(analysis, metric) for metric in metrics]
    levels = {label: row for rows in reversed(panel_rows) for label, row in rows.items() if label != ALL_CASES}
    labels = [*select_extreme_rows(levels, MAX_ROWS), ALL_CASES]
    with apply_style():
        plot = ForestPlot(analysis.candidates, [labels], len(metrics))
        for axes, metric, rows in zip(plot.panels[0], metrics, panel_rows, strict=True):
            plot.draw_ratios(axes, {label: rows.get(label, {}) for label in labels}, 1 + margin)
            plot.draw_margin(axes, [1 + margin] * len(labels), f"{format_fraction(margin)} margin")
            axes.set(title=format_metric(metric), xlabel=f"over {shorten_label(analysis.baseline)}; right is worse")
        return [Plot(plot.render_svg(), RATIO_DEFINITION)]


def draw_cases(analysis: Analysis) -> list[Plot]:
    """Draw each case's values and ratios, with a plot for each metric that has a compared case."""
    plots = []
    for metric in list_ratio_metrics(analysis)[:_MAX_CASE_METRICS]:
        rows = group_ratios(
            (format_case(analysis, ratio), ratio)
            for target in analysis.candidates
            for ratio in analysis.select(target, "case", metric.name)
        )
        if rows:
            plots.append(_draw_metric_cases(analysis, metric, rows))
    return plots


def _group_overview_ratios(analysis: Analysis, metric: Metric) -> RatioRows:
    return group_ratios(
        (format_factors(ratio.scope) if ratio.scope else ALL_CASES, ratio)
        for target in analysis.candidates
        for ratio in list_level_ratios(analysis, target, metric.name) + list_overall_ratios(analysis, target)
        if ratio.metric == metric
    )


def _draw_metric_cases(analysis: Analysis, metric: Metric, all_rows: RatioRows) -> Plot:
    rows = select_extreme_rows(all_rows, max(10, MAX_ROWS // max(1, len(analysis.candidates) // 2)))
    rows_by_unit: dict[str, RatioRows] = {}
    for label, row in rows.items():
        rows_by_unit.setdefault(get_first_cell(row).unit, {})[label] = row
    heading = format_metric(metric)
    selection = "each case" if len(rows) == len(all_rows) else f"the {len(rows)} cases furthest from 1"
    with apply_style():
        plot = ForestPlot(analysis.candidates, [list(unit_rows) for unit_rows in rows_by_unit.values()], 2)
        for (left, right), (unit, unit_rows) in zip(plot.panels, rows_by_unit.items(), strict=True):
            plot.draw_values(left, unit_rows, metric, analysis.baseline)
            plot.draw_ratios(right, unit_rows)
            left.set_title(shorten_label(f"{heading} for each {unit}" if unit else heading))
            right.set_title(f"Ratio to {shorten_label(analysis.baseline)}, with its 95% interval")
        return Plot(plot.render_svg(), f"{heading}: {selection}. The scales are logarithmic.")
