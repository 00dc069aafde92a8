"""The commands of `benchmarks.scale` that need a cloud."""

import configparser
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.lab_round import OPTIONS
from benchmarks.speed.rows import BIN
from rally_plugins.hvbench.drivers.openstack import clients, stack


def leave_stacks(count: int) -> None:
    """As killed runs would, but with ten placeholders for guests, whose deletion would time only the lab."""
    heat = clients.from_environment(OPTIONS).user.heat
    resources = {f"guest-{number}": {"type": "OS::Heat::RandomString"} for number in range(10)}
    for run in (secrets.token_hex(8) for _ in range(count)):
        template = {"heat_template_version": "2015-04-30", "resources": resources}
        heat.stacks.create(
            stack_name=stack.stack_name(run, 1), template=template, tags=f"{stack.TAG},{stack.run_tag(run)}"
        )


def commands(times: int, folder: Path) -> Iterator[tuple[str, list[object]]]:
    """One stack left over, and Tempest's test of every cipher on two local targets."""
    if "HVBENCH_LAB" not in os.environ:
        raise SystemExit("this job creates and deletes stacks, so it runs only in the lab: tox -e scale-lab")
    leave_stacks(times)
    config = configparser.ConfigParser(interpolation=None)
    login = {f"admin_{name}": os.environ[f"OS_{name.upper()}"] for name in ("username", "password", "project_name")}
    targets = ",".join(f"t{number}=local" for number in range(2 * times))
    config.read_dict(
        {
            "auth": login | {"admin_domain_name": "Default"},
            "identity": {"uri_v3": os.environ["OS_AUTH_URL"], "region": "RegionOne"},
            "oslo_concurrency": {"lock_path": str(folder)},
            "hvbench": {"targets": targets, "results_dir": str(folder)},
        }
    )
    with (folder / "tempest.conf").open("w") as file:
        config.write(file)
    tempest = "env", "-C", folder, BIN / "tempest", "run", "--config-file", "tempest.conf", "--serial"
    yield "tempest run, targets", [*tempest, "--regex", "hvbench.*known_answers"]
    yield "cleanup, stacks", [BIN / "hvbench", "cleanup", "--yes"]
