"""The gate over a simulated fleet, through the real experiment, driver and clients. `doc/figures.md` has the method."""

import argparse
import collections
import json
import random
import sys
import tempfile
import time
import types
from pathlib import Path
from typing import Any
from unittest import mock

from tabulate import tabulate

from benchmarks.cloud import Cloud, Host
from rally_plugins.hvbench import options as option_list
from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.drivers.openstack import clients
from rally_plugins.hvbench.drivers.waiting import StopReason, never
from rally_plugins.hvbench.experiment import Budget, Experiment
from rally_plugins.hvbench.model.records import Gate, Results
from rally_plugins.hvbench.report import render_json
from rally_plugins.hvbench.results import store
from rally_plugins.hvbench.study_loading import load_study

OPTIONS = types.SimpleNamespace(
    **{option.dest: option.default for option in option_list.OPTIONS}
    | {"poll_interval": 0, "api_rate": 1e9, "boot_timeout": 0.2, "telemetry": "none"}
)
ARGUMENTS = {
    "targets": {"old": "aggregate:old", "new": "aggregate:new"},
    "image": "debian",
    "flavor": "small",
    "passes": 1,
    "cases": [{"algorithm": "aes", "mode": ["cbc", "ctr", "gcm"]}],
}
KINDS = {
    "12% slower": {"cost": 1.12, "facts": {"microcode": "0x1"}},
    "at the margin": {"cost": 1.05},
    "full": {"fault": "full"},
    "down": {"fault": "down"},
    "guests never boot": {"fault": "dead"},
}
NOISE = 0.01


def fleet(size: int, each: int, seed: int) -> tuple[dict[str, Host], dict[str, str]]:
    """`each` hosts of every kind among unchanged ones, and ten old hosts of which two are full."""
    kinds = [*KINDS] * each + ["unchanged"] * (size - each * len(KINDS))
    random.Random(seed).shuffle(kinds)
    truth = {f"new-{number}": kind for number, kind in enumerate(kinds)}
    hosts = {name: Host("new", **KINDS.get(kind, {})) for name, kind in truth.items()}
    return hosts | {f"old-{number}": Host("old", fault="full" * (number < 2)) for number in range(10)}, truth


def play(
    cloud: Cloud | dict[str, Cloud],
    path: Path,
    rounds: int = 32,
    resume: bool = False,
    stop: StopReason = never,
    **changes: Any,
) -> Results:
    study = load_study(ARGUMENTS | changes, None if changes.get("record") else Gate())
    clouds = cloud if isinstance(cloud, dict) else {"": cloud}
    with mock.patch.object(clients, "log_in", lambda _, options, name: clouds[name].logins(options)):
        experiment = Experiment(
            study, Budget(rounds), path, None, OPTIONS, stop, store.load_results(path) if resume else None
        )
    while not experiment.results.ending:
        experiment.play_round()
        if experiment.over:
            experiment.finish()
    return store.load_results(path)


def document(results: Results) -> Any:
    return json.loads(render_json(compare_runs([results])))


def outcome(host: Any) -> str:
    return "not measured" if host["not_measured"] else str(host["verdict"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4, help="of 500 hosts")
    plans = [(50, 1, 0), *((500, 5, seed) for seed in range(parser.parse_args().runs))]
    verdicts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    costs = collections.defaultdict(list)
    for size, each, seed in plans:
        hosts, truth = fleet(size, each, seed)
        cloud, started = Cloud(hosts, NOISE, seed), time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            found = document(play(cloud, Path(folder, "results.json")))
        assert found["verdict"] != "pass" and not cloud.stacks and len(found["gate"]["hosts"]) == size
        guests = cloud.boots.total()
        costs[size].append(
            (guests, guests / size, cloud.calls / guests, cloud.most_at_once, time.monotonic() - started)
        )
        for host in found["gate"]["hosts"] if size == 500 else ():
            verdicts[truth[host["host"]]][outcome(host)] += 1
    names = ["pass", "regression", "inconclusive", "not measured"]
    print(
        tabulate(
            [[kind, *(verdicts[kind][n] for n in names)] for kind in ("unchanged", *KINDS)], ["Hosts", *names], "github"
        )
    )
    means = {size: [sum(column) / len(runs) for column in zip(*runs, strict=True)] for size, runs in costs.items()}
    headers = ["Hosts", "Guests", "Guests a host", "API calls a guest", "Most at once", "Seconds"]
    print("", tabulate([[size, *row] for size, row in means.items()], headers, "github", floatfmt=".1f"), sep="\n")
    good, slow, edge = (verdicts[kind] for kind in ("unchanged", "12% slower", "at the margin"))
    right = good["pass"] >= 0.95 * good.total() and slow["regression"] >= 0.95 * slow.total() and not slow["pass"]
    return int(not right or edge["pass"] > 0.05 * edge.total() or means[500][2] > 1.1 * means[50][2])


if __name__ == "__main__":
    sys.exit(main())
