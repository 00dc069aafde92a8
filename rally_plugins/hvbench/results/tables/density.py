"""Reads a density table as studies publish it: `mean_per_guest` in each row's own `unit`, a rate or seconds."""

from dataclasses import replace

import polars as pl

from ...errors import InputError
from ...model.metrics import Metric
from .cells import build_number_parsers, find_first_cell
from .sheets import Sheet

MEAN_COLUMN = "mean_per_guest"
SPREAD = Metric("stdev_between_guests", "")


def is_density_sheet(sheet: Sheet) -> bool:
    """Return whether `sheet` has the columns of a published density table."""
    return MEAN_COLUMN in sheet.columns and "unit" in sheet.columns


def convert_to_rates(sheet: Sheet) -> Sheet:
    """Return `sheet` with its means as `ops_per_s`, and its deviations relative to them."""
    value_columns = [name for name in (MEAN_COLUMN, SPREAD.name) if name in sheet.columns]
    values, unit = build_number_parsers(sheet, value_columns), pl.col("unit").str.strip_chars()
    is_time = unit.str.to_lowercase().is_in(["s", "sec", "seconds"])
    is_rate = unit.str.to_lowercase().str.ends_with("/s")
    location = find_first_cell(sheet, {"unit": ~is_time & ~is_rate & (unit != "")})
    if location:
        raise InputError(f"{sheet.path}, {location} is neither s nor a rate such as MB/s")
    mean = values[MEAN_COLUMN]
    converted_columns = {
        "ops_per_s": pl.when(is_time).then(1 / mean).otherwise(mean),
        # A value of 0 would be taken as unusable.
        SPREAD.name: values.get(SPREAD.name, pl.lit(None)) / mean + 1e-12,
        "unit": pl.when(is_time).then(pl.lit("runs/s")).otherwise(unit),
    }
    rows = sheet.rows.with_columns(**{name: column.cast(pl.String) for name, column in converted_columns.items()})
    columns = [name for name in sheet.columns if name not in value_columns] + ["ops_per_s", SPREAD.name]
    return replace(sheet, separator=",", columns=columns, rows=rows)
