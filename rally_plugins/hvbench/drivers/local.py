"""Guests that are processes on this machine. They run the same packed agent, and take turns slice by slice."""

import contextlib
import itertools
import json
import os
import random
import select
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ..errors import InputError, Interrupted, RunError
from ..guest.plan import Plan
from ..guest.schedule import compute_case_order, compute_slot_order
from ..guest.system import machine, scratch_files
from ..model.host_names import match_host_table
from ..model.records import Phase, Round, TargetRecord
from ..protocol.bundle import build_user_data, fill_guest_index
from ..protocol.session import AgentSession, VisitWindow
from ..study.study import Study
from ..study.targets import Target
from . import tally
from .waiting import Deadline, StopReason, pause, phase

# The agent gets no more of the environment than this, and so none of the operator's credentials.
INHERITED = ("PATH", "LD_LIBRARY_PATH", "TMPDIR", "OPENSSL_CONF", "OPENSSL_MODULES")
START_NOTICE_SECONDS = 0.02
# With the buffers of memory-copy.
GUEST_MIB = 170


class Process:
    def __init__(self, target: Target, script: Path, guest: AgentSession, options: Any, stop: StopReason) -> None:
        self.guest = guest
        self.options = options
        self.stop = stop
        self.unread = b""
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.child = subprocess.Popen(
            [sys.executable, "-I", script],
            env=inherited | target.environment | {"HVBENCH_SCRATCH": str(script.parent)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            # Ctrl-C is for the runner to handle.
            start_new_session=True,
        )

    def listen_until(self, done: Callable[[], bool]) -> None:
        assert self.child.stdout
        deadline = self.silence()
        while not (done() or self.guest.error):
            pause(0, self.stop)
            if select.select([self.child.stdout], [], [], 0.1)[0]:
                data = self.child.stdout.read(2**16)
                lines, _, self.unread = (self.unread + data).rpartition(b"\n")
                if self.guest.feed(lines.decode(errors="replace"), time.time()):
                    deadline = self.silence()
                if not data:
                    self.guest.error = f"ended with status {self.child.wait()}. {self.guest.format_console_tail()}"
            if deadline.passed:
                self.guest.error = f"did not report: {deadline.message}. {self.guest.format_console_tail()}"

    def silence(self) -> Deadline:
        return Deadline("its next report", self.options.silence_timeout, "silence_timeout")

    def wait_until_ready(self) -> None:
        self.listen_until(lambda: self.guest.ready_time is not None)

    def order(self, case: int, visit: int, start: float = 0) -> None:
        assert self.child.stdin
        if case in self.guest.prepared_cases and not self.guest.error:
            with contextlib.suppress(BrokenPipeError):
                self.child.stdin.write(f"{json.dumps([case, visit, start])}\n".encode())

    def wait_for(self, case: int, visit: int) -> None:
        guest = self.guest
        self.listen_until(
            lambda: case not in guest.prepared_cases or any(s.last and s.visit == visit for s in guest.slices[-1:])
        )

    def end(self) -> None:
        self.child.kill()
        self.child.communicate()


class LocalDriver:
    def __init__(self, study: Study, options: Any, stop: StopReason) -> None:
        self.study = study.fit_to_hardware(machine.count_vcpus(), machine.count_vcpus())
        self.study.check_disk(scratch_files.read_free_bytes(), scratch_files.SCRATCH_DIRECTORY)
        if (wanted := self.study.group_size * len(study.targets)) > study.concurrency:
            raise InputError(f"a round needs {wanted} guests at once, and concurrency is {study.concurrency}; raise it")
        if self.study.has_guest_groups and (needed := wanted * GUEST_MIB) > (
            free := machine.read_free_memory_bytes() // 2**20
        ):
            raise InputError(f"{wanted} local guests need about {needed:,} MiB of memory, and {free:,} MiB are free")
        self.study.check_samples(wanted)
        self.options = options
        self.stop = stop
        self.targets = [
            TargetRecord(
                t.name,
                t.place,
                {f"environment {name}": value for name, value in t.environment.items()},
                expect=t.expect,
                is_reference=t.is_reference,
                hypervisor=t.hypervisor,
            )
            for t in study.targets
        ]
        self.host_table = match_host_table(study.host_table, [socket.gethostname()])
        self.notes: list[str] = []
        self.seed = random.getrandbits(48)

    def can_play(self, done: Collection[tuple[str, str]]) -> bool:
        return not any(target.is_reference and (target.name, socket.gethostname()) in done for target in self.targets)

    def play(self, number: int, done: Collection[tuple[str, str]]) -> Round:
        size = self.study.group_size
        targets = [target for target in self.study.targets for _ in range(size)]
        numbers = [index // size for index in range(len(targets))]
        plan = self.study.build_plan([0] * len(targets), numbers)
        guests = [AgentSession(plan, index, target.hypervisor) for index, target in enumerate(targets)]
        phases: list[Phase] = []
        error: RunError | None = None
        try:
            scratch = tempfile.TemporaryDirectory(prefix="hvbench-", dir=scratch_files.SCRATCH_DIRECTORY)
            with scratch as folder, contextlib.ExitStack() as running:
                with phase("boot", phases):
                    packed, processes = build_user_data(plan), []
                    for target, guest in zip(targets, guests, strict=True):
                        script = Path(folder, f"agent-{guest.index}.py")
                        script.write_text(fill_guest_index(packed, guest.index), encoding="utf-8")
                        processes.append(Process(target, script, guest, self.options, self.stop))
                        running.callback(processes[-1].end)
                    for process in processes:
                        process.wait_until_ready()
                with phase("measure", phases):
                    self.measure(plan, processes, number)
        except RunError as failure:
            error = failure
        host, records = socket.gethostname(), []
        counted = [{each.visit: VisitWindow(each.case) for each in guest.slices} for guest in guests]
        counted = [{} for _ in guests] if error else tally.counted_visits(guests) if plan.crowds else counted
        facts = self.host_table.get(host.casefold(), {}) | {"cores": str(machine.count_vcpus())}
        for target, guest, visits in zip(targets, guests, counted, strict=True):
            name = f"{target.name}-{number}" + f"-{plan.member(guest.index)}" * (size > 1)
            records.append(replace(guest.build_record(name, target.name, host, "local", visits), host_facts=facts))
        return Round(number, records, phases, str(error or ""), isinstance(error, Interrupted))

    def measure(self, plan: Plan, processes: list[Process], round_number: int) -> None:
        """Who goes first is balanced over passes, and on from round to round."""
        passes, size, visits = self.study.method.passes, self.study.group_size, itertools.count()
        for number in range((round_number - 1) * passes, round_number * passes):
            for case in compute_case_order(plan, number):
                for index in compute_slot_order(len(processes) // size, number, self.seed, case):
                    members, visit = processes[index * size : (index + 1) * size], next(visits)
                    start = time.time() + START_NOTICE_SECONDS
                    for process in members:
                        process.order(case, visit, start)
                    for process in members:
                        process.wait_for(case, visit)

    def leftovers(self) -> list[str]:
        return []

    def close(self) -> list[str]:
        return []
