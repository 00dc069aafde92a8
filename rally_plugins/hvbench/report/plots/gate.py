"""Plots of the gate's findings."""

from matplotlib import ticker
from matplotlib.figure import Figure

from ...analysis.comparison import Analysis
from ...analysis.gate.verdict import Finding, Verdict
from ..blocks import Plot
from ..selection import find_worst_hosts, select_extreme_rows
from .forest import MAX_ROWS, ForestPlot, get_first_cell, set_ticks
from .style import BASELINE_COLOUR, COLOURS, WIDTH_INCHES, apply_style, render_svg, shorten_label

_MIN_RANKED_HOSTS = 5
_OUTCOME_STYLES = frozendict(
    {"pass": (COLOURS[2], "o"), "inconclusive": (COLOURS[4], "s"), "regression": (COLOURS[0], "X")}
)


def draw_margins(analysis: Analysis, verdict: Verdict) -> list[Plot]:
    """Draw each case on its worst host, against its margin."""
    all_rows: dict[str, dict[str, Finding]] = {}
    for (target, label), pair in find_worst_hosts(verdict).items():
        all_rows.setdefault(label, {})[target] = pair.finding
    rows = select_extreme_rows(all_rows, MAX_ROWS // 2)
    if not rows:
        return []
    limits = [1 + get_first_cell(row).margin for row in rows.values()]
    # A large ratio compresses the margin into the line at 1, so a second panel magnifies it.
    needs_zoom = max(finding.ratio for row in rows.values() for finding in row.values()) > 2 * max(limits)
    selection = "Each case" if len(rows) == len(all_rows) else f"The {len(rows)} cases furthest from 1, each"
    caption = f"{selection} on its worst host, with a 95% interval. The gate's own bounds allow for its many looks."
    with apply_style():
        plot = ForestPlot(analysis.candidates, [list(rows)], 2 if needs_zoom else 1)
        for axes in plot.panels[0]:
            plot.draw_ratios(axes, rows, *limits)
            plot.draw_margin(axes, limits, "margin")
            axes.set_title(f"Ratio to {shorten_label(analysis.baseline)}; right is worse")
        if needs_zoom:
            max_ratio = max(*limits, 1.02) ** 4
            plot.panels[0][1].set(xlim=(1 / max_ratio, max_ratio), title="Close-up of the margin")
            set_ticks(plot.panels[0][1])
        return [Plot(plot.render_svg(), caption)]


def draw_host_ranking(analysis: Analysis, verdict: Verdict) -> list[Plot]:
    """Draw each host's mean ratio against its rank, if there are enough hosts."""
    ranked = [standing for standing in analysis.standings if standing.ratio]
    if len(ranked) < _MIN_RANKED_HOSTS:
        return []
    with apply_style():
        figure = Figure((WIDTH_INCHES, 3))
        axes = figure.subplots(gridspec_kw={"left": 0.08, "right": 0.98, "bottom": 0.16, "top": 0.94})
        for outcome, (colour, marker) in _OUTCOME_STYLES.items():
            points = [
                (rank, standing.ratio)
                for rank, standing in enumerate(ranked, 1)
                if verdict.outcome_for(standing.host) == outcome
            ]
            if points:
                axes.plot(*zip(*points, strict=True), marker, color=colour, markersize=5, label=outcome)
        axes.axhline(1, color=BASELINE_COLOUR, linewidth=1)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}×")
        axes.set_xlabel("rank, slowest first")
        axes.legend(frameon=False)
        return [Plot(render_svg(figure), "Each host's mean ratio over all cases. One case is enough for a regression.")]
