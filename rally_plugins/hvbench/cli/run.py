"""`hvbench run`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from ..errors import InputError, RunError
from ..model.records import Results
from . import tasks
from .exit_codes import DONE, VERDICTS
from .files import write_file
from .output_directory import (
    RALLY_REPORT_NAME,
    REPORT_NAME,
    RESULTS_NAME,
    choose_output_directory,
    reserve_output_directory,
)
from .private_rally import PrivateRally
from .progress import show_progress
lazy from ..analysis.comparison import compare_runs
lazy from ..plugins.iteration_output import extract_results
lazy from ..report import render_html, render_text


def parse_target_options(options: list[str]) -> dict[str, str]:
    """Parse the `NAME=SELECTOR` values of `--target` into a mapping."""
    targets: dict[str, str] = {}
    for option in options:
        name, equals, place = option.partition("=")
        if not equals:
            raise InputError(f"--target {option}: write NAME=PLACE, such as kvm=aggregate:kvm-hosts")
        if name in targets:
            raise InputError(f"two targets are called {name!r}")
        targets[name] = place
    return targets


def build_task_options(arguments: argparse.Namespace) -> tasks.TaskOptions:
    """Collect the command-line options that override a task."""
    overrides: dict[str, Any] = {"targets": parse_target_options(arguments.target)}
    overrides |= {name: getattr(arguments, name) for name in ("image", "flavor", "network", "quick")}
    clouds = {name: cloud for name, _, cloud in (option.rpartition("=") for option in arguments.cloud)}
    return tasks.TaskOptions({name: value for name, value in overrides.items() if value}, clouds)


def main(arguments: argparse.Namespace) -> int:
    """Run `hvbench run` and return its exit code."""
    output_directory = choose_output_directory(arguments.out, Path(arguments.task).stem)
    return run_task(
        arguments.task, tasks.parse_arguments(arguments.task_args), build_task_options(arguments), output_directory
    )


def run_rally_task(rally: PrivateRally, config: dict[str, Any]) -> tuple[dict[str, Any], Results, list[str]]:
    """Rally's task, its results, and why its SLAs failed."""

    with show_progress():
        task = rally.run(config)
    workload = tasks.get_workload(task)
    failures = [each["detail"] for each in workload["sla_results"]["sla"] if not each["success"]]
    if not (runs := extract_results(workload["data"])):
        kinds = {iteration["error"][0] for iteration in workload["data"] if iteration["error"]}
        raise (InputError if kinds == {"InputError"} else RunError)(" ".join(failures))
    return task, runs[0], failures


def run_task(task_name: str, task_args: dict[str, Any], options: tasks.TaskOptions, output_directory: Path) -> int:
    """Run a task, write its results and reports to `output_directory`, and return the exit code."""
    source = tasks.read_task(task_name)
    with reserve_output_directory(output_directory), PrivateRally() as rally:
        config = tasks.render_task(rally.api, source, task_args, options, output_directory / RESULTS_NAME)
        task, results, failures = run_rally_task(rally, config)
        analysis = compare_runs([results])
        sys.stdout.write(render_text(analysis, brief=True))
        try:
            write_file(output_directory / REPORT_NAME, render_html(analysis))
            write_file(output_directory / RALLY_REPORT_NAME, rally.report(task))
        except InputError as error:
            raise RunError(" ".join([*failures, str(error)])) from None
    print(
        f"\nThe report is {output_directory / REPORT_NAME}; results.json and Rally's report are beside it.",
        file=sys.stderr,
    )
    if analysis.verdict and analysis.verdict.outcome != "pass" and results.ending and not results.ending.problems:
        return VERDICTS[analysis.verdict.outcome]
    if failures:
        raise RunError(" ".join(failures).partition("\n")[0])
    return DONE
