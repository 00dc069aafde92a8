"""How far from 1 each tool's ratio is when AES is compared with itself, in the same wall time."""

import contextlib
import functools
import math
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from pyperf import Benchmark

from benchmarks.fleet import OPTIONS
from benchmarks.speed.ciphers import run_openssl_speed
from benchmarks.speed.rows import Row, measure_interleaved
from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.drivers.waiting import never
from rally_plugins.hvbench.experiment import Budget, Experiment
from rally_plugins.hvbench.guest.data import BUFFER_BYTES
from rally_plugins.hvbench.study_loading import load_study

SECONDS, TRIALS = 4, 16
BURST_SECONDS = 1.0
CASE = {"algorithm": "aes", "key_bits": 256, "mode": "cbc", "operation": "encrypt"}
# pyperf times the same call as the agent.
SETUP_CODE = (
    f"from rally_plugins.hvbench.guest.workloads import cipher; run = cipher.prepare(*cipher.expand({CASE})).run"
)


def _generate_bursts() -> None:
    """Alternate between spinning and sleeping. All processes use one seed, so they load all cores together."""
    generator, deadline = random.Random(0), time.time()
    while True:
        deadline += generator.expovariate(1 / BURST_SECONDS)
        while time.time() < deadline:
            pass
        deadline += generator.expovariate(1 / BURST_SECONDS)
        time.sleep(max(0.0, deadline - time.time()))


@contextlib.contextmanager
def _start_neighbours(count: int) -> Iterator[None]:
    processes = [multiprocessing.Process(target=_generate_bursts, daemon=True) for _ in range(count)]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.kill()


def _run_hvbench(directory: Path) -> float:
    study = load_study({"targets": {"a": "local", "b": "local"}, "cases": [CASE], "passes": 20})
    experiment = Experiment(study, Budget(1000, SECONDS / 60), directory / "results.json", None, OPTIONS, never)
    while experiment.play_round() and not experiment.over:
        pass
    return compare_runs([experiment.results]).select("b", "case", "seconds")[0].ratio


def _run_openssl(_: Path) -> float:
    first, second = (
        run_openssl_speed("-bytes", str(BUFFER_BYTES), "-evp", "aes-256-cbc", seconds=SECONDS // 2) for _ in "ab"
    )
    return first / second


def _run_pyperf(directory: Path) -> float:
    """Return pyperf's ratio, with as many workers as fit. The loop count is given, so pyperf skips calibration."""
    command, paths = [sys.executable, "-m", "pyperf"], [directory / f"{name}.json" for name in "ab"]
    for path in paths:
        path.unlink(missing_ok=True)
        options = ["--quiet", "--processes=4", "--values=3", "--warmups=1", "--loops=25", f"--output={path}"]
        subprocess.run([*command, "timeit", *options, "-s", SETUP_CODE, "run(10)"], capture_output=True, check=True)
    # The means that compare_to divides. It prints their ratio rounded to a percent.
    first, second = (Benchmark.load(str(path)).mean() for path in paths)
    return float(second / first)


def measure_ratio_error() -> Iterator[Row]:
    """Compare each tool's RMS log ratio with hvbench's, under bursts of load and on an idle machine."""
    tools = {"hvbench": _run_hvbench, "openssl speed": _run_openssl, "pyperf": _run_pyperf}
    for count, condition, limits in ((os.cpu_count() or 1, "under bursts", (1 / 3, 1 / 2)), (0, "when quiet", (1, 1))):
        mean_seconds = dict.fromkeys(tools, 0.0)

        def run_trial(name: str, directory: Path, mean_seconds: dict[str, float] = mean_seconds) -> float:
            started, ratio = time.monotonic(), tools[name](directory)
            mean_seconds[name] += (time.monotonic() - started) / TRIALS
            return math.log(ratio)

        with _start_neighbours(count), tempfile.TemporaryDirectory() as directory:
            logs = measure_interleaved(TRIALS, *(functools.partial(run_trial, name, Path(directory)) for name in tools))
        hvbench_error, *peer_errors = (math.sqrt(sum(log**2 for log in tool_logs) / TRIALS) for tool_logs in logs)
        for name, error, max_ratio in zip(list(tools)[1:], peer_errors, limits, strict=True):
            detail = f"{hvbench_error:.2%} in {mean_seconds['hvbench']:.1f} s "
            detail += f"against {error:.2%} in {mean_seconds[name]:.1f} s"
            yield Row(f"error {condition}", name, hvbench_error / error, max_ratio=round(max_ratio, 3), detail=detail)
