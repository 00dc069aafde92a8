"""What telemetry needs of a login to a cloud."""

from typing import Protocol

from keystoneauth1.adapter import Adapter
from keystoneauth1.session import Session


class Login(Protocol):
    """A Keystone session with its region and interface."""

    @property
    def session(self) -> Session:
        """The authenticated session."""

    @property
    def where(self) -> dict[str, str | None]:
        """The `region_name` and `interface` for a client."""

    def service(self, kind: str) -> Adapter:
        """Return an adapter for the service type `kind`."""

    def offers(self, kind: str) -> bool:
        """Return whether the catalogue has the service type `kind`."""
