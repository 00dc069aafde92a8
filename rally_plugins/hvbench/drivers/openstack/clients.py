"""Logging in, and the clients of one login."""

import functools
import os
import threading
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from heatclient import client as heat_client
from heatclient import exc as heat_errors
from keystoneauth1 import adapter
from keystoneauth1 import exceptions as keystone_errors
from novaclient import client as nova_client
from novaclient import exceptions as nova_errors

from ...errors import InputError

API_ERRORS = (keystone_errors.ClientException, nova_errors.ClientException, heat_errors.BaseException)
HTTP_TIMEOUT_SECONDS = 180
RETRIES, PATIENCE_SECONDS = 5, 30
HOW_TO_LOG_IN = "source your openrc file for the OS_* variables, or set OS_CLOUD to an entry of clouds.yaml"


class Pace:
    """Spaces requests out, over all threads and logins."""

    def __init__(self, per_second: float) -> None:
        self.gap = 1 / per_second
        self.lock = threading.Lock()
        self.next = 0.0

    def __enter__(self) -> None:
        with self.lock:
            time.sleep(max(0.0, self.next - time.monotonic()))
            self.next = time.monotonic() + self.gap

    def __exit__(self, *_: object) -> None:
        return None


def patient(session: Any, pace: Pace) -> Any:
    """Makes every client of the session keep the pace, and wait out passing faults for about 15 s."""
    send = session.request

    def request(url: str, method: str, **arguments: Any) -> Any:
        # A POST that got no proper answer may have taken effect. One that was turned away has not.
        harmless = method.upper() != "POST" or url.endswith("/tokens")
        codes = [429, 503, *([500, 502, 504] if harmless else [])]
        arguments |= {"status_code_retries": RETRIES, "retriable_status_codes": codes, "rate_semaphore": pace}
        # keystoneauth would wait out the whole timeout on each of its own retries of a request that hangs.
        end = time.monotonic() + PATIENCE_SECONDS
        for delay in (2**number / 2 for number in range(RETRIES * harmless)):
            try:
                return send(url, method, **arguments)
            except keystone_errors.RetriableConnectionFailure:
                if time.monotonic() > end:
                    raise
            time.sleep(delay)
        return send(url, method, **arguments)

    session.request = request
    return session


@dataclass(frozen=True)
class Clients:
    session: Any
    region: str | None
    interface: str

    @property
    def where(self) -> dict[str, str | None]:
        return {"region_name": self.region, "interface": self.interface}

    @functools.cached_property
    def nova(self) -> Any:
        # The oldest microversion, because the clouds that still have Xen or Hyper-V are old.
        return nova_client.Client("2.1", session=self.session, region_name=self.region, endpoint_type=self.interface)

    @functools.cached_property
    def heat(self) -> Any:
        return heat_client.Client("1", session=self.session, service_type="orchestration", **self.where)

    @property
    def project_id(self) -> str:
        return str(self.session.get_project_id())

    @functools.cached_property
    def deployment(self) -> str:
        """The same for every login to one Nova. A copy of a cloud has its ids, but not its public URL."""
        catalogue = self.session.auth.get_access(self.session).service_catalog
        found = catalogue.endpoint_data_for("compute", ["public", self.interface], self.region)
        return f"{urlsplit(found.url).hostname}/{found.region_name}/{found.service_id or ''}"

    def service(self, kind: str) -> Any:
        return adapter.Adapter(self.session, service_type=kind, region_name=self.region, interface=self.interface)

    def offers(self, kind: str) -> bool:
        try:
            return bool(self.service(kind).get_endpoint())
        except keystone_errors.EndpointNotFound:
            return False


@dataclass(frozen=True)
class Logins:
    user: Clients
    """An existing user if Rally has one, else the admin."""
    admin: Clients
    """The admin if Rally has one, else that user. What it may do is found out by trying."""


def log_in(platform: dict[str, Any] | None, options: Any, cloud: str = "") -> Logins:
    """`cloud` is an entry of clouds.yaml, or empty for the task's own login."""
    if cloud or options.credentials != "rally":
        return from_environment(options, cloud)
    return from_rally(platform, options)


def from_rally(platform: dict[str, Any] | None, options: Any) -> Logins:
    """Rally's temporary users are never used: they may not choose a host, and they vanish with the task."""
    from rally_openstack.common import osclients

    if not platform:
        raise InputError(
            "the Rally environment has no OpenStack cloud; make one with `rally env create --name NAME --from-sysenv`"
        )

    pace = Pace(options.api_rate)

    def clients(credential: dict[str, Any]) -> Clients:
        session, _ = osclients.Clients({**credential, "api_info": platform.get("api_info")}).keystone.get_session()
        where = credential.get("region_name") or None, credential.get("endpoint_type") or "public"
        return Clients(patient(session, pace), *where)

    admin = platform.get("admin")
    user = clients(platform["users"][0] if platform.get("users") else platform["admin"])
    return Logins(user, clients(admin) if admin and platform.get("users") else user)


def from_environment(options: Any, name: str = "") -> Logins:
    import openstack.config
    import openstack.exceptions

    try:
        config = openstack.config.OpenStackConfig()
        if name and name not in (known := config.get_cloud_names()):
            listed = ", ".join(sorted(set(known) - {"defaults", "envvars"})) or "none"
            raise InputError(f"clouds.yaml has no cloud {name!r}; it has {listed}")
        cloud = config.get_one(name or os.environ.get("OS_CLOUD"))
        if not cloud.get_auth_args().get("auth_url"):
            raise InputError(f"no OpenStack credentials were found; {HOW_TO_LOG_IN}")
        session = patient(cloud.get_session(), Pace(options.api_rate))
    except (openstack.exceptions.SDKException, keystone_errors.ClientException) as error:
        whose = f"credentials of cloud {name}" if name else "OpenStack credentials"
        raise InputError(f"the {whose} are missing or incomplete ({error}); {HOW_TO_LOG_IN}") from None
    session.timeout = session.timeout or HTTP_TIMEOUT_SECONDS
    interface = cloud.get_interface() or "public"
    clients = Clients(
        session, cloud.get_region_name() or None, interface if isinstance(interface, str) else interface[0]
    )
    return Logins(clients, clients)
