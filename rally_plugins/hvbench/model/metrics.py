"""What is measured."""

from dataclasses import dataclass

from ..task_syntax import parse_declarations
from .records import Case


@dataclass(frozen=True)
class Metric:
    """A measured quantity, with its direction."""

    name: str
    title: str
    source: str = ""
    """Who measured a CPU metric."""
    higher_is_better: bool = False
    gated: bool = False
    """Judged by a gate unless it says otherwise."""
    part: bool = False
    """A share of the time or CPU time."""
    has_direction: bool = True
    """False for a user's own metric with neither `:higher` nor `:lower`. Its ratios are of the plain values."""


_EXCHANGE_PARTS = {
    "keygen": "key generation",
    "encrypt": "encrypting the login",
    "sign": "signing it",
    "verify": "verifying it",
    "decrypt": "decrypting it",
    "rebuild": "decrypting and rebuilding the shared key",
    "rt1": "RT1: until the server has it",
    "rt2": "RT2: until its answer is ready",
    "rt3": "RT3: until the client has that",
}
_ENDS, _STAGES = ("sender", "receiver"), ("read", "write", "cipher", "hmac")
METRICS = {
    metric.name: metric
    for metric in (
        Metric("seconds", "time", gated=True),
        Metric("mb_per_s", "rate in MB/s", higher_is_better=True, gated=True),
        Metric("ops_per_s", "rate in operations/s", higher_is_better=True, gated=True),
        Metric("p50_seconds", "median"),
        Metric("p95_seconds", "95th percentile"),
        Metric("p99_seconds", "99th percentile"),
        Metric("active_seconds", "time until ACTIVE"),
        Metric("delete_seconds", "time to delete"),
        Metric("disk_mb", "disk in MB", "Ceilometer"),
        Metric("pause_seconds", "longest pause", gated=True),
        *(
            Metric(f"{when}_mb_per_s", f"MB/s {when} the move", higher_is_better=True)
            for when in ("before", "during", "after")
        ),
        *(Metric(f"{name}_seconds", title, part=True) for name, title in _EXCHANGE_PARTS.items()),
        *(Metric(f"{end}_cpu_seconds", f"{end}'s CPU time", "guest") for end in _ENDS),
        *(
            Metric(f"{end}_{stage}_cpu_seconds", f"{end}'s CPU time: {stage}", "guest", part=True)
            for end in _ENDS
            for stage in _STAGES
        ),
        Metric("io_seconds", "time in I/O", part=True),
        Metric("cipher_seconds", "time in the cipher", part=True),
        Metric("cpu_seconds", "CPU time", "guest"),
        Metric("cpu_percent", "CPU utilisation", "guest"),
        Metric("gnocchi_cpu_seconds", "CPU time", "Gnocchi"),
        Metric("gnocchi_cpu_percent", "CPU utilisation", "Gnocchi"),
        Metric("prometheus_cpu_seconds", "CPU time", "Prometheus"),
        Metric("prometheus_cpu_percent", "CPU utilisation", "Prometheus"),
    )
}
PERCENTILES = {"p50_seconds": 50, "p95_seconds": 95, "p99_seconds": 99}
DRIVER_UNITS = ("guest", "migration")
"""Of the cases that the driver times, which have no CPU metrics."""
UNUSABLE = -1.0


def build_user_metric(name: str, direction: str) -> Metric:
    """Return a user's own metric. `direction` is `higher`, `lower`, or empty if it was not stated."""
    return Metric(name, name, higher_is_better=direction == "higher", gated=True, has_direction=bool(direction))


def build_undeclared_metric(name: str) -> Metric:
    """Return a metric that a workload reported without declaring it. It is shown, and cannot be gated."""
    return Metric(name, name, has_direction=False)


def get_metric_directions(case: Case) -> dict[str, str]:
    """Return the direction of each metric that `case` declares. It is empty for a command's that states none."""
    return {name: direction for name, direction, _ in parse_declarations(case.settings)} | case.metrics


def build_metric_registry(cases: list[Case]) -> dict[str, Metric]:
    """Return the built-in metrics and those that `cases` declare. The last stated direction applies."""
    directions: dict[str, str] = {}
    for case in cases:
        for name, direction in get_metric_directions(case).items():
            directions[name] = direction or directions.get(name, "")
    return METRICS | {name: build_user_metric(name, direction) for name, direction in directions.items()}
