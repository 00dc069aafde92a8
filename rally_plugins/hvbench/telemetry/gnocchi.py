"""Ceilometer's measures, read from Gnocchi."""

from gnocchiclient import client, exceptions

from .login import Login
from .measures import Measure, estimate_interval
from .reader import DISK_METRIC, Reader


class GnocchiReader(Reader):
    """Reads from the metric service in a cloud's catalogue."""

    source = "Gnocchi"
    query_errors = (exceptions.ClientException, *Reader.query_errors)

    def __init__(self, login: Login) -> None:
        self._login = login

    def _build_client(self) -> client.Client:
        return client.Client("1", session=self._login.session, adapter_options=self._login.where)

    def _query_measures(self, metric: str, **resource: str) -> list[Measure]:
        # The stored rate:mean is right only where polling equals the granularity, so the caller differences the mean.
        try:
            reply = self._build_client().metric.get_measures(metric, aggregation="mean", refresh=True, **resource)
        except exceptions.NotFound:
            return []
        return [(time.timestamp(), float(granularity), float(value)) for time, granularity, value in reply]

    def query_cpu(self, guest_id: str, since: float) -> list[Measure]:
        """Return the guest's cumulative CPU time, at every stored granularity."""
        return self._query_measures("cpu", resource_id=guest_id)

    def query_disk_sizes(self, guest_id: str) -> list[float]:
        """Return the last measure of each `instance_disk` resource of the guest."""
        disks = self._build_client().resource.search("instance_disk", {"=": {"instance_id": guest_id}})
        metric_ids = [disk["metrics"][DISK_METRIC] for disk in disks if DISK_METRIC in disk["metrics"]]
        return [value for metric_id in metric_ids for _, _, value in self._query_measures(metric_id)[-1:]]

    def query_any_cpu(self) -> list[Measure]:
        """Return the first of five `cpu` metrics that has two measures."""
        for metric in self._login.service("metric").get("/v1/metric", params={"name": "cpu", "limit": 5}).json():
            measures = self._query_measures(metric["id"])
            if estimate_interval(measures):
                return measures
        return []
