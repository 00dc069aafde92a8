"""`hvbench check`."""

import argparse
import math
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
lazy from rally.common import cfg

from ..analysis.gate.stopping import FIRST_LOOK
from ..drivers.openstack.readiness import Finding, Readiness
from ..drivers.openstack.seats import turns_for
from ..experiment import Budget, open_driver
from ..formatting import format_count, format_list, sanitize_text
from ..guest import workloads
from ..guest.groups import count_members, list_member_cases
from ..guest.schedule import GUARD_SECONDS, TIME_SLOT_SECONDS
from ..model.factors import format_factors
from ..model.failures import iter_guest_failures
from ..model.records import Results
from ..plugins.iteration_output import COMPLETE_SLA, RUNNER, SCENARIO
from ..plugins.runner import DEFAULT_ROUNDS
from ..plugins.settings import load_workload_study
from ..report import wrap_paragraph
from ..study.study import Study
from . import run, tasks
from .exit_codes import DONE, FAILED, UNUSABLE
from .output_directory import RESULTS_NAME, choose_output_directory
from .private_rally import PrivateRally

# A guess at creating, booting and deleting a round's guests, until a probe has timed it.
CLOUD_OVERHEAD_SECONDS, LOCAL_OVERHEAD_SECONDS = 60, 1


def _print_findings(findings: list[Finding]) -> None:
    for each in findings:
        print(sanitize_text(wrap_paragraph(f"{each.topic}: {each.text}", f"{each.state:9}")))
        if each.remedy:
            print(sanitize_text(wrap_paragraph(each.remedy, " " * 9)))


def _format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} h"


def _format_forecast(study: Study, budget: Budget, guests: int, turns: int, batches: int, overhead: float) -> str:
    visit = study.method.hold_seconds or study.method.slice_seconds
    work = study.method.passes * sum(max(visit, workloads.get_needs(case.parameters).seconds) for case in study.cases)
    if study.cloud_workload:
        work, turns = overhead * (len(study.cases) * guests - 1), 1
        guests *= sum(count_members(case.factors) for case in study.cases)
    elif (turns > 1 or study.has_guest_groups) and not study.is_local:
        work *= 1 + GUARD_SECONDS / TIME_SLOT_SECONDS
    each, most = overhead + turns * work, batches * budget.rounds_for(study)
    most = max(1, int(min(60 * budget.minutes / each, most)))
    text = (
        f"A round times {format_count(len(study.cases), 'case')} in "
        f"{format_count(guests, 'guest')}, in about {_format_duration(each)}."
    )
    if not study.gate:
        return (
            f"{text} The run plays {format_count(most, 'round')}: up to {guests * most} "
            f"guests, in about {_format_duration(most * each)}."
        )
    least = min(most, batches * FIRST_LOOK)
    return (
        f"{text} The gate stops when it knows, after {least} to {most} rounds: "
        f"up to {guests * most} guests, in {_format_duration(least * each)} to {_format_duration(most * each)}."
    )


def _build_probe_task(config: dict[str, Any], study: Study, results: Path) -> dict[str, Any]:
    """One short round, with a guest for each target."""
    workload = tasks.get_workload(config)
    arguments = workload["scenario"][SCENARIO]
    work = list_member_cases([case.parameters for case in study.cases])
    short = [each for each in work if not workloads.get_needs(each).seconds and not study.cloud_workload]
    arguments |= {"cases": short or [{"workload": "clock"}], "passes": 1, "hold_seconds": 0, "take_turns": False}
    arguments |= {"record": True, "baseline_file": None, "baseline": None, "control": None, "hosts": None}
    for target in study.targets:
        own: dict[str, Any] = {"place": target.place, "environment": target.environment}
        own["expect"] = {"hypervisor": target.hypervisor} if target.hypervisor else {}
        if not study.is_local:
            own |= {"image": target.image, "flavor": target.flavors[0], "network": target.network or None}
            own |= {"cloud": target.cloud, "volume": msgspec.to_builtins(target.volume) or 0}
            own["channel"] = "wait-condition" if target.signals else "console"
        if target.kind == "aggregate":
            own |= {"hosts": target.hosts, "exclude": target.exclude, "hosts_per_round": 1}
        arguments["targets"][target.name] = own
    workload |= {"runner": {RUNNER: {"rounds": 1, "results": str(results)}}, "sla": {COMPLETE_SLA: {}}}
    return config


