"""Reads a round's consoles until every guest has reported enough, or has failed to."""

import logging
import random
import time
from collections.abc import Callable
from typing import Any

from ..formatting import sanitize_text
from ..guest import workloads
from ..guest.plan import Plan
from ..guest.schedule import compute_group_slot_seconds, compute_slot_seconds
from ..protocol.session import AgentSession
from . import tally
from .waiting import Deadline, StopReason, pause

LOG = logging.getLogger(__name__)
PROGRESS_SECONDS = 15
# How much slower than its workload guesses a long visit may be. Silence ends a round much sooner.
SLOWEST = 10


class ConsoleUnavailable(Exception):
    """This read failed, and a later one may work."""


class GuestGone(Exception):
    """No later read can work."""


def allowed_seconds(plan: Plan, passes: int, options: Any) -> float:
    """How long the measuring may take. The extra pass is for those that began while others booted."""
    seconds = (passes + 1) * sum(
        plan.visit_seconds + SLOWEST * workloads.get_needs(case).seconds for case in plan.cases
    )
    if plan.crowds:
        seconds = (passes + 1) * len(plan.cases) * compute_group_slot_seconds(plan) * (max(plan.turns) + 1)
    elif turns := max(plan.turns):
        slots = 1 + (passes + 1) * len(plan.cases) * bool(plan.step_seconds)
        seconds = (seconds + slots * compute_slot_seconds(plan)) * (turns + 1)
    return float(3 * seconds + options.settle_timeout + options.measure_timeout)


class Listener:
    """One guest's console and its deadline."""

    def __init__(self, guest: AgentSession, read: Callable[[], str], options: Any) -> None:
        self.guest = guest
        self.read = read
        self.options = options
        self.deadline = Deadline("its first report", options.boot_timeout, "boot_timeout")

    def poll(self) -> None:
        trouble = ""
        try:
            asked_at = time.time()
            if self.guest.feed(self.read(), time.time(), asked_at):
                self.deadline = Deadline("its next report", self.options.silence_timeout, "silence_timeout")
        except GuestGone as error:
            self.guest.error = str(error)
        except ConsoleUnavailable as error:
            trouble = f" The last read of its console failed: {sanitize_text(str(error))}."
        if self.deadline.passed and not self.guest.error:
            self.guest.error = f"did not report: {self.deadline.message}.{trouble} {self.guest.format_console_tail()}"


def watch(
    guests: list[AgentSession], readers: list[Callable[[], str]], passes: int, options: Any, stop: StopReason
) -> None:
    """A guest that fails gets an `error`, and the others go on."""
    listeners = [Listener(guest, read, options) for guest, read in zip(guests, readers, strict=True)]
    deadline = None
    next_progress = time.monotonic() + PROGRESS_SECONDS
    while True:
        poll_started = time.monotonic()
        for listener in listeners:
            if not listener.guest.error:
                listener.poll()
        living = [guest for guest in guests if not guest.error]
        lacking = {
            guest: tally.visits_lacking(guest, counted, passes)
            for guest, counted in zip(guests, tally.counted_visits(guests), strict=True)
            if guest in living
        }
        unfinished = [guest for guest in living if guest.ready_time is None or lacking[guest]]
        if not unfinished:
            return
        if deadline is None and all(guest.heartbeats for guest in living):
            seconds = allowed_seconds(guests[0].plan, passes, options)
            deadline = Deadline("enough samples taken in its own turn", seconds, "measure_timeout")
        if deadline and deadline.passed:
            for guest in unfinished:
                guest.error = f"did not finish: {deadline.message}"
            return
        if time.monotonic() > next_progress:
            next_progress = time.monotonic() + PROGRESS_SECONDS
            LOG.info("%s", progress(lacking, passes))
        # Uneven polls meet the guests' heartbeats at every phase, which tightens the bound on their clocks.
        pause(options.poll_interval * random.uniform(0.7, 1.0) - (time.monotonic() - poll_started), stop)


def progress(lacking: dict[AgentSession, int], passes: int) -> str:
    ready = sum(guest.ready_time is not None for guest in lacking)
    if ready < len(lacking):
        return f"{ready} of {len(lacking)} guests are ready"
    visit_count = sum(passes * len(guest.assigned_cases) for guest in lacking)
    return f"{1 - sum(lacking.values()) / max(1, visit_count):.0%} measured"
