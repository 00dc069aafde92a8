"""`hvbench run` as tempest.conf describes it."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..cli import run, tasks
from ..model.records import Guest, Results
from ..results import store


@dataclass(frozen=True)
class RunResult:
    """The exit code, output and results of one `hvbench run`."""

    exit_code: int
    output: str
    results: Results | None

    @property
    def guests(self) -> list[Guest]:
        """The guests of all rounds."""
        return [guest for each in (self.results.rounds if self.results else []) for guest in each.guests]


def build_shared_arguments(conf: Any) -> dict[str, Any]:
    """Return the task arguments that `conf` gives to every test."""
    own = conf.hvbench
    given = {
        "targets": run.parse_target_options([each.strip() for each in own.targets]),
        "image": own.image or conf.compute.image_ref,
        "flavor": own.flavor or conf.compute.flavor_ref,
        "network": own.network,
    }
    return given | tasks.parse_arguments(own.task_args)


def _build_login_environment(conf: Any, credentials: Any) -> dict[str, str]:
    """OS_* variables. Unlike arguments or a file, they show the password to no other user."""
    values = {
        "auth_url": conf.identity.uri_v3,
        "region_name": conf.compute.region or conf.identity.region,
        "interface": conf.compute.endpoint_type.removesuffix("URL"),
        "cacert": conf.identity.ca_certificates_file,
        "insecure": conf.identity.disable_ssl_certificate_validation and "true",
        "username": credentials.username,
        "password": credentials.password,
        "project_name": credentials.project_name,
        "user_domain_name": credentials.user_domain_name or conf.auth.default_credentials_domain_name,
        "project_domain_name": credentials.project_domain_name or conf.auth.default_credentials_domain_name,
    }
    return {f"OS_{name.upper()}": value for name, value in values.items() if value}


def run_task(conf: Any, credentials: Any, task: str, arguments: dict[str, Any]) -> RunResult:
    """Run `task` in a child process that authenticates with `credentials`."""
    shared = build_shared_arguments(conf)
    (parent := Path(conf.hvbench.results_dir).expanduser()).mkdir(parents=True, exist_ok=True)
    output_directory = Path(tempfile.mkdtemp(prefix=f"tempest-{task}-", dir=parent))
    command = [sys.executable, "-m", "rally_plugins.hvbench.cli", "run", task, "--out", str(output_directory)]
    command += ["--task-args", json.dumps(shared | arguments)]
    # Only the location of clouds.yaml is taken over, for targets that name a cloud.
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("OS_") or "_CLIENT_" in key}
    environment = inherited | _build_login_environment(conf, credentials)
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(command, env=environment, stdout=output, stderr=subprocess.STDOUT)
        try:
            child.wait()
        finally:
            # After Tempest's time limit or Ctrl-C, the run must get to delete its stack.
            child.terminate()
            child.wait()
        output.seek(0)
        output_text = output.read()
    path = output_directory / "results.json"
    return RunResult(child.returncode, output_text, store.load_results(path) if path.exists() else None)
