"""Whether a higher or a lower value of a user's own metric is better. The user states it; it is never inferred."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ..errors import InputError
from ..formatting import format_list
from ..task_syntax import parse_declarations
from .factors import normalize_column_name
from .records import Case, Results

DIRECTIONS = ("higher", "lower")


def parse_metric_options(options: Iterable[str]) -> dict[str, str]:
    """Return the direction of each `--metric NAME[:DIRECTION]` by name. It is empty where none is stated."""
    directions: dict[str, str] = {}
    for option in options:
        name, direction = option.rsplit(":", 1) if ":" in option else (option, "")
        name, direction = normalize_column_name(name), direction.strip().lower()
        if direction not in ("", *DIRECTIONS):
            raise InputError(f"--metric {option}: write {name}:higher or {name}:lower, whichever is better")
        if direction and directions.get(name) not in (None, "", direction):
            raise InputError(f"--metric gives {name} both directions, higher and lower")
        directions[name] = direction or directions.get(name, "")
    return directions


def fill_case_directions(case: Case, directions: Mapping[str, str]) -> Case:
    """Return `case` with `directions` in the metric declarations that state none."""
    declarations = parse_declarations(case.settings)
    if not declarations:
        return case
    texts = []
    for name, stated_direction, path in declarations:
        direction = stated_direction or directions.get(name)
        texts.append(f"{name}:{direction}={path}" if direction else f"{name}={path}")
    return replace(case, settings=case.settings | {"metrics": " ".join(texts)})


def _fill_run_directions(results: Results, directions: Mapping[str, str]) -> Results:
    cases = [fill_case_directions(case, directions) for case in results.run.cases]
    stored = None if results.stored is None else _fill_run_directions(results.stored, directions)
    return replace(results, run=replace(results.run, cases=cases), stored=stored)


def apply_directions(runs: list[Results], directions: Mapping[str, str]) -> list[Results]:
    """Return `runs` with the directions of `--metric`, for the commands whose task stated none."""
    if not directions:
        return runs
    declarations = [
        declaration
        for results in runs
        for case in results.run.cases
        for declaration in parse_declarations(case.settings)
    ]
    names = dict.fromkeys(declaration.name for declaration in declarations)
    for name, direction in directions.items():
        if name not in names or not direction:
            raise InputError(
                f"--metric {name}: for results, it states the direction of a command's metric, as NAME:higher or "
                f"NAME:lower, and these have {format_list(names) or 'none'}. To gate another metric, give "
                "--margin metric=NAME:5%"
            )
    for name, stated_direction, _ in declarations:
        if stated_direction and directions.get(name, stated_direction) != stated_direction:
            raise InputError(f"--metric {name}:{directions[name]} contradicts the task's {name}:{stated_direction}")
    return [_fill_run_directions(results, directions) for results in runs]
