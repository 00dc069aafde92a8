"""A full factorial design: every combination of the chosen factors' levels, with its repeats."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..formatting import format_count, format_list
from ..model.factors import normalize_level
from ..model.observations import Observations

MAX_CELLS = 1024
MAX_MATRIX = 50_000_000
REPORT_CELLS = 256


@dataclass(frozen=True)
class Design:
    """The observations of a full factorial design, indexed by cell."""

    levels: dict[str, list[str | int]]
    """Each factor's, lowest first. Words are in the order of the alphabet."""
    cell: np.ndarray
    values: np.ndarray
    units: np.ndarray | None
    log: bool
    notes: list[str]

    @property
    def shape(self) -> tuple[int, ...]:
        """The level count of each factor."""
        return tuple(map(len, self.levels.values()))


def _list_levels(data: Observations, name: str) -> list[str | int]:
    """Return the sorted levels of the factor `name`."""
    column = data.get_factor_index(name)
    return sorted({kind[column] for kind in data.combinations} - {""}, key=normalize_level)


def build_design(data: Observations, factors: list[str], log: bool) -> Design:
    """Build the design for `factors`, or raise InputError."""
    columns = [data.get_factor_index(name) for name in factors]
    notes = []
    applies = [all(kind[column] != "" for column in columns) for kind in data.combinations]
    if left_out := int((~np.array(applies, bool)[data.combination_indices]).sum()):
        notes.append(f"Left out for lack of a level of {format_list(factors)}: {format_count(left_out, 'figure')}.")
    data = data.select_combinations(applies)
    levels = {name: _list_levels(data, name) for name in factors}
    for name, each in levels.items():
        if len(each) < 2:
            raise InputError(
                f"a factor needs two levels or more, and {name} has {format_list([*map(str, each)]) or 'none'}"
            )
    if (cells := math.prod(map(len, levels.values()))) > MAX_CELLS:
        raise InputError(f"these factors make {cells:,} cells, and the limit is {MAX_CELLS:,}; choose fewer")
    numbers = {combination: number for number, combination in enumerate(itertools.product(*levels.values()))}
    combinations = [tuple(kind[column] for column in columns) for kind in data.combinations]
    absent = sorted(numbers.keys() - combinations, key=numbers.__getitem__)
    if missing := [", ".join(map("{}={}".format, factors, each, strict=False)) for each in absent]:
        raise InputError(
            f"the design lacks {len(missing)} of its {cells} cells: {format_list(missing, 8, '; ')}. "
            "Measure them, choose other factors, or keep only some levels with --where"
        )
    if others := [name for name in data.factor_names if name not in factors and len(_list_levels(data, name)) > 1]:
        how = "count as error" if data.units is None else "are averaged within each round or guest"
        notes.append(
            f"The effects of other factors ({format_list(others)}) {how}. --where keeps one level of a factor."
        )
    if log and (data.values <= 0).any():
        raise InputError(f"--log needs figures above zero, and one is {data.values.min():g}")

    cell, units = np.array([numbers[each] for each in combinations])[data.combination_indices], data.units
    values = np.log10(data.values) if log else data.values
    if units is not None:
        # The guest is the unit of evidence, however many rows it has.
        keys, index = np.unique(units.astype(np.int64) * cells + cell, return_inverse=True)
        values, (units, cell) = np.bincount(index, values) / np.bincount(index), np.divmod(keys, cells)
        if (repeats := int(units.max()) + 1) * cells > MAX_MATRIX:
            raise InputError(
                f"there are {repeats:,} repeats and {cells:,} cells, and their product may be {MAX_MATRIX:,}"
            )
    return Design(levels, cell, values, units, log, notes)


def find_crossed_factors(data: Observations) -> list[str]:
    """As many factors as form a full design of moderate size, for a report that is not told which."""
    chosen: list[str] = []
    for name in sorted(data.factor_names, key=lambda name: name not in ("target", "algorithm")):
        columns = [data.get_factor_index(each) for each in (*chosen, name)]
        found = {tuple(kind[column] for column in columns) for kind in data.combinations}
        cells = math.prod(len(_list_levels(data, each)) for each in (*chosen, name))
        whole = len(found) == cells and not any("" in each for each in found)
        if whole and len(_list_levels(data, name)) > 1 and cells <= REPORT_CELLS and len(chosen) < 4:
            chosen.append(name)
    return chosen
