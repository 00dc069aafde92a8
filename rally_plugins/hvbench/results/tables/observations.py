"""Reads a CSV table for a factorial analysis."""

from pathlib import Path

import numpy as np
import polars as pl

from ...errors import InputError
from ...formatting import format_list
from ...model.observations import Observations
from .cells import build_number_parsers, find_first_cell
from .columns import REPEAT_COLUMNS, STANDARD_METRICS
from .number_formats import reject_ambiguous_numbers
from .sheets import open_sheet
from .sums import MAX_GUESTS, Numbering

_VALUE_COLUMN = " value"


def _number_rows(numbering: Numbering, frame: pl.DataFrame, path: Path) -> np.ndarray:
    new_spellings = numbering.find_new_spellings(frame)
    if len(numbering.levels) + len(new_spellings) > MAX_GUESTS:
        raise InputError(
            f"{path} has more than {MAX_GUESTS:,} combinations of {format_list(numbering.columns)}; "
            "is one of them a metric, a time stamp or a row's number?"
        )
    return numbering.assign_numbers(frame, new_spellings).astype(np.int32)


def _choose_unit_columns(repeat_columns: list[str], factor_names: list[str]) -> list[str]:
    # Guest 1 of one target is not guest 1 of another, but a round is shared.
    if "round" in repeat_columns:
        return ["round"]
    return [*repeat_columns, "target"] if "target" in factor_names else repeat_columns


def read_observations(path: Path, metric: str, factors: list[str]) -> Observations:
    """Return the values of the column `metric`. Unlike a comparison, this needs no target and takes values below 0."""
    sheet = open_sheet(path, metric)
    reject_ambiguous_numbers([sheet], [metric], factors=[])
    value = build_number_parsers(sheet, [metric])[metric]
    sheet.reject_long_rows(sheet.collect(sheet.rows.select(sheet.first_long_row)))
    location = find_first_cell(sheet, {metric: value.is_infinite()})
    if location:
        raise InputError(f"{path}, {location} is not a number")
    repeat_columns = [name for name in REPEAT_COLUMNS if name in sheet.columns and name not in factors]
    other_columns = (metric, *STANDARD_METRICS, *repeat_columns)
    factor_names = [name for name in sheet.columns if name in factors or name not in other_columns]
    combinations = Numbering(factor_names)
    units = Numbering(_choose_unit_columns(repeat_columns, factor_names))
    rows = sheet.rows.select(*factor_names, *repeat_columns, value.alias(_VALUE_COLUMN))
    batches = [(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))]
    for frame in sheet.iter_batches(rows.filter(pl.col(_VALUE_COLUMN).is_finite())):
        indices = _number_rows(combinations, frame, path), _number_rows(units, frame, path)
        batches.append((*indices, frame[_VALUE_COLUMN].to_numpy()))
    combination_indices, unit_indices, values = map(np.concatenate, zip(*batches, strict=True))
    return Observations(
        factor_names, list(combinations.levels), combination_indices, values, unit_indices if repeat_columns else None
    )
