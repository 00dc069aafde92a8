"""Plots of throughput and latency against the number of guests on a host."""

import collections
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...analysis.comparison import Analysis
from ...analysis.density import Curve
from ...analysis.isolation import Waits
from ...model.factors import format_factors
from ...model.metrics import METRICS
from ..blocks import Plot
from ..labels import format_curve, format_metric
from ..numbers import format_duration
from .style import WIDTH_INCHES, apply_style, format_legend_label, get_series_style, render_svg, shorten_label

_MAX_WORKLOADS = 12


def draw_density_curves(analysis: Analysis) -> list[Plot]:
    """Draw throughput and fairness, with a plot for each workload."""
    groups = collections.defaultdict(list)
    for curve in analysis.curves:
        groups[format_curve(analysis, curve)].append(curve)
    with apply_style():
        return [_draw_density(analysis, title, curves) for title, curves in list(groups.items())[:_MAX_WORKLOADS]]


def draw_latency_curves(analysis: Analysis) -> list[Plot]:
    """Draw the latency percentiles, with a plot for each workload and kind of neighbour."""
    groups = collections.defaultdict(list)
    for latencies in analysis.waits:
        groups[format_factors(latencies.scope, ("neighbours", "noise", "pause_ms", "timeout_ms"))].append(latencies)
    with apply_style():
        return [
            _draw_latencies(analysis, workload, cases, noise)
            for workload, cases in list(groups.items())[:_MAX_WORKLOADS]
            for noise in dict.fromkeys(case.scope["noise"] for case in cases if "noise" in case.scope)
        ]


def _create_panels(titles: list[str], x_label: str) -> tuple[Figure, list[Axes]]:
    figure = Figure((WIDTH_INCHES, 3.3))
    spacing = {"left": 0.07, "right": 0.985, "bottom": 0.15, "top": 0.76, "wspace": 0.27}
    panels = list(figure.subplots(1, len(titles), gridspec_kw=spacing, squeeze=False)[0])
    for axes, title in zip(panels, titles, strict=True):
        axes.set(title=shorten_label(title), xlabel=x_label)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
        axes.grid(color="#eeeeee")
    return figure, panels


def _render_with_legend(figure: Figure, legend: dict[str, Line2D], title: str) -> str:
    figure.legend(legend.values(), map(format_legend_label, legend), loc="upper right", ncols=6, frameon=False)
    figure.text(0.005, 0.88, shorten_label(title), fontweight="bold", fontsize=11)
    return render_svg(figure)


def _draw_density(analysis: Analysis, title: str, curves: list[Curve]) -> Plot:
    titles = [f"Each guest, {curves[0].unit}", f"In total, {curves[0].unit}", "Fairness"]
    figure, (guest_axes, total_axes, fairness_axes) = _create_panels(titles, "guests on the host")
    legend = {}
    for curve in curves:
        style = get_series_style(analysis.figures.targets.index(curve.target))
        _draw_throughput(guest_axes, curve, style, lambda guest_count: 1)
        legend[curve.target] = _draw_throughput(total_axes, curve, style, lambda guest_count: guest_count)
        fairness = {point.guests: point.fairness for point in curve.points if point.fairness and not point.set_aside}
        fairness_axes.plot(list(fairness), list(fairness.values()), **style)
    for axes in (guest_axes, total_axes):
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    has_fairness = any(point.fairness for point in curves[-1].points)
    min_fairness = min(0.9, fairness_axes.get_ylim()[0]) if has_fairness else 0
    fairness_axes.set(ylim=(min_fairness, 1.005), xlim=guest_axes.get_xlim())
    return Plot(_render_with_legend(figure, legend, title), "Dotted lines are each target's ideal.")


def _draw_throughput(axes: Axes, curve: Curve, style: dict[str, Any], get_scale: Callable[[float], float]) -> Line2D:
    """Draw `curve` and its ideal, multiplying the throughput per guest by `get_scale` of the guest count."""
    included = [point for point in curve.points if not point.set_aside]
    throughputs = [point.per_guest * get_scale(point.guests) for point in included]
    (line,) = axes.plot([point.guests for point in included], throughputs, **style)
    if curve.ideal(1):
        guest_counts = np.linspace(1, curve.points[-1].guests, 200)
        ideals = [(curve.ideal(count) or 0) * get_scale(count) for count in guest_counts]
        axes.plot(guest_counts, ideals, ":", color=style["color"], linewidth=1)
    for point in curve.points:
        if point.set_aside:
            position = (point.guests, point.per_guest * get_scale(point.guests))
            axes.plot(*position, **style, fillstyle="none")
            axes.annotate("set aside", position, (-4, 0), textcoords="offset points", ha="right", va="center", size=7)
    return line


def _draw_latencies(analysis: Analysis, workload: str, cases: list[Waits], noise: str | int) -> Plot:
    titles = [format_metric(METRICS[percentile.metric]) for percentile in cases[0].percentiles]
    figure, panels = _create_panels(titles, "neighbours")
    legend: dict[str, Line2D] = {}
    for target_index, target in enumerate(analysis.figures.targets):
        series = [case for case in cases if case.target == target and case.scope.get("noise", noise) == noise]
        neighbour_counts: list[Any] = [case.scope.get("neighbours", 0) for case in series]
        for percentile_index, axes in enumerate(panels):
            seconds = [case.percentiles[percentile_index].seconds for case in series]
            (legend[target],) = axes.plot(neighbour_counts, seconds, **get_series_style(target_index))
    for axes in panels:
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
        axes.yaxis.set_major_formatter(lambda value, _: format_duration(value))
    return Plot(_render_with_legend(figure, legend, f"{workload}, noise={noise}"), "The wait for a command.")
