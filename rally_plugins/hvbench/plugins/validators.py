"""Refuses an unusable task before anything boots."""

import json
import re
from typing import Any

from rally.common import cfg, validation

from ..errors import InputError, RunError
from .iteration_output import COMPLETE_SLA, GATE_SLA, RUNNER
from .settings import load_workload_study
lazy from ..experiment import open_driver


@validation.configure("hvbench_task")
class TaskValidator(validation.Validator):
    """Check the arguments, the runner and the SLA of an hvbench workload."""

    def validate(self, context: Any, config: Any, plugin_cls: Any, plugin_cfg: Any) -> None:
        """Fail if the workload's configuration is invalid."""
        if config["runner_type"] != RUNNER:
            self.fail(f"use the runner {RUNNER}; others do not delete stacks after Ctrl-C")
        if not {COMPLETE_SLA, GATE_SLA} & set(config["sla"]):
            self.fail(f"add the SLA {COMPLETE_SLA} or {GATE_SLA}; without one Rally passes a broken run")
        if found := re.search(r"</script|<!--", json.dumps([config["args"], config["runner"], config["sla"]]), re.I):
            self.fail(f"a name holds {found[0]!r}, which would break Rally's own report")
        try:
            load_workload_study(config["args"], config["runner"], config["sla"])
        except InputError as error:
            self.fail(str(error))


@validation.configure("required_platform", platform="hvbench")
class AnyPlatformValidator(validation.RequiredPlatformValidator):
    """Accept any environment, since local targets need no cloud."""

    def __init__(self) -> None:
        super().__init__("hvbench")

    def validate(self, context: Any, config: Any, plugin_cls: Any, plugin_cfg: Any) -> None:
        """Accept every workload."""
        return


# Rally gives the environment only to validators that require a platform.
@validation.add("required_platform", platform="hvbench")
@validation.configure("hvbench_cloud")
class CloudValidator(validation.Validator):
    """Check that the cloud has each target's place, image, flavor and network."""

    def validate(self, context: Any, config: Any, plugin_cls: Any, plugin_cfg: Any) -> None:
        """Fail if the driver rejects the workload's targets."""
        try:
            open_driver(
                load_workload_study(config["args"], config["runner"], config["sla"]),
                context["env"]["platforms"].get("openstack"),
                cfg.CONF.hvbench,
            )
        except (InputError, RunError) as error:
            self.fail(str(error))
