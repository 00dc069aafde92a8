"""Keeps a table's columns of summary statistics, such as `stddev`, from being taken for factors."""

import re
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from ...errors import InputError
from .cells import EMPTY_CELLS, strip_decoration
from .sheets import Sheet

_DISPERSION_PATTERN = (
    r"(?:std?|standard)_?(?:dev(?:iation)?|err(?:or)?)|mdev|variance|std|sd|sem|cv|ci\d*(?:_low|_high)?"
)
_LOCATION_STATISTIC_PATTERN = r"min(?:imum)?|max(?:imum)?|mean|median|avg|average|p\d\d+(?:_\d+)?"
_QUANTITIES = ("s", "ms", "us", "ns", "pct", "time", "value", "lat", "latency", "bw", "iops", "rate", "rtt")


def _is_named_like(statistic_pattern: str, column: str, metrics: Collection[str]) -> bool:
    """Return whether `column` is the statistic alone or of a quantity: `max` or `seconds_max`, not `max_users`."""
    name = re.sub(r"[\W_]+", "_", column).strip("_")
    quantity = "|".join(map(re.escape, (*metrics, *_QUANTITIES)))
    return bool(re.fullmatch(rf"(?:(?:{quantity})_)*(?:{statistic_pattern})(?:_(?:{quantity}))*", name))


def _concatenate_rows(sheets: list[Sheet], columns: list[str]) -> pl.LazyFrame:
    frames = [
        sheet.rows.select(
            *(pl.col(name).str.strip_chars().str.to_lowercase() for name in columns if name in sheet.columns),
            pl.lit(index).alias(" file"),
        )
        for index, sheet in enumerate(sheets)
    ]
    return pl.concat(frames, how="diagonal").filter(pl.col("target") != "")


def drop_statistic_columns(sheets: list[Sheet], metrics: Collection[str]) -> tuple[list[Sheet], list[str]]:
    """Return `sheets` without their columns of statistics, and a warning for each column that is named like one.

    A column such as `max` is a factor if it holds text, or the same values on every target. Raise InputError for a
    statistic that alone distinguishes rows, since dropping it would merge them.
    """
    columns = list(dict.fromkeys(name for sheet in sheets for name in sheet.columns if name not in metrics))
    dispersions = [name for name in columns if _is_named_like(_DISPERSION_PATTERN, name, metrics)]
    locations = [name for name in columns if _is_named_like(_LOCATION_STATISTIC_PATTERN, name, metrics)]
    if not dispersions and not locations:
        return sheets, []
    rows = _concatenate_rows(sheets, columns)

    def is_true_for_all(frame: pl.LazyFrame, condition: pl.Expr) -> bool:
        return bool(sheets[0].collect(frame.select(condition.all())).item())

    target_count = sheets[0].collect(rows.select(pl.col("target").n_unique())).item()
    dropped_columns, warnings = [], []
    for name in dispersions + locations:
        if not is_true_for_all(
            rows, strip_decoration(name).str.contains(r"^[-+±]?[.,]?\d") | strip_decoration(name).is_in(EMPTY_CELLS)
        ):
            continue
        targets_by_value = rows.group_by(name).agg(pl.col("target").n_unique())
        if name in locations and is_true_for_all(targets_by_value, pl.col("target") == target_count):
            warnings.append(f"The column {name} is taken as a factor, since every target has the same values in it.")
            continue
        dropped_columns.append(name)
        warnings.append(
            f"The column {name} is ignored as a summary statistic, so it is neither compared nor gated. "
            f"Give --metric {name}:lower or {name}:higher for that, or rename it to make it a factor."
        )
    keys = [" file", *(name for name in columns if name not in dropped_columns)]
    for name in dropped_columns:
        if not is_true_for_all(rows.group_by(keys).agg(pl.col(name).n_unique()), pl.col(name) == 1):
            raise InputError(
                f"{sheets[0].path}: the column {name} is named like a summary statistic, and is the only column that "
                f"distinguishes some rows; delete it, give --metric {name}:lower, or rename it if it is a factor"
            )
    return [replace(s, columns=[name for name in s.columns if name not in dropped_columns]) for s in sheets], warnings
