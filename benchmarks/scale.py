"""Each interface on a usual input and on ten times that, and refusals past the limits under a 2 GB cap."""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from tabulate import tabulate

from benchmarks import in_the_lab, inputs
from benchmarks.speed.rows import BIN, rally_home, usage
from rally_plugins.hvbench.report import FORMATS

ROOT = Path(__file__).parent.parent
GROWTH = 10
Commands = Iterator[tuple[str, list[object]]]
OPTIONS = "[hvbench]\ncredentials = environment\ntelemetry = none\npoll_interval = 0.1\napi_rate = 1000000\n"


def readers(what: str, *files: object, metric: str = "seconds", factors: str = "") -> Commands:
    for each in FORMATS:
        yield f"compare {what}: {each}", [BIN / "hvbench", "compare", *files, "--format", each]
    for each in ("text", "html") if factors else ():
        options = "--metric", metric, "--factors", factors, "--log", "--format", each
        yield f"effects {what}: {each}", [BIN / "hvbench", "effects", *files, *options]


def through_rally(what: str, program: list[object], task: str, arguments: dict[str, object], folder: Path) -> Commands:
    given = json.dumps(arguments | {"results": str(folder / "results.json")})
    yield f"rally task start, {what}", [*program, "task", "start", ROOT / "scenarios" / task, "--task-args", given]
    yield f"rally task report, {what}", [BIN / "rally", "task", "report", "--html-static", "--out", folder / "r.html"]
    yield f"exporter, {what}", [BIN / "rally", "task", "export", "--type", "hvbench-html", "--to", folder / "e.html"]


def hosts(times: int, folder: Path) -> Commands:
    """The default gate, on 100 simulated hosts whose guests each take 850 samples."""
    simulated: list[object] = [sys.executable, "-m", "benchmarks.simulated", 100 * times]
    arguments = {"targets": {"old": "aggregate:old", "new": "aggregate:new"}, "image": "debian", "flavor": "small"}
    task = "upgrade-gate", "--task-args", json.dumps(arguments)
    yield "check, hosts", [*simulated, "hvbench", "check", *task]
    yield "run, hosts", [*simulated, "hvbench", "run", *task, "--out", folder / "run"]
    yield from through_rally("hosts", [*simulated, "rally"], "upgrade-gate.yaml", arguments, folder)
    yield from readers("hosts", folder / "results.json")


def cases(times: int, folder: Path) -> Commands:
    """Five rounds of 48 cases on two local targets, with four passes."""
    sizes = [f"{64 * number}B" for number in range(1, 8 * times + 1)]
    arguments = {"targets": {"a": "local", "b": "local"}, "algorithm": "aes", "size": sizes, "passes": 4}
    yield "user-data, cases", [BIN / "hvbench", "user-data", "kvm-vs-xen", "--task-args", json.dumps(arguments)]
    yield from through_rally("cases", [BIN / "rally"], "kvm-vs-xen.yaml", arguments, folder)
    yield from readers("cases", folder / "results.json", factors="target,key_bits,operation")


def rows(times: int, folder: Path) -> Commands:
    """A table with a row for each of 52 cases in 700 guests."""
    inputs.table(52 * 700 * times, 52, 350 * times).write_csv(path := folder / "table.csv")
    yield from readers("rows", path, "--gate=5%")
    yield from (each for each in readers("rows", path, factors="target,key_bits") if each[0].startswith("effects"))


def logs(times: int, folder: Path) -> Commands:
    """Ten console logs."""
    paths = [folder / f"{name}-{number}.log" for name in ("kvm", "xen") for number in range(5 * times)]
    for seed, path in enumerate(paths):
        text = (ROOT / "tests" / "data" / "logs" / f"{path.name[:3]}.log").read_text()
        path.write_text(inputs.another_boot(text, seed))
    yield from (each for each in readers("logs", *paths) if each[0].endswith(("text", "html")))


def too_large(folder: Path) -> Commands:
    def task(name: str, **arguments: object) -> list[object]:
        targets = "--target=a=local", "--target=b=local"
        return [BIN / "hvbench", "check", name, *targets, "--task-args", json.dumps(arguments)]

    def sparse(name: str, start: bytes, size: int) -> Path:
        with (folder / name).open("wb") as file:
            file.write(start)
            file.truncate(size)
        return folder / name

    yield "6,000 cases", task("kvm-vs-xen", algorithm="aes", size=[f"{n}KiB" for n in range(1, 1001)])
    yield "2,000 guests at once", task("density", guests=[1000])
    yield "5 million samples in a round", task("kvm-vs-xen", hold_seconds=12_100)
    yield "a results file of 20 GiB", [BIN / "hvbench", "compare", sparse("results.json", b"{", 20 * 2**30)]
    yield "a console log of 3 GiB", [BIN / "hvbench", "compare", sparse("xen.log", b"hvb1:", 3 * 2**30)]
    table = inputs.table(10_000_000)
    for name, column in (("cases", "stamp"), ("guests", "guest")):
        table.with_columns(pl.int_range(pl.len()).alias(column)).write_csv(path := folder / f"{name}.csv")
        yield f"a table of 10 million {name}", [BIN / "hvbench", "compare", path]


def main() -> int:
    jobs = {each.__name__: each for each in (hosts, cases, rows, logs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "jobs", nargs="*", metavar="JOB", help=f"by default all: {', '.join(jobs)}, limits; in the lab: lab"
    )
    chosen = parser.parse_args().jobs or [*jobs, "limits"]
    jobs["lab"] = in_the_lab.commands
    found, refusals = {}, []
    for job, times in ((jobs[name], times) for name in chosen if name != "limits" for times in (1, GROWTH)):
        with tempfile.TemporaryDirectory() as name:
            env = rally_home(folder := Path(name))
            with (folder / ".rally" / "rally.conf").open("a") as file:
                file.write(OPTIONS)
            for what, command in job(times, folder):
                found.setdefault(what, []).append(used := usage(*command, env=env, statuses=(0, 3)))
                print(f"{what} ×{times}: {used.seconds:.1f} s, {used.megabytes:.0f} MB", file=sys.stderr)
    lines = [
        [what, a.seconds, b.seconds, b.seconds / a.seconds, a.megabytes, b.megabytes] for what, (a, b) in found.items()
    ]
    headers = ["", "Seconds", f"×{GROWTH}", "Growth", "MB", f"×{GROWTH}"]
    print(tabulate(lines, headers, "github", floatfmt=("", ".1f", ".1f", ".1f", ".0f", ".0f")))
    with tempfile.TemporaryDirectory() as name:
        for what, command in too_large(Path(name)) if "limits" in chosen else ():
            used = usage("prlimit", f"--as={2 * 10**9}", *command, statuses=range(256))
            refusals.append([what, used.status, used.seconds, used.megabytes, used.said.strip()[-150:]])
    if refusals:
        print("", tabulate(refusals, ["", "Status", "Seconds", "MB", ""], "github", floatfmt=".1f"), sep="\n")
    # A tenth more than the job's own growth is noise.
    faster = any(max(line[3], line[5] / line[4]) > 1.1 * GROWTH for line in lines)
    return int(faster or any(status != 2 for _, status, *_ in refusals))


if __name__ == "__main__":
    sys.exit(main())
