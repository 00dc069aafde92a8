"""A list of flavors as factors of the cases."""

from collections.abc import Sequence

from ...errors import InputError
from ...task_syntax import Factors
from ...units import format_size
from .catalogue import Shape


def flavor_factors(shapes: dict[str, list[Shape]]) -> list[Factors]:
    """What tells the flavors of a list apart. `shapes` holds each target's list."""
    (first, ours), *others = shapes.items()
    sizes = [(shape.vcpus, shape.ram_mib) for shape in ours]
    for name, theirs in others:
        if max(len(ours), len(theirs)) > 1 and [(shape.vcpus, shape.ram_mib) for shape in theirs] != sizes:
            raise InputError(
                f"targets {first} and {name} need flavors with the same vCPUs and RAM in the same order, and have "
                + " against ".join(
                    ", ".join(f"{s.vcpus} with {s.ram_mib} MiB" for s in each) for each in (ours, theirs)
                )
            )
    if len({shape.flavor_id for shape in ours}) < len(ours):
        raise InputError(f"target {first} lists a flavor twice")
    levels: dict[str, Sequence[str | int]] = {
        "vcpus": [shape.vcpus for shape in ours],
        "ram": [format_size(shape.ram_mib * 2**20) for shape in ours],
        "flavor": [shape.facts["flavor"] for shape in ours] * (len(set(sizes)) < len(sizes)),
    }
    return [{name: each[index] for name, each in levels.items() if len(set(each)) > 1} for index in range(len(ours))]


def shared_facts(shapes: list[Shape]) -> dict[str, str]:
    """A fact that differs between them has each one's value."""
    values = {name: [each.facts.get(name, "none") for each in shapes] for shape in shapes for name in shape.facts}
    return {name: each[0] if len(set(each)) == 1 else ", ".join(each) for name, each in values.items()}
