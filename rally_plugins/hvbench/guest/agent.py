"""Prepares the cases, times them slice by slice, and reports. `protocol/messages.py` defines the messages."""

from __future__ import annotations

import gc
import itertools
import json
import math
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from typing import Any

from . import workloads
from .channels import console
from .groups import count_measured_members, get_member_case
from .jobs import Job, Outcome, Unsupported, set_heartbeat
from .plan import LONG_SLICE_SECONDS, Plan
from .schedule import compute_slot_delay, cycle_cases, iter_group_slots
from .system import machine

_CALIBRATION_SECONDS = 0.002
_MAX_IDLE_UTILIZATION = 0.25
_SLICES_PER_SLOT = 50
_MAX_REPORT_DELAY_SECONDS = 15
SliceResult = tuple[float, float, float, float, dict[str, float], dict[str, float]]
"""A slice's start time, work, wall time, CPU time, wall time by part, and the workload's metrics."""


class SliceTimer:
    """Runs a job in slices. The clock is read only at a slice's ends, so a slow clock source costs nothing."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.steps_per_second = 0.0
        self.remaining_steps = 0
        # A job that cannot run outside a trial is calibrated by its first slices.
        if not (job.before or job.pause):
            # The first step warms the caches and faults in the pages.
            steps = 1
            job.run(steps)
            while self.run(steps)[2] < _CALIBRATION_SECONDS:
                steps *= 4

    def run(self, steps: int, since: float | None = None) -> SliceResult:
        """Time `steps` steps as one slice. With `since`, the slice starts at that monotonic time."""
        cpu_before = machine.read_cpu_seconds(self.job.children)
        started = since or time.monotonic()
        if self.job.pause:
            # A late wake-up is latency that the user would see, so it counts towards the slice.
            pause = self.job.pause()
            time.sleep(pause)
            started += pause
        parts, metrics = self.job.run(steps) or Outcome()
        seconds = time.monotonic() - started
        cpu_seconds = machine.read_cpu_seconds(self.job.children) - cpu_before
        # Slices are sized by the highest rate seen, so a stall lengthens its own slice and does not shorten the next.
        # A slice too short to time accurately still raises the rate, or a stall during calibration would persist.
        self.steps_per_second = max(self.steps_per_second, steps / max(seconds, _CALIBRATION_SECONDS))
        parts = {name: round(part_seconds, 7) for name, part_seconds in parts.items()}
        return round(started, 6), steps * self.job.work, round(seconds, 7), round(cpu_seconds, 7), parts, metrics

    def run_slice(self, seconds: float, since: float | None = None) -> SliceResult:
        """Time a slice of about `seconds`. With `since`, the slice starts at that monotonic time."""
        if self.job.pause:
            return self.run(1)
        steps = max(1, round(seconds * self.steps_per_second))
        step_multiple = self.job.whole
        steps_to_boundary = self.remaining_steps or step_multiple
        if steps >= steps_to_boundary:
            steps = steps_to_boundary if self.remaining_steps else steps - steps % step_multiple
        self.remaining_steps = (steps_to_boundary - steps) % step_multiple
        return self.run(steps, since)


class _Agent:
    """Runs one guest's part of a plan."""

    def __init__(self, plan: Plan, guest_index: int, writer: console.MessageWriter) -> None:
        self.plan = plan
        self.slot_index = plan.turns[guest_index]
        self.member = plan.member(guest_index)
        self.writer = writer
        self.timers: dict[int, SliceTimer] = {}
        self.clock_source = machine.read_clock_source()
        self.next_report_time = 0.0

    def run(self) -> None:
        """Send the fingerprint, prepare the cases, and run the scheduled trials."""
        started = time.monotonic()
        set_heartbeat(self.report_if_due)
        fingerprint = machine.read_fingerprint()
        self.writer.add("hello", *fingerprint, started)
        self.report()
        if self.plan.settle_seconds and not self.wait_until_idle():
            self.writer.add(
                "note", "busy", f"it was still busy with other work {self.plan.settle_seconds:g} s after boot"
            )
        self.prepare()
        # A garbage collection inside a slice would be charged to the case.
        gc.disable()
        self.writer.add("ready", time.monotonic())
        self.report()
        for case_index, trial_index, start in self.iter_trials():
            try:
                if self.plan.crowds:
                    self.run_group_trial(case_index, trial_index, start)
                else:
                    self.run_trial(case_index, trial_index)
            except Exception as error:
                self.fail_case(case_index, error)
            if self.plan.moves:
                previous_fingerprint = fingerprint
                fingerprint = machine.read_fingerprint()
                if fingerprint != previous_fingerprint:
                    self.writer.add("hello", *fingerprint, started)
            if self.plan.local or self.plan.moves:
                self.report()

    def report(self) -> None:
        """Send the pending messages with a heartbeat."""
        if machine.read_clock_source() != self.clock_source:
            previous_source = self.clock_source
            self.clock_source = machine.read_clock_source()
            text = f"its clock source changed from {previous_source} to {self.clock_source} during the run"
            self.writer.add("note", "clock", text)
        clocks = round(time.monotonic(), 4), round(time.time(), 3)
        self.writer.add("tick", *clocks, *machine.read_cpu_counters(), machine.read_peak_memory_bytes())
        self.writer.flush()
        self.next_report_time = time.monotonic() + self.writer.heartbeat_seconds

    def report_if_due(self) -> None:
        if time.monotonic() >= self.next_report_time:
            self.report()

    def pause(self, seconds: float) -> None:
        """Sleep for `seconds`, or until the next heartbeat is due."""
        self.report_if_due()
        time.sleep(max(0.0, min(seconds, self.next_report_time - time.monotonic())))

    def wait_until_idle(self) -> bool:
        """Wait for first-boot work, such as package updates, to end. Return False on timeout."""
        deadline = time.monotonic() + self.plan.settle_seconds
        while time.monotonic() < deadline:
            busy, _, total = machine.read_cpu_counters()
            time.sleep(0.5)
            busy_after, _, total_after = machine.read_cpu_counters()
            if (busy_after - busy) * machine.count_vcpus() <= _MAX_IDLE_UTILIZATION * (total_after - total):
                return True
            self.report_if_due()
        return False

    def prepare(self) -> None:
        """Create a timer for each case. Cases that differ only in group size share one job."""
        timers_by_factors: dict[object, SliceTimer] = {}
        for case_index, factors in enumerate(self.plan.cases):
            member_case = get_member_case(factors, self.member)
            if member_case is None:
                continue
            try:
                key = frozenset(member_case.items())
                if key not in timers_by_factors:
                    workload = workloads.load_workload(str(member_case["workload"]))
                    timers_by_factors[key] = SliceTimer(workload.prepare(member_case))
            except Unsupported as error:
                self.writer.add("skipped", case_index, str(error))
            except Exception as error:
                self.fail_case(case_index, error)
            else:
                self.timers[case_index] = timers_by_factors[key]
                job = timers_by_factors[key].job
                facts = job.facts if self.member < count_measured_members(factors) else {}
                self.writer.add("prepared", case_index, job.resolved, facts, bool(job.pause))
            self.report_if_due()

    def fail_case(self, case_index: int, error: Exception) -> None:
        self.timers.pop(case_index, None)
        self.writer.add("failed", case_index, str(error) or repr(error))

    def iter_trials(self) -> Iterator[tuple[int, int, float]]:
        """Yield each trial's case index, its own index and, in a guest group, its wall-clock start time."""
        if self.plan.local:
            yield from map(json.loads, sys.stdin)
            return
        if self.plan.task:
            cases = itertools.islice(cycle_cases(self.plan), self.plan.passes * len(self.plan.cases))
            yield from (
                (case_index, trial_index, 0.0)
                for trial_index, case_index in enumerate(cases)
                if case_index in self.timers
            )
            self.report()
            return
        # Boot times are unknown, so the schedule repeats until the driver has enough samples and deletes the guest.
        deadline = time.monotonic() + self.plan.lifetime_seconds
        solo_trials = ((case_index, trial_index, 0.0) for trial_index, case_index in enumerate(cycle_cases(self.plan)))
        trials = iter_group_slots(self.plan, self.slot_index, time.time()) if self.plan.crowds else solo_trials
        for trial in trials:
            while not self.timers and time.monotonic() < deadline:
                self.pause(self.writer.heartbeat_seconds)
            if time.monotonic() > deadline:
                return
            if trial[0] in self.timers:
                yield trial

    def run_group_trial(self, case_index: int, slot: int, start: float) -> None:
        """Run a case for one time slot of a guest group, from the wall-clock time `start`."""
        while (delay := start - time.time()) > 0:
            self.pause(delay)
        deadline = time.monotonic() + delay + self.plan.hold_seconds
        is_last = time.monotonic() >= deadline
        since = None
        while not is_last:
            # Slices follow without a gap, or the time that a guest waits for a core between two would be lost.
            result = self.timers[case_index].run_slice(
                min(LONG_SLICE_SECONDS, self.plan.hold_seconds / _SLICES_PER_SLOT), since
            )
            since = result[0] + result[2]
            is_last = time.monotonic() >= deadline
            self.writer.add("slice", case_index, slot, is_last, *result)
            if is_last or time.monotonic() > self.next_report_time + _MAX_REPORT_DELAY_SECONDS:
                self.report()

    def wait_for_slot(self, seconds: float) -> None:
        """Wait until `seconds` of work fit into one of this guest's time slots."""
        self.report_if_due()
        while delay := compute_slot_delay(self.plan, self.slot_index, time.time(), seconds):
            self.pause(delay)

    def run_trial(self, case_index: int, trial_index: int) -> None:
        """Run one trial of a case, with its untimed setup and checks."""
        timer = self.timers[case_index]
        if timer.job.before:
            for _ in timer.job.before():
                self.wait_for_slot(LONG_SLICE_SECONDS)
        self.wait_for_slot(self.plan.visit_seconds + workloads.get_needs(self.plan.cases[case_index]).step_seconds)
        deadline = time.monotonic() + self.plan.hold_seconds
        seconds = min(LONG_SLICE_SECONDS, self.plan.hold_seconds) or self.plan.slice_seconds
        while True:
            result = timer.run_slice(seconds)
            if time.monotonic() >= deadline and not timer.remaining_steps:
                break
            self.writer.add("slice", case_index, trial_index, False, *result)
            self.report_if_due()
            if time.monotonic() >= deadline:
                seconds = LONG_SLICE_SECONDS
                self.wait_for_slot(seconds)
        # The driver may delete the guest as soon as it has the last slice, so the checks come first.
        if timer.job.after:
            timer.job.after()
        self.writer.add("slice", case_index, trial_index, True, *result)
        self.report_if_due()


