"""The tables of the encryption studies."""

import collections
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...analysis.comparison import Analysis
from ...analysis.studies.answers import CipherAnswers
from ...formatting import format_list
from ...model.factors import format_factors
from ...model.metrics import Metric
from ..blocks import Column, Table, build_columns
from ..labels import format_metric
from ..numbers import format_estimate, format_measurement, format_significant
from ..selection import list_overall_ratios, list_ratio_metrics

_MAX_TARGET_COLUMNS = 3
_FORMULA_NOTE = (
    "The studies average each cipher's cases, then the ciphers, and take (target - baseline) / baseline. The slowest "
    "cases decide that figure, and it has no interval. Ours is a geometric mean, in which every case counts alike."
)


class _Cell(NamedTuple):
    row_labels: tuple[str, ...]
    metric_name: str
    target: str
    """Empty if the value is not of one target."""
    text: str


def iter_best_targets(analysis: Analysis, cipher: CipherAnswers) -> Iterator[tuple[Metric, str]]:
    """Yield each metric with the name of the target that is best for `cipher`, or a description of the tie."""
    metrics = _index_metrics(analysis)
    ratio_metrics = list_ratio_metrics(analysis)
    for best in cipher.suits:
        metric = metrics[best.metric]
        if metric not in ratio_metrics:
            continue
        if best.target:
            yield metric, best.target
        elif len(best.leaders) <= len(analysis.compared):
            yield metric, f"no difference shown between {format_list(best.leaders)}"
        else:
            yield metric, "no difference shown"


def build_best_target_table(analysis: Analysis) -> Table:
    """Return the best target by cipher and metric."""
    cells = [
        _Cell((str(cipher.algorithm),), metric.name, "", text)
        for cipher in analysis.answers.ciphers
        for metric, text in iter_best_targets(analysis, cipher)
    ]
    table = _build_pivot_table(analysis, "Which target suits each cipher", ("Cipher",), cells)
    return replace(table, text_column_count=len(table.columns))


def build_formula_table(analysis: Analysis) -> Table:
    """Return the published studies' overall percentages beside hvbench's ratio."""
    rows = [
        [
            format_metric(ratio.metric),
            headline.target,
            *(f"{percent:+.2f}%" for percent in (headline.encrypt, headline.decrypt, headline.mean)),
            format_estimate(ratio),
        ]
        for headline in analysis.answers.headlines
        for ratio in list_overall_ratios(analysis, headline.target)
        if ratio.metric.name == headline.metric
    ]
    columns = [
        *build_columns("Metric", "Target"),
        *build_columns("encrypt", "decrypt", "mean", group="The studies' formula"),
        Column("ratio (95% interval)", "Ours"),
    ]
    return Table(f"The headline, over {analysis.baseline}", columns, rows, 2, _FORMULA_NOTE)


def build_statistics_tables(analysis: Analysis, ciphers: list[CipherAnswers]) -> list[Table]:
    """Return the dispersion, correlation and factor tables of `ciphers`."""
    # An empty label omits the column, which a table of one cipher does not need.
    labelled = [(str(cipher.algorithm) if len(ciphers) > 1 else "", cipher) for cipher in ciphers]
    return [
        _build_dispersion_table(analysis, labelled),
        _build_correlation_table(analysis, labelled),
        _build_factor_table(analysis, labelled),
    ]


def build_cpu_cost_table(analysis: Analysis, algorithms: Collection[str | int | None]) -> Table:
    """Return the CPU time per GiB of the cases of `algorithms`. None selects the cases with no algorithm."""
    cells = []
    for cost in analysis.answers.cpu_costs:
        if cost.scope.get("algorithm") in algorithms:
            case = format_factors(cost.scope, analysis.figures.implied_factors)
            method = f"fitted against {cost.of}" if cost.fitted else ""
            cells.append(_Cell((case, method), cost.metric, cost.target, format_significant(cost.seconds_per_gib)))
    return _build_pivot_table(analysis, "CPU seconds for each GiB", ("Case", "How"), cells)


def _index_metrics(analysis: Analysis) -> dict[str, Metric]:
    return {metric.name: metric for metric in analysis.figures.values}


def _build_dispersion_table(analysis: Analysis, ciphers: list[tuple[str, CipherAnswers]]) -> Table:
    metrics = _index_metrics(analysis)
    cells = []
    for label, cipher in ciphers:
        for spread in cipher.spreads:
            text = format_measurement(metrics[spread.metric], spread.mean)
            if spread.deviation is not None:
                text += f" ± {format_measurement(metrics[spread.metric], spread.deviation)}"
            cells.append(_Cell((label, spread.operation, spread.unit), spread.metric, spread.target, text))
    title = "Mean and standard deviation over the cases"
    return _build_pivot_table(analysis, title, ("Cipher", "Operation", "For each"), cells)


def _build_correlation_table(analysis: Analysis, ciphers: list[tuple[str, CipherAnswers]]) -> Table:
    cells = []
    for label, cipher in ciphers:
        for correlation in cipher.correlations:
            if correlation.r is not None:
                targets, operations = " and ".join(correlation.targets), " and ".join(correlation.operations)
                row_labels = (label, targets, operations, str(correlation.cases))
                cells.append(_Cell(row_labels, correlation.metric, "", f"{correlation.r:.3f}"))
    title = "Pearson's correlation over the cases"
    return _build_pivot_table(analysis, title, ("Cipher", "Targets", "Operations", "Cases"), cells)


def _build_factor_table(analysis: Analysis, ciphers: list[tuple[str, CipherAnswers]]) -> Table:
    metric_names = {metric.name for metric in list_ratio_metrics(analysis)}
    cells = []
    for label, cipher in ciphers:
        for step in cipher.steps:
            if step.metric in metric_names:
                before, after = ", ".join(map(str, step.before)), ", ".join(map(str, step.after))
                row_labels = (label, ", ".join(step.factors), f"{before} to {after}")
                cells.append(_Cell(row_labels, step.metric, step.target, format_estimate(step)))
    title = "What each factor multiplies the cost by, all else equal (95% interval)"
    return _build_pivot_table(analysis, title, ("Cipher", "Factor", "Step"), cells)


def _build_pivot_table(analysis: Analysis, title: str, label_names: tuple[str, ...], cells: list[_Cell]) -> Table:
    """Return a table with a column for each metric. A few targets get a column each under it; many get rows."""
    metrics = _index_metrics(analysis)
    targets = {cell.target for cell in cells}
    has_target_rows = len(targets) > _MAX_TARGET_COLUMNS and "" not in targets
    if has_target_rows:
        label_names = (*label_names, "Target")
    texts: dict[tuple[str, ...], dict[Column, str]] = collections.defaultdict(dict)
    for cell in cells:
        heading = format_metric(metrics[cell.metric_name])
        if has_target_rows:
            texts[*cell.row_labels, cell.target][Column(heading)] = cell.text
        else:
            texts[cell.row_labels][Column(cell.target, heading) if cell.target else Column(heading)] = cell.text
    label_indexes = [index for index in range(len(label_names)) if any(labels[index] for labels in texts)]
    value_columns = list(dict.fromkeys(column for row in texts.values() for column in row))
    groups = [column.group for column in value_columns]
    value_columns.sort(key=lambda column: groups.index(column.group))
    rows = [
        [*(labels[index] for index in label_indexes), *(row.get(column, "") for column in value_columns)]
        for labels, row in texts.items()
    ]
    label_columns = [Column(label_names[index]) for index in label_indexes]
    return Table(title, label_columns + value_columns, rows, len(label_columns))
