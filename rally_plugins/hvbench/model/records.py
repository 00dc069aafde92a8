"""The records of a results file, which `doc/formats.md` describes. Times are on the controller's clock."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from ..task_syntax import Factors

FORMAT = 1
SERVICE_LEVEL = 0.8
FROM_LOGS = "console logs"
"""The place of a target whose guests were outside Nova."""
Positive = Annotated[float, Meta(gt=0)]
NonNegative = Annotated[float, Meta(ge=0)]
Index = Annotated[int, Meta(ge=0)]
# Seconds since 1970, up to the last year that `datetime` can hold.
Timestamp = Annotated[float, Meta(ge=0, lt=253_402_300_800)]
Direction = Literal["higher", "lower"]
Placement = Literal["verified", "unverified", "misplaced", "unplaced", "local"]


class Record(Struct, frozen=True, omit_defaults=True):
    """The base of most records. A stored key is its field's name, unless `field(name=...)` pins another."""


class Case(Record, frozen=True):
    """A workload with every factor set."""

    factors: Factors
    unit: str = ""
    """The work that its times are for, such as `GiB` or `operation`."""
    settings: Factors = {}
    """What its workload needs beside the factors, such as a script."""
    metrics: dict[str, Direction] = {}
    """The metrics that its workload declares, each with the direction that is better."""

    @property
    def parameters(self) -> Factors:
        """The factors and settings together, as the guest gets them."""
        return self.factors | self.settings

    @property
    def key(self) -> frozenset[tuple[str, str | int]]:
        """Equal for cases with the same factors."""
        return frozenset(self.factors.items())


class Method(Record, frozen=True):
    """How each guest times the cases."""

    passes: int
    slice_seconds: float
    hold_seconds: float
    take_turns: bool | None
    quick: bool


class TargetRecord(Record, frozen=True):
    """A target as the cloud resolved it."""

    name: str
    place: str
    facts: dict[str, str] = {}
    """Its image, flavor and network, as the cloud describes them."""
    hosts: list[str] = []
    """For an aggregate or host: those that can take a guest."""
    unavailable: dict[str, str] = {}
    """Its other hosts, each with the reason."""
    expect: dict[str, str] = {}
    """Host facts that must hold for a pass."""
    has_rounds_per_host: bool = field(name="each_host", default=False)
    """Each of its hosts has rounds of its own."""
    is_reference: bool = field(name="supports", default=False)
    """It is there only to be compared with, so it may leave hosts unmeasured."""
    deployment: str = ""
    """Which Nova its hosts belong to. Hosts of two clouds may have the same name."""
    hypervisor: str = ""
    """What its guests had to find themselves on."""


class MarginRule(Record, frozen=True):
    """A margin for the cases that have all the levels that it names."""

    margin: NonNegative | None
    """A fraction. None takes them out of the gate."""
    factors: Factors = field(name="where", default_factory=dict)
    metric: str = ""
    """By default, every metric that the gate judges."""


class Gate(Struct, frozen=True):
    """The rules of a gate."""

    margin: NonNegative = 0.05
    margins: list[MarginRule] = []
    """The last that fits a case decides."""
    waive: list[str] = []
    day_allowance: NonNegative = 0.02
    plan: Literal[1] = 1
    """The stopping plan, in `analysis/gate/stopping.py`. Other boundaries would get another number."""


class Run(Record, frozen=True):
    """What a run measures, where and how."""

    id: str
    title: str
    started: Timestamp
    version: str
    baseline: str
    targets: list[TargetRecord]
    cases: list[Case]
    method: Method
    notes: list[str] = []
    planned_rounds: int = 0
    gate: Gate | None = None
    """If set, the run evaluated its results after each round, and might stop early."""
    control: str = ""
    """A target whose hosts were left alone since the stored baseline."""
    recorded: bool = False
    """Made to be a later run's baseline."""
    omitted_cases: list[str] = field(name="left_out", default_factory=list)
    """Cases of the task that its flavors cannot run."""
    service_level: Positive = SERVICE_LEVEL
    """The share of a lone guest's throughput that a density must keep."""


