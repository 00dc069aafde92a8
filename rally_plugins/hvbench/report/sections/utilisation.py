"""CPU utilisation as the host's telemetry measured it."""

from ...analysis.comparison import Analysis
from ...model.factors import format_factors
from ..blocks import Blocks, Column, Heading, Paragraph, Restricted, Table, View, build_columns
from ..numbers import format_percent

_HOST_OVERHEAD_NOTE = (
    "A saturated guest reads near 100% on any hypervisor, so compare CPU time for the same work. Ceilometer counts "
    "the time that a guest's vCPUs ran or waited to run. It leaves out what the host does for the guest elsewhere: "
    "device emulation and I/O threads, vhost and other kernel threads, storage daemons, and Xen's dom0."
)


def build_utilisation_section(analysis: Analysis) -> Blocks:
    """Yield a table for each telemetry source, and the reasons for missing telemetry."""
    if not (analysis.utilisations or analysis.not_measured):
        return
    yield Restricted(View.HTML, [Heading("CPU as the host saw it")])
    sources = dict.fromkeys(utilisation.source for utilisation in analysis.utilisations)
    yield Restricted(View.DETAIL, (_build_source_table(analysis, source) for source in sources))
    yield from map(Paragraph, analysis.not_measured)
    if analysis.utilisations:
        yield Restricted(View.DETAIL, [Paragraph(_HOST_OVERHEAD_NOTE)])


def _build_source_table(analysis: Analysis, source: str) -> Table:
    rows = [
        [
            "whole load, with waits for a turn" if utilisation.case is None else format_factors(utilisation.case),
            utilisation.target,
            str(utilisation.guests),
            f"{utilisation.window_seconds:.0f} s",
            format_percent(utilisation.percent),
            format_percent(utilisation.guest_busy_percent),
            format_percent(utilisation.guest_steal_percent),
        ]
        for utilisation in analysis.utilisations
        if utilisation.source == source
    ]
    columns = [
        *build_columns("Load", "Target", "Guests", "Window"),
        Column("used", source),
        *build_columns("busy", "stolen", group="Guest's own"),
    ]
    return Table("CPU utilisation over all vCPUs, in the same windows", columns, rows, 2)
