"""Refuses to gate a metric whose direction nobody stated."""

from collections.abc import Iterable

from ...errors import InputError
from ...model.measurements import MeasurementTable
from ...model.metrics import Metric
from ...model.records import Case, Gate, Results
from ...task_syntax import parse_declarations
from .columns import build_gated_table, get_margin


def _list_undirected_metrics(gate: Gate, cases: Iterable[Case]) -> list[str]:
    """Return the names of the commands' metrics that `gate` judges and that state no direction."""
    return [
        name
        for case in cases
        for name, direction, _ in parse_declarations(case.settings)
        if not direction and get_margin(gate, case.factors, Metric(name, name, gated=True)) is not None
    ]


def _format_refusal(name: str, prefix: str) -> str:
    return (
        f"the gate needs the direction of the metric {name}: write `{prefix}{name}:higher` if a higher value is "
        f"better, or `{prefix}{name}:lower` if a lower value is"
    )


def require_task_directions(gate: Gate, cases: Iterable[Case]) -> None:
    """Raise InputError if `gate` would judge a command's metric that states no direction."""
    names = _list_undirected_metrics(gate, cases)
    if names:
        raise InputError(f"{_format_refusal(names[0], prefix='')}, in the command's `metrics`")


def require_measured_directions(gate: Gate, figures: MeasurementTable, candidate_runs: list[Results]) -> None:
    """Raise InputError if `gate` would judge a measured metric without a direction.

    `candidate_runs` hold the targets under test. If their own gates all judged such a metric, they took lower values
    as better, and it keeps that direction.
    """
    if all(metric.has_direction for metric in figures.values):
        return
    judged_names = [
        _list_undirected_metrics(results.run.gate, results.run.cases) if results.run.gate else []
        for results in candidate_runs
    ]
    for column in build_gated_table(figures, gate).columns:
        name = column.metric.name
        was_judged = bool(judged_names) and all(name in names for names in judged_names)
        if not column.metric.has_direction and not was_judged:
            raise InputError(_format_refusal(name, prefix="--metric "))
