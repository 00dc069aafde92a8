"""`hvbench effects`."""

import argparse
from pathlib import Path

from ..analysis.design import build_design
from ..analysis.effects import estimate_effects
from ..errors import InputError
from ..model import observations
from ..model.factors import normalize_column_name
from ..model.measurements import build_measurement_table
from ..report import render_effects
from ..results import store
from . import files
from .exit_codes import DONE
lazy from ..results.tables.observations import read_observations


def _read_observations(path: Path, metric: str, factors: list[str]) -> observations.Observations:
    if not store.is_results_file(path):
        return read_observations(path, metric, factors)
    results = store.load_results(path, summed=True)
    figures = build_measurement_table([results, *filter(None, [results.stored])])
    metrics = {each.name: each for each in figures.values}
    if metric not in metrics:
        raise InputError(f"{path} has no metric {metric!r}; it has {', '.join(metrics) or 'none'}")
    return observations.build_observations(figures, metrics[metric], figures.targets, range(len(figures.cases)))


def main(arguments: argparse.Namespace) -> int:
    """Run `hvbench effects` and return its exit code."""
    metric = normalize_column_name(arguments.metric)
    factors = list(dict.fromkeys(filter(None, map(normalize_column_name, arguments.factors.split(",")))))
    if not factors or metric in factors:
        raise InputError("--factors takes the names of one column or more, other than the metric")
    if not 50 <= arguments.confidence < 100:
        raise InputError(f"--confidence is a percentage from 50 to under 100, not {arguments.confidence:g}")
    where: observations.LevelFilter = {}
    for option in arguments.where:
        name, equals, levels = option.partition("=")
        if not equals:
            raise InputError(f"--where {option}: write NAME=LEVEL, or NAME=LEVEL,LEVEL")
        where.setdefault(normalize_column_name(name), []).extend(levels.split(","))
    path = files.resolve_input_path(arguments.file)
    data = _read_observations(path, metric, [*factors, *where]).filter_levels(where)
    found = estimate_effects(build_design(data, factors, arguments.log), metric, arguments.confidence)
    files.write_output(render_effects(found, arguments.format), arguments.out, [path])
    return DONE
