"""Diagnostic plots of a factorial model."""

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from ...analysis.effects import Effects
from ..blocks import Plot
from .style import BASELINE_COLOUR, COLOURS, WIDTH_INCHES, apply_style, render_svg, select_quantile_indexes

_MAX_POINTS = 600


def draw_residuals(model: Effects) -> list[Plot]:
    """Draw a normal Q-Q plot and the residuals against the fitted values, unless the fit is exact."""
    if not model.error_percent:
        return []
    residuals = model.residuals
    indexes = select_quantile_indexes(residuals, _MAX_POINTS)
    normal_quantiles = ndtri((np.argsort(np.argsort(residuals))[indexes] + 0.5) / len(residuals))
    caption = "The model fits if the left is near its line and the right shows no pattern."
    if len(indexes) < len(residuals):
        caption += f" {len(indexes)} of {len(residuals):,} residuals are shown, evenly by rank."
    style = {"linestyle": "", "marker": "o", "markersize": 3, "color": COLOURS[1], "alpha": 0.6}
    with apply_style():
        figure = Figure((WIDTH_INCHES, 3.4))
        left, right = figure.subplots(1, 2, gridspec_kw={"left": 0.08, "right": 0.98, "bottom": 0.15, "wspace": 0.22})
        left.plot(normal_quantiles, residuals[indexes], **style)
        left.axline((0, 0), slope=residuals.std(), color=BASELINE_COLOUR, linewidth=1)
        left.set(title="Normal Q-Q plot", xlabel="normal quantile", ylabel="residual")
        right.plot(model.fitted[indexes], residuals[indexes], **style)
        right.axhline(0, color=BASELINE_COLOUR, linewidth=1)
        right.set(title="Residuals against fitted values", xlabel="fitted value", ylabel="residual")
        return [Plot(render_svg(figure), caption)]
