"""A validated task: what to measure, where, and how."""

import random
from dataclasses import dataclass, field, replace

from ..errors import InputError
from ..guest.groups import count_members
from ..guest.plan import LONG_SLICE_SECONDS, Plan
from ..guest.workloads import get_needs
from ..model.baselines import check_baseline_cases
from ..model.factors import format_factors
from ..model.host_facts import HostTable
from ..model.records import SERVICE_LEVEL, Case, Gate, Method, Results
from ..units import MIB
from .groups import has_guest_groups, scale_group_sizes
from .targets import Target

CLOUD_WORKLOADS = ("deploy", "migration")
"""The workloads that time the cloud's own operations."""
MAX_SAMPLES = 4_000_000
_LONG_VISIT_SECONDS = 0.25


@dataclass(frozen=True)
class Study:
    """A task's arguments, checked and expanded."""

    title: str
    targets: list[Target]
    """The baseline comes first, unless it is stored."""
    cases: list[Case]
    method: Method
    gate: Gate | None
    stored: Results | None = None
    control: str = ""
    record: bool = False
    host_table: HostTable = field(default_factory=dict)
    concurrency: int = 1
    allow_shared: list[str] = field(default_factory=list)
    service_level: float = SERVICE_LEVEL
    omitted_cases: tuple[str, ...] = ()

    @property
    def is_local(self) -> bool:
        """Whether the guests are processes on this machine."""
        return self.targets[0].kind == "local"

    @property
    def baseline(self) -> str:
        """The name of the target that the others are compared with."""
        return self.stored.run.baseline if self.stored else self.targets[0].name

    @property
    def has_guest_groups(self) -> bool:
        """Whether any case is for several guests on one host."""
        return has_guest_groups(self.cases)

    @property
    def cloud_workload(self) -> str:
        """The study's workload if it is one of CLOUD_WORKLOADS, or else an empty string."""
        name = str(self.cases[0].factors["workload"])
        return name if name in CLOUD_WORKLOADS else ""

    @property
    def group_size(self) -> int:
        """How many guests each host gets."""
        return max(count_members(case.factors) for case in self.cases)

    def build_plan(self, turns: list[int], group_indices: list[int]) -> Plan:
        """Return one round's plan, with a new seed. Both lists have an element for each guest."""
        case_needs = [get_needs(case.parameters) for case in self.cases]
        return Plan(
            seed=random.getrandbits(48),
            cases=[case.parameters for case in self.cases],
            slice_seconds=self.method.slice_seconds,
            hold_seconds=self.method.hold_seconds,
            turns=turns,
            local=self.is_local,
            long_visits=any(needs.seconds > _LONG_VISIT_SECONDS for needs in case_needs),
            step_seconds=max(needs.step_seconds for needs in case_needs),
            crowds=group_indices if self.has_guest_groups else [],
        )

    def check_disk(self, free_bytes: int, disk_name: str) -> None:
        """Raise InputError if a case needs more than `free_bytes` of disk."""
        free_bytes = max(free_bytes, 0)
        largest_case = max(self.cases, key=lambda case: get_needs(case.factors).disk_bytes)
        required_bytes = get_needs(largest_case.factors).disk_bytes
        if required_bytes > free_bytes:
            raise InputError(
                f"{format_factors(largest_case.factors)} needs {required_bytes // MIB:,} MiB of disk, and {disk_name} "
                f"has {free_bytes // MIB:,} MiB; give it a larger disk, or the case a smaller size"
            )

    def check_samples(self, guest_count: int) -> None:
        """Raise InputError if a round of `guest_count` guests would take more than MAX_SAMPLES samples."""
        slices_per_visit = max(1, self.method.hold_seconds / LONG_SLICE_SECONDS)
        sample_count = round(guest_count * len(self.cases) * self.method.passes * slices_per_visit)
        if sample_count > MAX_SAMPLES:
            raise InputError(
                f"a round would take {sample_count:,} samples, and the limit is {MAX_SAMPLES:,}; "
                "lower concurrency, passes or hold_seconds, or split the task"
            )

    def fit_to_hardware(self, vcpus: int, core_count: int | None) -> Study:
        """Return the study scaled to hosts of `core_count` cores, without the cases that need more than `vcpus`."""
        cases, omitted_cases = [], []
        for case in scale_group_sizes(self.cases, core_count):
            required_vcpus = get_needs(case.factors).vcpus
            if required_vcpus <= vcpus:
                cases.append(case)
            else:
                omitted_cases.append(f"{format_factors(case.factors)} (needs {required_vcpus} vCPUs)")
        if not cases:
            raise InputError(f"no case can run on {vcpus} vCPU: {', '.join(omitted_cases)}")
        if self.stored:
            check_baseline_cases(self.stored, cases)
        return replace(self, cases=cases, omitted_cases=tuple(omitted_cases))
