"""Strip plots of the raw samples behind the ratios."""

import collections
import math
from functools import cached_property

import numpy as np

from ...analysis.comparison import Analysis
from ...model.measurements import iter_measured_cases
from ..blocks import Plot
from ..labels import format_case
from ..selection import select_extreme_rows
from .forest import ForestPlot, RatioRows, compute_row_offset, get_first_cell, group_ratios, set_ticks
from .style import BASELINE_COLOUR, apply_style, get_series_style, select_quantile_indexes

# These limit the size of the page, whatever the size of the run.
_MAX_TOTAL_STRIPS = 400
_MAX_CASES = 24
_MAX_SAMPLES_PER_STRIP = 40


class SamplePlotter:
    """Draws each cipher's samples, which it collects once for all ciphers."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._targets = [*analysis.compared, analysis.baseline]

    def draw_samples(self, algorithm: str | int) -> list[Plot]:
        """Draw the samples of `algorithm` relative to the baseline's mean, if it has any."""
        analysis = self._analysis
        metric = analysis.ratios[0].metric
        all_rows = group_ratios(
            (format_case(analysis, ratio), ratio)
            for target in analysis.compared
            for ratio in analysis.select(target, "case", metric.name)
            if ratio.scope.get("algorithm") == algorithm
        )
        max_cases = min(_MAX_CASES, _MAX_TOTAL_STRIPS // (len(analysis.answers.ciphers) * len(self._targets)))
        rows = select_extreme_rows(all_rows, max_cases)
        if not (rows and self._samples):
            return []
        selection = "" if len(rows) == len(all_rows) else f", for the {len(rows)} cases furthest from 1"
        caption = (
            f"Raw samples of {metric.title}, over that of {analysis.baseline}{selection}. The mark is the median. "
            f"A strip shows up to {_MAX_SAMPLES_PER_STRIP}, evenly by rank, with both extremes."
        )
        with apply_style():
            plot = ForestPlot(analysis.candidates, [list(rows)], 1, len(self._targets))
            for target in self._targets:
                self._draw_strips(plot, rows, target)
            set_ticks(plot.panels[0][0])
            return [Plot(plot.render_svg(), caption)]

    @cached_property
    def _samples(self) -> dict[tuple[object, str], list[float]]:
        """By case key and target: each slice's time per unit of work, or for a table each guest's value."""
        analysis = self._analysis
        measurements = analysis.figures
        samples: dict[tuple[object, str], list[float]] = collections.defaultdict(list)
        for guest, run, _ in measurements.guests:
            for case, _, case_samples in iter_measured_cases(run, guest):
                samples[case.key, guest.target] += [sample.seconds / sample.work for sample in case_samples]
        if not analysis.runs and measurements.has_repeats:
            values = measurements.values[analysis.ratios[0].metric]
            for target in measurements.targets:
                for case, column in zip(measurements.cases, values[measurements.list_rows(target)].T, strict=True):
                    samples[case.key, target] = column[column > 0].tolist()
        return samples

    def _draw_strips(self, plot: ForestPlot, rows: RatioRows, target: str) -> None:
        index = self._targets.index(target)
        style = get_series_style(index)
        if target == self._analysis.baseline:
            style["color"] = BASELINE_COLOUR
        half_height = 0.3 / len(self._targets)
        # One line with NaN between its segments makes a much smaller SVG than a line for each sample.
        xs, ys, medians = [], [], []
        for row_index, row in enumerate(rows.values()):
            ratio = get_first_cell(row)
            samples = self._samples[frozenset(ratio.scope.items()), target]
            if not samples or ratio.baseline_value is None:
                continue
            values = np.array(samples) / ratio.baseline_value
            y = row_index + compute_row_offset(index, len(self._targets))
            for value in values[select_quantile_indexes(values, _MAX_SAMPLES_PER_STRIP)]:
                xs += [value, value, math.nan]
                ys += [y - half_height, y + half_height, math.nan]
            medians.append((np.median(values), y))
        axes = plot.panels[0][0]
        axes.plot(xs, ys, color=style["color"], linewidth=0.7, alpha=0.7)
        (plot.legend[target],) = axes.plot(*np.reshape(medians, (-1, 2)).T, linestyle="", fillstyle="none", **style)
