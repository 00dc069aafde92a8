"""Reading what a guest has reported: from its console, or from its wait condition handle."""

from typing import Any

from novaclient import exceptions as nova_errors

from ...errors import RunError
from ..watch import ConsoleUnavailable, GuestGone
from .clients import API_ERRORS
from .stack import Stack
from .template import handle_name

DELETED = "was deleted by someone else"


def console(nova: Any, server_id: str) -> str:
    try:
        return str(nova.servers.get_console_output(server_id))
    except (nova_errors.Forbidden, nova_errors.HTTPNotImplemented) as error:
        raise RunError(
            f"the cloud does not give console logs, which is where guests report: {error}. "
            "With a network from which guests reach Heat, `channel: wait-condition` needs none"
        ) from None
    except API_ERRORS as error:
        # Nova says the same of a guest that is only on its way somewhere.
        if isinstance(error, nova_errors.NotFound) and deleted(nova, server_id):
            raise GuestGone(DELETED) from None
        raise ConsoleUnavailable(str(error)) from None


def deleted(nova: Any, server_id: str) -> bool:
    try:
        nova.servers.get(server_id)
    except API_ERRORS as error:
        return isinstance(error, nova_errors.NotFound)
    return False


def signals(stack: Stack, index: int) -> str:
    """The handle's metadata has the signals. Its attributes, which have the token, are never asked for."""
    try:
        received = stack.heat.resources.metadata(stack.path, handle_name(index))
    except API_ERRORS as error:
        raise ConsoleUnavailable(str(error)) from None
    return "\n".join(str(signal["data"]) for signal in (received or {}).values())
