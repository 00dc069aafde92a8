"""`hvbench cleanup`."""

import argparse
import sys
import time

from .. import options
from ..drivers.openstack import clients, leftovers
from ..drivers.openstack.stack import Stack
from ..errors import RunError
from ..formatting import format_count
from .exit_codes import DONE


def _ask_confirmation(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _list_stacks_after_delay(cloud: clients.Clients, found: list[leftovers.Found]) -> list[leftovers.Found]:
    seconds = leftovers.WATCH_SECONDS
    print(
        f"Watching {format_count(len(found), 'stack')} for {seconds} s, to see whose run is still going.",
        file=sys.stderr,
    )
    time.sleep(seconds)
    return leftovers.stacks(cloud)


def _delete_orphaned_stacks(cloud: clients.Clients, settings: object, yes: bool) -> None:
    if not (before := leftovers.stacks(cloud)):
        print("This project has no stack of hvbench's.")
        return
    after = _list_stacks_after_delay(cloud, before)
    # A stack that was completed meanwhile has changed, whether or not its run is alive.
    if any(stack.busy for stack in before) and after:
        before, after = after, _list_stacks_after_delay(cloud, after)
    dead = leftovers.dead(before, after)
    for stack in after:
        state = "left over" if stack in dead else "still being created, so left alone" if stack.busy else "in use"
        print(
            f"{stack.name}: {state} ({stack.status}, "
            f"{format_count(len(stack.beats), 'server')}, created {stack.created})"
        )
    if not dead:
        print("Nothing is left over.")
    elif yes or _ask_confirmation(f"Delete {format_count(len(dead), 'stack')}?"):
        # The question may have waited for hours.
        doomed = [
            Stack(cloud.heat, each.name, settings, each.id) for each in leftovers.dead(dead, leftovers.stacks(cloud))
        ]
        if failures := [failure for stack in doomed if (failure := stack.delete())]:
            raise RunError("; ".join(failures))
        print(f"Deleted {format_count(len(doomed), 'stack')}.")
    else:
        print("Nothing was deleted. --yes deletes without asking.")


def main(arguments: argparse.Namespace) -> int:
    """Run `hvbench cleanup` and return its exit code."""
    settings = options.load_options()
    try:
        _delete_orphaned_stacks(clients.from_environment(settings, arguments.cloud).user, settings, arguments.yes)
    except clients.API_ERRORS as error:
        raise RunError(f"cannot ask the cloud for its stacks: {error}") from None
    return DONE
