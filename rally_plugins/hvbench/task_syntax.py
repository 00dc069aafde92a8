"""The parts of a task's syntax that both the controller and the agent read. It runs on Python 3.9."""

from __future__ import annotations

import re
from typing import NamedTuple, Union

Factors = dict[str, Union[str, int]]
"""A case's level of each factor."""
GROUP_SIZE_FACTORS = ("guests", "users", "neighbours")
"""The factors that make a case one for several guests on a host."""
_DECLARATION = re.compile(r"([a-z][a-z0-9_]*)(?::(higher|lower))?(?:=(.+))?")


class MetricDeclaration(NamedTuple):
    """One entry of a command's `metrics`."""

    name: str
    direction: str
    """`higher` or `lower`, whichever is better. Empty if the task does not state it."""
    path: str


def parse_declarations(settings: Factors) -> list[MetricDeclaration]:
    """Return the metrics that a case's `settings` declare. Raise ValueError for a malformed declaration."""
    declarations = []
    for text in re.findall(r'(?:"[^"]*"|\S)+', str(settings.get("metrics", ""))):
        match = _DECLARATION.fullmatch(text)
        if not match:
            raise ValueError(
                f"{text!r} is no metric; write NAME:higher or NAME:lower, then =PATH if it is nested, such as "
                "iops:higher=jobs.0.read.iops. Put a key that contains a space in double quotes"
            )
        declarations.append(MetricDeclaration(match[1], match[2] or "", match[3] or match[1]))
    return declarations
