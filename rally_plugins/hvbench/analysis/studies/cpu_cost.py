"""CPU seconds for each GiB."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from ...task_syntax import Factors
from ...units import GIB, parse_size
from .grid import Grid


@dataclass(frozen=True)
class CpuCost:
    """One target's CPU seconds per GiB."""

    metric: str
    scope: Factors
    target: str
    seconds_per_gib: float
    of: str
    """The factor that gives the amount. Empty for a case whose stated work is a GiB."""
    fitted: bool
    """The slope over several amounts, which leaves out what each start costs."""


def amount(grid: Grid, column: int) -> tuple[str, float | None]:
    """Return the factor that gives a case's data size, and that size in GiB."""
    case = grid.figures.cases[column]
    if "size" in case.factors:
        # A table's bare number may be in any unit.
        size = case.factors["size"]
        return "size", (parse_size(size) or 0) / GIB if isinstance(size, str) else None
    # A migration's work is its guest's memory.
    if isinstance(memory := case.factors.get("ram_mib"), int) and "algorithm" not in case.factors:
        return "ram_mib", memory / 1024
    return "", 1 if case.unit == "GiB" else None


def cpu_costs(grid: Grid, columns: list[int]) -> Iterator[CpuCost]:
    """Yield the CPU cost of each target and group of cases."""
    amounts = {column: amount(grid, column) for column in columns}
    for name in dict.fromkeys(name for name, _ in amounts.values()):
        known = {column: gib for column, (of, gib) in amounts.items() if of == name and gib}
        for group in grid.alike_but_for([name], known):
            scope = {factor: level for factor, level in grid.factors(group[0]).items() if factor != name}
            gibs = [known[column] for column in group]
            for target, values in grid.values.items():
                seconds = values[group].tolist()
                slope = statistics.linear_regression(gibs, seconds).slope if len(set(gibs)) > 1 else 0
                cost = slope if slope > 0 else sum(seconds) / sum(gibs)
                yield CpuCost(grid.metric.name, scope, target, cost, name, slope > 0)
