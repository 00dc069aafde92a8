"""Packs the agent's source files and a plan into user data."""

import ast
import base64
import functools
import io
import json
import lzma
import tokenize
from collections.abc import Iterable
from pathlib import Path

from .. import guest
from ..errors import InputError
from ..guest import boot
from ..guest.groups import list_member_cases
from ..guest.plan import Plan

# Nova takes 65,535 characters of base64.
MAX_USER_DATA_BYTES = 49_149
_AGENT_DIRECTORY = Path(guest.__file__).parent


@functools.cache
def _read_stripped_source(path: Path) -> str:
    """Return a source file without comments and docstrings. Lines keep their numbers, for tracebacks."""
    text = path.read_text(encoding="utf-8")
    lines = text.splitlines()
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if token.type == tokenize.COMMENT and not token.string.startswith("#!"):
            lines[token.start[0] - 1] = token.line[: token.start[1]].rstrip()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            end_line = node.end_lineno or node.lineno
            blank_lines = [""] * (end_line - node.lineno)
            lines[node.lineno - 1 : end_line] = [" " * node.col_offset + '""', *blank_lines]
    return "\n".join(lines) + "\n"


@functools.cache
def _list_imported_files(path: Path) -> list[Path]:
    """Return the files of the package that contains `path`, and of its relative imports."""
    stems = [path.parent]
    for node in ast.walk(ast.parse(_read_stripped_source(path))):
        if isinstance(node, ast.ImportFrom) and node.level:
            stem = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            stems += [stem, *(stem / alias.name for alias in node.names)]
    return [file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py") if file.is_file()]


def collect_agent_sources(workloads: Iterable[str]) -> dict[str, str]:
    """Return the source of each module that the agent needs for `workloads`, by its path in the bundle."""
    pending_paths = [_AGENT_DIRECTORY / "agent.py"]
    pending_paths += [_AGENT_DIRECTORY / "workloads" / f"{name.replace('-', '_')}.py" for name in workloads]
    paths = set()
    while pending_paths:
        path = pending_paths.pop()
        if path not in paths:
            paths.add(path)
            pending_paths += _list_imported_files(path)
    root = _AGENT_DIRECTORY.parent
    return {f"{boot.PACKAGE}/{path.relative_to(root)}": _read_stripped_source(path) for path in sorted(paths)}


def build_user_data(plan: Plan) -> str:
    """Return a Python script that runs `plan`. It still lacks the guest's index; see `fill_guest_index`."""
    files = collect_agent_sources({str(case["workload"]) for case in list_member_cases(plan.cases)})
    bundle = json.dumps({"files": files, "plan": plan._asdict()}, separators=(",", ":"))
    payload = base64.b85encode(lzma.compress(bundle.encode(), preset=6)).decode()
    return _read_stripped_source(_AGENT_DIRECTORY / "boot.py").replace(boot.PAYLOAD, payload)


def fill_guest_index(script: str, index: int) -> str:
    """Return the user data of the guest `index`. On a cloud, Heat makes this substitution."""
    return script.replace(boot.GUEST, str(index))


def build_nova_user_data(plan: Plan, reserved_bytes: int = 0) -> str:
    """Return `build_user_data(plan)`. Raise InputError if it and `reserved_bytes` exceed Nova's limit."""
    script = build_user_data(plan)
    size_bytes = len(script.encode()) + reserved_bytes
    if size_bytes > MAX_USER_DATA_BYTES:
        raise InputError(
            f"the agent and its {len(plan.cases)} cases need {size_bytes:,} bytes of user data, "
            f"and Nova takes {MAX_USER_DATA_BYTES:,}; split the task"
        )
    return script
