"""Tells Tempest where the tests are, and adds `[hvbench]` to tempest.conf."""

from pathlib import Path
from typing import Any

from oslo_config import cfg
from tempest.test_discover import plugins

GROUP = cfg.OptGroup("hvbench", title="Hypervisor comparison")
OPTIONS = [
    cfg.ListOpt(
        "targets",
        default=[],
        help="NAME=PLACE for each target, such as old=aggregate:production,new=aggregate:canary. "
        "The first is the baseline. Without any, the tests are skipped.",
    ),
    cfg.StrOpt("image", help="An image with cloud-init and Python 3.9 or later. By default [compute] image_ref."),
    cfg.StrOpt("flavor", help="By default [compute] flavor_ref."),
    cfg.StrOpt("network", help="By default guests have none."),
    cfg.StrOpt(
        "task_args",
        default="{}",
        help="Further arguments for every run, as YAML, such as {volume: 20}. It may hold the targets too.",
    ),
    cfg.StrOpt("gate_args", default="{}", help="Further arguments of upgrade-gate, as YAML, such as {margin: 10%}."),
    cfg.IntOpt(
        "polling_interval",
        default=300,
        min=0,
        help="Seconds between Ceilometer's polls. The telemetry test loads its guests for four; 0 skips it.",
    ),
    cfg.StrOpt(
        "results_dir",
        default="~/.rally/hvbench",
        help="Where each run's results and reports are kept, in a folder of its own.",
    ),
]


class Plugin(plugins.TempestPlugin):
    """Registers hvbench's tests and options with Tempest."""

    def load_tests(self) -> tuple[str, str]:
        """Return the test directory and the top-level directory."""
        return str(Path(__file__).parent), str(Path(__file__).parents[3])

    def register_opts(self, conf: Any) -> None:
        """Register the `[hvbench]` options in `conf`."""
        conf.register_group(GROUP)
        conf.register_opts(OPTIONS, GROUP)

    def get_opt_lists(self) -> list[tuple[str, list[cfg.Opt]]]:
        """Return the options by group, for the sample configuration."""
        return [(GROUP.name, OPTIONS)]
