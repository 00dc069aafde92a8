"""Throughput against the number of guests on a host."""

import collections

from ...analysis.comparison import Analysis
from ...analysis.density import Curve, Point
from ..blocks import Blocks, Collapsible, Figure, Restricted, Table, View, build_columns
from ..labels import format_curve, format_max_guests
from ..numbers import format_fraction, format_significant
lazy from ..plots.guest_groups import draw_density_curves


def build_service_level_section(analysis: Analysis) -> Blocks:
    """Yield the largest guest count that meets the service level, by workload and target."""
    cells: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for curve in analysis.curves:
        cells[format_curve(analysis, curve)][curve.target] = format_max_guests(curve, analysis.service_level)
    targets = list(dict.fromkeys(curve.target for curve in analysis.curves))
    rows = [[workload, *(row.get(target, "") for target in targets)] for workload, row in cells.items()]
    note = f"Each must keep {format_fraction(analysis.service_level)} of a lone guest's throughput."
    yield Table("The most guests on a host", build_columns("Workload", *targets), rows, note=note)


def build_curve_section(analysis: Analysis) -> Blocks:
    """Yield the plots of the density curves."""
    yield Figure(lambda: draw_density_curves(analysis))


def build_throughput_section(analysis: Analysis) -> Blocks:
    """Yield the points of the density curves."""
    if not analysis.curves:
        return
    columns = build_columns(
        "Workload", "Target", "Unit", "Guests", "Each guest", "95% interval", "In total", "Of the ideal", "Fairness"
    )
    rows = [_build_point_row(analysis, curve, point) for curve in analysis.curves for point in curve.points]
    note = (
        "The ideal is a lone guest's throughput until every core is busy, and an equal share after. "
        "Fairness is Jain's index, which is 1 if all guests get the same."
    )
    core_count = analysis.curves[0].cores
    if analysis.cores_guessed and core_count:
        note += f" The hosts are taken to have {core_count} cores, from where the curves bend; --cores sets that."
    yield Restricted(View.DETAIL, [Collapsible(Table("Throughput by density", columns, rows, 3, note))])


def _build_point_row(analysis: Analysis, curve: Curve, point: Point) -> list[str]:
    ideal = curve.ideal(point.guests)
    efficiency = f"{point.per_guest / ideal:.0%}" if ideal else ""
    return [
        format_curve(analysis, curve),
        curve.target,
        curve.unit,
        str(point.guests),
        format_significant(point.per_guest),
        " to ".join(format_significant(bound) for bound in (point.low, point.high) if bound),
        format_significant(point.total),
        "set aside" if point.set_aside else efficiency,
        f"{point.fairness:.3f}" if point.fairness else "",
    ]
