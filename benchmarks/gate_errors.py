"""The gate's error rates and its cost in guests, by seeded simulation. `doc/figures.md` gives the method."""

import argparse
import itertools
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from tabulate import tabulate

from rally_plugins.hvbench.analysis.gate.stopping import MAX_ROUNDS
from rally_plugins.hvbench.analysis.gate.verdict import evaluate_gate
from rally_plugins.hvbench.model import records
from rally_plugins.hvbench.model.fingerprints import DescribedGuest
from rally_plugins.hvbench.model.measurements import MeasurementTable, RowKey
from rally_plugins.hvbench.model.metrics import METRICS

CASES, BUDGET, STORED_ROUNDS = 32, 32, 12
NOISES, SHAPES = (0.004, 0.01, 0.02), ("normal", "t(3)")
DRIFT = 0.03
GATE = records.Gate()
SAVING = 2.5


@dataclass(frozen=True)
class Truth:
    name: str
    outcome: str
    least: float = 0.0
    most: float = 1.0
    case_ratio: float = 1.0
    """Of the first case, on every host."""
    host_ratio: float = 1.0
    """Of every case, on the first host."""
    hosts: int = 1
    rounds: int = BUDGET
    stored: bool = False
    control: bool = False


UNCHANGED = Truth("no change", "pass", least=0.95)
SLOWER = Truth("one case 10% slower", "regression", least=0.95, case_ratio=1.1)
AT_MARGIN = Truth("one case at the margin", "pass", most=0.05, case_ratio=1 + GATE.margin)
TRUTHS = [
    UNCHANGED,
    Truth("no change", "regression", most=0.01),
    AT_MARGIN,
    replace(AT_MARGIN, outcome="regression", most=0.01),
    replace(AT_MARGIN, name=f"the same, continued to {MAX_ROUNDS} rounds", rounds=MAX_ROUNDS),
    replace(AT_MARGIN, name="the same, stored baseline, a day 1% faster", stored=True),
    replace(AT_MARGIN, name="the same, with a control host", stored=True, control=True),
    SLOWER,
    Truth("one host of twelve 12% slower", "pass", most=0, host_ratio=1.12, hosts=12),
]


def seats(truth: Truth) -> Iterator[RowKey]:
    hosts = [f"host-{number}" for number in range(truth.hosts)]
    control = [("control", "untouched")] * truth.control
    before = [("old", host if truth.stored else "old-host") for host in hosts[: truth.hosts if truth.stored else 1]]
    after = [("new", host) for host in hosts]
    runs = {"now": (truth.rounds, before + after)}
    if truth.stored:
        runs = {"then": (STORED_ROUNDS, before + control), "now": (truth.rounds, after + control)}
    for run, (rounds, places) in runs.items():
        for number, (target, host) in itertools.product(range(rounds), places):
            yield RowKey(target, run, str(number), host)


