"""What every source of Ceilometer's measures has in common."""

import abc
import time
from collections.abc import Callable

from keystoneauth1 import exceptions as keystone_errors

from ..formatting import sanitize_text
from ..model.records import Guest, Telemetry
from .measures import Measure, estimate_interval
from .windows import build_telemetry

NO_SERVICE = "the cloud's catalogue has no metric service"
DISK_METRIC = "disk.device.allocation"
# A service that is down makes each query wait for its retries, so it is not queried for every guest.
_BACKOFF_SECONDS = 600


class TelemetryUnavailableError(Exception):
    """The source gives no measures. The message is the reason."""


class Reader(abc.ABC):
    """Reads the host's account of a guest from one source."""

    source: str
    query_errors: tuple[type[Exception], ...] = (keystone_errors.ClientException, ValueError, TypeError, KeyError)
    _last_failure = ""
    _retry_time = 0.0

    @abc.abstractmethod
    def query_cpu(self, guest_id: str, since: float) -> list[Measure]:
        """Return the guest's cumulative CPU time."""

    @abc.abstractmethod
    def query_disk_sizes(self, guest_id: str) -> list[float]:
        """Return the bytes that each of the guest's disks took on the host at the last poll."""

    @abc.abstractmethod
    def query_any_cpu(self) -> list[Measure]:
        """Return the CPU time of some instance that has been polled twice, if there is one."""

    def _call_with_backoff[T](self, query: Callable[[], T]) -> T:
        if time.monotonic() >= self._retry_time:
            try:
                return query()
            except keystone_errors.EndpointNotFound:
                self._last_failure = NO_SERVICE
            except self.query_errors as error:
                self._last_failure = sanitize_text(f"the query failed: {error}"[:300])
            self._retry_time = time.monotonic() + _BACKOFF_SECONDS
        raise TelemetryUnavailableError(self._last_failure)

    def read_telemetry(self, guest: Guest, vcpus: int, is_held: bool) -> Telemetry:
        """Return the guest's CPU utilisation, or why it is missing: the comparison does not depend on it."""
        since = min((sample.started for series in guest.series for sample in series.samples), default=time.time())
        try:
            measures = self._call_with_backoff(lambda: self.query_cpu(guest.id, since))
        except TelemetryUnavailableError as error:
            return Telemetry(self.source, missing=str(error))
        return build_telemetry(self.source, measures, guest, vcpus, is_held)

    def read_disk_bytes(self, guest: Guest) -> float:
        """Return the bytes that the guest's disks take on the host. Raise TelemetryUnavailableError if unknown."""
        size_bytes = sum(self._call_with_backoff(lambda: self.query_disk_sizes(guest.id)))
        if not size_bytes:
            raise TelemetryUnavailableError(
                f"{self.source} has no {DISK_METRIC} of it; Ceilometer must poll that within a guest's life"
            )
        return size_bytes

    def estimate_interval(self) -> float | None:
        """Return the seconds between the measures of some earlier instance, or None if there has been none."""
        return estimate_interval(self._call_with_backoff(self.query_any_cpu))
