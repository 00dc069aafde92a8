"""Writing frames to a console that gives no acknowledgement and no back-pressure."""

from __future__ import annotations

import collections
import contextlib
import os
import re
import select
import termios
import time
from collections.abc import Callable

from ..system.machine import read_text
from . import wire

_SERIAL_PATTERN = re.compile(r"^(?:hvc|ttyS|ttyAMA|ttysclp)\d+", re.MULTILINE)
# Nova keeps the last 100 KiB; the rest is left for the kernel's own messages.
UNREAD_LIMIT_BYTES = 64 * 1024
# The limit holds even if the driver misses this many polls in a row.
_MAX_MISSED_POLLS = 3
_WRITE_TIMEOUT_SECONDS = 5.0
_RESEND_BASE = 4


def find_serial_devices(root: str = "/") -> list[str]:
    """Return the devices that the hypervisor logs. /dev/console is the fallback, since it may be the screen."""
    names = _SERIAL_PATTERN.findall(read_text(f"{root}proc/consoles")) or ["hvc0", "ttyS0", "ttyAMA0"]
    paths = [f"{root}dev/{name}" for name in names]
    return [path for path in paths if os.path.exists(path)] or [f"{root}dev/console"]


def write_device(path: str, data: bytes) -> None:
    """Write `data` to the device at `path`, ignoring I/O errors.

    The device is reopened on each call, because a getty that starts on it hangs up every open descriptor.
    """
    with contextlib.suppress(OSError, termios.error):
        descriptor = os.open(path, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK | os.O_APPEND)
        try:
            while data and select.select([], [descriptor], [], _WRITE_TIMEOUT_SECONDS)[1]:
                with contextlib.suppress(BlockingIOError):
                    data = data[os.write(descriptor, data) :]
            # The port's interrupts must not occur during the next slice. Only a UART has a queue to drain.
            if not data and os.path.basename(path).startswith("tty"):
                termios.tcdrain(descriptor)
        finally:
            os.close(descriptor)


class Throttle:
    """Limits the bytes written in any window of `seconds` to `limit_bytes`."""

    def __init__(self, limit_bytes: int, seconds: float) -> None:
        self.limit_bytes = limit_bytes
        self.seconds = seconds
        self.recent: collections.deque[tuple[float, int]] = collections.deque()
        self.recent_bytes = 0

    def acquire(self, size_bytes: int) -> None:
        """Block until `size_bytes` more can be written."""
        while self.recent and (
            self.recent_bytes + size_bytes > self.limit_bytes or self.recent[0][0] <= time.monotonic()
        ):
            expiry_time, expired_bytes = self.recent.popleft()
            time.sleep(max(0.0, expiry_time - time.monotonic()))
            self.recent_bytes -= expired_bytes
        self.recent.append((time.monotonic() + self.seconds, size_bytes))
        self.recent_bytes += size_bytes


def create_serial_writer(devices: list[str], poll_seconds: float) -> Callable[[list[str]], None]:
    """Return a function that writes frames to `devices`, no faster than the driver's polling can read them."""
    throttle = Throttle(UNREAD_LIMIT_BYTES, poll_seconds * (1 + _MAX_MISSED_POLLS))

    def write(frames: list[str]) -> None:
        for start in range(0, len(frames), 16):
            data = "".join(f"{frame}\n" for frame in frames[start : start + 16]).encode()
            throttle.acquire(len(data))
            for device in devices:
                write_device(device, data)

    return write


class MessageWriter:
    """Buffers messages and writes them in batches.

    Each batch is resent 1, 4, 16... batches later, up to an age of `resend`, in case it was corrupted.
    """

    def __init__(self, seed: int, write: Callable[[list[str]], None], resend: float, heartbeat: float = 1) -> None:
        self.heartbeat_seconds = heartbeat
        self.seed = seed
        self.write = write
        self.resend = resend
        self.messages: list[list[object]] = []
        self.batches: list[list[str]] = []
        self.frame_count = 0

    def add(self, *message: object) -> None:
        """Append a message, given as its tag and fields, to the next batch."""
        self.messages.append(list(message))

    def flush(self) -> None:
        """Write the buffered messages as one batch, with the earlier batches that are due for resending."""
        batch = wire.encode_batch(self.seed, self.frame_count, self.messages)
        self.messages = []
        self.frame_count += len(batch)
        frames = list(batch)
        if self.resend:
            age = 1
            while age <= min(len(self.batches), self.resend):
                frames += self.batches[-age]
                age *= _RESEND_BASE
            self.batches.append(batch)
        self.write(frames)

    def close(self) -> None:
        """End the output. Subclasses write their trailer here."""
