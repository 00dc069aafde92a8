"""Finds a task file, and renders it with the command line's arguments."""

from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import jinja2.meta
import yaml
lazy from rally.cli import yamlutils
lazy from rally.exceptions import RallyException
lazy from rally.task.task_cfg import TaskConfig

from ..errors import InputError
from ..plugins.iteration_output import RUNNER, SCENARIO
from ..study.conversion import join_surrogate_pairs


@dataclass(frozen=True)
class TaskSource:
    """The unrendered text of a task and its origin."""

    name: str
    text: str
    folder: str


@dataclass(frozen=True)
class TaskOptions:
    """What the command line says besides --task-args."""

    overrides: dict[str, Any] = field(default_factory=dict)
    """These replace the scenario's arguments, whether or not the file is a template."""
    clouds: dict[str, str] = field(default_factory=dict)
    """By target. One with no target is for the rest."""


def list_shipped_tasks() -> dict[str, Any]:
    """Return the packaged task files by task name."""
    files = resources.files("rally_plugins.hvbench.scenarios").iterdir()
    return {file.name.removesuffix(".yaml"): file for file in files if file.name.endswith(".yaml")}


def read_task(name: str) -> TaskSource:
    """Read the task file at the path `name`, or the shipped task of that name."""
    path = Path(name)
    if not path.is_file():
        if name.removesuffix(".yaml") not in list_shipped_tasks():
            raise InputError(
                f"{name!r} is neither a file nor a shipped task: {', '.join(sorted(list_shipped_tasks()))}"
            )
        path = list_shipped_tasks()[name.removesuffix(".yaml")]
    try:
        return TaskSource(name, path.read_text(encoding="utf-8-sig"), str(path.parent))
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {name}: {error}") from None


def parse_arguments(text: str | None) -> dict[str, Any]:
    """Parse the YAML or JSON value of `--task-args`."""
    try:
        parsed = yaml.safe_load(text or "{}")
    except yaml.YAMLError as error:
        raise InputError(f"--task-args is not YAML or JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise InputError(f"--task-args must be a mapping, such as '{{rounds: 3}}', not {text!r}")
    return parsed


def list_argument_names(source: TaskSource) -> set[str] | None:
    """None if the task works out what it includes."""
    environment = jinja2.Environment(loader=(loader := jinja2.FileSystemLoader(source.folder)))
    texts, known = [source.text], set()
    for template in map(environment.parse, texts):
        known |= jinja2.meta.find_undeclared_variables(template)
        for name in jinja2.meta.find_referenced_templates(template):
            if name is None:
                return None
            texts += {loader.get_source(environment, name)[0]} - set(texts)
    return known


def _reject_unknown_arguments(source: TaskSource, task_args: dict[str, Any]) -> None:
    """Rally ignores an argument that a task does not use, so a misspelt one would silently run something else."""
    if (known := list_argument_names(source)) is not None:
        for name in task_args.keys() - known:
            raise InputError(f"{source.name} has no argument {name!r}; it has {', '.join(sorted(known)) or 'none'}")


def get_workload(task: dict[str, Any]) -> dict[str, Any]:
    """Return the only workload of a task that `render_task` returned."""
    return next(workload for subtask in task["subtasks"] for workload in subtask["workloads"])  # type: ignore[no-any-return]


def _assign_clouds(arguments: dict[str, Any], clouds: dict[str, str]) -> None:
    targets = arguments.get("targets") or {}
    for name, cloud in clouds.items():
        if not name:
            arguments["cloud"] = cloud
        elif name in targets:
            own = targets[name] if isinstance(targets[name], dict) else {"place": targets[name]}
            targets[name] = own | {"cloud": cloud}
        else:
            raise InputError(f"--cloud {name}={cloud}: the targets are {', '.join(targets)}")


def render_task(
    api: Any, source: TaskSource, task_args: dict[str, Any], given: TaskOptions, results: Path
) -> dict[str, Any]:
    """Render `source` into a Rally task configuration that saves to `results`."""
    overrides = given.overrides
    try:
        _reject_unknown_arguments(source, task_args)
        rendered = api.task.render_template(source.text, source.folder, **task_args | overrides)
        config: dict[str, Any] = TaskConfig(join_surrogate_pairs(yamlutils.safe_load(rendered))).to_dict()
    except (jinja2.TemplateError, yaml.YAMLError, RallyException, TypeError) as error:
        raise InputError(f"{source.name} is not a usable task: {error}") from None
    workloads = [workload for subtask in config["subtasks"] for workload in subtask["workloads"]]
    if len(workloads) != 1 or SCENARIO not in workloads[0]["scenario"] or RUNNER not in workloads[0]["runner"]:
        raise InputError(f"hvbench runs a task with one workload, of {SCENARIO} under the runner {RUNNER}")
    arguments = workloads[0]["scenario"][SCENARIO]
    arguments.update(overrides)
    _assign_clouds(arguments, given.clouds)
    if "targets" in overrides and task_args.get("baseline") is None and not arguments.get("baseline_file"):
        # The first target takes the place of a baseline that the file names.
        arguments["baseline"] = None
    if "results" in task_args:
        raise InputError("--out chooses where hvbench writes its results; leave `results` out of --task-args")
    workloads[0]["runner"][RUNNER]["results"] = str(results)
    return config
