"""Named places to run guests."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import msgspec

from ..errors import InputError
from ..model.host_facts import format_version
from .conversion import convert_arguments

_CLOUD_KINDS = ("aggregate", "zone", "host", "flavor")
# YAML reads a flavor called 2 as a number.
Name = str | int | None
Names = Name | Annotated[list[str | int], msgspec.Meta(min_length=1)]
Hosts = Annotated[int, msgspec.Meta(ge=1)] | Annotated[list[str], msgspec.Meta(min_length=1)] | Literal["all"] | None
Role = Literal["all", "matched", "control"]


class Volume(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A boot volume."""

    size: Annotated[int, msgspec.Meta(ge=1)]
    """In GiB."""
    type: str | None = None
    zone: str | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, [f"{self.size} GiB", self.type]))


# 0 lets a target do without the task's volume.
Volumes = Annotated[int, msgspec.Meta(ge=0)] | Volume | None
Channel = Literal["console", "wait-condition"] | None


class TargetArguments(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One target as a task gives it."""

    place: str
    image: Name = None
    flavor: Names = None
    network: Name = None
    hosts_per_round: Annotated[int, msgspec.Meta(ge=1)] | Literal["all"] | None = None
    environment: dict[str, str] = {}
    destination: str = ""
    hosts: Hosts = None
    exclude: list[str] = []
    # YAML would read the version 8.10 as the number 8.1, so a version with one dot must be quoted.
    expect: dict[str, str | int] = {}
    cloud: Name = None
    volume: Volumes = None
    channel: Channel = None


@dataclass(frozen=True)
class Target:
    """A named location for guests, with what they are made of."""

    name: str
    kind: str
    """`local`, `outside` for guests outside Nova, or one of _CLOUD_KINDS."""
    where: str = ""
    """The name of its aggregate, zone, host or flavor."""
    image: str = ""
    flavors: list[str] = field(default_factory=list)
    """Each gets a guest of its own."""
    network: str = ""
    hosts_per_round: int | Role = 1
    """`all` gives each host rounds of its own. `matched` takes a few hosts of each hardware class that the other
    targets have, and `control` the same few in every round."""
    environment: dict[str, str] = field(default_factory=dict)
    exclude: list[str] = field(default_factory=list)
    expect: dict[str, str] = field(default_factory=dict)
    hosts: Hosts = None
    """Which of an aggregate's: a list, or the size of a sample."""
    destination: str = ""
    """The place to migrate to, if not its own."""
    cloud: str = ""
    """An entry of clouds.yaml, if not the task's own login."""
    volume: Volume | None = None
    signals: bool = False
    """Its guests report to Heat and not on their consoles."""
    hypervisor: str = ""
    """What its guests must find themselves on."""

    @property
    def is_reference(self) -> bool:
        """Whether it is there only to be compared with."""
        return self.hosts_per_round in ("matched", "control")

    @property
    def place(self) -> str:
        """Its location as a task writes it, such as `aggregate:canary`."""
        return f"{self.kind}:{self.where}" if self.where else self.kind


def check_name(noun: str, name: str) -> None:
    """Raise InputError if `name` is blank or not printable. `noun` says what it names."""
    if not name.strip() or not name.isprintable():
        raise InputError(f"{name!r} cannot be a {noun}'s name; use printable text")


def parse_expectations(expect: dict[str, str | int]) -> dict[str, str]:
    """Return `expect` with its names and values spelt as facts are."""
    facts = {key.lower().replace("_", " "): value for key, value in expect.items()}
    return {
        fact: format_version(value) if fact == "hypervisor version" else str(value) for fact, value in facts.items()
    }


def parse_target_arguments(name: str, value: object) -> TargetArguments:
    """Return the target `name` of a task's `targets`, where `value` is a place or a mapping."""
    arguments: str | TargetArguments = convert_arguments(value, str | TargetArguments, f"target {name}")
    return TargetArguments(arguments) if isinstance(arguments, str) else arguments


def _parse_place(name: str, place: str) -> tuple[str, str]:
    """Return the kind of `place`, and the name that follows it."""
    kind, _, location = (part.strip() for part in place.partition(":"))
    kind = kind.lower()
    if not ((kind in _CLOUD_KINDS and location) or (kind == "local" and not location)):
        places = ", ".join(f"{cloud_kind}:NAME" for cloud_kind in _CLOUD_KINDS)
        raise InputError(f"target {name}: {place!r} is not a place; write {places} or local")
    return kind, location


def _check_arguments_fit_kind(name: str, kind: str, arguments: TargetArguments, defaults: TargetArguments) -> None:
    if arguments.environment and kind != "local":
        raise InputError(f"target {name}: only a local target can have an environment")
    if kind == "local" and (arguments.cloud or arguments.volume or arguments.channel):
        raise InputError(f"target {name}: a local target has no cloud, volume or channel")
    if kind != "aggregate" and (arguments.hosts_per_round or arguments.exclude or arguments.hosts or defaults.hosts):
        raise InputError(f"target {name}: hosts, hosts_per_round and exclude need an aggregate")
    if defaults.exclude and kind not in ("aggregate", "host"):
        raise InputError(f"target {name}: Nova chooses the hosts of {arguments.place}, so none can be excluded")


def _get_value[T](value: T | None, default: T | None) -> T | None:
    return default if value is None else value


def _format_name(name: Name) -> str:
    return "" if name is None else str(name)


def _list_flavors(target: Target, flavor: Names, default: Names) -> list[str]:
    if target.kind == "flavor":
        if flavor is not None and str(flavor) != target.where:
            raise InputError(f"target {target.name} names two flavors, {target.where} and {flavor}")
        return [target.where]
    names = _get_value(flavor, default)
    return [str(name) for name in names] if isinstance(names, list) else [_format_name(names)]


def _add_cloud_settings(target: Target, arguments: TargetArguments, defaults: TargetArguments) -> Target:
    volume = _get_value(arguments.volume, defaults.volume) or None
    target = replace(
        target,
        image=_format_name(_get_value(arguments.image, defaults.image)),
        flavors=_list_flavors(target, arguments.flavor, defaults.flavor),
        network=_format_name(_get_value(arguments.network, defaults.network)),
        cloud=_format_name(_get_value(arguments.cloud, defaults.cloud)),
        volume=Volume(volume) if isinstance(volume, int) else volume,
        signals=_get_value(arguments.channel, defaults.channel) == "wait-condition",
    )
    for key, value in (("image", target.image), ("flavor", target.flavors[0])):
        if not value:
            raise InputError(f"target {target.name} has no {key}; give one to the task or to the target")
    if target.signals and not target.network:
        raise InputError(
            f"target {target.name}: guests that report to a wait condition need a `network` that reaches Heat"
        )
    return target


def parse_target(name: str, arguments: TargetArguments, defaults: TargetArguments, default_hosts: int | Role) -> Target:
    """Return the target `name`. `defaults` holds the task's image, flavor and so on, for a target that names none."""
    check_name("target", name)
    kind, location = _parse_place(name, arguments.place)
    _check_arguments_fit_kind(name, kind, arguments, defaults)
    hosts = arguments.hosts or defaults.hosts
    if hosts and default_hosts == 1:
        default_hosts = "all"
    target = Target(
        name,
        kind,
        location,
        hosts_per_round=arguments.hosts_per_round or defaults.hosts_per_round or default_hosts,
        environment=arguments.environment,
        exclude=arguments.exclude + defaults.exclude,
        expect=parse_expectations(defaults.expect) | parse_expectations(arguments.expect),
        hosts=hosts,
        destination=arguments.destination,
    )
    return target if kind == "local" else _add_cloud_settings(target, arguments, defaults)
