"""A table's sums for each guest and case, added a batch at a time so that only the result is ever whole in memory."""

import numpy as np
import polars as pl

from ...errors import InputError
from .cells import LevelSpellings

MAX_GUESTS, MAX_CASES, MAX_CELLS = 250_000, 50_000, 50_000_000
_NUMBER_COLUMN = " number"


class Numbering:
    """Numbers each combination of the columns' levels, in the order first seen."""

    def __init__(self, columns: list[str]) -> None:
        self.columns = columns
        self.levels: dict[tuple[str | int, ...], int] = {} if columns else {(): 0}
        """The number of each combination."""
        self._spellings = [LevelSpellings(holds_names=column in ("target", "host", "guest")) for column in columns]
        self._numbers_by_spelling = pl.DataFrame(schema=dict.fromkeys(columns, pl.String) | {_NUMBER_COLUMN: pl.Int64})

    def find_new_spellings(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Return the combinations of cells in `frame` that have no number yet, so that a caller can check limits."""
        if not self.columns:
            return pl.DataFrame()
        spellings = frame.select(self.columns).unique(maintain_order=True)
        return spellings.join(self._numbers_by_spelling, self.columns, "anti", nulls_equal=True, maintain_order="left")

    def assign_numbers(self, frame: pl.DataFrame, new_spellings: pl.DataFrame) -> np.ndarray:
        """Return the number of each row of `frame`. `new_spellings` is `find_new_spellings(frame)`."""
        if not self.columns:
            return np.zeros(len(frame), int)
        combinations = (
            tuple(map(LevelSpellings.parse_level, self._spellings, row, strict=True))
            for row in new_spellings.iter_rows()
        )
        numbers = [self.levels.setdefault(combination, len(self.levels)) for combination in combinations]
        numbered_spellings = new_spellings.with_columns(pl.Series(_NUMBER_COLUMN, numbers, pl.Int64))
        self._numbers_by_spelling = pl.concat([self._numbers_by_spelling, numbered_spellings])
        numbered_rows = frame.select(self.columns).join(
            self._numbers_by_spelling, self.columns, "left", nulls_equal=True, maintain_order="left"
        )
        return numbered_rows[_NUMBER_COLUMN].to_numpy()


def _grow_capacity(capacity: int, required: int) -> int:
    """Grow by a quarter or more, so that copying stays in proportion to the result."""
    return capacity if capacity >= required else max(required, capacity + capacity // 4)


class Sums:
    """For each summed column, a matrix of guests by cases."""

    def __init__(self, identity_columns: list[str], factor_columns: list[str]) -> None:
        self.guests, self.cases = Numbering(identity_columns), Numbering(factor_columns)
        self._capacity = (0, 0)
        self._matrices: dict[str, np.ndarray] = {}

    def add_frame(self, frame: pl.DataFrame, summed_columns: list[str]) -> None:
        """Add each row's `summed_columns` to the cell of its guest and case."""
        missing_columns = [name for name in self.guests.columns + self.cases.columns if name not in frame.columns]
        frame = frame.with_columns(pl.lit(None, pl.String).alias(name) for name in missing_columns)
        new_guests, new_cases = self.guests.find_new_spellings(frame), self.cases.find_new_spellings(frame)
        self._check_limits(len(self.guests.levels) + len(new_guests), len(self.cases.levels) + len(new_cases))
        guest_indices = self.guests.assign_numbers(frame, new_guests)
        case_indices = self.cases.assign_numbers(frame, new_cases)
        self._grow_matrices()
        cell_indices = guest_indices * self._capacity[1] + case_indices
        for name in summed_columns:
            values = frame[name].to_numpy()
            if name not in self._matrices:
                self._matrices[name] = np.zeros(self._capacity, values.dtype)
            np.add.at(self._matrices[name].ravel(), cell_indices, values)

    def __getitem__(self, name: str) -> np.ndarray:
        matrix = self._matrices[name] if name in self._matrices else np.zeros(self._capacity)
        return matrix[: len(self.guests.levels), : len(self.cases.levels)]

    def _grow_matrices(self) -> None:
        row_count, column_count = self._capacity
        capacity = (
            _grow_capacity(row_count, len(self.guests.levels)),
            _grow_capacity(column_count, len(self.cases.levels)),
        )
        if capacity == self._capacity:
            return
        for name, matrix in self._matrices.items():
            self._matrices[name] = np.zeros(capacity, matrix.dtype)
            self._matrices[name][:row_count, :column_count] = matrix
        self._capacity = capacity

    def _check_limits(self, guest_count: int, case_count: int) -> None:
        if guest_count > MAX_GUESTS or case_count > MAX_CASES or guest_count * case_count > MAX_CELLS:
            names = ", ".join(name for name in self.guests.columns + self.cases.columns if not name.startswith(" "))
            raise InputError(
                f"the table has at least {guest_count:,} guests and {case_count:,} cases. The limits are "
                f"{MAX_GUESTS:,} and {MAX_CASES:,}, and {MAX_CELLS:,} for their product; "
                f"is one of {names} a metric, a time stamp or a row's number?"
            )