class Sample(Record, frozen=True, array_like=True, gc=False):
    """One timed slice of one case in one guest."""

    started: float
    work: Positive
    """In the case's unit."""
    seconds: Positive
    cpu_seconds: NonNegative
    visit: int
    """Slices of one hold share this number."""
    counted: bool
    """False if another guest was still booting, or was working out of turn."""
    parts: dict[str, NonNegative] = {}
    """The wall time by what it was spent on, such as `io` and `cipher`."""
    metrics: dict[str, float] = {}
    """Metrics of the workload's or the driver's own."""


class Series(Record, frozen=True):
    """One guest's samples of one case."""

    case: Index
    resolved: Factors
    samples: list[Sample]
    is_per_operation: bool = field(name="singly", default=False)
    """Each sample is one operation, so that their percentiles mean something."""


class UnmeasuredCase(Record, frozen=True):
    """A case that a guest skipped or failed."""

    case: Index
    reason: str
    failed: bool = False
    """It gave a wrong answer or an error, where a skipped case is merely unsupported."""


class CpuCounters(Struct, frozen=True, array_like=True):
    """The guest's /proc/stat over all its vCPUs."""

    time: float
    busy: int
    steal: int
    total: int


class CpuWindow(Record, frozen=True):
    """The host's account of a guest's CPU time between two polls, beside the guest's own."""

    case: Index | None
    """None for the guest's whole load."""
    started: float
    ended: float
    cpu_seconds: float
    percent: float
    guest_busy_percent: float | None
    guest_steal_percent: float | None
    work: float | None


class Telemetry(Record, frozen=True):
    """The host's account of one guest's CPU time."""

    source: str
    windows: list[CpuWindow] = []
    missing: str = ""
    """Why some or all windows were not measured."""
    measures: list[tuple[float, float, float]] = []
    """The raw counter: time, granularity and nanoseconds."""


class MigrationDestination(Record, frozen=True):
    """Where a guest was live-migrated to, and its fingerprint there."""

    host: str
    host_facts: dict[str, str]
    facts: dict[str, str]
    flags: list[str]


class Guest(Record, frozen=True):
    """One boot of one instance, or one local process."""

    id: str
    target: str
    host: str
    placement: Placement
    facts: dict[str, str] = {}
    flags: list[str] = []
    series: list[Series] = []
    unmeasured_cases: list[UnmeasuredCase] = field(name="absent", default_factory=list)
    ticks: list[CpuCounters] = []
    clock_offset_seconds: float = 0.0
    """How far its wall clock was ahead of the driver's."""
    telemetry: Telemetry | None = None
    host_facts: dict[str, str] = {}
    """From Nova and the operator's table; never from the guest."""
    neighbours: int | None = None
    """Other instances on its host."""
    peak_memory_bytes: int = 0
    """Of the agent."""
    assigned_cases: list[Index] | None = field(name="owes", default=None)
    """In a guest group, the cases in which it was to be measured."""
    migration_destination: MigrationDestination | None = field(name="moved", default=None)
    notes: dict[str, str] = {}
    error: str = ""
    """If set, none of its samples is used."""


class Phase(Record, frozen=True):
    """A timed part of a round: `boot`, `measure` or `delete`."""

    name: str
    started: float
    ended: float


class Round(Record, frozen=True):
    """Fresh guests on every target, running the same cases."""

    number: int
    guests: list[Guest]
    phases: list[Phase] = []
    error: str = ""
    interrupted: bool = False


class RunOutcome(Record, frozen=True):
    """How a run ended."""

    problems: list[str] = []
    """Why the run failed. Empty if it did not."""
    leaks: list[str] = []
    verdict: str = ""


class Results(Struct, frozen=True):
    """A results file."""

    format: int
    run: Run
    rounds: list[Round]
    ending: RunOutcome | None = None
    """Missing while the run goes on, or if it was killed."""
    stored: Results | None = None
    """A copy of the earlier run that holds the baseline, so that this file is enough to judge it again."""
