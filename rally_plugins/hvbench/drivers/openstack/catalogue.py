"""Finds a target's image, flavor and network, and describes them."""

import contextlib
import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from keystoneauth1 import exceptions as keystone_errors
from novaclient import exceptions as nova_errors
from oslo_utils import uuidutils

from ...errors import InputError
from ...study.targets import Target, Volume
from .clients import Clients

LISTED_CHOICES = 20
# Image properties that change the virtual machine or its kernel.
IMAGE_PROPERTIES = ("hw_", "img_", "trait:", "vm_mode", "hypervisor_type", "architecture", "os_command_line")


@dataclass(frozen=True)
class Shape:
    """What a target's guests are made of."""

    image_id: str
    flavor_id: str
    network_id: str
    vcpus: int
    ram_mib: int
    disk_bytes: int
    """0 if the flavor leaves that to the image."""
    extra_specs: dict[str, str]
    facts: dict[str, str]
    volume: Volume | None = None


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    names = sorted(set(known))
    more = f" and {len(names) - LISTED_CHOICES} more" if len(names) > LISTED_CHOICES else ""
    return InputError(f"unknown {what} {name!r}; the cloud has {', '.join(names[:LISTED_CHOICES]) or 'none'}{more}")


def pick(what: str, name: str, items: list[dict[str, Any]]) -> dict[str, Any]:
    found = [item for item in items if str(item["id"]) == name] or [item for item in items if item["name"] == name]
    if not found:
        raise unknown(what, name, (item["name"] or item["id"] for item in items))
    if len(found) > 1:
        ids = ", ".join(str(item["id"]) for item in found)
        raise InputError(f"the cloud has more than one {what} called {name!r}; use one of these ids: {ids}")
    return found[0]


class Catalogue:
    def __init__(self, clients: Clients) -> None:
        self.clients = clients

    @functools.cached_property
    def flavors(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        while page := self.clients.nova.flavors.list(is_public=None, marker=found[-1]["id"] if found else None):
            found += [flavor.to_dict() for flavor in page]
        return found

    def image(self, name: str) -> dict[str, Any]:
        glance = self.clients.service("image")
        if uuidutils.is_uuid_like(name):
            # No list has hidden images, or other projects' community images.
            with contextlib.suppress(keystone_errors.NotFound):
                return dict(glance.get(f"/v2/images/{quote(name)}").json())
        for query in ({"name": name}, {}):
            if images := glance.get("/v2/images", params=query).json()["images"]:
                break
        return pick("image", name, images)

    def networks(self, **query: str) -> list[dict[str, Any]]:
        reply = self.clients.service("network").get("/v2.0/networks", params={"fields": ["id", "name"], **query})
        return list(reply.json()["networks"])

    def network(self, name: str) -> dict[str, Any]:
        # Only a filter is sure to reach past the first page.
        return pick("network", name, self.networks(name=name) or self.networks(id=name) or self.networks())

    def check_volume(self, volume: Volume) -> None:
        if not self.clients.offers("block-storage"):
            raise InputError("the cloud's catalogue has no block storage (Cinder), which `volume` needs")
        cinder = self.clients.service("block-storage")
        if volume.type:
            pick("volume type", volume.type, cinder.get("/types", params={"is_public": "None"}).json()["volume_types"])
        if volume.zone:
            zones = [each["zoneName"] for each in cinder.get("/os-availability-zone").json()["availabilityZoneInfo"]]
            if volume.zone not in zones:
                raise unknown("volume zone", volume.zone, zones)

    def extra_specs(self, flavor_id: str) -> dict[str, str] | None:
        try:
            return dict(self.clients.nova.flavors.get(flavor_id).get_keys())
        except nova_errors.Forbidden:
            return None

    def shape(self, target: Target, flavor_name: str) -> Shape:
        image, flavor = self.image(target.image), pick("flavor", flavor_name, self.flavors)
        if image["status"] != "active":
            raise InputError(f"image {target.image!r} is {image['status']}, not active")
        needed_gib = max(image.get("min_disk") or 0, (image.get("virtual_size") or image.get("size") or 0) / 2**30)
        disk_gib = target.volume.size if target.volume else flavor["disk"]
        if flavor["ram"] < (image.get("min_ram") or 0) or 0 < disk_gib < needed_gib:
            disk = f"a volume of {disk_gib} GiB" if target.volume else f"{disk_gib} GiB of disk"
            raise InputError(
                f"flavor {flavor_name!r} has {flavor['ram']} MiB of RAM and {disk}, and image "
                f"{target.image!r} needs {image.get('min_ram') or 0} MiB and {needed_gib:.3g} GiB"
            )
        if target.volume:
            self.check_volume(target.volume)
        network = self.network(target.network) if target.network else {"id": "", "name": "none"}
        specs = self.extra_specs(flavor["id"])
        facts = {
            "image": image["name"] or image["id"],
            "image checksum": image.get("checksum") or image["id"],
            **{f"image {key}": str(value) for key, value in image.items() if key.startswith(IMAGE_PROPERTIES)},
            "flavor": flavor["name"],
            "flavor vcpus": str(flavor["vcpus"]),
            "flavor ram": f"{flavor['ram']} MiB",
            "flavor disk": f"{flavor['disk']} GiB",
            **({"flavor extra specs": "hidden"} if specs is None else {f"flavor {k}": v for k, v in specs.items()}),
            "network": network["name"] or network["id"],
        }
        own = {"cloud": target.cloud, "volume": str(target.volume or ""), "channel": "wait-condition" * target.signals}
        facts |= {name: value for name, value in own.items() if value}
        sizes = flavor["vcpus"], flavor["ram"], disk_gib * 2**30
        return Shape(image["id"], flavor["id"], network["id"], *sizes, specs or {}, facts, target.volume)
