"""The `[hvbench]` section of rally.conf."""

from pathlib import Path
from typing import Any

from oslo_config import cfg

GROUP = "hvbench"
OPTIONS = [
    cfg.FloatOpt("stack_timeout", default=600, min=1, help="Seconds to wait for a stack to be created."),
    cfg.FloatOpt(
        "boot_timeout",
        default=600,
        min=1,
        help="Seconds to wait for a guest's first report once its stack is complete.",
    ),
    cfg.FloatOpt(
        "settle_timeout",
        default=120,
        min=0,
        help="Seconds that the agent waits for first-boot work to end. A guest that stays busy is flagged.",
    ),
    cfg.FloatOpt("silence_timeout", default=120, min=1, help="Seconds that a guest may go without a report."),
    cfg.FloatOpt(
        "measure_timeout",
        default=900,
        min=1,
        help="Seconds that a round's measuring may take beyond three times its planned length.",
    ),
    cfg.FloatOpt("delete_timeout", default=300, min=1, help="Seconds to wait for a stack to be deleted."),
    cfg.FloatOpt("migration_timeout", default=600, min=1, help="Seconds to wait for a live migration to converge."),
    cfg.FloatOpt("poll_interval", default=1, min=0.1, help="Seconds between reads of a stack's state or a console."),
    cfg.FloatOpt("api_rate", default=20, min=0.1, help="The most requests a second, to all services of a cloud."),
    cfg.StrOpt(
        "telemetry",
        default="auto",
        choices=["auto", "gnocchi", "aetos", "prometheus", "none"],
        help="Where the host's view of each guest's CPU time comes from. auto takes Gnocchi or else Aetos from a "
        "cloud's catalogue, or else prometheus_url. A cloud that has none is still compared.",
    ),
    cfg.StrOpt(
        "prometheus_url",
        secret=True,
        help="The Prometheus that holds Ceilometer's figures: http://HOST:9090 or https://USER:PASSWORD@HOST/PATH.",
    ),
    cfg.StrOpt("prometheus_ca_file", help="The authority of Prometheus's certificate, if the system lacks it."),
    cfg.StrOpt(
        "heat_ca_file",
        help="For guests that report to a wait condition: the authority of Heat's certificate, if an image lacks it.",
    ),
    cfg.StrOpt(
        "credentials",
        default="rally",
        choices=["rally", "environment"],
        help="Log in as the Rally environment says, or as OS_* variables and clouds.yaml do.",
    ),
    cfg.StrOpt(
        "results_dir",
        default="~/.rally/hvbench",
        help="Where a task that names no results file writes TASK-UUID.json.",
    ),
]


def load_options() -> Any:
    """The options as rally.conf sets them, for a command that does not start Rally."""
    from rally.api import API

    files = (Path(folder, API.CONFIG_FILE_NAME).expanduser() for folder in API.CONFIG_SEARCH_PATHS)
    config = cfg.ConfigOpts()
    config.register_opts(OPTIONS, GROUP)
    config([], default_config_files=[str(file) for file in files if file.is_file()][:1], default_config_dirs=[])
    return config[GROUP]


def list_opts() -> list[tuple[str, list[cfg.Opt]]]:
    """Return the options by group, for oslo.config."""
    return [(GROUP, OPTIONS)]
