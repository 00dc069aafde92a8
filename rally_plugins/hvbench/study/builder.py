"""Checks a task's arguments against each other, and builds its study."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import InputError
from ..model.host_facts import HostTable
from ..model.records import Case, Gate, Results
from .arguments import Arguments, parse_arguments
from .cases import expand
from .gate import parse_service_level
from .groups import has_guest_groups
from .method import choose_method
from .study import CLOUD_WORKLOADS, Study
from .targets import Role, Target, TargetArguments, parse_expectations, parse_target, parse_target_arguments


def _get_control_name(arguments: Arguments) -> str:
    return "" if arguments.control is None else str(arguments.control)


def _get_baseline_name(arguments: Arguments) -> str:
    """Return an empty string if the baseline is stored."""
    if arguments.baseline_file:
        return ""
    control = _get_control_name(arguments)
    return str(arguments.baseline or next((name for name in arguments.targets if name != control), ""))


def _check_roles(arguments: Arguments, is_gated: bool) -> None:
    names, baseline, control = list(arguments.targets), _get_baseline_name(arguments), _get_control_name(arguments)
    for role, name in (("baseline", baseline), ("control", control)):
        if name and name not in names:
            raise InputError(f"the {role} {name!r} is not one of the targets: {', '.join(names)}")
    if control and (control == baseline or not (arguments.record or arguments.baseline_file)):
        raise InputError("a control is a further target, for a run with record or baseline_file")
    if arguments.record and (is_gated or arguments.baseline_file):
        raise InputError("a run that records a baseline has no gate and no baseline_file")
    if not set(names) - {control, "" if arguments.record else baseline}:
        raise InputError("a comparison needs two targets or more, or a baseline_file; `record: true` makes one")


def _choose_default_hosts(arguments: Arguments, name: str, is_gated: bool, has_groups: bool) -> int | Role:
    """Return the target's `hosts_per_round` where the task gives none."""
    if name == _get_control_name(arguments):
        return "control"
    if name == _get_baseline_name(arguments) and not arguments.record and (is_gated or arguments.hosts):
        return "matched"
    # A gate judges each host, so each needs guests. A comparison only samples them.
    return "all" if is_gated or (arguments.record and not has_groups) else 1


def _parse_targets(arguments: Arguments, is_gated: bool, has_groups: bool) -> list[Target]:
    _check_roles(arguments, is_gated)
    baseline, control = _get_baseline_name(arguments), _get_control_name(arguments)
    targets = []
    for name in sorted(arguments.targets, key=lambda name: name != baseline):
        is_under_test = name != control and (name != baseline or arguments.record)
        defaults = TargetArguments(
            place="",
            image=arguments.image,
            flavor=arguments.flavor,
            network=arguments.network,
            hosts_per_round=arguments.hosts_per_round,
            hosts=arguments.hosts if is_under_test else None,
            exclude=arguments.exclude,
            expect=arguments.expect if is_under_test and name != baseline else {},
            cloud=arguments.cloud,
            volume=arguments.volume,
            channel=arguments.channel,
        )
        default_hosts = _choose_default_hosts(arguments, name, is_gated, has_groups)
        targets.append(
            parse_target(name, parse_target_arguments(name, arguments.targets[name]), defaults, default_hosts)
        )
    if len({target.kind == "local" for target in targets}) > 1:
        raise InputError("a task's targets must be all local or all in the cloud")
    return targets


def _check_cloud_workloads(cases: list[Case], targets: list[Target]) -> None:
    names = {case.factors["workload"] for case in cases}
    for name in CLOUD_WORKLOADS:
        if name in names and (len(names) > 1 or targets[0].kind == "local"):
            raise InputError(f"{name} times a cloud's own work, so it takes no local target and no other workload")
    for target in targets:
        if target.destination and "migration" not in names:
            raise InputError(f"target {target.name}: only a live migration has a destination")
        if target.signals and "migration" in names:
            raise InputError(f"target {target.name}: a guest that is migrated must report on its console")


def _expect_hypervisor_of_guests(target: Target) -> Target:
    host_expectations = {fact: value for fact, value in target.expect.items() if fact != "hypervisor"}
    return replace(target, expect=host_expectations, hypervisor=target.expect.get("hypervisor", ""))


def build_study(arguments: Arguments, gate: Gate | None, stored: Results | None, host_table: HostTable) -> Study:
    """Return the study for `arguments`. `stored` and `host_table` are read from `baseline_file` and `hosts_file`."""
    cases = expand(arguments.cases)
    targets = _parse_targets(arguments, gate is not None, has_guest_groups(cases))
    _check_cloud_workloads(cases, targets)
    # Guests report their hypervisor, unless `hosts_file` has a column of that name.
    if not any("hypervisor" in facts for facts in host_table.values()):
        targets = [_expect_hypervisor_of_guests(target) for target in targets]
    return Study(
        title=arguments.title,
        targets=targets,
        cases=cases,
        method=choose_method(arguments, cases, is_local=targets[0].kind == "local"),
        gate=gate,
        stored=stored,
        control=_get_control_name(arguments),
        record=arguments.record,
        host_table=host_table,
        concurrency=arguments.concurrency,
        allow_shared=arguments.allow_shared,
        service_level=parse_service_level(arguments.service_level),
    )


def build_standalone_study(task_arguments: Mapping[str, object], gate: Gate | None) -> Study:
    """Return the study for guests outside Nova. Of its targets, only names and expected hypervisors apply."""
    arguments = parse_arguments(task_arguments)
    cases = expand(arguments.cases)
    baseline = str(arguments.baseline or next(iter(arguments.targets), ""))
    targets = []
    for name, value in ({baseline: ""} | arguments.targets).items():
        expectations = {} if name == baseline else parse_expectations(arguments.expect)
        expectations |= parse_expectations(parse_target_arguments(name, value).expect)
        hypervisor = expectations.pop("hypervisor", "")
        if expectations:
            fact = min(expectations)
            raise InputError(f"the task expects a host's {fact}, which a guest outside Nova cannot show; leave it out")
        targets.append(Target(name, "outside", hypervisor=hypervisor))
    return Study(arguments.title, targets, cases, choose_method(arguments, cases, is_local=False), gate)
