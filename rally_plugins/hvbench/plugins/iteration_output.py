"""How a round's record travels through Rally: as an iteration's output."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

lazy import msgspec

lazy from ..model.records import Results
lazy from ..results import store

SCENARIO = "HVBench.compare"
RUNNER = "hvbench_rounds"
COMPLETE_SLA = "hvbench_complete"
GATE_SLA = "hypervisor_regression"
ROUND_CHART = "HVBenchRound"
SUMMARY_CHART = "HVBenchSummary"


def escape_for_script(text: str) -> str:
    """Rally's report puts text into a script element unescaped, where a tag would end the script."""
    return text.replace("<", "‹")


def build_iteration_output(results: Results, first: bool) -> dict[str, list[dict[str, Any]]]:
    """The last round of `results`, with the run's description, and its ending if it has one.

    The first iteration also carries what came before the task: a stored baseline, or a continued run's rounds.
    """

    if not first:
        results = msgspec.structs.replace(results, rounds=results.rounds[-1:], stored=None)
    record = msgspec.to_builtins(results)
    return {
        # Rally shows additive charts first, and asks for one only if an iteration names it.
        "additive": [{"title": "Comparison", "chart_plugin": SUMMARY_CHART, "data": []}],
        "complete": [{"title": "Guests of this round", "chart_plugin": ROUND_CHART, "data": record}],
    }


def decode_record(record: Mapping[str, Any]) -> Results:
    """Decode the results that one iteration stored."""
    return store.decode_results(json.dumps(record))


def extract_results(iterations: Iterable[Mapping[str, Any]]) -> list[Results]:
    """Merge the records in `iterations` into one `Results` for each run."""
    outputs = (output for iteration in iterations for output in iteration["output"]["complete"])
    return store.merge_results(
        decode_record(output["data"]) for output in outputs if output["chart_plugin"] == ROUND_CHART
    )
