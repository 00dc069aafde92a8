"""A workload's study, from its arguments and its SLA."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

lazy from msgspec.structs import replace

from ..errors import InputError
from .iteration_output import GATE_SLA
lazy from ..analysis.gate.columns import list_unmatched_rules
lazy from ..analysis.gate.directions import require_task_directions
lazy from ..model.metrics import build_metric_registry
lazy from ..model.records import Gate
lazy from ..study.conversion import join_surrogate_pairs
lazy from ..study.gate import parse_gate
lazy from ..study.study import Study
lazy from ..study_loading import load_study
lazy from ..task_syntax import GROUP_SIZE_FACTORS


def parse_gate_sla(slas: Mapping[str, Any]) -> Gate | None:
    """Return the gate that `slas` configure, or None."""
    return parse_gate(slas[GATE_SLA] or {}) if GATE_SLA in slas else None


def load_workload_study(args: Mapping[str, Any], runner: Mapping[str, Any], slas: Mapping[str, Any]) -> Study:
    """Load the study from a Rally workload's arguments, runner and SLAs."""
    study = load_study(args, parse_gate_sla(slas))
    if study.gate:
        require_task_directions(study.gate, study.cases)
        # The levels behind `auto`, and those of the flavors, are not known yet.
        early = [
            rule
            for rule in study.gate.margins
            if not rule.factors.keys() & {*GROUP_SIZE_FACTORS, "vcpus", "ram", "flavor"}
        ]
        for problem in list_unmatched_rules(
            replace(study.gate, margins=early),
            [case.factors for case in study.cases],
            build_metric_registry(study.cases),
        ):
            raise InputError(problem)
    paths = join_surrogate_pairs([args.get("baseline_file"), runner.get("results") or runner.get("resume")])
    if all(paths) and len({Path(str(path)).expanduser().resolve() for path in paths}) == 1:
        raise InputError(f"the results would take the place of the baseline, {paths[0]}; write them elsewhere")
    return study
