"""Absolute measurements, which need no baseline: transfers, and the cases of a single target."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...analysis.comparison import Analysis
from ...analysis.levels import Bounded, Levels
from ...model.factors import format_factors
from ...model.metrics import METRICS, Metric
from ...model.records import Case
from ..blocks import Blocks, Collapsible, Restricted, Table, View, build_columns
from ..labels import format_metric
from ..numbers import format_estimate, format_mean


@dataclass(frozen=True)
class MeasuredCase:
    """A case that has a measured time on `target`."""

    target: str
    case: Case
    case_index: int
    levels: Levels

    def compute_mean(self, metric: Metric) -> Bounded | None:
        """Return the geometric mean of `metric`, or None if it was not measured."""
        return self.levels.value(metric, self.case_index)

    def format_cell(self, metric_name: str, with_interval: bool = False) -> str:
        """Return the mean of a built-in metric for a table cell."""
        metric = METRICS[metric_name]
        return format_mean(metric, self.compute_mean(metric), with_interval)


def iter_measured_cases(analysis: Analysis, unit: str | None = None) -> Iterator[MeasuredCase]:
    """Yield each target's measured cases with `unit`, or all of them if `unit` is None."""
    measurements = analysis.figures
    cases = {index: case for index, case in enumerate(measurements.cases) if unit in (None, case.unit)}
    if not cases:
        return
    for target in measurements.targets:
        levels = Levels(measurements, target)
        for index, case in cases.items():
            if levels.value(METRICS["seconds"], index):
                yield MeasuredCase(target, case, index, levels)


def build_transfer_section(analysis: Analysis) -> Blocks:
    """Yield each transfer's time and CPU time, and their ratios to the unencrypted transfer."""
    columns = [
        *build_columns("Target", "Case", "Time (95% interval)"),
        *build_columns("sender", "receiver", group="CPU time (guest)"),
        *build_columns("time", "CPU time", group="Over the clear transfer"),
    ]
    rows = [_build_transfer_row(transfer) for transfer in iter_measured_cases(analysis, "transfer")]
    yield Table("Transfers", columns, rows, 2)


def build_single_target_section(analysis: Analysis) -> Blocks:
    """Yield each case's means for a run with one target, which has no ratios."""
    if not analysis.candidates:
        yield Restricted(View.DETAIL, _build_mean_blocks(analysis))


def _build_transfer_row(transfer: MeasuredCase) -> list[str]:
    unencrypted = transfer.case.factors | {"algorithm": "none"}
    overheads = [
        transfer.levels.rise(METRICS[name], transfer.case_index, unencrypted) for name in ("seconds", "cpu_seconds")
    ]
    return [
        transfer.target,
        format_factors(transfer.case.factors, ["workload"]),
        transfer.format_cell("seconds", with_interval=True),
        transfer.format_cell("sender_cpu_seconds"),
        transfer.format_cell("receiver_cpu_seconds"),
        *map(format_estimate, overheads),
    ]


def _build_mean_blocks(analysis: Analysis) -> Blocks:
    rows = []
    for measured in iter_measured_cases(analysis):
        label = format_factors(measured.case.factors)
        for metric in analysis.figures.values:
            if mean := measured.compute_mean(metric):
                cell = format_mean(metric, mean, with_interval=True)
                rows.append([label, measured.case.unit, format_metric(metric), cell])
    yield Collapsible(Table("Each case", build_columns("Case", "For each", "Metric", "Mean (95% interval)"), rows, 3))
