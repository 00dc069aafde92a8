"""Ceilometer's measures, read from Prometheus or through Aetos, its proxy for Keystone logins."""

import itertools
import json
import math
import statistics
import time
from typing import Any
from urllib.parse import unquote, urlsplit

from keystoneauth1 import exceptions
from keystoneauth1.adapter import Adapter
from keystoneauth1.http_basic import HTTPBasicAuth
from keystoneauth1.session import Session

from .measures import DEFAULT_POLL_SECONDS, Measure
from .reader import DISK_METRIC, Reader

# The prefix of a meter's name, and the label with the resource's id: first as Ceilometer's exporter and
# sg-core write them, then as its publisher for the Pushgateway does.
_NAMING_SCHEMES = (("ceilometer_", "resource"), ("", "resource_id"))
_LOOKBACK_SECONDS = 4 * DEFAULT_POLL_SECONDS
_TIMEOUT_SECONDS, _RETRY_COUNT = 60, 2
# A gap between scrapes that is more than this many times the median has lost a scrape.
_MAX_GAP_RATIO = 1.5


def build_direct_adapter(url: str, ca_file: str | None) -> Adapter:
    """Return an adapter with a session of its own, so that no Keystone token is sent and no password is logged."""
    parts = urlsplit(url)
    endpoint = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    auth = HTTPBasicAuth(endpoint, unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    session = Session(auth, verify=ca_file or True, timeout=_TIMEOUT_SECONDS)
    return Adapter(session, endpoint_override=endpoint, connect_retries=_RETRY_COUNT, status_code_retries=_RETRY_COUNT)


def infer_polls(scrapes: list[tuple[float, float]]) -> list[Measure]:
    """Return a measure for each change of value. Prometheus stores Ceilometer's last value at every scrape."""
    if len(scrapes) < 2:
        return []
    gaps = [next_time - timestamp for (timestamp, _), (next_time, _) in itertools.pairwise(scrapes)]
    scrape_seconds = round(statistics.median_low(gaps), 1)
    measures, timely_measures = [], []
    for (timestamp, value), (next_time, next_value) in itertools.pairwise(scrapes):
        if next_value != value:
            measures.append((next_time - scrape_seconds, scrape_seconds, next_value))
            if next_time - timestamp <= _MAX_GAP_RATIO * scrape_seconds:
                timely_measures.append(measures[-1])
    # After an outage a poll's time is unknown. But sg-core drops a series between polls, so there every gap is long.
    return timely_measures or measures


def _parse_scrapes(series: dict[str, Any]) -> list[tuple[float, float]]:
    return [(float(timestamp), float(value)) for timestamp, value in series["values"] if math.isfinite(float(value))]


class PrometheusReader(Reader):
    """Reads from Prometheus's query API."""

    source = "Prometheus"

    def __init__(self, adapter: Adapter, is_aetos: bool = False) -> None:
        self._adapter = adapter
        self._is_aetos = is_aetos

    def _query(self, expression: str) -> list[dict[str, Any]]:
        """Return the series of an instant query. Aetos has no query_range, so history needs a range selector."""
        is_authenticated = bool(self._adapter.session.auth)
        try:
            reply = self._adapter.get("/api/v1/query", params={"query": expression}, authenticated=is_authenticated)
        except exceptions.BadRequest:
            if not self._is_aetos:
                raise
            # Aetos rewrites an ordinary user's query into an invalid one if Prometheus does not have the metric.
            return []
        return list(reply.json()["data"]["result"])

    def query_cpu(self, guest_id: str, since: float) -> list[Measure]:
        """Return the guest's cumulative CPU time, from the series with the most polls."""
        range_seconds = math.ceil(max(0, time.time() - since) + _LOOKBACK_SECONDS)
        for prefix, label in _NAMING_SCHEMES:
            result = self._query(f"{prefix}cpu{{{label}={json.dumps(guest_id)}}}[{range_seconds}s]")
            if result:
                # Two scrapers give two series, which must not be summed.
                return max((infer_polls(_parse_scrapes(series)) for series in result), key=len)
        return []

    def query_disk_sizes(self, guest_id: str) -> list[float]:
        """Return the last value of each resource whose id is the guest's and a device name."""
        for prefix, label in _NAMING_SCHEMES:
            selector = f"{prefix}{DISK_METRIC.replace('.', '_')}{{{label}=~{json.dumps(f'{guest_id}-.+')}}}"
            result = self._query(f"max by ({label}) (last_over_time({selector}[{_LOOKBACK_SECONDS}s]))")
            if result:
                return [float(series["value"][1]) for series in result]
        return []

    def query_any_cpu(self) -> list[Measure]:
        """Return the CPU time of the recent instance that has used the most."""
        for prefix, label in _NAMING_SCHEMES:
            result = self._query(f'topk(1, last_over_time({prefix}cpu{{{label}!=""}}[{_LOOKBACK_SECONDS}s]))')
            if result:
                return self.query_cpu(result[0]["metric"][label], time.time() - _LOOKBACK_SECONDS)
        return []
