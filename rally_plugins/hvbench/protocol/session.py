"""All that one guest's agent has reported so far."""

import math
from typing import NamedTuple

from ..formatting import sanitize_text
from ..guest.channels import wire
from ..guest.groups import count_measured_members, get_member_case
from ..guest.plan import Plan
from ..model.host_facts import is_hypervisor
from ..model.records import CpuCounters, Guest, Placement, Sample, Series, UnmeasuredCase
from ..task_syntax import Factors
from . import messages
from .clock import CONSOLE_TOLERANCE_SECONDS, SIGNAL_TOLERANCE_SECONDS, ClockMonitor
from .decoder import FrameDecoder
from .plausibility import ImplausibleSliceError, check_slice

_TAIL_LINE_COUNT = 15


class VisitWindow(NamedTuple):
    """A visit that counts. Of its slices, those count that start between these times on the controller's clock."""

    case: int
    start: float = -math.inf
    end: float = math.inf


class AgentSession:
    """Decodes one guest's reports, checks them, and turns them into its record."""

    def __init__(self, plan: Plan, index: int, expected_hypervisor: str = "", uses_signals: bool = False) -> None:
        """`index` is the guest's in `plan`. A guest that `uses_signals` reports through Heat."""
        self.plan = plan
        self.index = index
        self.turn = plan.turns[index]
        self.assigned_cases = {
            case for case, factors in enumerate(plan.cases) if plan.member(index) < count_measured_members(factors)
        }
        self.cancelled_cases: set[int] = set()
        """Cases that its group can no longer run."""
        self.facts: dict[str, str] = {}
        self.flags: list[str] = []
        self.later_fingerprint: messages.Fingerprint | None = None
        """Sent if the fingerprint changed, as it may in a live migration."""
        self.prepared_cases: dict[int, Factors] = {}
        """The factors that the guest resolved, for each case that is prepared and has not failed."""
        self.unmeasured_cases: list[UnmeasuredCase] = []
        self.slices: list[messages.Slice] = []
        self.heartbeats: list[messages.Heartbeat] = []
        self.notes: dict[str, str] = {}
        self.start_time: float | None = None
        self.ready_time: float | None = None
        self.is_done = False
        self.has_wrong_hypervisor = False
        self.error = ""
        self.clock = ClockMonitor(SIGNAL_TOLERANCE_SECONDS if uses_signals else CONSOLE_TOLERANCE_SECONDS)
        self.offset = math.inf
        """Added to the guest's monotonic clock, it gives the controller's.

        A report cannot be read before it is written, so the quickest one gives the tightest bound.
        """
        self._expected_hypervisor = expected_hypervisor
        self._uses_signals = uses_signals
        self._decoder = FrameDecoder(plan.seed)
        self._per_operation_cases: set[int] = set()
        self._console_text = ""

    def feed(self, text: str, response_time: float, request_time: float | None = None) -> bool:
        """Process a read of the console, which may repeat or skip earlier text. Return whether it had new messages."""
        self._console_text = text or self._console_text
        try:
            new_messages = self._decoder.feed(text)
            for message in new_messages:
                self._handle_message(message, response_time)
        except ValueError as error:
            self.error = sanitize_text(f"sent a report that makes no sense: {error}")
            return False
        if request_time is not None:
            heartbeat_times = [message.time for message in new_messages if isinstance(message, messages.Heartbeat)]
            self.clock.record_read(request_time, response_time, heartbeat_times)
            self._check_clock_rate()
        return bool(new_messages)

    def _check_clock_rate(self) -> None:
        # A hypervisor may pause a guest's clock while it migrates the guest.
        if self.error or self.plan.moves:
            return
        rate = self.clock.find_wrong_rate()
        if rate is not None:
            deviation = f"{abs(rate - 1):.0%} {'fast' if rate > 1 else 'slow'}"
            self.error = f"has a clock that runs about {deviation} against this machine's, so its figures are set aside"

    def _handle_message(self, message: messages.AnyMessage, response_time: float) -> None:
        if getattr(message, "case", -1) >= len(self.plan.cases):
            raise ValueError("it names a case that the task does not have")
        match message:
            case messages.Slice():
                self._handle_slice(message)
            case messages.Heartbeat():
                self.heartbeats.append(message)
                self.offset = min(self.offset, response_time - message.time)
            case messages.Fingerprint():
                self._handle_fingerprint(message)
            case messages.CasePrepared(case, resolved, facts, is_per_operation):
                self.prepared_cases[case] = resolved
                self.facts |= facts
                if is_per_operation:
                    self._per_operation_cases.add(case)
            case messages.CaseSkipped(case, reason):
                self._discard_case(case, reason, failed=False)
            case messages.CaseFailed(case, reason):
                self._discard_case(case, reason, failed=True)
            case messages.Ready(time):
                self.ready_time = time
            case messages.Note(kind, text):
                self.notes[kind] = sanitize_text(text)
            case messages.Crashed(traceback):
                self.error = f"stopped with an error:\n{sanitize_text(traceback)}"
            case messages.Done():
                self.is_done = True

    def _handle_slice(self, slice_: messages.Slice) -> None:
        member_case = get_member_case(self.plan.cases[slice_.case], self.plan.member(self.index))
        if member_case is None:
            raise ValueError("it ran a case in which it has no part")
        vcpus = self.facts.get("vcpus", "")
        try:
            check_slice(slice_, member_case, int(vcpus) if vcpus.isdecimal() else 1)
        except ImplausibleSliceError as error:
            if slice_.case in self.prepared_cases:
                self._discard_case(slice_.case, f"implausible: {error}", failed=True)
            return
        self.slices.append(slice_)

    def _handle_fingerprint(self, fingerprint: messages.Fingerprint) -> None:
        if self.start_time is not None:
            self.later_fingerprint = fingerprint
            return
        self.start_time = fingerprint.started
        self.facts |= fingerprint.facts
        self.flags = fingerprint.flags
        actual, expected = fingerprint.facts.get("hypervisor", "unknown"), self._expected_hypervisor
        if expected and not is_hypervisor(actual, expected):
            self.has_wrong_hypervisor = True
            self.error = sanitize_text(f"is on the hypervisor {actual}, and the task expects {expected}")

    def _discard_case(self, case: int, reason: str, failed: bool) -> None:
        self.prepared_cases.pop(case, None)
        self.unmeasured_cases.append(UnmeasuredCase(case, sanitize_text(reason), failed))

    def format_console_tail(self) -> str:
        """Return the console's last lines other than frames, for a message about a guest that stopped reporting."""
        if self._uses_signals:
            return "It must reach Heat's API, trust its certificate, and be done before Keystone's tokens expire."
        lines = [line[:200] for line in wire.FRAME_PATTERN.sub("", self._console_text).splitlines() if line.strip()]
        if not lines:
            return "Its console shows nothing else." if self._console_text else "Its console is empty."
        quoted_lines = [f"  | {sanitize_text(line)}" for line in lines[-_TAIL_LINE_COUNT:]]
        return "\n".join(["Its last console lines:", *quoted_lines])

    def _build_series(self, windows: dict[int, VisitWindow], offset: float) -> list[Series]:
        samples: dict[int, list[Sample]] = {case: [] for case in self.prepared_cases if case in self.assigned_cases}
        for slice_ in self.slices:
            if slice_.case not in samples:
                continue
            started, window = slice_.started + offset, windows.get(slice_.visit)
            sample = Sample(
                started=round(started, 4),
                work=slice_.work,
                seconds=slice_.seconds,
                cpu_seconds=slice_.cpu_seconds,
                visit=slice_.visit,
                counted=window is not None and window.start <= started <= window.end,
                parts=slice_.parts,
                metrics=slice_.metrics,
            )
            samples[slice_.case].append(sample)
        return [
            Series(case, self.prepared_cases[case], case_samples, case in self._per_operation_cases)
            for case, case_samples in samples.items()
        ]

    def build_record(
        self, guest_id: str, target: str, host: str, placement: Placement, windows: dict[int, VisitWindow]
    ) -> Guest:
        """Return the guest's record. `windows` holds the visits that count. A case that failed keeps no samples."""
        offset = clock_offset_seconds = 0.0
        if self.heartbeats:
            offset = self.offset
            clock_offset_seconds = round(self.heartbeats[-1].wall - self.heartbeats[-1].time - offset, 3)
        return Guest(
            guest_id,
            target,
            host,
            placement,
            facts=self.facts,
            flags=self.flags,
            series=self._build_series(windows, offset),
            unmeasured_cases=self.unmeasured_cases,
            ticks=[
                CpuCounters(round(heartbeat.time + offset, 3), heartbeat.busy, heartbeat.steal, heartbeat.total)
                for heartbeat in self.heartbeats
            ],
            clock_offset_seconds=clock_offset_seconds,
            peak_memory_bytes=max((heartbeat.peak_memory_bytes for heartbeat in self.heartbeats), default=0),
            assigned_cases=sorted(self.assigned_cases) if self.plan.crowds else None,
            notes=self.notes,
            error=self.error,
        )
