"""The gate's statistical power at the baseline's noise level."""

from ...analysis.comparison import Analysis
from ...formatting import format_count
from ..blocks import Blocks, Column, Table, build_columns
from ..numbers import format_fraction


def build_noise_blocks(analysis: Analysis) -> Blocks:
    """Yield the margin that passes and the slowdown that is detected, for each round budget."""
    noise = analysis.noise
    if noise is None:
        return
    columns = [Column("Budget")]
    for group in ("Passes unchanged at a margin of", f"Caught as over {format_fraction(noise.margin)} from"):
        columns += build_columns("median case", "noisiest", group=group)
    rows = []
    for budget in noise.budgets:
        thresholds = (*budget.passable_margin, *budget.detectable_slowdown)
        rows.append([format_count(budget.rounds, "round"), *map(_format_threshold, thresholds)])
    yield Table("What a budget can show on this cloud, 19 times in 20", columns, rows)


def _format_threshold(fraction: float) -> str:
    return f"{fraction:.1%}" if fraction < 1 else "over 100%"
