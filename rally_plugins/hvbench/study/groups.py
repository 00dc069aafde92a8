"""The factors of cases for several guests on one host."""

from msgspec.structs import replace

from ..errors import InputError
from ..guest import workloads
from ..guest.groups import GROUP_FACTORS, NOISE_CASES
from ..model.records import Case
from ..task_syntax import GROUP_SIZE_FACTORS, Factors

_AUTO = "auto"
_MAX_GROUP_SIZE = 1000
# The study had 2, 4, 6, 8 and 10 guests on four cores.
_GUESTS_PER_CORE = (0.5, 1, 1.5, 2, 2.5)


def _get_min_level(factor: str) -> int:
    return 0 if factor == "neighbours" else 1


def extract_group_factors(factors: Factors) -> Factors:
    """Remove the group's factors from `factors` and return them. Raise ValueError for an impossible level."""
    group_factors = {name: factors.pop(name) for name in GROUP_FACTORS if name in factors}
    for name in GROUP_SIZE_FACTORS:
        level, min_level = group_factors.get(name, _AUTO), _get_min_level(name)
        if level != _AUTO and level not in range(min_level, _MAX_GROUP_SIZE + 1):
            raise ValueError(f"{name} must be {_AUTO} or a number from {min_level} to {_MAX_GROUP_SIZE}, not {level!r}")
    if "guests" in group_factors and "users" in group_factors:
        raise ValueError("a case has guests or users, not both")
    noise = group_factors.pop("noise", "cpu")
    workloads.require("noise", noise, NOISE_CASES)
    if group_factors.get("neighbours"):
        group_factors["noise"] = noise
    return group_factors


def has_guest_groups(cases: list[Case]) -> bool:
    """Return whether any of `cases` is for several guests on one host."""
    return any(name in case.factors for case in cases for name in GROUP_SIZE_FACTORS)


def _replace_level(case: Case, factor: str, level: int) -> Case:
    factors = case.factors | {factor: level}
    if factor == "neighbours" and level == 0:
        factors.pop("noise", None)
    return replace(case, factors=factors)


def _expand_auto_level(case: Case, factor: str, core_count: int | None) -> list[Case]:
    if case.factors.get(factor) != _AUTO:
        return [case]
    if not core_count:
        raise InputError(f"this login cannot see how many cores the hosts have; give {factor} as a list of numbers")
    levels = {_get_min_level(factor), *(max(1, round(ratio * core_count)) for ratio in _GUESTS_PER_CORE)}
    return [_replace_level(case, factor, level) for level in sorted(levels)]


def scale_group_sizes(cases: list[Case], core_count: int | None) -> list[Case]:
    """Return `cases` with the study's levels, in proportion to the host's cores, in place of each `auto`."""
    for factor in GROUP_SIZE_FACTORS:
        cases = [scaled_case for case in cases for scaled_case in _expand_auto_level(case, factor, core_count)]
    return list({case.key: case for case in cases}.values())
