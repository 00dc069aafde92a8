"""`hvbench user-data`."""

import argparse
import sys
from pathlib import Path

lazy from rally.common import cfg

from ..analysis.gate.directions import require_task_directions
from ..errors import InputError
from ..plugins.iteration_output import SCENARIO
from ..plugins.settings import parse_gate_sla
from ..standalone import build_seed_image, build_standalone_user_data
from ..study.builder import build_standalone_study
from ..study.targets import check_name
from . import files, tasks
from .exit_codes import DONE
from .private_rally import PrivateRally


def main(arguments: argparse.Namespace) -> int:
    """Run `hvbench user-data` and return its exit code."""
    for what, name in (("target", arguments.target), ("host", arguments.host)):
        if name is not None:
            check_name(what, name)
    if "=" in (arguments.target or ""):
        raise InputError("--target takes only a name here, since you place the guest yourself")
    source, task_args = tasks.read_task(arguments.task), tasks.parse_arguments(arguments.task_args)
    options = tasks.TaskOptions({"quick": True} if arguments.quick else {})
    with PrivateRally() as rally:
        workload = tasks.get_workload(tasks.render_task(rally.api, source, task_args, options, Path()))
    study = build_standalone_study(workload["scenario"][SCENARIO], parse_gate_sla(workload["sla"]))
    if study.gate:
        require_task_directions(study.gate, study.cases)
    hypervisor = arguments.hypervisor or next((t.hypervisor for t in study.targets if t.name == arguments.target), "")
    names = arguments.target or "", arguments.host or "", hypervisor
    script = build_standalone_user_data(study, *names, arguments.power_off, cfg.CONF.hvbench.settle_timeout)
    inputs = [path for path in [Path(arguments.task)] if path.is_file()]
    if arguments.seed_image:
        files.write_output(build_seed_image(script), arguments.seed_image, inputs)
        print(f"Attach {arguments.seed_image} to a fresh guest, and save its serial console.", file=sys.stderr)
    if arguments.out or not arguments.seed_image:
        files.write_output(script, arguments.out, inputs)
    return DONE
