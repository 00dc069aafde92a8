"""CSV files as spreadsheets save them: any common separator, rows above the header, empty rows."""

import contextlib
import csv
import io
import itertools
import mmap
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ...errors import InputError, UnrecognizedFileError
from ...model.factors import normalize_column_name

_SEPARATORS = ",;\t|"
_MAX_HEADER_LINE = 50
BATCH_ROWS = 2**18
_EXTRA_COLUMN = " beyond"
LINE_COLUMN = " line"
"""The column with each row's number. No header can take this name, since headers are stripped."""


@dataclass(frozen=True)
class Sheet:
    """The rows under a CSV file's header, read lazily."""

    path: Path
    separator: str
    columns: list[str]
    rows: pl.LazyFrame
    """Every cell is text as it was typed, or null."""

    @contextlib.contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except pl.exceptions.PolarsError as error:
            raise InputError(f"cannot read {self.path} as a UTF-8 table: {str(error).splitlines()[0]}") from None

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        """Return the result of `query`. Raise InputError if the file cannot be parsed."""
        with self._translate_errors():
            return query.collect(engine="streaming")

    def iter_batches(self, query: pl.LazyFrame) -> Iterator[pl.DataFrame]:
        """Yield the result of `query`, BATCH_ROWS rows at a time."""
        with self._translate_errors():
            yield from query.collect_batches(chunk_size=BATCH_ROWS, engine="streaming")

    @property
    def first_long_row(self) -> pl.Expr:
        """The number of the first row with more cells than the header, as a column for `reject_long_rows`."""
        return pl.when(pl.col(_EXTRA_COLUMN).str.strip_chars() != "").then(LINE_COLUMN).min().alias(" long")

    def reject_long_rows(self, frame: pl.DataFrame) -> None:
        """Raise InputError if the column `first_long_row` of `frame` names a row."""
        line = frame[" long"].min()
        if line is not None:
            raise InputError(f"{self.path}, row {line!s} has more cells than the header")


def open_sheet(path: Path, required_column: str) -> Sheet:
    """Return the table in `path`, whose header is the first line that has `required_column`."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = list(itertools.islice(iter(lambda: file.readline(2**16), ""), _MAX_HEADER_LINE))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    for (index, line), separator in itertools.product(enumerate(lines), _SEPARATORS):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        names = [normalize_column_name(cell) for cell in cells]
        if required_column in names and len(names) - names.count("") > 1:
            return _scan_sheet(path, index, separator, names, "\r" if line.endswith("\r") else "\n")
    raise UnrecognizedFileError(
        f"{path} has no header with a column {required_column!r} and others in its first {len(lines)} lines", path
    )


def _has_stray_quote(path: Path, separator: str) -> bool:
    """Return whether the file has a double quote that does not enclose a whole cell."""
    boundary = rf"{re.escape(separator)}\r\n"
    # A byte-order mark ends in 0xBF.
    quoted_cell = rf'(?<![^{boundary}\xbf])"[^"]*+(?:""[^"]*+)*+"(?![^{boundary}])'
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b'"') >= 0 and not re.fullmatch(rf'[^"]*+(?:{quoted_cell}[^"]*+)*+'.encode(), content)


def _escape_stray_quotes(path: Path, header_index: int, separator: str, line_end: str) -> bytes:
    """Return the table with cells such as `2.5" ssd` quoted. Spreadsheets read those as text, and Polars refuses."""
    output = io.StringIO()
    output.write(line_end * (header_index + 1))
    writer = csv.writer(output, delimiter=separator, lineterminator=line_end)
    line_number = header_index + 1
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = itertools.islice(file, header_index + 1, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                writer.writerow(row)
                line_number = header_index + 1 + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{path}, row {line_number + 1}: a quoted cell lacks its closing quote, or has text after it ({error})"
            ) from None
        except UnicodeError:
            raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    return output.getvalue().encode()


def _scan_sheet(path: Path, header_index: int, separator: str, names: list[str], line_end: str) -> Sheet:
    columns = list(filter(None, names))
    for name in columns:
        if columns.count(name) > 1:
            raise InputError(f"{path} has two columns called {name!r}")
        # Polars would take these for patterns.
        if name == "*" or (name.startswith("^") and name.endswith("$")):
            raise InputError(f"{path}: a column cannot be called {name!r}")
    # One spare column catches a row with too many cells, such as a decimal comma among commas.
    schema = {name or f" {index}": pl.String for index, name in enumerate([*names, _EXTRA_COLUMN])}
    has_stray_quote = _has_stray_quote(path, separator)
    rows = pl.scan_csv(
        _escape_stray_quotes(path, header_index, separator, line_end) if has_stray_quote else path,
        has_header=False,
        skip_lines=header_index + 1,
        separator=separator,
        eol_char=line_end,
        schema=schema,
        glob=False,
        raise_if_empty=False,
        truncate_ragged_lines=True,
        missing_columns="insert",
        row_index_name=LINE_COLUMN,
        row_index_offset=header_index + 2,
    )
    return Sheet(path, separator, columns, rows)
