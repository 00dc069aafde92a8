"""Builds a study from a task's arguments and the files that they name."""

from collections.abc import Mapping
from pathlib import Path

from .errors import InputError
from .model.baselines import build_stored_baseline
from .model.host_facts import HostTable
from .model.records import Gate, Results
from .results import store
from .study.arguments import Arguments, parse_arguments
from .study.builder import build_study
from .study.study import Study
lazy from .results.tables.hosts import read_host_table


def _load_stored_baseline(arguments: Arguments) -> Results | None:
    if arguments.baseline_file is None:
        return None
    results = store.load_results(Path(arguments.baseline_file).expanduser(), summed=True)
    target = None if arguments.baseline is None else str(arguments.baseline)
    try:
        return build_stored_baseline(results, target, arguments.targets)
    except InputError as error:
        raise InputError(f"{arguments.baseline_file} cannot be the baseline: {error}") from None


def _load_host_table(arguments: Arguments) -> HostTable:
    if arguments.hosts_file is None:
        return {}
    return read_host_table(Path(arguments.hosts_file).expanduser())


def load_study(task_arguments: Mapping[str, object], gate: Gate | None = None) -> Study:
    """Return the study that `task_arguments` describe. Raise InputError if they or their files are unusable."""
    arguments = parse_arguments(task_arguments)
    return build_study(arguments, gate, _load_stored_baseline(arguments), _load_host_table(arguments))
