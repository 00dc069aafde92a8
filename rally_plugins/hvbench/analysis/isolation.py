"""What users wait for their commands, and how much their neighbours add."""

import collections
from collections.abc import Iterator
from dataclasses import dataclass

from ..model.measurements import MeasurementTable, iter_measured_cases
from ..model.metrics import PERCENTILES
from ..task_syntax import Factors
from .levels import Bounded, Levels


@dataclass(frozen=True)
class Percentile:
    """One latency percentile."""

    metric: str
    seconds: float
    """Taken within each guest, then averaged."""
    slowdown: Bounded | None
    """Over the same case with no neighbours."""


@dataclass(frozen=True)
class Waits:
    """The command latencies of one target in one case."""

    target: str
    scope: Factors
    commands: int
    timeouts: int
    percentiles: list[Percentile]


def waits(figures: MeasurementTable) -> Iterator[Waits]:
    """Yield the command latencies of each target and case."""
    metrics = [metric for metric in figures.values if metric.name in PERCENTILES]
    commands: dict[object, list[float]] = collections.defaultdict(list)
    for guest, run, _ in figures.guests if metrics else ():
        for case, _, samples in iter_measured_cases(run, guest):
            commands[guest.target, case.key] += [sample.metrics.get("timeouts", 0) for sample in samples]
    order = sorted(
        figures.cases, key=lambda c: [str(c.factors.get(n, "")).zfill(5) for n in ("users", "noise", "neighbours")]
    )
    for target in figures.targets if metrics else ():
        levels = Levels(figures, target)
        for case in (case for case in order if case.unit == "command" and commands[target, case.key]):
            alone = {name: level for name, level in case.factors.items() if name != "noise"} | {"neighbours": 0}
            column = levels.columns[case.key]
            found = [
                Percentile(metric.name, value.ratio, levels.rise(metric, column, alone))
                for metric in metrics
                if (value := levels.value(metric, column))
            ]
            timeouts = commands[target, case.key]
            yield Waits(target, case.factors, len(timeouts), int(sum(timeouts)), found)
