"""From a task's lists of factor levels to its cases."""

import functools
import itertools
import math
import pkgutil
from collections.abc import Iterable, Mapping

from ..errors import InputError
from ..guest import workloads
from ..guest.workloads import command
from ..model.factors import format_factors
from ..model.metrics import METRICS, get_metric_directions
from ..model.records import Case, Direction
from ..task_syntax import Factors
from .conversion import convert
from .groups import extract_group_factors

MAX_CASES = 5000
Matrix = dict[str, str | int | list[str | int] | None]
"""One entry of a task's `cases`: a level or a list of levels for each factor."""


@functools.cache
def workload_names() -> list[str]:
    """Return the name of each module in the agent's package of workloads."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(workloads.__path__)]


def _parse_level(value: str | int) -> str | int:
    """Return `aes` for `AES`, and 128 for `"128"`."""
    text = str(value).strip().lower()
    return int(text) if text.isdecimal() else text


def _check_case_count(case_count: int) -> None:
    if case_count > MAX_CASES:
        raise InputError(f"the task has {case_count} cases or more, and the limit is {MAX_CASES}; split it")


def cross_levels(matrix: Mapping[str, str | int | list[str | int] | None]) -> list[Factors]:
    """Return every combination of the levels in `matrix`. A factor that is None is left out."""
    levels_by_factor = {}
    for name, value in matrix.items():
        if value == []:
            raise InputError(f"the factor {name} has an empty list of levels")
        if value is not None:
            levels_by_factor[name] = [_parse_level(level) for level in (value if isinstance(value, list) else [value])]
    _check_case_count(math.prod(map(len, levels_by_factor.values())))
    return [
        dict(zip(levels_by_factor, levels, strict=True)) for levels in itertools.product(*levels_by_factor.values())
    ]


def _split_settings(matrix: Matrix) -> tuple[Matrix, Factors]:
    """Return the factors of `matrix`, and its settings. Only a command has those."""
    if str(matrix.get("workload")).strip().lower() != "command":
        return matrix, {}
    settings: Factors = {}
    for name, value in matrix.items():
        if name in command.SETTINGS and value is not None:
            settings[name] = " ".join(map(str, value)) if isinstance(value, list) else value
    return {name: value for name, value in matrix.items() if name not in command.SETTINGS}, settings


def _build_cases(factors: Factors, settings: Factors) -> list[Case]:
    """Return the cases that the workload expands `factors` to. Raise ValueError for an impossible one."""
    name = str(factors.pop("workload", "cipher"))
    workloads.require("workload", name, workload_names())
    workload, group_factors = workloads.load_workload(name), extract_group_factors(factors)
    cases = []
    for parameters in workload.expand(factors | settings):
        if group_factors and workloads.get_needs({"workload": name, **parameters}).alone:
            case_name = format_factors({"workload": name, **parameters})
            raise ValueError(f"{case_name} cannot be run by several guests together")
        workload_factors = {factor: level for factor, level in parameters.items() if factor not in settings}
        directions = workloads.get_metric_directions({"workload": name, **parameters})
        metrics = convert(directions, dict[str, Direction], f"the metrics of the workload {name}")
        case_factors = {"workload": name, **workload_factors, **group_factors}
        cases.append(Case(case_factors, workload.unit(parameters), settings, metrics))
    return cases


def _check_metric_declarations(cases: Iterable[Case]) -> None:
    higher_is_better: dict[str, bool] = {}
    for case in cases:
        for name, direction in get_metric_directions(case).items():
            if name in METRICS:
                raise InputError(f"hvbench has a metric {name} of its own; give yours another name")
            if higher_is_better.setdefault(name, direction == "higher") != (direction == "higher"):
                raise InputError(f"the metric {name} is :higher in one case and not in another")


def expand(matrices: list[Matrix]) -> list[Case]:
    """Return the distinct cases of a task's `cases`. Raise InputError for an impossible one."""
    cases: dict[object, Case] = {}
    for matrix in matrices:
        factor_matrix, settings = _split_settings(matrix)
        for factors in cross_levels(factor_matrix):
            try:
                new_cases = _build_cases(factors, settings)
            except ValueError as error:
                raise InputError(str(error)) from None
            for case in new_cases:
                if cases.setdefault(case.key, case) != case:
                    raise InputError(f"two commands are both called {format_factors(case.factors)}")
            _check_case_count(len(cases))
    _check_metric_declarations(cases.values())
    return list(cases.values())
