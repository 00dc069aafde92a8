"""What a factorial analysis reads: one value a row, with its levels and the unit of evidence that it came from."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..formatting import format_list
from .factors import normalize_level
from .measurements import MeasurementTable
from .metrics import Metric

LevelFilter = dict[str, list[str]]
"""The levels to keep, by factor."""
Levels = tuple[str | int, ...]


@dataclass(frozen=True)
class Observations:
    """The values of one metric. The three arrays have an element for each value."""

    factor_names: list[str]
    """Every factor, analysed or not."""
    combinations: list[Levels]
    """Each combination of their levels. A factor that does not apply is empty."""
    combination_indices: np.ndarray
    values: np.ndarray
    units: np.ndarray | None
    """The round, else the guest or host, of each value, if that is known."""

    def get_factor_index(self, name: str) -> int:
        """Return the index of the factor `name` in a combination. Raise InputError for an unknown one."""
        if name not in self.factor_names:
            raise InputError(f"there is no factor {name!r}; there are {format_list(self.factor_names, 20)}")
        return self.factor_names.index(name)

    def select_combinations(self, mask: Sequence[bool]) -> Observations:
        """Return the observations of the combinations for which `mask` is true."""
        rows = np.array(mask, bool)[self.combination_indices]
        new_indices = np.cumsum(mask) - 1
        return Observations(
            self.factor_names,
            list(itertools.compress(self.combinations, mask)),
            new_indices[self.combination_indices[rows]],
            self.values[rows],
            None if self.units is None else self.units[rows],
        )

    def filter_levels(self, level_filter: LevelFilter) -> Observations:
        """Return the observations with the levels in `level_filter`. Raise InputError for a level that none has."""
        selection = self
        for name, levels in level_filter.items():
            index = self.get_factor_index(name)
            known_levels = dict.fromkeys(str(combination[index]) for combination in selection.combinations)
            for level in levels:
                if normalize_level(level) not in map(normalize_level, known_levels):
                    raise InputError(f"nothing has {name} {level!r}; there is {format_list(known_levels, 20)}")
            expected_levels = set(map(normalize_level, levels))
            mask = [normalize_level(combination[index]) in expected_levels for combination in selection.combinations]
            selection = selection.select_combinations(mask)
        return selection


def _number_units(table: MeasurementTable, rows: list[int]) -> np.ndarray:
    """Return a number for each of `rows`, which is equal for the rows of one round."""
    numbers: dict[object, int] = {}
    keys = [(row.run, row.round) if row.round else row for row in (table.rows[index] for index in rows)]
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def build_observations(
    table: MeasurementTable, metric: Metric, targets: list[str], columns: Sequence[int]
) -> Observations:
    """Return the usable values of `metric` for `targets` and the cases in `columns`, with `target` as a factor."""
    names = list(dict.fromkeys(name for column in columns for name in table.cases[column].factors))
    rows = [index for index, row in enumerate(table.rows) if row.target in targets]
    values = table.values[metric][np.ix_(rows, columns)]
    row_indices, column_indices = np.nonzero(values > 0)
    target_indices = np.array([targets.index(table.rows[index].target) for index in rows], int)
    cells, combination_indices = np.unique(
        target_indices[row_indices] * len(columns) + column_indices, return_inverse=True
    )
    combinations: list[Levels] = []
    for cell in cells.tolist():
        target_index, column_index = divmod(cell, len(columns))
        factors = table.cases[columns[column_index]].factors
        combinations.append((targets[target_index], *(factors.get(name, "") for name in names)))
    units = _number_units(table, rows)[row_indices] if table.has_repeats else None
    return Observations(
        ["target", *names], combinations, combination_indices, values[row_indices, column_indices], units
    )
