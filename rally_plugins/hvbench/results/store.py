"""Reading and writing results files."""

import codecs
import itertools
import mmap
import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from ..errors import InputError, UnrecognizedFileError
from ..model import summation
from ..model.records import FORMAT, Case, Results, Round
from ..model.summation import count_samples, sum_round_samples
from ..task_syntax import parse_declarations

MAX_BYTES, MAX_ROUND_BYTES = 16 * 2**30, 400 * 2**20
_BOOT_MESSAGES_BYTES = 4 * 2**20
# Any text but an object whose first key is one of a results file's.
_FOREIGN_JSON = rb'\s*+(?!\{\s*"(?:format"\s*:\s*\d|run"\s*:\s*\{|rounds"\s*:\s*\[|ending"|stored")).'


class FormatHeader(msgspec.Struct):
    """The one field that every version of a stored format has."""

    format: int


class _ResultsHeader(FormatHeader):
    run: msgspec.Raw


def read_bytes(path: Path, max_bytes: int = -1) -> bytes:
    """Return the first `max_bytes` of a file, by default all. Raise InputError if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(max_bytes)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def is_results_file(path: Path) -> bool:
    """Return whether `path` is to be read as a results file, by its first character or its suffix."""
    return read_bytes(path, 100).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{") or path.suffix == ".json"


def is_console_log(path: Path) -> bool:
    """Return whether `path` is to be read as a console log."""
    if path.suffix.lower() in (".csv", ".tsv"):
        return False
    prefix = read_bytes(path, _BOOT_MESSAGES_BYTES).replace(b"\0", b"")
    # A boot without the agent's frames shows by the kernel's time stamps, which no table's row starts with.
    return bool(re.search(rb"hvb1(-boot)?:|(?m:^)\[ *\d+\.\d{6}\] ", prefix))


def _map_file(path: Path) -> memoryview:
    """Return the content of `path` without a byte-order mark."""
    with path.open("rb") as file:
        size_bytes = os.fstat(file.fileno()).st_size
        if size_bytes > MAX_BYTES:
            raise InputError(f"{path} has {size_bytes / 2**30:.0f} GiB, and the limit is {MAX_BYTES // 2**30} GiB")
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size_bytes else file.read())
    mark_length = len(codecs.BOM_UTF8)
    return content[mark_length:] if bytes(content[:mark_length]) == codecs.BOM_UTF8 else content


def load_results(path: Path, summed: bool = False) -> Results:
    """Read a results file. With `summed`, a large run's later rounds have their samples summed."""
    try:
        return decode_results(_map_file(path), summed)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        if re.match(_FOREIGN_JSON, read_bytes(path, 4096).removeprefix(codecs.BOM_UTF8)):
            raise UnrecognizedFileError(f"{path} is not a usable hvbench results file", path) from None
        raise InputError(f"{path} is not a usable hvbench results file: {error}") from None


def _decode_round(raw_round: msgspec.Raw, index: int) -> Round:
    if len(raw_round) > MAX_ROUND_BYTES:
        raise ValueError(f"a round has {len(raw_round) // 2**20} MiB, and the limit is {MAX_ROUND_BYTES // 2**20} MiB")
    try:
        return msgspec.json.decode(raw_round, type=Round)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$", f"`$.rounds[{index}]")) from None


def decode_results(text: str | bytes | memoryview, summed: bool = False) -> Results:
    """Decode results one round at a time. Raise ValueError or msgspec.DecodeError for invalid ones."""
    members = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    raw_rounds = members.get("rounds", b"[]")
    if "rounds" in members:
        members["rounds"] = msgspec.Raw(b"[]")
    text_without_rounds = msgspec.json.encode(members)
    check_format(msgspec.json.decode(text_without_rounds, type=_ResultsHeader).format, FORMAT)
    results = msgspec.json.decode(text_without_rounds, type=Results)
    sample_count = 0
    for index, raw_round in enumerate(msgspec.json.decode(raw_rounds, type=list[msgspec.Raw])):
        round_ = _decode_round(raw_round, index)
        sample_count += count_samples(round_)
        if summed and sample_count > summation.MAX_RAW_SAMPLES:
            round_ = sum_round_samples(round_)
        results.rounds.append(round_)
    _check_references(results)
    if results.stored:
        _check_references(results.stored)
    return results


def check_format(actual: int, supported: int) -> None:
    """Raise ValueError if a stored format's number is not the supported one."""
    if actual != supported:
        raise ValueError(f"it has format {actual}, and this hvbench reads format {supported}; upgrade hvbench")


def check_cases(cases: list[Case]) -> None:
    """Raise ValueError for a stored case that no release can have written."""
    for index, case in enumerate(cases):
        if "workload" not in case.factors:
            raise ValueError(f"case {index} of the run has no workload among its factors")
        parse_declarations(case.settings)


def _check_references(results: Results) -> None:
    check_cases(results.run.cases)
    target_names = {target.name for target in results.run.targets}
    for round_ in results.rounds:
        for guest in round_.guests:
            case_indices = [series.case for series in guest.series]
            case_indices += [unmeasured.case for unmeasured in guest.unmeasured_cases]
            if guest.telemetry:
                case_indices += [window.case or 0 for window in guest.telemetry.windows]
            if guest.target not in target_names or max(case_indices, default=0) >= len(results.run.cases):
                raise ValueError(f"guest {guest.id} has a target or case that the run does not list")


def _get_progress(results: Results) -> tuple[int, bool]:
    return max((round_.number for round_ in results.rounds), default=0), results.ending is not None


def merge_results(parts: Iterable[Results]) -> list[Results]:
    """Return one record for each run among `parts`. A round that is given twice counts once."""
    runs: dict[str, Results] = {}
    for part in parts:
        merged = runs.get(part.run.id, part)
        rounds_by_number = {round_.number: round_ for round_ in (*merged.rounds, *part.rounds)}
        runs[part.run.id] = msgspec.structs.replace(
            max(merged, part, key=_get_progress),
            rounds=[rounds_by_number[number] for number in sorted(rounds_by_number)],
            stored=merged.stored or part.stored,
        )
    return list(runs.values())


def find_backup_path(path: Path, first_number: int = 1) -> Path:
    """Return `STEM.N.SUFFIX` beside `path`, with the lowest N from `first_number` that is free."""
    candidates = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in itertools.count(first_number))
    return next(candidate for candidate in candidates if not candidate.exists())


def save_with_backup(results: Results, path: Path) -> Path | None:
    """Save `results`, and return the backup path of an earlier file at `path`. A failure changes nothing."""
    backup_path = find_backup_path(path) if path.is_file() else None
    save_results(results, path, backup_path)
    return backup_path


def save_results(results: Results, path: Path, backup_path: Path | None = None) -> None:
    """Replace the file atomically, so that a crash or a full disk leaves the last whole version."""
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with temporary_path.open("wb") as file:
            file.write(msgspec.json.encode(results))
            file.flush()
            os.fsync(file.fileno())
        if backup_path:
            path.rename(backup_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
