"""Which source a cloud's telemetry comes from."""

import re
from typing import Any

from ..errors import InputError
from .gnocchi import GnocchiReader
from .login import Login
from .prometheus import PrometheusReader, build_direct_adapter
from .reader import Reader

# A password that cuts the address short would show in error messages.
_URL_PATTERN = re.compile(r"https?://([^/?#\[\]\s]+@)?[^/?#@\s]+(/[^?#@\s]*)?")


def _detect_source(login: Login, prometheus_url: str | None) -> str:
    if login.offers("metric"):
        return "gnocchi"
    if login.offers("metric-storage"):
        return "aetos"
    return "prometheus" if prometheus_url else "gnocchi"


def open_reader(login: Login, options: Any) -> Reader | None:
    """Return None if telemetry is turned off. A cloud that has no source gets a reader that says so."""
    source = _detect_source(login, options.prometheus_url) if options.telemetry == "auto" else options.telemetry
    if source == "prometheus":
        if not _URL_PATTERN.fullmatch(options.prometheus_url or ""):
            raise InputError(
                "[hvbench] prometheus_url in rally.conf must be an address such as http://HOST:9090, "
                "with any /, ?, #, [ or ] in its password percent-encoded"
            )
        return PrometheusReader(build_direct_adapter(options.prometheus_url, options.prometheus_ca_file))
    if source == "aetos":
        return PrometheusReader(login.service("metric-storage"), is_aetos=True)
    return GnocchiReader(login) if source == "gnocchi" else None
