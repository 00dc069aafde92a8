"""Refuses tables in which a separator that may be a decimal mark or a thousands separator changes a ratio."""

import collections
import math
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from ...errors import InputError
from ...model.factors import normalize_level
from .cells import AMBIGUITY_REMEDY, has_proven_decimal_mark, strip_decoration
from .sheets import LINE_COLUMN, Sheet

# Exporters pair these cell separators with these decimal marks. Tabs and bars imply none.
_CONVENTIONAL_MARKS = frozendict({",": ".", ";": ","})
_INTEGER_PATTERN = r"^[1-9]\d*$"
_THREE_DIGIT_GROUP_PATTERN = r"^[1-9]\d{0,2}[.,]\d{3}$"
# An integer that is this many times a cell's fractional reading is as near to its other reading, on a log scale.
_EQUIDISTANT_RATIO = math.sqrt(1000)
# With no convention, only an integer near the fractional reading supports that reading, as 12 does 12.002.
_MAX_RATIO_WITHOUT_CONVENTION = 3


@dataclass(frozen=True)
class _Cell:
    """A cell like `990` or like `1.200`. `value` reads its separator as a decimal mark."""

    sheet: Sheet
    line: int
    text: str
    value: float


def _list_extreme_cells(
    sheet: Sheet, metric: str, factors: list[str], pattern: str
) -> Iterator[tuple[frozenset[object], _Cell]]:
    """Yield each case's smallest and largest cell of `metric` that matches `pattern`."""
    value = strip_decoration(metric).str.replace(",", ".", literal=True).cast(pl.Float64)
    cell = pl.struct(line=LINE_COLUMN, text=strip_decoration(metric), value=value)
    names = [name for name in factors if name in sheet.columns]
    rows = sheet.rows.filter(strip_decoration(metric).str.contains(pattern)).group_by(pl.lit(0).alias(" all"), *names)
    extremes = rows.agg(cell.get(value.arg_min()).alias(" min"), cell.get(value.arg_max()).alias(" max"))
    for row in sheet.collect(extremes).iter_rows(named=True):
        # With no factors, even an empty selection gives a row.
        if row[" min"] is None:
            continue
        case = frozenset((name, normalize_level(row[name])) for name in names if (row[name] or "").strip())
        yield case, _Cell(sheet, **row[" min"])
        yield case, _Cell(sheet, **row[" max"])


def _is_ambiguous(cell: _Cell, integer: float) -> bool:
    convention = _CONVENTIONAL_MARKS.get(cell.sheet.separator)
    if convention is None:
        return integer > _MAX_RATIO_WITHOUT_CONVENTION * cell.value
    is_read_as_fraction = convention in cell.text
    return is_read_as_fraction == (integer > _EQUIDISTANT_RATIO * cell.value)


def _find_ambiguity(sheets: list[Sheet], unproven_sheets: list[Sheet], metric: str, factors: list[str]) -> str | None:
    """Return a description of the first cell that is ambiguous beside an integer of its case."""
    integers_by_case = collections.defaultdict(list)
    for sheet in sheets:
        if metric in sheet.columns:
            for case, cell in _list_extreme_cells(sheet, metric, factors, _INTEGER_PATTERN):
                integers_by_case[case].append(cell.value)
    for sheet in unproven_sheets:
        if not integers_by_case or metric not in sheet.columns:
            continue
        for case, cell in _list_extreme_cells(sheet, metric, factors, _THREE_DIGIT_GROUP_PATTERN):
            for integer in integers_by_case[case]:
                if _is_ambiguous(cell, integer):
                    location = f"{sheet.path}, row {cell.line}, column {metric}"
                    return f"{location}: {cell.text!r} could be a whole number or a fraction, beside {integer:g}"
    return None


def reject_ambiguous_numbers(sheets: list[Sheet], metrics: list[str], factors: list[str]) -> None:
    """Raise InputError if one case has `1.200` beside `990`, and no cell of that file shows its decimal mark.

    Where every value of a case has the separator, both readings give the same ratio, and the table is read.
    """
    unproven_sheets = [sheet for sheet in sheets if not has_proven_decimal_mark(sheet, metrics)]
    if not unproven_sheets:
        return
    for metric in metrics:
        # Grouping a large table by case is slow, so the whole column is checked first.
        if _find_ambiguity(sheets, unproven_sheets, metric, factors=[]) is None:
            continue
        ambiguity = _find_ambiguity(sheets, unproven_sheets, metric, factors)
        if ambiguity:
            raise InputError(f"{ambiguity}; {AMBIGUITY_REMEDY}")
