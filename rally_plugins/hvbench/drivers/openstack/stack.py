"""One round's Heat stack, from its template to its deletion."""

import math
import re
import secrets
import time
from collections.abc import Callable
from typing import Any

from heatclient import exc as heat_errors

from ...errors import RunError
from ..waiting import Deadline, StopReason, never, pause
from . import template
from .clients import API_ERRORS
from .template import resource_name

TAG = "hvbench"
NAME = r"hvbench-([0-9a-f]{16})-\d+-[0-9a-f]{4}"
# Guests fail to build within moments of each other, and each further attempt costs a boot.
POLLS_AFTER_A_FAILURE = 3
# Heat may still be at work on a request that has timed out. It checks each guest before it stores the stack.
LATE_SECONDS, LATE_SECONDS_A_GUEST = 30, 0.5


class Unplaced(RunError):
    """Nova could not start some of the guests."""

    def __init__(self, reasons: dict[int, str]) -> None:
        super().__init__("; ".join(f"{resource_name(index)} {reason}" for index, reason in reasons.items()))
        self.reasons = reasons


def run_tag(run_id: str) -> str:
    return f"{TAG}-run-{run_id}"


def stack_name(run_id: str, number: int) -> str:
    return f"{TAG}-{run_id}-{number}-{secrets.token_hex(2)}"


def refusal(error: Exception) -> bool:
    return 400 <= (getattr(error, "http_status", None) or getattr(error, "code", None) or 0) < 500


class Stack:
    """Its name holds the run's random id, so whatever has that name is ours to delete."""

    def __init__(self, heat: Any, name: str, options: Any, id: str = "") -> None:
        self.heat = heat
        self.name = name
        self.options = options
        # Set before the request, whose reply may be lost although Heat acted on it.
        self.may_exist = bool(id)
        self.path = f"{name}/{id}" if id else name
        self.may_appear_until = 0.0
        self.retried: dict[int, str] = {}
        """Guests that started only on a later try of Heat's, with why the first failed."""
        self.on_poll: Callable[[], object] = tuple

    def create(self, agent: str, guests: template.Guests, stop: StopReason) -> dict[int, str]:
        """Returns the servers' ids."""
        self.may_exist = True
        try:
            reply = self.heat.stacks.create(
                stack_name=self.name,
                **template.request(agent, guests),
                tags=f"{TAG},{run_tag(self.name.split('-')[1])}",
                timeout_mins=math.ceil(self.options.stack_timeout / 60) + 1,
            )
        except API_ERRORS as error:
            if refusal(error):
                raise RunError(f"Heat refused stack {self.name}: {error}") from None
            seconds = min(LATE_SECONDS + LATE_SECONDS_A_GUEST * len(guests), self.options.delete_timeout / 2)
            self.may_appear_until = time.monotonic() + seconds
            raise RunError(f"Heat did not confirm stack {self.name}: {error}") from None
        self.path = f"{self.name}/{reply['stack']['id']}"
        deadline = Deadline(f"stack {self.name} to be created", self.options.stack_timeout, "stack_timeout")
        indices = {resource_name(index): index for index in guests}
        trouble, patience = "", POLLS_AFTER_A_FAILURE
        while True:
            self.wait(stop)
            try:
                stack = self.heat.stacks.get(self.path, resolve_outputs=False)
                if stack.stack_status == "CREATE_COMPLETE":
                    servers = {r.resource_name: r.physical_resource_id for r in self.heat.resources.list(self.path)}
                    self.retried = self.failures(indices, final=True)
                    return {index: servers[name] for name, index in indices.items()}
                failed = stack.stack_status != "CREATE_IN_PROGRESS"
                reasons = self.failures(indices, failed)
                patience -= bool(reasons)
                if reasons and (failed or not patience):
                    raise Unplaced(reasons)
                if failed:
                    raise RunError(f"stack {self.name} is {stack.stack_status}: {stack.stack_status_reason}")
                if deadline.passed and 0 < len(late := self.unfinished(indices)) < len(indices):
                    raise Unplaced(dict.fromkeys(late, f"was still building its guest: {deadline.message}"))
            except API_ERRORS as error:
                trouble = f". The last error was: {error}"
            if deadline.passed:
                raise RunError(deadline.message + trouble)

    def wait(self, stop: StopReason) -> None:
        pause(self.options.poll_interval, stop)
        self.on_poll()

    def failures(self, indices: dict[str, int], final: bool) -> dict[int, str]:
        """Servers that went into error. Heat tries each five more times, which finds no host either."""
        found = {}
        for event in self.heat.events.list(self.path, resource_status="FAILED"):
            reason = event.resource_status_reason
            if event.resource_name in indices and (
                "No valid host" in reason or (final and "ResourceInError" in reason)
            ):
                message = re.search(r"Message: (.*?)\s*, Code", reason, re.DOTALL)
                found[indices[event.resource_name]] = f"took no guest: {message[1] if message else reason}"
        return found

    def unfinished(self, indices: dict[str, int]) -> list[int]:
        resources = self.heat.resources.list(self.path)
        return [
            indices[r.resource_name]
            for r in resources
            if r.resource_name in indices and r.resource_status != "CREATE_COMPLETE"
        ]

    def delete(self) -> str:
        """Keeps trying until the stack is gone, whatever the operator presses. Returns why it is not."""
        deadline = Deadline(f"stack {self.name} to be deleted", self.options.delete_timeout, "delete_timeout")
        state = ""
        while self.may_exist:
            try:
                stack = self.heat.stacks.get(self.path, resolve_outputs=False)
                state = f"{stack.stack_status}: {stack.stack_status_reason}"
                if stack.stack_status == "DELETE_COMPLETE":
                    break
                self.may_appear_until = 0
                if stack.stack_status != "DELETE_IN_PROGRESS":
                    self.heat.stacks.delete(f"{self.name}/{stack.id}")
            except heat_errors.HTTPNotFound:
                if not self.may_appear_until:
                    break
                if time.monotonic() > self.may_appear_until:
                    return f"Heat may yet create stack {self.name}; hvbench cleanup would then remove it"
            # Whatever a proxy answers in Heat's place, giving up here would leak the stack.
            except Exception as error:
                state = str(error)
            if deadline.passed:
                return f"{deadline.message}. Its last state was {state}"
            self.wait(never)
        self.may_exist = False
        return ""
