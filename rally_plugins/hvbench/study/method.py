"""Chooses how often and for how long a guest visits each case, where the task does not say."""

import math

from ..guest.workloads import get_needs
from ..model.records import Case, Method
from .arguments import Arguments
from .groups import has_guest_groups

QUICK_PASSES = 2
# By default a guest measures for about this long. Next to a boot it is cheap, and it spans two fine telemetry polls.
_CLOUD_SECONDS, _LOCAL_SECONDS = 30, 3
_MAX_DEFAULT_PASSES = 50


def _choose_hold_seconds(arguments: Arguments, cases: list[Case], is_local: bool) -> float:
    if arguments.hold_seconds or not has_guest_groups(cases):
        return arguments.hold_seconds
    usual_seconds, quick_seconds = (1.5, 0.4) if is_local else (6.0, 4.0)
    seconds = quick_seconds if arguments.quick else usual_seconds
    # A user's percentiles need more commands than a rate needs slices.
    return 2 * seconds if any("users" in case.factors for case in cases) else seconds


def _choose_default_passes(arguments: Arguments, cases: list[Case], is_local: bool) -> int:
    pass_seconds = sum(max(arguments.slice_seconds, get_needs(case.parameters).seconds) for case in cases)
    if pass_seconds > _CLOUD_SECONDS:
        return 1
    # An even number, so that each of two local targets goes first equally often.
    passes = 2 * math.ceil((_LOCAL_SECONDS if is_local else _CLOUD_SECONDS) / (2 * pass_seconds))
    return min(passes, _MAX_DEFAULT_PASSES)


def choose_method(arguments: Arguments, cases: list[Case], is_local: bool) -> Method:
    """Return the method that `arguments` give, with defaults that suit `cases`."""
    hold_seconds = _choose_hold_seconds(arguments, cases, is_local)
    passes = arguments.passes
    if passes is None:
        passes = 1 if hold_seconds else _choose_default_passes(arguments, cases, is_local)
    if arguments.quick:
        passes = min(passes, QUICK_PASSES)
    return Method(passes, arguments.slice_seconds, hold_seconds, arguments.take_turns, arguments.quick)
