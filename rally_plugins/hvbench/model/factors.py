"""Names for cases, and what their levels mean."""

import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from ..task_syntax import Factors
from ..units import parse_size

# Their levels read well without the factor's name.
_UNLABELLED_FACTORS = (
    "workload",
    "phase",
    "cipher",
    "algorithm",
    "mode",
    "operation",
    "engine",
    "source",
    "size",
    "data",
    "flavor",
)
_IMPLIED_LEVELS = frozenset({("workload", "cipher"), ("engine", "auto"), ("disk", "none")})
_NUMBER_PATTERN = re.compile(r"-?\d{1,15}(\.\d+)?(e[-+]?\d{1,2})?")


class NormalizedLevel(NamedTuple):
    """Equal for every spelling of a level. Numbers and sizes sort by value, and before words."""

    is_word: bool
    number: float
    text: str


def normalize_column_name(header: str) -> str:
    """Return a table's `header` in lower case, with underscores for spaces and hyphens."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def normalize_level(level: str | int) -> NormalizedLevel:
    """Return what `level` means, so that `AES` equals `aes` and `1MiB` equals `1024 KiB`."""
    text = unicodedata.normalize("NFKC", str(level)).strip().casefold()
    number = float(text) if isinstance(level, str) and _NUMBER_PATTERN.fullmatch(text) else parse_size(level)
    if number is None:
        return NormalizedLevel(True, 0, text)
    # The versions 6.1 and 6.10 are two levels.
    return NormalizedLevel(False, number, "" if number % 1 == 0 else text)


def _format_level(name: str, level: str | int) -> str:
    if name in _UNLABELLED_FACTORS:
        return str(level)
    return f"{level}-bit" if name == "key_bits" else f"{name}={level}"


def format_factors(factors: Factors, omitted: Collection[str] = ()) -> str:
    """Return a case's name, such as `aes 256-bit gcm encrypt`, without the factors in `omitted`."""
    words = [
        _format_level(name, level)
        for name, level in factors.items()
        if name not in omitted and (name, level) not in _IMPLIED_LEVELS
    ]
    return " ".join(words) or " ".join(map(str, factors.values())) or "all"
