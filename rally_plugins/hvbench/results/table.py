"""Measurements from CSV tables: one row a measurement."""

from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..model.directions import parse_metric_options
from ..model.measurements import MeasurementTable, RowKey
from ..model.metrics import METRICS, Metric, build_user_metric
from ..model.records import Case
from .tables.aggregation import compute_averages, get_plain_totals, sum_sheets
from .tables.columns import IDENTITY_COLUMNS, REPEAT_COLUMNS, STANDARD_METRICS
from .tables.density import MEAN_COLUMN, SPREAD, convert_to_rates, is_density_sheet
from .tables.number_formats import reject_ambiguous_numbers
from .tables.sheets import open_sheet
from .tables.statistic_columns import drop_statistic_columns
from .tables.sums import Sums


def _build_metrics(directions: dict[str, str]) -> dict[str, Metric]:
    """Return the standard metrics and those of --metric, whose `directions` are by name."""
    metrics = {SPREAD.name: SPREAD}
    for name in STANDARD_METRICS:
        # A table does not say who measured its CPU time.
        metrics[name] = replace(METRICS[name], source="table") if METRICS[name].source else METRICS[name]
    for name, direction in directions.items():
        if name in IDENTITY_COLUMNS:
            raise InputError(f"--metric {name}: that column identifies a measurement, so it cannot be a metric")
        if name not in STANDARD_METRICS:
            metrics[name] = build_user_metric(name, direction)
        elif direction:
            metrics[name] = replace(metrics[name], higher_is_better=direction == "higher", gated=True)
        else:
            metrics[name] = replace(metrics[name], gated=True)
    return metrics


def _list_row_keys(sums: Sums) -> list[RowKey]:
    fields = ["run", *sums.guests.columns[1:]]
    return [RowKey(**dict(zip(fields, map(str, levels), strict=True))) for levels in sums.guests.levels]


def _list_cases(sums: Sums) -> list[Case]:
    return [
        Case({name: level for name, level in zip(sums.cases.columns, levels, strict=True) if level != ""})
        for levels in sums.cases.levels
    ]


def read_tables(paths: list[Path], metric_options: list[str]) -> MeasurementTable:
    """Return the measurements in the CSV files `paths`. `metric_options` are the values of --metric."""
    directions = parse_metric_options(metric_options)
    metrics = _build_metrics(directions)
    # A file that is given twice must not count twice.
    sheets = [open_sheet(path, "target") for path in {path.resolve(): path for path in paths}.values()]
    is_density = MEAN_COLUMN not in metrics and all(map(is_density_sheet, sheets))
    value_columns = [*metrics, MEAN_COLUMN] if is_density else list(metrics)
    sheets, warnings = drop_statistic_columns(sheets, value_columns)
    factor_columns = {name for sheet in sheets for name in sheet.columns} - {*value_columns, *IDENTITY_COLUMNS}
    reject_ambiguous_numbers(sheets, value_columns, sorted(factor_columns))
    if is_density:
        sheets = [convert_to_rates(sheet) for sheet in sheets]

    columns = list(dict.fromkeys(column for sheet in sheets for column in sheet.columns))
    for name in directions:
        if name not in columns:
            raise InputError(f"--metric {name}: there is no such column; there are {', '.join(columns)}")
    has_repeats = any(name in columns for name in REPEAT_COLUMNS)
    sums = sum_sheets(sheets, columns, metrics, has_repeats)
    if not sums.guests.levels:
        raise InputError(f"{paths[0]} has no rows under its header")

    rows = _list_row_keys(sums)
    present_metrics = [metric for name, metric in metrics.items() if name in columns]
    values = {metric: compute_averages(sums, metric, has_repeats) for metric in present_metrics}
    spreads = values.pop(SPREAD, None)
    return MeasurementTable(
        list(dict.fromkeys(row.target for row in rows)),
        rows,
        _list_cases(sums),
        values,
        totals={} if has_repeats else {metric: get_plain_totals(sums, metric) for metric in present_metrics},
        spreads=spreads if is_density else None,
        warnings=warnings,
    )
