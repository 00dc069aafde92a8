"""The description of its task that a guest outside Nova prints into its console log."""

import msgspec

from ..model.records import Case, Gate, Method

LOG_FORMAT = 1


class TaskHeader(msgspec.Struct, frozen=True):
    """What the reader of a console log must know. Every release must read the headers of earlier ones."""

    format: int
    title: str
    baseline: str
    cases: list[Case]
    method: Method
    gate: Gate | None
    target: str
    host: str
    hypervisor: str
