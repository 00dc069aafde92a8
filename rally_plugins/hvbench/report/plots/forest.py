"""Forest plots: a labelled row for each case, on a logarithmic axis."""

import math
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...analysis.ratios import Ratio
from ...model.metrics import Metric
from ..numbers import RatioEstimate, format_measurement
from .style import BASELINE_COLOUR, WIDTH_INCHES, format_legend_label, get_series_style, render_svg, shorten_label

MAX_ROWS = 60
_ROW_INCHES = 0.21

type RatioRows = dict[str, dict[str, Ratio]]
"""Ratios by row label and then by target."""


def group_ratios(labelled_ratios: Iterable[tuple[str, Ratio]]) -> RatioRows:
    """Return the ratios by their label and target."""
    rows: RatioRows = {}
    for label, ratio in labelled_ratios:
        rows.setdefault(label, {})[ratio.target] = ratio
    return rows


def get_first_cell[Cell](row: Mapping[str, Cell]) -> Cell:
    """Return any target's cell of `row`, for a property that they share."""
    return next(iter(row.values()))


def compute_row_offset(index: int, series_count: int) -> float:
    """Return the vertical offset that separates the series at `index` from the others in its row."""
    return 0.7 * ((index + 0.5) / series_count - 0.5)


def set_ticks(axes: Axes, format_value: Callable[[float], str] = "{:g}×".format) -> None:
    """Set the ticks of a logarithmic x axis to suit its range."""
    low, high = axes.get_xlim()
    if high / low < 4:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,), numticks=7))
    axes.xaxis.set_major_formatter(lambda value, _: format_value(value))


class ForestPlot:
    """A grid of panels in which adjacent panels share their rows.

    The layout is computed here, since a layout engine would triple the drawing time.
    """

    def __init__(
        self, targets: list[str], label_groups: list[list[str]], panel_count: int, strip_count: int = 0
    ) -> None:
        """Create `panel_count` panels for each of `label_groups`, with rows high enough for `strip_count` strips."""
        self._targets = targets
        row_inches = _ROW_INCHES * max(1, len(targets) / 2, 0.7 * strip_count)
        heights = [row_inches * (len(labels) + 0.4) for labels in label_groups]
        top, gap, bottom = 0.35 + 0.25 * math.ceil((len(targets) + 1) / 4), 0.6, 0.45
        height = top + sum(heights) + gap * (len(label_groups) - 1) + bottom
        left = 0.25 + 0.068 * max(len(shorten_label(label)) for labels in label_groups for label in labels)
        spacing = {"left": left / WIDTH_INCHES, "right": 0.975, "top": 1 - top / height, "bottom": bottom / height}
        spacing |= {"wspace": 0.1, "hspace": gap * len(label_groups) / sum(heights)}
        self._figure = Figure((WIDTH_INCHES, height))
        self.panels = self._figure.subplots(
            len(label_groups), panel_count, squeeze=False, height_ratios=heights, gridspec_kw=spacing
        )
        self.legend: dict[str, Line2D] = {}
        for labels, panels in zip(label_groups, self.panels, strict=True):
            for axes in panels:
                axes.set(ylim=(len(labels) - 0.3, -0.7), xscale="log", yticks=[])
                axes.minorticks_off()
                axes.grid(axis="x", color="#e4e4e4")
                axes.hlines(range(len(labels)), 0, 1, "#f0f0f0", transform=axes.get_yaxis_transform(), zorder=0)
            transform = panels[0].get_yaxis_transform()
            for y, label in enumerate(labels):
                panels[0].text(-0.015, y, shorten_label(label), ha="right", va="center", transform=transform)

    def draw_ratios(self, axes: Axes, rows: Mapping[str, Mapping[str, RatioEstimate]], *limits: float) -> None:
        """Draw each target's ratios and intervals, on an axis that includes `limits`."""
        extent = [1 / 1.02, 1.02, *limits]
        for index, target in enumerate(self._targets):
            offset = compute_row_offset(index, len(self._targets))
            estimates = {y + offset: row[target] for y, row in enumerate(rows.values()) if target in row}
            ratios = [estimate.ratio for estimate in estimates.values()]
            lows = [estimate.low or estimate.ratio for estimate in estimates.values()]
            highs = [estimate.high or estimate.ratio for estimate in estimates.values()]
            style = get_series_style(index)
            axes.hlines(list(estimates), lows, highs, style["color"], linewidth=1.5)
            (self.legend[target],) = axes.plot(ratios, list(estimates), linestyle="", **style)
            # A few very wide intervals must not compress all the others.
            for low, ratio, high in zip(lows, ratios, highs, strict=True):
                extent += [max(low, ratio / 3), ratio, min(high, ratio * 3)]
        padding = (max(extent) / min(extent)) ** 0.04
        axes.set_xlim(min(extent) / padding, max(extent) * padding)
        axes.axvline(1, color=BASELINE_COLOUR, linewidth=1)
        set_ticks(axes)

    def draw_values(self, axes: Axes, rows: RatioRows, metric: Metric, baseline: str) -> None:
        """Draw the absolute values of `baseline` and of each target."""
        ys = range(len(rows))
        baseline_values = np.array([get_first_cell(row).baseline_value for row in rows.values()], dtype=float)
        (self.legend[baseline],) = axes.plot(
            baseline_values, ys, "o", color=BASELINE_COLOUR, markerfacecolor="white", markersize=7
        )
        for index, target in enumerate(self._targets):
            values = np.array([row[target].value if target in row else math.nan for row in rows.values()], dtype=float)
            offset = compute_row_offset(index, len(self._targets))
            axes.plot(values, [y + offset for y in ys], linestyle="", **get_series_style(index))
        set_ticks(axes, lambda value: format_measurement(metric, value).replace(".00 ", " ").replace(".0 ", " "))

    def draw_margin(self, axes: Axes, limits: list[float], label: str) -> None:
        """Draw a stepped line through each row's ratio in `limits`."""
        ys = [y + side for y in range(len(limits)) for side in (-0.5, 0.5)]
        (self.legend[label],) = axes.plot(np.repeat(limits, 2), ys, "--", color="#b3261e", linewidth=1)

    def render_svg(self) -> str:
        """Add the legend, and return the plot as an `svg` element."""
        labels = [format_legend_label(name) for name in self.legend]
        self._figure.legend(self.legend.values(), labels, loc="upper right", ncols=4, frameon=False)
        return render_svg(self._figure)
