"""Starting and deleting guests. The driver does the timing, and the guest only reports that it is running."""

from __future__ import annotations

from ..plan import Factors
from . import Job, Unsupported, with_defaults


def expand(factors: Factors) -> list[Factors]:
    """Return the only case. This workload has no factors."""
    return [with_defaults("deploy", factors)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "guest"


def prepare(case: Factors) -> Job:
    """Raise Unsupported, because the guest has nothing to time."""
    raise Unsupported("only a cloud's driver can time a deployment")
