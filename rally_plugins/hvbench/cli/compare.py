"""`hvbench compare`."""

import argparse
from dataclasses import replace
from pathlib import Path

from .. import report
from ..analysis.comparison import Analysis, choose_baseline, compare_runs, compare_table, stored_gate
from ..analysis.gate.columns import list_unmatched_rules
from ..errors import InputError, UnrecognizedFileError
from ..model.baselines import attach_baseline, build_stored_baseline
from ..model.directions import apply_directions, parse_metric_options
from ..model.records import Gate
from ..results import store
from ..results.other_tools import explain_unrecognized_file
from ..study.gate import parse_gate, parse_service_level
from . import files
from .exit_codes import DONE, VERDICTS
lazy from ..results.console_logs import read_console_logs
lazy from ..results.table import read_tables


def _parse_margin_option(option: str) -> dict[str, str]:
    selection, _, margin = option.rpartition(":")
    pairs = [part.partition("=") for part in selection.split(",")]
    if not all(equals for _, equals, _ in pairs):
        raise InputError(
            f"--margin {option}: write NAME=LEVEL:MARGIN, such as workload=disk:15% or metric=cpu_seconds:10%"
        )
    return {name.strip().lower(): level for name, _, level in pairs} | {"margin": margin}


def _build_gate(arguments: argparse.Namespace, stored: Gate | None) -> Gate | None:
    """Options change a stored gate, or make one."""
    given = {
        "margin": arguments.gate,
        "margins": [_parse_margin_option(option) for option in arguments.margin],
        "waive": arguments.waive,
        "day_allowance": arguments.day_allowance,
    }
    return parse_gate(given, stored or Gate()) if any(value not in (None, []) for value in given.values()) else stored


def _compare_logs(paths: list[Path], others: list[Path], arguments: argparse.Namespace) -> Analysis:
    """`others` are results files. A comparison's baseline stands, and a lone recorded target may be either side."""

    stored = store.merge_results(store.load_results(path, summed=True) for path in others)
    runs = apply_directions([*stored, *read_console_logs(paths)], parse_metric_options(arguments.metric))
    targets = list(dict.fromkeys(target.name for results in runs for target in results.run.targets))
    if len(targets) < 2:
        raise InputError(
            f"all logs are of one target, {targets[0]}; name them like kvm-1.log and xen-1.log, "
            "or give --target to hvbench user-data"
        )
    given = arguments.baseline or next((each.run.baseline for each in stored if not each.run.recorded), None)
    baseline, guessed = choose_baseline(targets, given, (each.run.baseline for each in runs if not each.run.recorded))
    return replace(compare_runs(runs, baseline, _build_gate(arguments, stored_gate(runs))), baseline_guessed=guessed)


def _compare_results(paths: list[Path], arguments: argparse.Namespace) -> Analysis:
    runs = sorted(
        store.merge_results(store.load_results(path, summed=True) for path in paths),
        key=lambda results: results.run.started,
    )
    runs = apply_directions(runs, parse_metric_options(arguments.metric))
    baseline = arguments.baseline
    if len(runs) == 2 and all(each.run.recorded for each in runs) and not runs[1].stored:
        # Before and after, each recorded on its own.
        names = [target.name for target in runs[1].run.targets]
        if baseline is None or baseline in (target.name for target in runs[0].run.targets):
            runs = [attach_baseline(runs[1], build_stored_baseline(runs[0], baseline, names))]
            baseline = None
    stored = {results.stored.run.id for results in runs if results.stored}
    baselines = dict.fromkeys(results.run.baseline for results in runs if results.run.id not in stored)
    if len(baselines) > 1 and not baseline:
        raise InputError(f"the files have different baselines ({', '.join(baselines)}); choose one with --baseline")
    return compare_runs(runs, baseline, _build_gate(arguments, stored_gate(runs)))


def _compare_files(paths: list[Path], arguments: argparse.Namespace) -> Analysis:
    results = [path for path in paths if store.is_results_file(path)]
    logs = [path for path in paths if path not in results and store.is_console_log(path)]
    if results or logs:
        if len(results) + len(logs) < len(paths):
            table = next(path for path in paths if path not in results + logs)
            raise InputError(f"{table} is no results file or console log; give those or tables, not both")
        return _compare_logs(logs, results, arguments) if logs else _compare_results(paths, arguments)

    gate = _build_gate(arguments, None)
    return compare_table(read_tables(paths, arguments.metric), arguments.baseline, gate)


def _check_table_gate(analysis: Analysis) -> None:
    """A table's gate that fits nothing is a mistake on the command line. A run's may have lost its data."""
    if analysis.gate and analysis.verdict and not analysis.runs:
        metrics = [metric.name for metric in analysis.figures.values]
        for problem in list_unmatched_rules(analysis.gate, [case.factors for case in analysis.figures.cases], metrics):
            raise InputError(problem)
        if not any(metric.gated for metric in analysis.figures.values) and not analysis.verdict.judged.columns:
            raise InputError(f"the table has no time or rate to gate; add --metric {metrics[0]}")


def main(arguments: argparse.Namespace) -> int:
    """Run `hvbench compare` and return its exit code."""
    paths = [files.resolve_input_path(name) for name in arguments.files]
    level = arguments.service_level and parse_service_level(arguments.service_level)
    if arguments.cores is not None and arguments.cores < 1:
        raise InputError(f"--cores must be 1 or more, not {arguments.cores}")
    try:
        analysis = replace(_compare_files(paths, arguments), given_cores=arguments.cores, given_service_level=level)
    except UnrecognizedFileError as error:
        raise InputError(f"{error}. {explain_unrecognized_file(error.path)}") from None
    _check_table_gate(analysis)
    text = getattr(report, f"render_{arguments.format}")(analysis)
    files.write_output(text, arguments.out, paths)
    if analysis.verdict:
        return VERDICTS[analysis.verdict.outcome]
    if analysis.candidates and not analysis.ratios:
        raise InputError(f"no target has a measured case in common with {analysis.baseline}")
    return DONE
