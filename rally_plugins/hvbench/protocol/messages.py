"""The agent's messages. All of their content is untrusted, and times are on the guest's monotonic clock.

Console logs store each message as an array of its tag and its fields, so neither tags nor field order may change.
"""

import msgspec

from ..model.records import Index, NonNegative, Positive
from ..task_syntax import Factors


class Message(msgspec.Struct, frozen=True, array_like=True):
    """The base of every message."""


class Fingerprint(Message, frozen=True, tag="hello"):
    """The guest's facts and CPU flags. A migrated guest sends another if they change."""

    facts: dict[str, str]
    flags: list[str]
    started: float = 0
    """When the agent started."""


class Note(Message, frozen=True, tag="note"):
    """A condition that may affect the guest's measurements."""

    kind: str
    text: str


class CasePrepared(Message, frozen=True, tag="prepared"):
    """A case gave its known answers, and is ready to be timed."""

    case: Index
    resolved: Factors
    facts: dict[str, str]
    is_per_operation: bool = False


class CaseSkipped(Message, frozen=True, tag="skipped"):
    """The guest does not support a case."""

    case: Index
    reason: str


class CaseFailed(Message, frozen=True, tag="failed"):
    """A case gave a wrong answer or an error."""

    case: Index
    reason: str


class Ready(Message, frozen=True, tag="ready"):
    """Every case is prepared, skipped or failed."""

    time: float


class Slice(Message, frozen=True, tag="slice"):
    """One timed slice of a case."""

    case: Index
    visit: Index
    last: bool
    """It completes its visit."""
    started: float
    work: Positive
    seconds: float
    cpu_seconds: NonNegative
    parts: dict[str, NonNegative] = {}
    metrics: dict[str, float] = {}


class Heartbeat(Message, frozen=True, tag="tick"):
    """The guest's clocks, and its CPU counters from /proc/stat."""

    time: float
    wall: float
    busy: int
    steal: int
    total: int
    peak_memory_bytes: Index = 0


class Crashed(Message, frozen=True, tag="crashed"):
    """The agent stopped with an exception."""

    traceback: str


class Task(Message, frozen=True, tag="task"):
    """The first message of a guest outside Nova."""

    text: str
    """A TaskHeader as JSON."""


class Done(Message, frozen=True, tag="done"):
    """The last message of a guest outside Nova."""


AnyMessage = (
    Fingerprint | Note | CasePrepared | CaseSkipped | CaseFailed | Ready | Slice | Heartbeat | Crashed | Task | Done
)
