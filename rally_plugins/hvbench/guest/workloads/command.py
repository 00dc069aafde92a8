"""The operator's own script, timed as a whole, with metrics from the JSON that it prints."""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
from typing import Any

from ...task_syntax import parse_declarations
from .. import command_metrics, workloads
from ..plan import Factors
from ..system import scratch_files
from . import Job, Needs, Outcome

SETTINGS = ("script", "metrics", "json_documents", "timeout_seconds")
"""Keys whose values are used verbatim, whereas a factor's levels are crossed and lowercased."""
_DEFAULT_TIMEOUT_SECONDS = 60


def _get_timeout(case: Factors) -> int:
    return int(case.get("timeout_seconds", _DEFAULT_TIMEOUT_SECONDS))


def expand(factors: Factors) -> list[Factors]:
    """Validate the command's name, script, factors and metrics, and return its case."""
    if not (factors.get("name") and str(factors.get("script", "")).strip()):
        raise ValueError("a command case needs a name and a script")
    if not str(factors.get("timeout_seconds", 1)).isdecimal() or not _get_timeout(factors):
        raise ValueError(f"timeout_seconds must be a whole number above 0, not {factors['timeout_seconds']!r}")
    for name in factors:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise ValueError(f"{name!r} cannot be a command's factor; use lowercase letters, digits and underscores")
    if "json_documents" in factors:
        workloads.require("json_documents", factors["json_documents"], ("all", "last"))
    names = [declaration.name for declaration in parse_declarations(factors)]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"the command {factors['name']} has two metrics called {name}; rename one")
    return [factors]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "run"


def needs(case: Factors) -> Needs:
    """Return the scheduling requirements that follow from `timeout_seconds`."""
    return Needs(seconds=_get_timeout(case) / 10, step_seconds=_get_timeout(case))


def _compute_script_hash(case: Factors) -> str:
    """Return the value of the fact `script NAME`. Stored baselines hold it, so its input must not change."""
    metrics = {name: (path, direction == "higher") for name, direction, path in parse_declarations(case)}
    text = f"{case['script']} {metrics}"
    if case.get("json_documents") == "all":
        text += " all"
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def prepare(case: Factors) -> Job:
    """Return a job that runs the script once per sample and parses its metrics."""
    script, declarations = str(case["script"]), parse_declarations(case)
    # Levels reach the script as variables, so that none is ever interpreted as code.
    variables = {f"HVBENCH_{name.upper()}": str(level) for name, level in case.items() if name not in SETTINGS}
    # `timeout` kills the script's children too, even if the agent has exited.
    command = ["timeout", "-s", "KILL", str(_get_timeout(case)), "sh", "-ec", script]

    def run(steps: int) -> Outcome:
        pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        child = subprocess.Popen(
            command, cwd=scratch_files.SCRATCH_DIRECTORY, env=os.environ | variables, errors="replace", **pipes
        )
        for _ in range(_get_timeout(case) + 5):
            try:
                output, stderr = child.communicate(timeout=1)
                break
            except subprocess.TimeoutExpired:
                workloads.keep_alive()
        else:
            raise RuntimeError("the script left a process that holds its output open")
        if child.returncode:
            if child.returncode in (-9, 137):
                reason = f"was killed, as it is after timeout_seconds ({_get_timeout(case)})"
            else:
                reason = f"ended with status {child.returncode}"
            messages = [command_metrics.find_error_text(output), stderr[-500:].strip()]
            raise RuntimeError(f"the script {reason}: {'; '.join(filter(None, messages)) or output[-200:].strip()}")
        if not declarations:
            return Outcome()
        return Outcome(metrics=command_metrics.read_metrics(output, declarations, str(case.get("json_documents", ""))))

    return Job(run, facts={f"script {case['name']}": _compute_script_hash(case)}, pause=float)
