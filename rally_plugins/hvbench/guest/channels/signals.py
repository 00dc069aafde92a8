"""Sending frames to a Heat wait condition handle, for clouds that give no console logs."""

from __future__ import annotations

import contextlib
import http.client
import json
import math
import ssl
from urllib.parse import urlsplit

# Each signal costs Heat a database write and an event.
HEARTBEAT_SECONDS = 3.0
_MAX_FRAMES_PER_SIGNAL = 200
_TIMEOUT_SECONDS = 20


class SignalSender:
    """Posts frames as signals to one wait condition handle."""

    def __init__(self, endpoint: str, token: str, ca_certificate: str, retention_seconds: float) -> None:
        # Heat keeps one signal per ID, so cycling through the IDs bounds the size of the handle.
        self.id_count = math.ceil(retention_seconds / HEARTBEAT_SECONDS)
        self.url = urlsplit(endpoint)
        self.headers = {"X-Auth-Token": token, "Content-Type": "application/json"}
        self.tls_context = (
            ssl.create_default_context(cadata=ca_certificate or None) if self.url.scheme == "https" else None
        )
        self.pending_frames: list[str] = []
        self.signal_count = 0

    def write(self, frames: list[str]) -> None:
        """Send `frames`. Those that Heat rejects are retried on the next call."""
        self.pending_frames += frames
        with contextlib.suppress(OSError, http.client.HTTPException):
            while self.pending_frames and self._post_signal("\n".join(self.pending_frames[:_MAX_FRAMES_PER_SIGNAL])):
                del self.pending_frames[:_MAX_FRAMES_PER_SIGNAL]
                self.signal_count += 1

    def _post_signal(self, text: str) -> bool:
        """Send one signal and return whether Heat accepted it.

        urllib is avoided because it would forward the token to a proxy or a redirect target.
        """
        connection: http.client.HTTPConnection
        if self.tls_context:
            connection = http.client.HTTPSConnection(
                self.url.netloc, timeout=_TIMEOUT_SECONDS, context=self.tls_context
            )
        else:
            connection = http.client.HTTPConnection(self.url.netloc, timeout=_TIMEOUT_SECONDS)
        with contextlib.closing(connection):
            connection.request(
                "POST", self.url.path, json.dumps({"id": self.signal_count % self.id_count, "data": text}), self.headers
            )
            return connection.getresponse().status < 300
