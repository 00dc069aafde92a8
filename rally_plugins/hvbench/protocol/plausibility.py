"""Checks a reported slice against what a machine can do."""

from ..guest.workloads import load_workload
from ..task_syntax import Factors
from ..units import GIB, parse_size
from .messages import Slice

# Many times what one core's cache can deliver.
_MAX_BYTES_PER_SECOND = 1e12


class ImplausibleSliceError(Exception):
    """No machine can have produced a slice. Its case fails."""


def _get_unit_bytes(case: Factors) -> int:
    """Return the bytes in one unit of the case's work, or 0 if that is no amount of data."""
    unit = load_workload(str(case["workload"])).unit(case)
    if unit in ("message", "file"):
        return parse_size(case.get("size")) or 0
    return GIB if unit == "GiB" else 0


def check_slice(slice_: Slice, case: Factors, vcpus: int) -> None:
    """Raise ImplausibleSliceError if `vcpus` vCPUs cannot have produced `slice_` of `case`."""
    if slice_.seconds <= 0:
        raise ImplausibleSliceError(f"it reported work done in {slice_.seconds:.2f} s")
    # The CPU time of child processes is charged in ticks, and only when they end.
    if slice_.cpu_seconds > 1.1 * vcpus * slice_.seconds + 0.05:
        raise ImplausibleSliceError(
            f"it reported {slice_.cpu_seconds:.2f} s of CPU time in {slice_.seconds:.2f} s on {vcpus} vCPUs"
        )
    bytes_per_second = _get_unit_bytes(case) * slice_.work / slice_.seconds
    if bytes_per_second > vcpus * _MAX_BYTES_PER_SECOND:
        raise ImplausibleSliceError(f"it reported {bytes_per_second / 1e9:,.0f} GB a second")
