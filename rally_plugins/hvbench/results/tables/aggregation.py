"""Averages the rows of CSV tables for each guest and case."""

import itertools

import numpy as np
import polars as pl

from ...errors import InputError
from ...model.metrics import UNUSABLE, Metric
from .cells import build_number_parsers, has_decorated_number, parse_plain_number
from .columns import IDENTITY_COLUMNS, STANDARD_METRICS
from .sheets import LINE_COLUMN, Sheet
from .sums import Sums

_MAX_BATCH_COUNT = 4


class _DecoratedNumberError(Exception):
    """A cell is not a plain number, so the tables must be read again with every spelling allowed."""


def _build_aggregations(metrics: list[Metric], has_repeats: bool) -> dict[str, pl.Expr]:
    """Return each metric's sum on the scale that it is averaged on, and how many cells are behind it."""
    aggregations = {" rows": pl.len()}
    for metric in metrics:
        value = pl.col(f" value {metric.name}")
        is_usable = (value.is_finite() & (value > 0)).fill_null(False)
        if has_repeats:
            scaled_value = 1 / value if metric.higher_is_better else value
        else:
            scaled_value = value.log()
            aggregations[f" plain {metric.name}"] = pl.when(is_usable).then(value).sum()
        aggregations[f" sum {metric.name}"] = pl.when(is_usable).then(scaled_value).sum()
        aggregations[f" usable {metric.name}"] = is_usable.sum()
        aggregations[f" present {metric.name}"] = value.count()
    return aggregations


def _is_filled(column: str) -> pl.Expr:
    return pl.col(column).str.strip_chars().fill_null("") != ""


class _IdentityChecker:
    """Refuses a row that lacks the guest, host or round that others have: it would be taken for one more."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._first_empty_lines: dict[str, int] = {}
        self._required_columns = {"target"}

    def check_frame(self, frame: pl.DataFrame) -> None:
        for column in IDENTITY_COLUMNS:
            if column not in self._sheet.columns:
                continue
            empty_lines = frame.select(pl.col(LINE_COLUMN).filter(~_is_filled(column))).to_series()
            if len(empty_lines):
                self._first_empty_lines.setdefault(column, empty_lines[0])
            if len(empty_lines) < len(frame):
                self._required_columns.add(column)
            if column in self._required_columns and column in self._first_empty_lines:
                line = self._first_empty_lines[column]
                raise InputError(f"{self._sheet.path}, row {line}: the column {column} is empty")


def _add_sheet(sums: Sums, sheet: Sheet, run_id: str, metrics: list[Metric], has_repeats: bool, is_plain: bool) -> None:
    """Add the rows of `sheet` to `sums`. With `is_plain`, raise _DecoratedNumberError at any other number."""
    names = [metric.name for metric in metrics]
    key_columns = [column for column in sheet.columns if column not in names]
    is_plain = is_plain and sheet.separator == ","
    parsers = {name: parse_plain_number(name) for name in names} if is_plain else build_number_parsers(sheet, names)
    values = [parser.alias(f" value {name}") for name, parser in parsers.items()]
    aggregations = _build_aggregations(metrics, has_repeats)
    checks = pl.col(LINE_COLUMN).min(), sheet.first_long_row, has_decorated_number(names).alias(" decorated")
    is_nonempty = pl.any_horizontal(*(pl.col(f" present {name}") > 0 for name in names), *map(_is_filled, key_columns))
    identity_checker = _IdentityChecker(sheet)
    batch_iterator, batch_count = sheet.iter_batches(sheet.rows), 1
    while batches := list(itertools.islice(batch_iterator, batch_count)):
        groups = pl.concat(batches).lazy().with_columns(values).group_by(key_columns)
        frame = sheet.collect(groups.agg(*checks, **aggregations))
        # Groups cost time and memory, so more rows are taken at once while they fall into few.
        batch_count = min(_MAX_BATCH_COUNT, sum(map(len, batches)) // max(len(frame), 1))
        if is_plain and frame[" decorated"].any():
            raise _DecoratedNumberError
        sheet.reject_long_rows(frame)
        frame = frame.filter(is_nonempty).sort(LINE_COLUMN)
        identity_checker.check_frame(frame)
        sums.add_frame(frame.with_columns(pl.lit(run_id).alias(" file")), list(aggregations))


def sum_sheets(sheets: list[Sheet], columns: list[str], metrics: dict[str, Metric], has_repeats: bool) -> Sums:
    """Return the sums of `sheets`, whose columns together are `columns`. Tables of plain numbers are read once."""
    identity_columns = [name for name in IDENTITY_COLUMNS if name in columns]
    factor_columns = [name for name in columns if name not in metrics and name not in IDENTITY_COLUMNS]

    def read_sums(is_plain: bool) -> Sums:
        sums = Sums([" file", *identity_columns], factor_columns)
        for index, sheet in enumerate(sheets):
            sheet_metrics = [metrics[name] for name in sheet.columns if name in metrics]
            if not sheet_metrics:
                raise InputError(
                    f"{sheet.path} has none of the metrics {', '.join(STANDARD_METRICS)}; "
                    "name its own with --metric NAME:higher or --metric NAME:lower"
                )
            # Round 1 of one file is not round 1 of another.
            _add_sheet(sums, sheet, str(index) if has_repeats else "0", sheet_metrics, has_repeats, is_plain)
        return sums

    try:
        return read_sums(is_plain=True)
    except _DecoratedNumberError:
        # The second reading starts outside this block, whose traceback holds the first one's sums.
        pass
    return read_sums(is_plain=False)


def compute_averages(sums: Sums, metric: Metric, has_repeats: bool) -> np.ndarray:
    """Return each guest's mean for each case: arithmetic for costs, harmonic for rates, geometric with no repeats."""
    usable_counts = sums[f" usable {metric.name}"]
    with np.errstate(all="ignore"):
        values = sums[f" sum {metric.name}"] / usable_counts
        if not has_repeats:
            values = np.exp(values)
        elif metric.higher_is_better:
            values = 1 / values
    # An empty cell is a gap only in a case that has this metric elsewhere.
    values[(sums[" rows"] > usable_counts) & sums[f" present {metric.name}"].any(0)] = UNUSABLE
    return np.asarray(values)


def get_plain_totals(sums: Sums, metric: Metric) -> tuple[np.ndarray, np.ndarray]:
    """Return the plain sum and the number of the usable values in each cell, for a table with no repeats."""
    return sums[f" plain {metric.name}"], sums[f" usable {metric.name}"]
