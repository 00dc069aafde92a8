"""Command latency with and without noisy neighbours."""

from ...analysis.comparison import Analysis
from ...model.metrics import METRICS
from ..blocks import Blocks, Column, Figure, Table, build_columns
from ..labels import format_isolation_case, format_metric
from ..numbers import format_duration, format_estimate
lazy from ..plots.guest_groups import draw_latency_curves


def build_latency_section(analysis: Analysis) -> Blocks:
    """Yield each case's latency percentiles, timeouts and slowdowns."""
    if not analysis.waits:
        return
    names = [format_metric(METRICS[percentile.metric]) for percentile in analysis.waits[0].percentiles]
    columns = [
        *build_columns("Target", "Case"),
        *build_columns(*names, group="Wait for a command"),
        Column("Time-outs"),
        *build_columns(*names, group="Over no neighbours (95% interval)"),
    ]
    rows = [
        [
            latencies.target,
            format_isolation_case(latencies),
            *(format_duration(percentile.seconds) for percentile in latencies.percentiles),
            f"{latencies.timeouts} of {latencies.commands}",
            *(format_estimate(percentile.slowdown) for percentile in latencies.percentiles),
        ]
        for latencies in analysis.waits
    ]
    yield Table("What users waited", columns, rows, 2, "A command that timed out counts with its time-out.")


def build_latency_plot_section(analysis: Analysis) -> Blocks:
    """Yield the plots of latency against the number of neighbours."""
    yield Figure(lambda: draw_latency_curves(analysis))