class Simulation:
    """Seeded figures through `judge`, the function behind the SLA and `hvbench compare --gate`."""

    def __init__(self, truth: Truth, gate: records.Gate = GATE, sequential: bool = True) -> None:
        self.truth = truth
        self.gate = gate
        rows = list(seats(truth))
        cases = [records.Case({"case": number}) for number in range(CASES)]
        targets = [records.TargetRecord(name, "") for name in ("old", "new", "control")]
        method = records.Method(1, 1.0, 0.0, None, False)
        plan = gate if sequential else None
        run = records.Run("now", "", 0.0, "", "old", targets, [], method, gate=plan, control="control")
        facts = {"class": "one"}
        guests = [DescribedGuest(records.Guest("", r.target, r.host, "local", host_facts=facts), run, {}) for r in rows]
        self.figures = MeasurementTable(["old", "new"], rows, cases, {}, guests)
        self.runs = [records.Results(records.FORMAT, run, [], records.RunOutcome())]
        self.rounds = np.unique([row.run + row.round for row in rows], return_inverse=True)[1]
        self.logs = np.zeros((len(rows), CASES))
        self.logs[[row.target == "new" for row in rows], 0] += math.log(truth.case_ratio)
        self.logs[[row[::3] == ("new", "host-0") for row in rows]] += math.log(truth.host_ratio)
        self.logs[[row.run == "then" for row in rows]] += math.log(1.01)

    def play(self, noise: float, shape: str, generator: np.random.Generator) -> tuple[str, int]:
        """The verdict, and the round at which the runner would have stopped."""

        def draw(*size: int) -> np.ndarray:
            return generator.normal(size=size) if shape == "normal" else generator.standard_t(3, size) / math.sqrt(3)

        # Drift that only pairing removes. Between two runs it is part of the day's shift.
        drift = DRIFT * (not self.truth.stored or self.truth.control) * draw(self.rounds.max() + 1, 1)[self.rounds]
        logs = self.logs + drift + noise * (draw(len(self.logs), 1) + draw(*self.logs.shape))
        figures = replace(self.figures, values={METRICS["seconds"]: np.exp(logs)})
        verdict = evaluate_gate(figures, self.runs, "old", ["new"], self.gate)
        assert not verdict.holds and not any(host.holds for host in verdict.hosts)
        if not verdict.sequential:
            return verdict.outcome, self.truth.rounds
        alarm = min(first(host.replay.regressed.any(1)) for host in verdict.hosts + verdict.pools if host.replay)
        clear = max(first(host.replay.passed.all(1)) for host in verdict.hosts if host.replay)
        if min(alarm, clear) > self.truth.rounds:
            return "inconclusive", self.truth.rounds
        return ("regression", alarm) if alarm <= clear else ("pass", clear)

    def repeat(self, noise: float, shape: str, runs: int) -> tuple[float, float]:
        """How often the truth's outcome came, and the mean of the rounds played."""
        generator = np.random.default_rng([2014, SHAPES.index(shape), round(1e4 * noise)])
        outcomes, rounds = zip(*(self.play(noise, shape, generator) for _ in range(runs)), strict=True)
        return outcomes.count(self.truth.outcome) / runs, float(np.mean(rounds))


def first(looks: np.ndarray) -> int:
    return int(looks.argmax()) + 1 if looks.any() else MAX_ROUNDS + 1


def holds(truth: Truth, share: float, runs: int) -> bool:
    """Within three standard errors of the requirement."""
    low, high = (3 * math.sqrt(p * (1 - p) / runs) for p in (truth.least, truth.most))
    return truth.least - low <= share <= truth.most + high


def fixed_rounds(truth: Truth, runs: int) -> int:
    """The smallest single look that meets the truth's requirement at the highest noise, in both shapes."""
    for rounds in itertools.count(10):
        simulation = Simulation(replace(truth, rounds=rounds), sequential=False)
        if all(simulation.repeat(max(NOISES), shape, runs)[0] >= truth.least for shape in SHAPES):
            break
    return rounds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="for each cell")
    runs = parser.parse_args().runs
    cells = list(itertools.product(SHAPES, NOISES))
    rows, met = [], True
    for truth in TRUTHS:
        simulation = Simulation(truth)
        shares, rounds = zip(*(simulation.repeat(noise, shape, runs) for shape, noise in cells), strict=True)
        met &= all(holds(truth, share, runs) for share in shares)
        required = f"at least {truth.least:.0%}" if truth.least else f"at most {truth.most:.0%}"
        rows.append([truth.name, f"{truth.outcome} in {required}", *(f"{share:.1%}" for share in shares)])
        if truth.least:
            rows.append(["", "mean rounds", *(f"{each:.1f}" for each in rounds)])
        if truth is UNCHANGED:
            played = float(np.mean(rounds))
    print(tabulate(rows, ["Truth", "Required", *(f"{s} {n:.1%}" for s, n in cells)], "github", disable_numparse=True))
    to_pass, to_catch = fixed_rounds(UNCHANGED, runs), fixed_rounds(SLOWER, runs)
    saving = max(to_pass, to_catch) / played
    print(f"\nWith no change the gate plays {played:.1f} rounds.")
    print(f"A fixed design that meets every row at 2% noise plays {max(to_pass, to_catch)}: {saving:.2f} times more.")
    print(f"One that need only pass an unchanged cloud plays {to_pass}: {to_pass / played:.2f} times more.")
    return int(not met or saving < SAVING)


if __name__ == "__main__":
    sys.exit(main())