def _iter_probe_findings(results: Results, gated: bool) -> Iterator[Finding]:
    remedy = "The image needs cloud-init that reads a config drive, Python 3.9 or later, and a serial console."
    played = results.rounds[0]
    if played.error:
        yield Finding("problem", "probe", played.error)
    for leak in results.ending.leaks if results.ending else []:
        yield Finding("problem", "probe", f"{leak} is left in the cloud", "Run hvbench cleanup.")
    for guest in played.guests:
        topic = f"{guest.target}: probe"
        if guest.placement == "unplaced":
            others = any(each.target == guest.target and each.series for each in played.guests)
            yield Finding("warning" if others else "problem", topic, f"{guest.host} {guest.error}")
        elif problems := list(iter_guest_failures(results.run, played, guest)):
            yield Finding("problem", topic, problems[0], "" if guest.facts else remedy)
        elif guest.series:
            facts = f"Python {guest.facts.get('python')}, hypervisor {guest.facts.get('hypervisor')}"
            yield Finding("ok", topic, f"the agent started on {guest.host} and its reports arrived ({facts})")
            if skipped := [
                f"{format_factors(results.run.cases[a.case].factors)} ({a.reason})" for a in guest.unmeasured_cases
            ]:
                state: Any = "problem" if gated else "warning"
                yield Finding(state, topic, f"it cannot run {format_list(skipped, 3)}", "Add the library to the image.")


def _check_output_directory(output_directory: Path) -> Finding:
    parent = next(each for each in (output_directory, *output_directory.absolute().parents) if each.exists())
    if parent.is_dir() and os.access(parent, os.W_OK):
        return Finding("ok", "results", f"{parent} can be written")
    return Finding("problem", "results", f"{parent} is no folder that can be written", "Give another --out.")


def main(arguments: argparse.Namespace) -> int:
    """Run `hvbench check` and return its exit code."""
    source, task_args = tasks.read_task(arguments.task), tasks.parse_arguments(arguments.task_args)
    output_directory = choose_output_directory(arguments.out, Path(arguments.task).stem)
    with PrivateRally() as rally, tempfile.TemporaryDirectory(prefix="hvbench-") as scratch:
        config = tasks.render_task(
            rally.api, source, task_args, run.build_task_options(arguments), output_directory / RESULTS_NAME
        )
        workload = tasks.get_workload(config)
        runner = workload["runner"][RUNNER]
        study = load_workload_study(workload["scenario"][SCENARIO], runner, workload["sla"])
        budget = Budget(runner.get("rounds", DEFAULT_ROUNDS), runner.get("minutes") or math.inf)
        findings, shape = [_check_output_directory(output_directory)], (len(study.targets), len(study.targets), 1)
        if study.is_local:
            study = open_driver(study, None, cfg.CONF.hvbench).study
            shape = study.group_size * len(study.targets), len(study.targets), 1
        else:
            readiness = Readiness(study, cfg.CONF.hvbench)
            readiness.examine()
            findings += readiness.findings
            if driver := readiness.driver:
                study, seats = driver.study, driver.layout.first_round
                fleets = [target for target in driver.targets if target.has_rounds_per_host]
                seated = ({s.host for s in seats if s.target.name == target.name} for target in fleets)
                batches = max(
                    (math.ceil(len(t.hosts) / len(s)) for t, s in zip(fleets, seated, strict=True)), default=1
                )
                shape = len(seats), 1 + max(turns_for(seats, study.method.take_turns)), batches
        _print_findings(findings)
        if problems := sum(each.state == "problem" for each in findings):
            print(f"\nNot ready: {format_count(problems, 'problem')}.")
            return UNUSABLE

        overhead: float = LOCAL_OVERHEAD_SECONDS if study.is_local else CLOUD_OVERHEAD_SECONDS
        if arguments.probe:
            _, results, failures = run.run_rally_task(
                rally, _build_probe_task(config, study, Path(scratch, "probe.json"))
            )
            _print_findings(findings := list(_iter_probe_findings(results, gated=study.gate is not None)))
            if failures or any(each.state == "problem" for each in findings):
                print("\nNot ready: the probe failed.")
                return FAILED
            overhead = sum(phase.ended - phase.started for phase in results.rounds[0].phases)
    guess = (
        ""
        if arguments.probe or study.is_local
        else f" That guesses {_format_duration(overhead)} to boot and delete; --probe times it."
    )
    print(f"\n{wrap_paragraph(f'Ready. {_format_forecast(study, budget, *shape, overhead)}{guess}')}")
    return DONE
