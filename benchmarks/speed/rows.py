"""The result rows of the benchmarks, and the helpers that measure them."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent


class NotMeasured(Exception):
    """A prerequisite of the benchmark is missing on this machine."""


@dataclass(frozen=True)
class Row:
    """A measured ratio to a reference, with its target. A limit of 0 means none."""

    name: str
    reference: str
    ratio: float
    min_ratio: float = 0
    max_ratio: float = 0
    detail: str = ""

    @property
    def target(self) -> str:
        """The target as text."""
        if self.min_ratio:
            return f"≥ {self.min_ratio:g}"
        return f"≤ {self.max_ratio:g}" if self.max_ratio else ""

    @property
    def is_missed(self) -> bool:
        """Whether the ratio is outside the target."""
        return self.ratio < self.min_ratio or self.ratio > (self.max_ratio or self.ratio)


def measure_interleaved(repeats: int, *functions: Callable[[], float]) -> list[list[float]]:
    """Return the measurements of each of `functions`, rotating their order on every repeat."""
    measurements: list[list[float]] = [[] for _ in functions]
    for repeat in range(repeats):
        for index in sorted(range(len(functions)), key=lambda index: (index + repeat) % len(functions)):
            measurements[index].append(functions[index]())
    return measurements


def compute_median_ratio(numerators: Sequence[float], denominators: Sequence[float]) -> float:
    """Return the median of the pairwise ratios."""
    return statistics.median(a / b for a, b in zip(numerators, denominators, strict=True))


class Usage(NamedTuple):
    """A command's wall time, peak memory, exit status and standard error."""

    seconds: float
    megabytes: float
    status: int
    said: str


def usage(*command: object, env: Mapping[str, str] | None = None, statuses: Sequence[int] = (0,)) -> Usage:
    """Run `command` and return its resource usage. Raise RuntimeError if its status is not in `statuses`."""
    # Linux counts a parent's memory at the fork towards its child's peak, so a small program starts this one.
    with tempfile.NamedTemporaryFile("r") as peak_file:
        started = time.monotonic()
        process = subprocess.run(
            ["time", "--quiet", "--format=%M", f"--output={peak_file.name}", *map(str, command)],
            env=os.environ | dict(env or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        if process.returncode not in statuses:
            raise RuntimeError(f"{command} exited {process.returncode}: {process.stderr[-2000:]}")
        return Usage(time.monotonic() - started, int(peak_file.read()) * 1024 / 1e6, process.returncode, process.stderr)


def rally_home(directory: Path) -> dict[str, str]:
    """Return the environment of a Rally that has its own database in `directory`."""
    (directory / ".rally").mkdir()
    (directory / ".rally" / "rally.conf").write_text(f"[database]\nconnection = sqlite:///{directory}/rally.sqlite\n")
    env = {"HOME": str(directory), "MPLCONFIGDIR": str(BIN.parent / "matplotlib")}
    usage(BIN / "rally", "db", "create", env=env)
    usage(BIN / "rally", "env", "create", "--name", "bench", env=env)
    return env
