"""Writes doc/reference.md from the code. A test fails while that page is out of date."""

import argparse
import ast
import inspect
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from rally_plugins.hvbench import options
from rally_plugins.hvbench.cli import main, tasks
from rally_plugins.hvbench.model import metrics, records
from rally_plugins.hvbench.plugins import iteration_output as names
from rally_plugins.hvbench.plugins import runner, scenario, sla
from rally_plugins.hvbench.study.arguments import Arguments
from rally_plugins.hvbench.tempest import plugin

PAGE = Path(__file__).parent.parent / "doc" / "reference.md"
# Variables that one task file sets for another.
INTERNAL = {"name", "own_cases", "own_rounds", "study_ciphers", "gated", "own", "_"}


def table(headers: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    cells = ((" ".join(str(cell).split()).replace("|", r"\|") for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def code(*words: object) -> str:
    return ", ".join(f"`{word}`" for word in words if word not in (None, "", [], {}, msgspec.NODEFAULT))


def commands() -> Iterator[str]:
    (group,) = (action for action in main.build_parser()._actions if isinstance(action, argparse._SubParsersAction))
    for name, command in group.choices.items():
        rows = []
        for action in command._actions[1:]:
            value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
            meaning = code(*action.choices) if action.choices else (action.help or "") % ()
            rows.append([code(" ".join([*action.option_strings, str(value)]).strip()), meaning])
        yield from (f"### hvbench {name}", command.description, table(["Argument", "Meaning"], rows))


def rally_parts() -> Iterator[str]:
    defaults = {field.name: field.default for field in msgspec.structs.fields(Arguments)}
    described = dict(re.findall(r":param (\w+): (.*?)(?=:param|\Z)", scenario.Compare.run.__doc__ or "", re.DOTALL))
    yield f"### The scenario {names.SCENARIO}"
    yield table(["Argument", "Default", "Meaning"], ([code(n), code(v), described[n]] for n, v in defaults.items()))
    for title, kind in (
        (f"runner {names.RUNNER}", runner.RoundRunner),
        (f"SLA {names.GATE_SLA}", sla.HypervisorRegression),
    ):
        rows = ([code(name), each["description"]] for name, each in kind.CONFIG_SCHEMA["properties"].items())
        yield from (f"### The {title}", table(["Key", "Meaning"], rows))


def task_arguments() -> str:
    known = {
        name: (tasks.list_argument_names(tasks.read_task(name)) or set()) - INTERNAL
        for name in sorted(tasks.list_shipped_tasks())
    }
    shared = set.intersection(*known.values())
    rows = [["All", code(*sorted(shared))], *([code(name), code(*sorted(own - shared))] for name, own in known.items())]
    return table(["Task", "Arguments"], rows)


def settings(declared: list[Any]) -> str:
    def meaning(option: Any) -> str:
        choices = getattr(option.type, "choices", None)
        return f"{code(*choices)}. {option.help}" if choices else str(option.help)

    return table(["Option", "Default", "Meaning"], ([code(o.name), code(o.default), meaning(o)] for o in declared))


def record_fields() -> Iterator[list[str]]:
    """Yield the stored key, the type and the docstring of each field of each record."""
    for definition in ast.parse(inspect.getsource(records)).body:
        if not isinstance(definition, ast.ClassDef):
            continue
        keys = {field.name: field.encode_name for field in msgspec.structs.fields(getattr(records, definition.name))}
        for statement, next_statement in itertools.pairwise([*definition.body, None]):
            if isinstance(statement, ast.AnnAssign):
                key = keys[ast.unparse(statement.target)]
                docstring = next_statement.value.value if isinstance(next_statement, ast.Expr) else ""
                yield [code(f"{definition.name}.{key}"), code(ast.unparse(statement.annotation)), docstring]


def page() -> str:
    known = ([code(m.name), m.title, m.source, "Yes" * m.gated] for m in metrics.METRICS.values())
    blocks = [
        "# Reference",
        "<!-- Written by tools/write_reference.py. -->",
        "## Commands",
        *commands(),
        "## Shipped tasks",
        task_arguments(),
        "## Rally plugins",
        *rally_parts(),
        "## rally.conf",
        "Under `[hvbench]`. `hvbench` reads them too.",
        settings(options.OPTIONS),
        "## tempest.conf",
        "Under `[hvbench]`.",
        settings(plugin.OPTIONS),
        "## Metrics",
        table(["Name", "Meaning", "Source", "Gated by default"], known),
        "## Fields of a results file",
        "The file is one `Results`. `Sample` and `Tick` are stored as arrays, in this order.",
        table(["Field", "Type", "Meaning"], record_fields()),
    ]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