def _create_writer(plan: Plan, handle: tuple[str, str] | None) -> console.MessageWriter:
    if plan.local:
        return console.MessageWriter(plan.seed, lambda frames: print(*frames, sep="\n", flush=True), resend=0)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    if plan.task:
        from .channels.standalone import StandaloneWriter

        return StandaloneWriter(plan)
    if handle:
        from .channels import signals

        write = signals.SignalSender(*handle, plan.authority, plan.unread_seconds).write
        # Heat responds before it has stored a signal, so each batch is sent twice.
        return console.MessageWriter(plan.seed, write, resend=1, heartbeat=signals.HEARTBEAT_SECONDS)
    return console.MessageWriter(
        plan.seed, console.create_serial_writer(console.find_serial_devices(), plan.poll_seconds), resend=math.inf
    )


def main(fields: dict[str, Any], guest_index: int, handle: tuple[str, str] | None = None) -> None:
    """Run the plan with these `fields`. `handle` is the endpoint and token of a Heat wait condition."""
    plan = Plan(**fields)
    writer = _create_writer(plan, handle)
    try:
        _Agent(plan._replace(seed=writer.seed), guest_index, writer).run()
    except Exception:
        writer.add("crashed", traceback.format_exc())
        writer.flush()
        raise
    finally:
        writer.close()
