"""The appearance and SVG output that all plots share."""

import io
import warnings
from contextlib import AbstractContextManager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ...formatting import sanitize_text

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
BASELINE_COLOUR = "#333333"
WIDTH_INCHES = 10.0
_MARKERS = "osD^vP<X>*"
_MAX_LABEL_LENGTH = 52


def apply_style() -> AbstractContextManager[None]:
    """Return the context in which to create and render a figure."""
    return matplotlib.rc_context(
        {
            "svg.fonttype": "none",
            "text.parse_math": False,
            "font.size": 9,
            "font.family": "sans-serif",
            "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": "#888888",
            "axes.titlesize": 10,
            "ytick.left": False,
        }
    )


def get_series_style(index: int) -> dict[str, Any]:
    """Return the arguments of `Axes.plot` for the target at `index`. Targets differ in marker as well as colour."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)], "markersize": 4.5}


def shorten_label(text: str) -> str:
    """Return `text` on one line, with an ellipsis in the middle if it is too long."""
    text = " ".join(sanitize_text(text).split())
    return text if len(text) <= _MAX_LABEL_LENGTH else f"{text[: _MAX_LABEL_LENGTH - 12]}…{text[-11:]}"


def format_legend_label(name: str) -> str:
    """Return `name` for a legend, from which matplotlib omits a label that starts with an underscore."""
    label = shorten_label(name)
    return f"\N{ZERO WIDTH SPACE}{label}" if name.startswith("_") else label


def select_quantile_indexes(values: np.ndarray, max_count: int) -> np.ndarray:
    """Return the indexes of at most `max_count` evenly spaced ranks of `values`, including both extremes."""
    ranks = np.unique(np.linspace(0, len(values) - 1, max_count).round().astype(int))
    return np.asarray(np.take(np.argsort(values), ranks))


def render_svg(figure: Figure) -> str:
    """Return `figure` as an `svg` element."""
    output = io.StringIO()
    with warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(output, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    document = output.getvalue()
    return document[document.index("<svg") :]
