"""Checks a guest's clock against the controller's."""

import math
import statistics
from typing import NamedTuple

# For the delay from the guest's serial port to Nova's reply, and for the time that Heat takes to store a signal.
CONSOLE_TOLERANCE_SECONDS, SIGNAL_TOLERANCE_SECONDS = 0.25, 3.0
_MIN_READ_COUNT = 9
# Time synchronization may slew a clock by 0.05%.
_RATE_TOLERANCE = 0.002


class _OffsetBounds(NamedTuple):
    """Bounds on the controller's clock minus the guest's, at `guest_time`."""

    guest_time: float
    lower: float
    upper: float


def _get_robust_lower_bound(bounds: list[_OffsetBounds]) -> float:
    """Return the first quartile of the lower bounds. A corrupted frame is resent late, and raises its bound."""
    return sorted(bound.lower for bound in bounds)[(len(bounds) - 1) // 4]


def _combine_bounds(bounds: list[_OffsetBounds]) -> _OffsetBounds:
    guest_time = statistics.median(bound.guest_time for bound in bounds)
    return _OffsetBounds(guest_time, _get_robust_lower_bound(bounds), min(bound.upper for bound in bounds))


class ClockMonitor:
    """Each read of a console bounds the offset between the two clocks from both sides."""

    def __init__(self, tolerance_seconds: float = CONSOLE_TOLERANCE_SECONDS) -> None:
        self._tolerance_seconds = tolerance_seconds
        self._bounds: list[_OffsetBounds] = []
        self._last_request_time: float | None = None

    def record_read(self, request_time: float, response_time: float, heartbeat_times: list[float]) -> None:
        """Record a read. Its new heartbeats were written before the response, and after the previous request."""
        if heartbeat_times and self._last_request_time is not None:
            lower, upper = self._last_request_time - heartbeat_times[0], response_time - heartbeat_times[-1]
            self._bounds.append(_OffsetBounds(heartbeat_times[-1], lower, upper))
        self._last_request_time = request_time

    def compute_paused_seconds(self, start: float, end: float) -> float:
        """Return a lower bound on how long the guest's clock was paused between two of its own times."""
        upper_before = min((bound.upper for bound in self._bounds if bound.guest_time < start), default=math.inf)
        bounds_after = [bound for bound in self._bounds if bound.guest_time > end]
        if not bounds_after:
            return 0.0
        return max(0.0, _get_robust_lower_bound(bounds_after) - upper_before)

    def find_wrong_rate(self) -> float | None:
        """Return the rate of the guest's clock over the controller's if it is shown to differ from 1, or None."""
        if len(self._bounds) < _MIN_READ_COUNT:
            return None
        third = len(self._bounds) // 3
        early, late = _combine_bounds(self._bounds[:third]), _combine_bounds(self._bounds[-third:])
        guest_seconds = late.guest_time - early.guest_time
        drift_seconds = max(early.lower - late.upper, late.lower - early.upper)
        if drift_seconds <= self._tolerance_seconds + _RATE_TOLERANCE * abs(guest_seconds):
            return None
        return guest_seconds / max(guest_seconds + late.lower - early.lower, 1e-9)
