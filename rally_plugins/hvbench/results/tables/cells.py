"""What a table's cells mean, however they are spelt."""

import re

import polars as pl

from ...errors import InputError
from ...model.factors import NormalizedLevel, normalize_level
from .sheets import LINE_COLUMN, Sheet

EMPTY_CELLS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
AMBIGUITY_REMEDY = "save the table without thousands separators, and with other than three decimal places"
_INTEGER_PATTERN = re.compile(r"[-+]?\d{1,18}(?:[.,]0{0,2})?")
_NUMBER_PATTERN = r"^[-+]?[\d.,]+([eE][-+]?\d+)?$"
# Spaces and apostrophes that group digits, and a percent sign.
_DECORATION_PATTERN = r"[\s'\x{2019}%]"


class LevelSpellings:
    """Gives every spelling of a level the first one seen: `AES` and `aes`, or `1MiB` and `1024 KiB`."""

    def __init__(self, holds_names: bool) -> None:
        """A column that `holds_names` has no numbers or sizes."""
        self._holds_names = holds_names
        self._first_spellings: dict[NormalizedLevel, str | int] = {}

    def parse_level(self, cell: str | None) -> str | int:
        """Return the level in `cell`, in the spelling that it had first."""
        text = (cell or "").strip()
        if self._holds_names:
            return self._first_spellings.setdefault(normalize_level(f"name {text}"), text)
        level = int(re.split("[.,]", text)[0]) if _INTEGER_PATTERN.fullmatch(text) else text
        return self._first_spellings.setdefault(normalize_level(level), level)


def parse_plain_number(column: str) -> pl.Expr:
    """Return the cells of `column` as numbers, with null for any that is spelt otherwise than a program would."""
    return pl.col(column).cast(pl.Float64, strict=False)


def strip_decoration(column: str) -> pl.Expr:
    """Return the cells of `column` without spaces, apostrophes and percent signs."""
    return pl.col(column).str.replace_all(_DECORATION_PATTERN, "")


def has_decorated_number(columns: list[str]) -> pl.Expr:
    """Return whether any cell of `columns` holds something other than a plain number."""
    is_decorated = [parse_plain_number(name).is_null() & pl.col(name).is_not_null() for name in columns]
    return pl.any_horizontal(is_decorated).any()


def find_first_cell(sheet: Sheet, conditions: dict[str, pl.Expr]) -> str | None:
    """Return the row, column and text of the first cell that meets its column's condition."""
    for column, condition in conditions.items():
        matches = sheet.collect(sheet.rows.filter(condition).select(LINE_COLUMN, column).head(1))
        if len(matches):
            line, text = matches.row(0)
            return f"row {line}, column {column}: {text[:40]!r}"
    return None


def _find_mark(sheet: Sheet, columns: list[str], mark: str, is_proof: bool) -> str | None:
    """Return the first number where `mark` cannot group thousands if `is_proof`, or else where it can."""
    other_mark = "." if mark == "," else ","
    grouping_pattern = rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other_mark}]\d+)?$"
    conditions = {}
    for column in columns:
        text = strip_decoration(column).str
        has_mark = text.contains(mark, literal=True) & text.contains(_NUMBER_PATTERN)
        conditions[column] = has_mark & (text.contains(grouping_pattern) != is_proof)
    return find_first_cell(sheet, conditions)


def has_proven_decimal_mark(sheet: Sheet, metrics: list[str]) -> bool:
    """Return whether a cell of `metrics`, such as `0.5`, shows which decimal mark the file has."""
    columns = [name for name in metrics if name in sheet.columns]
    return any(_find_mark(sheet, columns, mark, is_proof=True) for mark in ".,")


def _find_decimal_mark(sheet: Sheet, columns: list[str]) -> str:
    point, comma = (_find_mark(sheet, columns, mark, is_proof=True) for mark in ".,")
    if point and comma:
        raise InputError(f"{sheet.path} has a decimal point in {point}, and a decimal comma in {comma}")
    if point or comma or sheet.separator == ",":
        return "," if comma else "."
    # Left are files whose every mark could group thousands, as in 1.234.
    point, comma = (_find_mark(sheet, columns, mark, is_proof=False) for mark in ".,")
    if (comma and (point or sheet.separator != ";")) or (point and sheet.separator == ";"):
        raise InputError(f"{sheet.path}, {comma or point} could be a whole number or a fraction; {AMBIGUITY_REMEDY}")
    return "," if comma else "."


def build_number_parsers(sheet: Sheet, columns: list[str]) -> dict[str, pl.Expr]:
    """Return the cells of each of `columns` as numbers. A file has one decimal mark, which its cells must show."""
    if sheet.separator == "," and not sheet.collect(sheet.rows.select(has_decorated_number(columns))).item():
        return {column: parse_plain_number(column) for column in columns}
    decimal_mark = _find_decimal_mark(sheet, columns)
    thousands_separator = "," if decimal_mark == "." else "."
    parsers = {}
    for column in columns:
        text = strip_decoration(column)
        digits = text.str.replace_all(thousands_separator, "", literal=True).str.replace(
            decimal_mark, ".", literal=True
        )
        parsers[column] = digits.cast(pl.Float64, strict=False)
        is_invalid = parsers[column].is_null() & ~text.str.to_lowercase().is_in(EMPTY_CELLS)
        location = find_first_cell(sheet, {column: is_invalid})
        if location:
            raise InputError(f"{sheet.path}, {location} is not a number")
    return parsers
