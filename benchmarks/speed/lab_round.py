"""A round in the lab, beside the same stack booted, run and deleted by a plain script."""

import json
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.speed.rows import NotMeasured, Row, compute_median_ratio, measure_interleaved
from rally_plugins.hvbench import options as option_list
from rally_plugins.hvbench.drivers.openstack import template
from rally_plugins.hvbench.drivers.waiting import never
from rally_plugins.hvbench.experiment import Budget, Experiment
from rally_plugins.hvbench.guest.channels.standalone import FINISHED_LINE
from rally_plugins.hvbench.standalone import build_standalone_user_data
from rally_plugins.hvbench.study_loading import load_study

OPTIONS = types.SimpleNamespace(**{o.dest: o.default for o in option_list.OPTIONS} | {"credentials": "environment"})
ARGUMENTS = {
    "targets": {"aesni": "aggregate:aesni", "plain": "aggregate:plain"},
    "image": "lab",
    "flavor": "lab",
    "cases": [{"algorithm": ["rsa", "aes", "des", "3des", "arc4", "cast128", "blowfish", "twofish"]}],
}
REPEATS = 3


def _time_plain_round(driver: Any) -> float:
    """Time a stack whose guests start without waiting for idleness or for each other, and stop by themselves."""
    cloud = driver.layout.clouds["aesni"].owner
    guests = {index: seat.parameters(index) for index, seat in enumerate(driver.layout.first_round)}
    started, script = time.monotonic(), build_standalone_user_data(driver.study, "", "", "", False, 0)
    response = cloud.heat.stacks.create(stack_name=f"floor-{secrets.token_hex(4)}", **template.request(script, guests))
    stack_id = response["stack"]["id"]

    def wait_while(state: str) -> None:
        while cloud.heat.stacks.get(stack_id, resolve_outputs=False).stack_status == state:
            time.sleep(OPTIONS.poll_interval)

    try:
        wait_while("CREATE_IN_PROGRESS")
        for resource in cloud.heat.resources.list(stack_id):
            while FINISHED_LINE not in cloud.nova.servers.get_console_output(resource.physical_resource_id):
                time.sleep(OPTIONS.poll_interval)
    finally:
        cloud.heat.stacks.delete(stack_id)
        time.sleep(OPTIONS.poll_interval)
        wait_while("DELETE_IN_PROGRESS")
    return time.monotonic() - started


def _measure_inside_lab() -> list[list[float]]:
    with tempfile.TemporaryDirectory() as directory:
        experiment = Experiment(load_study(ARGUMENTS), Budget(REPEATS), Path(directory, "r.json"), None, OPTIONS, never)

        def time_hvbench_round() -> float:
            started, round_record = time.monotonic(), experiment.play_round()
            assert not round_record.error and all(guest.series for guest in round_record.guests), round_record.error
            return time.monotonic() - started

        return measure_interleaved(REPEATS, time_hvbench_round, lambda: _time_plain_round(experiment.driver))


def measure_lab_round() -> Iterator[Row]:
    """Compare a round in the lab with a plain boot, run and deletion of the same stack."""
    if os.geteuid():
        raise NotMeasured("the lab needs root")
    command = [Path(__file__).parents[2] / "tools" / "lab" / "with", sys.executable, "-m", __name__]
    hvbench_seconds, reference_seconds = json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1]
    )
    detail = f"{statistics.median(hvbench_seconds):.0f} s against {statistics.median(reference_seconds):.0f} s"
    yield Row(
        "a round in the lab",
        "booting, running and deleting",
        compute_median_ratio(hvbench_seconds, reference_seconds),
        max_ratio=1.15,
        detail=detail,
    )


if __name__ == "__main__":
    print(json.dumps(_measure_inside_lab()))
