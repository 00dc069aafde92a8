"""Whole commands, from start to exit."""

import functools
import json
import shutil
import statistics
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import polars as pl

from benchmarks import inputs
from benchmarks.speed.rows import BIN, NotMeasured, Row, compute_median_ratio, measure_interleaved, rally_home, usage

BENCHSTAT = "golang.org/x/perf/cmd/benchstat@v0.0.0-20260929162123-406019bb8b68"
SAMPLES = 10_000_000


def _create_command_timer(*command: object, env: Mapping[str, str] | None = None) -> Callable[[], float]:
    usage(*command, env=env)
    return lambda: usage(*command, env=env).seconds


def _compare_times(name: str, reference: str, max_ratio: float, repeats: int, *timers: Callable[[], float]) -> Row:
    hvbench_seconds, reference_seconds = measure_interleaved(repeats, *timers)
    return Row(
        name,
        reference,
        compute_median_ratio(hvbench_seconds, reference_seconds),
        max_ratio=max_ratio,
        detail=f"{statistics.median(hvbench_seconds):.2f} s",
    )


def measure_large_table() -> Iterator[Row]:
    """Compare the time of `hvbench compare` on a large table with benchstat's, and check its memory."""
    if not (BIN / "benchstat").exists():
        if not shutil.which("go"):
            raise NotMeasured("benchstat needs Go")
        usage("go", "install", BENCHSTAT, env={"GOBIN": str(BIN)})
    with tempfile.TemporaryDirectory() as directory:
        table = inputs.table(SAMPLES)
        path = Path(directory, "samples.csv")
        table.write_csv(path)
        for (target,), part in table.partition_by("target", as_dict=True).items():
            line = pl.format(
                "Benchmark{}/bits={} 1 {} ns/op",
                pl.col("algorithm").str.to_titlecase(),
                "key_bits",
                (pl.col("seconds") * 1e9).round().cast(int),
            )
            part.select(line).write_csv(Path(directory, f"{target}.txt"), include_header=False)
        command = BIN / "hvbench", "compare", path
        peer = _create_command_timer(BIN / "benchstat", Path(directory, "old.txt"), Path(directory, "new.txt"))
        hvbench_seconds, reference_seconds = measure_interleaved(5, _create_command_timer(*command), peer)
        detail = f"{statistics.median(hvbench_seconds):.2f} s against {statistics.median(reference_seconds):.2f} s"
        yield Row(
            "compare, 10 million samples: speed",
            "benchstat",
            compute_median_ratio(reference_seconds, hvbench_seconds),
            2,
            detail=detail,
        )
        yield Row("compare, 10 million samples: memory", "1 GB", usage(*command).megabytes / 1000, max_ratio=1)


def measure_startup() -> Iterator[Row]:
    """Compare the time of short commands with that of the imports that they need."""
    reference = _create_command_timer(sys.executable, "-c", "import numpy, scipy.special")
    thesis = _create_command_timer(BIN / "hvbench", "compare", "kvm-vs-xen-2014")
    yield _compare_times("compare, the thesis table", "importing numpy and scipy.special", 3, 11, thesis, reference)
    yield _compare_times(
        "--help",
        "bare Python",
        5,
        21,
        _create_command_timer(BIN / "hvbench", "--help"),
        _create_command_timer(sys.executable, "-c", ""),
    )


def _create_linked_site(directory: Path, with_plugin: bool) -> dict[str, str]:
    """Symlink this environment's packages into `directory`, so that two sites differ only in hvbench."""
    directory.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not ("hvbench" in entry.name or entry.name == "rally_plugins") or with_plugin:
            (directory / entry.name).symlink_to(entry)
    return {"PYTHONPATH": str(directory)}


def measure_rally_overhead() -> Iterator[Row]:
    """Compare Rally's commands with and without the plugin."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        home = rally_home(directory)
        sites = [home | _create_linked_site(directory / str(with_plugin), with_plugin) for with_plugin in (True, False)]
        task = {"Dummy.dummy": [{"runner": {"type": "serial", "times": 1}}]}
        (directory / "task.json").write_text(json.dumps(task))
        program = "import os, site, sys; site.addsitedir(os.environ['PYTHONPATH']); "
        python = sys.executable, "-S", "-P", "-c", program + "from rally.cli.main import main; sys.exit(main())"
        lookup = functools.partial(usage, *python, "plugin", "show", "hvbench_rounds", statuses=range(256))
        assert [lookup(env=env).status == 0 for env in sites] == [True, False], "only one side may have the plugin"
        for arguments in (
            ["--version"],
            ["task", "list"],
            ["plugin", "list"],
            ["task", "start", directory / "task.json"],
        ):
            timers = (_create_command_timer(*python, *arguments, env=env) for env in sites)
            yield _compare_times(f"rally {' '.join(map(str, arguments[:2]))}", "without the plugin", 1.05, 11, *timers)


def measure_demo() -> Iterator[Row]:
    """Compare the demo's total time with its measuring time."""
    runs = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as directory:
            seconds = usage(BIN / "hvbench", "demo", "--out", directory).seconds
            rounds = json.loads(Path(directory, "results.json").read_text())["rounds"]
        phases = (phase for round_record in rounds for phase in round_record["phases"] if phase["name"] == "measure")
        runs.append((seconds, sum(phase["ended"] - phase["started"] for phase in phases)))
    total_seconds, measuring_seconds = zip(*runs, strict=True)
    yield Row("demo", "its time measuring", compute_median_ratio(total_seconds, measuring_seconds), max_ratio=1.5)
    yield Row(
        "demo",
        "30 s",
        statistics.median(total_seconds) / 30,
        max_ratio=1,
        detail=f"{statistics.median(total_seconds):.1f} s",
    )
