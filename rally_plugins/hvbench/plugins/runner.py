"""The runner. It owns what outlives an iteration: the experiment, Ctrl-C, and the last deletion."""

import contextlib
import logging
import math
import signal
import threading
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rally import consts
from rally.common import cfg, db
from rally.task import runner

from ..errors import InputError, RunError
from .iteration_output import RUNNER, build_iteration_output, escape_for_script
from .settings import load_workload_study
from .task_database import mark_task_failed
lazy from ..experiment import Budget, Experiment
lazy from ..results import store
lazy from ..results.locking import lock_output
lazy from ..study.conversion import join_surrogate_pairs

LOG = logging.getLogger(__name__)
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
DEFAULT_ROUNDS = 5


@runner.configure(name=RUNNER)
class RoundRunner(runner.ScenarioRunner):
    """Play hvbench's rounds one after another, and leave no stack behind.

    Rally's own runners swallow Ctrl-C or skip the clean-up. This one stops at Ctrl-C, SIGTERM or
    `rally task abort`, deletes the round's stack, keeps the finished rounds, and fails the task.
    """

    CONFIG_SCHEMA = {  # noqa: RUF012
        "type": "object",
        "$schema": consts.JSON_SCHEMA,
        "properties": {
            "rounds": {
                "type": "integer",
                "minimum": 1,
                "maximum": 1000,
                "description": "The most rounds for a host or target.",
            },
            "minutes": {
                "type": ["number", "null"],
                "minimum": 0,
                "description": "Start no round that would end later.",
            },
            "resume": {"type": ["string", "null"], "description": "The results file of a run to continue."},
            "results": {
                "type": ["string", "null"],
                "description": "The results file. By default TASK-UUID.json in [hvbench] results_dir.",
            },
        },
        "additionalProperties": False,
    }
    signal_name = ""

    def stop_reason(self) -> str:
        """Return why the run must stop, or an empty string."""
        if self.signal_name:
            return f"the run was interrupted by {self.signal_name}"
        return "the task was aborted" if self.aborted.is_set() else ""

    @contextlib.contextmanager
    def catching_signals(self) -> Iterator[None]:
        """A signal only sets a flag, so that it cannot land between creating a stack and noting that."""

        def note(number: int, _: object) -> None:
            self.signal_name = signal.Signals(number).name

        earlier = {}
        if threading.current_thread() is threading.main_thread():
            # Under nohup, SIGHUP stays ignored.
            heeded = [
                each for each in _STOP_SIGNALS if each != signal.SIGHUP or signal.getsignal(each) != signal.SIG_IGN
            ]
            earlier = {number: signal.signal(number, note) for number in heeded}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def _run_scenario(self, cls: Any, method_name: str, context: dict[str, Any], args: dict[str, Any]) -> None:
        mark_task_failed(self.task["uuid"])
        with self.catching_signals(), contextlib.ExitStack() as locks:
            try:
                experiment = self.start(context, args, locks)
            except (InputError, RunError) as error:
                self.send(time.time(), error, [], {"additive": [], "complete": []})
                return
            while not experiment.results.ending:
                self.play(experiment, cls({**context, "hvbench": experiment}), args)
        if self.signal_name:
            # Otherwise Rally would go on to the task's next workload.
            self.task.update_status(consts.TaskStatus.ABORTED)
        LOG.log(logging.WARNING if experiment.save_error else logging.INFO, "results are in %s", experiment.path)

    def start(self, context: dict[str, Any], args: dict[str, Any], locks: contextlib.ExitStack) -> Experiment:
        """Create the experiment that the Rally workload describes."""
        config = join_surrogate_pairs(self.config)
        # Rally shows a runner no SLA, but has stored the workload's. So one gate both judges and stops the run.
        study = load_workload_study(args, config, db.workload_get(context["owner_id"])["sla"])
        options, resume = cfg.CONF.hvbench, config.get("resume")
        path = Path(config.get("results") or resume or f"{options.results_dir}/{self.task['uuid']}.json").expanduser()
        locks.enter_context(lock_output(path))
        budget = Budget(config.get("rounds", DEFAULT_ROUNDS), config.get("minutes") or math.inf)
        platform = context["env"]["platforms"].get("openstack")
        resumed = store.load_results(Path(resume).expanduser()) if resume else None
        return Experiment(study, budget, path, platform, options, self.stop_reason, resumed)

    def play(self, experiment: Experiment, scenario: Any, args: dict[str, Any]) -> None:
        """Run one round and report it to Rally as an iteration."""
        self.send_event("iteration", len(experiment.results.rounds) + 2 - experiment.first_round)
        first = len(experiment.results.rounds) < experiment.first_round
        started, crash = time.time(), ""
        failure: Exception | None = None
        try:
            scenario.run(**args)
        except RunError as error:
            failure = error
        except Exception as error:
            LOG.exception("hvbench crashed")
            failure, crash = error, f"hvbench crashed: {error!r}"
        if crash or experiment.over:
            experiment.finish(crash)
        self.send(started, failure, scenario.atomic_actions(), build_iteration_output(experiment.results, first))

    def send(self, started: float, failure: Exception | None, actions: list[Any], output: Any) -> None:
        """Send one iteration's result to Rally."""
        error = []
        if failure:
            expected = isinstance(failure, InputError | RunError)
            trace = "" if expected else "".join(traceback.format_exception(failure))
            error = [type(failure).__name__, escape_for_script(str(failure)), escape_for_script(trace)]
        self._send_result(
            {
                "timestamp": started,
                "duration": time.time() - started,
                "idle_duration": 0.0,
                "error": error,
                "output": output,
                "atomic_actions": actions,
            }
        )
