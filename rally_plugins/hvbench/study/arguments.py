"""The arguments of the scenario `HVBench.compare`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from ..model.records import SERVICE_LEVEL
from .cases import Matrix
from .conversion import convert_arguments
from .targets import Channel, Hosts, Name, Names, Volumes


class Arguments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The arguments as a task gives them. The scenario's docstring describes each."""

    targets: dict[str, Any]
    cases: Annotated[list[Matrix], Meta(min_length=1)]
    title: str = "Comparison"
    baseline: Name = None
    image: Name = None
    flavor: Names = None
    network: Name = None
    cloud: Name = None
    volume: Volumes = None
    channel: Channel = None
    hosts_per_round: Annotated[int, Meta(ge=1)] | Literal["all"] | None = None
    hosts: Hosts = None
    exclude: list[str] = []
    concurrency: Annotated[int, Meta(ge=1, le=1000)] = 50
    passes: Annotated[int, Meta(ge=1, le=10_000)] | None = None
    slice_seconds: Annotated[float, Meta(ge=0.005, le=10)] = 0.02
    hold_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 0
    take_turns: bool | None = None
    quick: bool = False
    allow_shared: list[str] = []
    service_level: str | float = 100 * SERVICE_LEVEL
    record: bool = False
    baseline_file: str | None = None
    control: Name = None
    hosts_file: str | None = None
    expect: dict[str, str | int] = {}


def parse_arguments(task_arguments: Mapping[str, object]) -> Arguments:
    """Return a task's arguments, checked against their types."""
    arguments: Arguments = convert_arguments(task_arguments, Arguments, "the task's arguments")
    return arguments
