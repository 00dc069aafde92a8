"""A round's Heat template, put together from the shipped ones."""

import functools
import json
from collections.abc import Mapping
from importlib import resources
from typing import Any

import yaml

Guests = Mapping[int, Mapping[str, object]]
"""By index in the round, each guest's entry in the parameter `guests`."""
# An entry that has this key gets what that template adds.
ADDITIONS = {"volume_gib": "volume.yaml", "signals": "signals.yaml", "crowd": "together.yaml"}
# Heat's default limits for a stack.
MAX_RESOURCES, MAX_TEMPLATE_BYTES = 1000, 524_288


def resource_name(index: int) -> str:
    return f"guest-{index}"


def handle_name(index: int) -> str:
    return f"{resource_name(index)}-signals"


@functools.cache
def shipped(name: str) -> Any:
    file = resources.files("rally_plugins.hvbench.heat_templates").joinpath(name)
    return yaml.safe_load(file.read_text(encoding="utf-8"))


def merged(base: dict[str, Any], addition: dict[str, Any]) -> dict[str, Any]:
    """A null in the addition takes a key away."""
    both = {key: merged(base[key], new) for key, new in addition.items() if key in base and isinstance(new, dict)}
    return {key: value for key, value in (base | addition | both).items() if value is not None}


def resources_of(index: int, guest: Mapping[str, object]) -> dict[str, Any]:
    names = ["round.yaml", *(name for key, name in ADDITIONS.items() if key in guest)]
    made = json.loads(json.dumps(functools.reduce(merged, (shipped(name)["resources"] for name in names))))
    # Heat would turn a parameter's null into an empty name.
    unset = [{"get_param": ["guests", resource_name(0), key]} for key, value in guest.items() if value is None]
    for each in (each for each in made.values() if "properties" in each):
        each["properties"] = {key: value for key, value in each["properties"].items() if value not in unset}
    text = json.dumps(made)
    text = text.replace(resource_name(0), resource_name(index)).replace("crowd-0", f"crowd-{guest.get('crowd')}")
    return dict(json.loads(text))


def most_guests(guest: Mapping[str, object]) -> int:
    made, frame = resources_of(MAX_RESOURCES, guest), len(str(shipped("round.yaml")))
    return min(MAX_RESOURCES // len(made), (MAX_TEMPLATE_BYTES - frame) // len(str(made)))


def request(agent: str, guests: Guests) -> dict[str, Any]:
    """The template and its parameters."""
    frame = shipped("round.yaml")
    made = {name: each for index, guest in guests.items() for name, each in resources_of(index, guest).items()}
    return {
        "template": {**frame, "heat_template_version": str(frame["heat_template_version"]), "resources": made},
        "parameters": {"agent": agent, "guests": {resource_name(index): guest for index, guest in guests.items()}},
    }
