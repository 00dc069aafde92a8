"""SLAs. Rally exits 0 on many broken runs, so these fail unless the records prove a whole one."""

from typing import Any

from rally import consts
from rally.common import logging
from rally.task import sla

from ..formatting import format_list
from .iteration_output import COMPLETE_SLA, GATE_SLA, escape_for_script, extract_results
from .task_database import restore_task_pass
lazy from ..analysis.comparison import compare_runs
lazy from ..model.records import Results
lazy from ..report import format_verdict, list_summary_sentences
lazy from ..study.gate import parse_gate

LOG = logging.getLogger("rally.task.sla")


@sla.configure(name=COMPLETE_SLA)
class Complete(sla.SLA):
    """Pass if every round of an hvbench run was measured and nothing was left in the cloud."""

    CONFIG_SCHEMA: dict[str, Any] = {"type": "object", "$schema": consts.JSON_SCHEMA, "additionalProperties": False}  # noqa: RUF012

    def __init__(self, criterion_value: Any) -> None:
        super().__init__(criterion_value)
        self.success = False
        self.iterations: list[Any] = []

    def add_iteration(self, iteration: Any) -> bool:
        """Only collects: an exception here would end Rally's result thread, and the task would pass."""
        self.iterations.append(iteration)
        return not iteration.get("error")

    def merge(self, other: Complete) -> bool:
        """Add the iterations of `other`, and return whether none has an error."""
        self.iterations += other.iterations
        return not any(iteration.get("error") for iteration in self.iterations)

    def result(self) -> sla.SLAResult:
        """Evaluate the SLA and return its result."""
        detail = self.details()
        # `rally task start` prints no SLA's detail.
        LOG.info(detail)
        if self.success:
            restore_task_pass()
        return {"criterion": self.get_name(), "success": self.success, "detail": detail}

    def details(self) -> str:
        """Evaluate the SLA and return its explanation. An exception is a failure."""
        try:
            self.success, detail = self.check()
        except Exception as error:
            self.success, detail = False, f"The run could not be judged: {error!r}"
        return escape_for_script(detail)

    def check(self) -> tuple[bool, str]:
        """Return whether the run is complete and meets the SLA, and the explanation."""
        runs = extract_results(self.iterations)
        errors = [iteration["error"][1] for iteration in self.iterations if iteration["error"]]
        if len(runs) != 1 or runs[0].ending is None:
            return False, "The run did not reach its end. " + " ".join(errors)
        if [each.number for each in runs[0].rounds] != list(range(1, len(runs[0].rounds) + 1)):
            return False, "The record of a round was lost on its way to Rally."
        if problems := runs[0].ending.problems or errors:
            # A fleet's other hosts still have their verdicts.
            verdict = f"\n{self.judge(runs[0])[1]}" if runs[0].run.gate else ""
            return False, f"The run failed: {format_list(problems, 10, '; ')}{verdict}"
        return self.judge(runs[0])

    def judge(self, results: Results) -> tuple[bool, str]:
        """Return whether every target was compared, and the summary."""
        analysis = compare_runs([results])
        return not analysis.uncompared, " ".join(list_summary_sentences(analysis))


@sla.configure(name=GATE_SLA)
class HypervisorRegression(Complete):
    """Pass only if every case is shown to be within its margin of the baseline, on every host.

    A regression fails, and so does an inconclusive or broken run. The runner hvbench_rounds
    stops as soon as the verdict is known.
    """

    CONFIG_SCHEMA = {  # noqa: RUF012
        "type": "object",
        "$schema": consts.JSON_SCHEMA,
        "properties": {
            "margin": {"description": "How much worse a case may be. By default 5%."},
            "margins": {
                "description": "A list of mappings, each with a margin and the factors or metric that it is for."
            },
            "waive": {"description": "Names of holds to lift, such as placement, image or flag:avx2."},
            "day_allowance": {"description": "Added to the interval against a stored baseline without controls."},
        },
        "additionalProperties": False,
    }

    def judge(self, results: Results) -> tuple[bool, str]:
        """Return whether both the stored and the recomputed verdict are a pass, and the explanation."""
        analysis = compare_runs([results], gate=parse_gate(self.criterion_value))
        outcomes = {analysis.verdict and analysis.verdict.outcome, results.ending and results.ending.verdict}
        return outcomes == {"pass"}, format_verdict(analysis)
