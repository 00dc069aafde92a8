"""A gate's rules as an operator writes them, in an SLA or on the command line."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from ..errors import InputError
from ..model.records import Gate, MarginRule
from .cases import cross_levels
from .conversion import convert, convert_arguments

WAIVERS = (
    "placement",
    "hardware",
    "image",
    "kernel",
    "engine",
    "flavor",
    "script",
    "method",
    "busy",
    "boot",
    "same-host",
)
_PERCENTAGE_PATTERN = re.compile(r"(\d{1,6}(?:[.,]\d*)?|[.,]\d+)\s*(%?)")
_DEFAULT_GATE = Gate()


class _GateArguments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    margin: str | float | None = None
    margins: list[dict[str, Any]] = []
    waive: list[str] | str = []
    day_allowance: str | float | None = None


def _parse_percentage(value: object, description: str) -> float:
    """Return `value`, such as `5%`, as a fraction."""
    match = _PERCENTAGE_PATTERN.fullmatch(str(value).strip())
    if not match:
        raise InputError(f"{description} must be a percentage, such as 5%, not {value!r}")
    number = float(match[1].replace(",", "."))
    if 0 < number < 1 and not match[2]:
        raise InputError(f"{description} {value} could mean {100 * number:g}% or {number:g}%; write the percent sign")
    return number / 100


def parse_service_level(value: object) -> float:
    """Return `service_level` as a fraction."""
    fraction = _parse_percentage(value, "the service level")
    if not 0 < fraction <= 1:
        raise InputError(f"the service level is a share of a lone guest's throughput, up to 100%, not {value}")
    return fraction


def _parse_margin_rules(entry: Mapping[str, object]) -> list[MarginRule]:
    """Return a rule for each combination of the levels in one entry of `margins`."""
    selector = dict(entry)
    if "margin" not in selector:
        raise InputError(f"each of margins needs a margin, and {selector} has none")
    value, metric = selector.pop("margin"), str(selector.pop("metric", "")).lower()
    # YAML reads a bare `off` as false.
    is_off = value is False or str(value).strip().lower() == "off"
    margin = None if is_off else _parse_percentage(value, "a margin")
    matrix = convert(selector, dict[str, str | int | list[str | int]], "margins")
    return [MarginRule(margin, factors, metric) for factors in cross_levels(matrix)]


def _parse_waivers(value: list[str] | str) -> list[str]:
    text = value if isinstance(value, str) else ",".join(value)
    waivers = [name.strip().lower() for name in text.split(",") if name.strip()]
    for name in waivers:
        if name not in WAIVERS and not re.fullmatch(r"flag:\w+", name):
            raise InputError(f"{name!r} cannot be waived; these can: {', '.join(WAIVERS)}, flag:NAME")
    return waivers


def parse_gate(config: Mapping[str, object], base: Gate = _DEFAULT_GATE) -> Gate:
    """Return `base` with the changes in `config`. Margin rules and waivers are added to its own."""
    arguments: _GateArguments = convert_arguments(config, _GateArguments, "the gate")
    gate = replace(base, waive=base.waive + _parse_waivers(arguments.waive))
    if arguments.margin is not None:
        gate = replace(gate, margin=_parse_percentage(arguments.margin, "the margin"))
    if arguments.day_allowance is not None:
        gate = replace(gate, day_allowance=_parse_percentage(arguments.day_allowance, "the day allowance"))
    rules = [rule for entry in arguments.margins for rule in _parse_margin_rules(entry)]
    return replace(gate, margins=base.margins + rules)
