"""CSV for a spreadsheet: the JSON output's comparisons, with a column for each factor."""

import csv
import io

from ...analysis.comparison import Analysis
from ...formatting import sanitize_text
from .json import serialize_comparisons

_KEY_COLUMNS = ("target", "baseline", "metric", "scope")
_VALUE_COLUMNS = ("ratio", "low", "high", "n", "verdict", "value", "baseline_value", "unit", "source")


def render_csv(analysis: Analysis) -> str:
    """Return a row for each ratio."""
    factors = list(dict.fromkeys(name for case in analysis.figures.cases for name in case.factors))
    factor_columns = [f"factor_{name}" if name in _KEY_COLUMNS + _VALUE_COLUMNS else name for name in factors]
    rows: list[list[object]] = [[*_KEY_COLUMNS, *factor_columns, *_VALUE_COLUMNS]]
    for ratio, comparison in zip(analysis.ratios, serialize_comparisons(analysis), strict=True):
        keys = (ratio.target, analysis.baseline, ratio.metric.name, ratio.breadth)
        rows.append([*keys, *map(ratio.scope.get, factors), *map(comparison.get, _VALUE_COLUMNS)])
    return format_csv(rows)


def format_csv(rows: list[list[object]]) -> str:
    """Return `rows` as CSV in which no cell is a formula."""
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_escape_cell, row) for row in rows)
    return output.getvalue()


def _escape_cell(value: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    if not isinstance(value, str):
        return value
    text = sanitize_text(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
