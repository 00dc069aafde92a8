"""How throughput falls as guests share a host, and which figures no host could have given."""

import collections
import itertools
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..formatting import format_count
from ..model.factors import format_factors
from ..model.measurements import MeasurementTable
from ..model.metrics import UNUSABLE, Metric
from ..task_syntax import Factors
from .estimates import estimate_mean
from .ratios import compute_bounds

# A guest may gain this much over the two lightest loads by chance, or from a host that no longer idles.
PLAUSIBLE_GAIN = 1.15
BEND = 0.9


@dataclass(frozen=True)
class Point:
    """The throughput at one guest count."""

    guests: int
    per_guest: float
    """Mean throughput, in the curve's unit."""
    low: float | None
    high: float | None
    fairness: float | None
    """Jain's index: 1 if all get the same, 1/n if one gets everything."""
    set_aside: str = ""

    @property
    def total(self) -> float:
        """The throughput of all guests together."""
        return self.guests * self.per_guest


@dataclass(frozen=True)
class Curve:
    """One target's throughput by guest count."""

    target: str
    scope: Factors
    unit: str
    points: list[Point]
    columns: list[int]
    cores: int | None

    @property
    def lone(self) -> float | None:
        """The throughput of a single guest, if measured."""
        return self.points[0].per_guest if self.points[0].guests == 1 else None

    def ideal(self, guests: float) -> float | None:
        """For each guest."""
        threads = self.scope.get("threads", 1)
        room = (self.cores or 0) / (max(1, threads) if isinstance(threads, int) else 1)
        return self.lone * min(1, max(1, room) / guests) if self.lone and self.cores else None

    def keeps(self, service_level: float) -> int | None:
        """The most guests up to which each keeps that share of a lone guest's throughput."""
        floor = service_level * (self.lone or np.inf)
        kept = list(itertools.takewhile(lambda point: point.per_guest >= floor and not point.set_aside, self.points))
        return kept[-1].guests if kept else None


def _build_point(figures: MeasurementTable, metric: Metric, rows: list[int], column: int) -> Point | None:
    """Guests that shared a slot are one unit of evidence."""
    slots = collections.defaultdict(list)
    for row in rows:
        if (value := figures.values[metric][row, column]) > 0:
            slots[figures.rows[row][:4]].append(value if metric.higher_is_better else 1 / value)
    if not slots:
        return None
    guests = int(figures.cases[column].factors["guests"])
    mean, low, high, _ = compute_bounds(estimate_mean(np.log([[np.mean(rates)] for rates in slots.values()])))[0]
    shares = [np.mean(rates) ** 2 / np.mean(np.square(rates)) for rates in slots.values() if len(rates) == guests]
    if figures.spreads is not None and (spread := figures.spreads[rows[0], column]) >= 0:
        shares = [1 / (1 + spread**2 * (guests - 1) / guests)]
    return Point(guests, mean, low, high, float(np.mean(shares)) if shares and guests > 1 else None)


def _mark_implausible_points(points: list[Point], cores: int | None) -> Iterator[Point]:
    """Yield `points`, with a reason on each implausible one."""
    best = max(points[:2], key=lambda point: point.per_guest)
    yield from points[:2]
    for point in points[2:]:
        gain, reason = (point.low or point.per_guest) / best.per_guest, ""
        if gain > PLAUSIBLE_GAIN:
            reason = (
                f"each got {point.per_guest / best.per_guest:.2f}× as much as with {format_count(best.guests, 'guest')}"
            )
        elif cores and best.guests <= cores and gain * point.guests > PLAUSIBLE_GAIN**3 * cores:
            reason = f"together they did the work of {point.total / best.per_guest:.1f} cores, on a host with {cores}"
        yield replace(point, set_aside=reason)


def _get_host_cores(figures: MeasurementTable, rows: list[int]) -> int | None:
    """Return the hosts' largest core count, if all are known."""
    counts = {figures.guests[row].guest.host_facts.get("cores", "") for row in rows if figures.guests}
    return max(map(int, counts)) if counts and all(map(str.isdecimal, counts)) else None


def build_curves(figures: MeasurementTable) -> list[Curve]:
    """Build the density curve of each target and scope."""
    groups = collections.defaultdict(list)
    for column, case in enumerate(figures.cases):
        if isinstance(guests := case.factors.get("guests"), int) and guests > 0 and case.unit != "guest":
            groups[tuple(item for item in case.factors.items() if item[0] != "guests")].append((guests, column))
    density_curves = []
    for (scope, members), target in itertools.product(groups.items(), figures.targets):
        rows = figures.list_rows(target)
        for metric in (metric for metric in figures.values if metric.gated):
            if points_by_column := {
                column: density_point
                for _, column in sorted(members)
                if (density_point := _build_point(figures, metric, rows, column))
            }:
                work = figures.cases[members[0][1]].unit or "run"
                unit = dict(scope).get("unit") or (metric.title if metric.higher_is_better else f"{work}/s")
                # A script or a user waits as well as computes, so the cores do not bound it.
                cores = _get_host_cores(figures, rows)
                points = list(
                    _mark_implausible_points(
                        list(points_by_column.values()), None if work in ("run", "command") else cores
                    )
                )
                curve_scope = {name: level for name, level in scope if name != "unit"}
                density_curves.append(Curve(target, curve_scope, str(unit), points, list(points_by_column), cores))
                break
    return density_curves


def infer_core_count(found: list[Curve]) -> int | None:
    """The cores of hosts that a table does not describe: the last load at which most curves are still level."""
    shares = collections.defaultdict(list)
    for curve in found:
        for each in curve.points if curve.lone else ():
            shares[each.guests].append(each.per_guest / (curve.lone or 1))
    level = list(itertools.takewhile(lambda guests: statistics.median(shares[guests]) >= BEND, sorted(shares)))
    return level[-1] if 0 < len(level) < len(shares) else None


def mask_implausible(figures: MeasurementTable, found: list[Curve]) -> MeasurementTable:
    """Marks them unusable, so that they give no ratio and hold back a pass."""
    aside = [
        (c.target, column) for c in found for column, each in zip(c.columns, c.points, strict=True) if each.set_aside
    ]
    values = {metric: table.copy() if aside else table for metric, table in figures.values.items()}
    for (target, column), table in itertools.product(aside, values.values()):
        rows = figures.list_rows(target)
        table[rows, column] = np.where(np.isnan(table[rows, column]), np.nan, UNUSABLE)
    return replace(figures, values=values)


def list_density_warnings(found: list[Curve]) -> Iterator[str]:
    """Yield a warning for each curve with implausible points."""
    for curve in found:
        if aside := [each for each in curve.points if each.set_aside]:
            reasons = "; ".join(f"at {each.guests} guests, {each.set_aside}" for each in aside)
            where = f"{curve.target}, {format_factors(curve.scope)}"
            yield f"Set aside as implausible on {where}: {reasons}. Check the guests' clocks."
