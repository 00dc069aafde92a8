"""Explains what to do with a file that another benchmark tool wrote."""

import re
from pathlib import Path

from .store import read_bytes

# A tool's name, a pattern that identifies its output, and a declaration for `metrics`.
_KNOWN_OUTPUTS = (
    ("fio's JSON", rb'"fio version"', "iops:higher=jobs.0.read.iops"),
    ("iperf3's JSON", rb'\A\s*\{\s*"start"', "received:higher=end.sum_received.bits_per_second"),
    ("JSON lines", rb"(?m)^\s*\{.*\}\s*\n\s*\{", "NAME:higher=PATH"),
    ("JSON", rb'(?m)^\s*[{\[]\s*["{]', "NAME:higher=PATH"),
)


def explain_unrecognized_file(path: Path) -> str:
    """Return what `hvbench compare` reads, and how to measure with the tool that wrote `path`."""
    prefix_bytes = read_bytes(path, 2**16)
    explanation, declaration = "", "NAME:higher=PATH"
    for name, pattern, example in _KNOWN_OUTPUTS:
        if re.search(pattern, prefix_bytes):
            explanation, declaration = f"It looks like {name}. ", example
            break
    return (
        f"{explanation}hvbench compare reads hvbench's results files, console logs of hvbench user-data, and CSV "
        "tables with a column target. To gate another tool, run it in the guests through the workload `command`, as "
        f'in `cases: [{{workload: command, name: NAME, script: SCRIPT, metrics: ["{declaration}"]}}]` '
        "(doc/workloads.md)"
    )
