"""The time to create and delete guests."""

from ...analysis.comparison import Analysis
from ...model.factors import format_factors
from ...model.measurements import MeasurementTable
from ...model.metrics import METRICS, Metric
from ..blocks import Blocks, Table, build_columns
from ..numbers import NOT_MEASURED, format_measurement

_METRIC_HEADINGS = frozendict(
    active_seconds="Until ACTIVE",
    seconds="Until the agent runs",
    delete_seconds="To delete",
    disk_mb="Disk in MB (Ceilometer)",
)


def build_deployment_section(analysis: Analysis) -> Blocks:
    """Yield the mean and maximum of each deployment metric, by target and guest count."""
    measurements = analysis.figures
    cases = measurements.cases
    case_indexes = [index for index, case in enumerate(cases) if case.unit == "guest"]
    case_indexes.sort(key=lambda index: cases[index].factors.get("guests", 1))
    rows = []
    for target in measurements.targets:
        for case_index in case_indexes:
            row = [target, format_factors(cases[case_index].factors, ["workload"])]
            for name in _METRIC_HEADINGS:
                row += _format_mean_and_maximum(measurements, METRICS[name], target, case_index)
            rows.append(row)
    columns = build_columns("Target", "Case")
    for heading in _METRIC_HEADINGS.values():
        columns += build_columns("mean", "most", group=heading)
    note = "Times run from the request to Heat, and are as fine as poll_interval."
    yield Table("Deployment, for each guest", columns, rows, 2, note)


def _format_mean_and_maximum(measurements: MeasurementTable, metric: Metric, target: str, case_index: int) -> list[str]:
    if metric in measurements.values:
        values = measurements.values[metric][measurements.list_rows(target), case_index]
        values = values[values > 0]
        if len(values):
            return [format_measurement(metric, float(value)) for value in (values.mean(), values.max())]
    return [NOT_MEASURED, NOT_MEASURED]
