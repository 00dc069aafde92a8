"""Everything that a report says, as data. Each part is worked out when it is first asked for."""

import collections
import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..model.baselines import narrow_baseline
from ..model.fingerprints import FingerprintSummary
from ..model.measurements import MeasurementTable, build_measurement_table
from ..model.observations import build_observations
from ..model.records import SERVICE_LEVEL, Gate, Results
from . import caveats, density
from .causes import Explanation, explain_slowdown
from .design import build_design, find_crossed_factors
from .differences import Difference, find_differences, summarize_fingerprints
from .effects import Effects, estimate_effects
from .gate.directions import require_measured_directions
from .gate.verdict import HostVerdict, Verdict, evaluate_gate
from .isolation import Waits, waits
from .noise import Noise, estimate_noise
from .ranking import Standing, rank_hosts
from .ratios import Ratio, compute_ratios
from .studies.answers import Answers, answers
from .utilisation import Utilisation, not_measured, utilisations


@dataclass(frozen=True)
class Analysis:
    """A lazy comparison of candidate targets with a baseline."""

    measured: MeasurementTable
    baseline: str
    candidates: list[str]
    """The targets to compare with the baseline. Controls are not among them."""
    runs: list[Results] = field(default_factory=list)
    gate: Gate | None = None
    finished: bool = True
    baseline_guessed: bool = False
    given_cores: int | None = None
    given_service_level: float | None = None

    def __post_init__(self) -> None:
        if self.baseline not in self.measured.targets:
            known = ", ".join(self.measured.targets)
            raise InputError(f"the baseline {self.baseline!r} is not one of the targets: {known}")
        if self.gate:
            candidate_runs = [r for r in self.runs if any(target.name in self.candidates for target in r.run.targets)]
            require_measured_directions(self.gate, self.measured, candidate_runs)

    @cached_property
    def curves(self) -> list[density.Curve]:
        """The density curves."""
        density_curves = density.build_curves(self.measured)
        cores = self.given_cores or density.infer_core_count(density_curves)
        return [replace(curve, cores=self.given_cores or curve.cores or cores) for curve in density_curves]

    @property
    def cores_guessed(self) -> bool:
        """Whether the core count was inferred."""
        return not (self.given_cores or any("cores" in each.guest.host_facts for each in self.measured.guests))

    @property
    def service_level(self) -> float:
        """The required share of a single guest's throughput."""
        return self.given_service_level or (self.runs[0].run.service_level if self.runs else SERVICE_LEVEL)

    @cached_property
    def figures(self) -> MeasurementTable:
        """The measurements, with implausible values marked unusable."""
        return density.mask_implausible(self.measured, self.curves)

    @cached_property
    def waits(self) -> list[Waits]:
        """The command latency percentiles."""
        return list(waits(self.figures))

    @property
    def title(self) -> str:
        """The report title."""
        return self.runs[0].run.title if self.runs else "Comparison"

    @cached_property
    def ratios(self) -> list[Ratio]:
        """The candidates' cost ratios to the baseline."""
        return list(compute_ratios(self.figures, self.baseline, self.candidates))

    @cached_property
    def verdict(self) -> Verdict | None:
        """The gate's verdict, or None without a gate."""
        if self.gate is None:
            return None
        verdict = evaluate_gate(self.figures, self.runs, self.baseline, self.candidates, self.gate, self.finished)
        if self.baseline_guessed and verdict.outcome == "pass":
            # Only a pass that holds whichever target is the baseline can do without being told.
            targets = self.figures.targets
            others = (
                evaluate_gate(self.figures, [], b, [t for t in targets if t != b], self.gate) for b in self.candidates
            )
            if any(other.outcome != "pass" for other in others):
                return verdict.held(f"{self.baseline} was taken as the baseline only for coming first; give --baseline")
        return verdict

    @cached_property
    def standings(self) -> list[Standing]:
        """The hosts ranked from slowest to fastest."""
        return rank_hosts(self.figures, self.verdict) if self.verdict else []

    @cached_property
    def stand_ins(self) -> list[str]:
        """The warnings about local or emulated targets."""
        return caveats.list_simulation_warnings(self.runs)

    @cached_property
    def warnings(self) -> list[str]:
        """The distinct warnings about the runs and measurements."""
        warnings = [warning for results in self.runs for warning in caveats.list_run_warnings(results)]
        warnings += self.figures.warnings
        warnings += caveats.list_direction_warnings(self.figures, is_gated=self.gate is not None)
        warnings += caveats.list_unpaired_warnings(self.figures, self.baseline, self.candidates)
        warnings += density.list_density_warnings(self.curves)
        warnings += caveats.list_table_warnings(self.figures, self.baseline, self.candidates)
        warnings += caveats.list_load_warnings(self.figures, self.baseline, self.candidates)
        if self.baseline_guessed:
            warnings.append(f"The baseline is {self.baseline}, the first target. --baseline names another.")
        if not self.figures.has_repeats and not self.runs:
            warnings.append(
                "The table has no guest, host or round, so a case has no interval, and wider intervals show only "
                "how much the cases differ."
            )
        elif self.ratios and all(each.low is None for each in self.ratios):
            warnings.append("There are no intervals, because a target has only one guest. Boot two or more.")
        return list(dict.fromkeys(warnings))

    @cached_property
    def portraits(self) -> dict[str, FingerprintSummary]:
        """The fingerprint summary of each target."""
        controls = [results.run.control for results in self.runs]
        return summarize_fingerprints(self.figures, [self.baseline, *self.candidates, *controls])

    @cached_property
    def differences(self) -> list[Difference]:
        """The facts that differ between targets."""
        return find_differences(self.portraits)

    @cached_property
    def utilisations(self) -> list[Utilisation]:
        """The CPU utilisation of each target."""
        return utilisations(self.runs)

    @cached_property
    def not_measured(self) -> list[str]:
        """The messages about missing telemetry."""
        return not_measured(self.runs)

    @cached_property
    def noise(self) -> Noise | None:
        """The noise estimate, if one is available."""
        if self.curves or self.waits:
            return None
        return estimate_noise(self.figures, self.runs, self.baseline, (self.gate or Gate()).margin)

    @cached_property
    def answers(self) -> Answers:
        """The results for each cipher."""
        return answers(self.figures, self.baseline, self.candidates)

    @cached_property
    def effects(self) -> dict[str, Effects]:
        """For the commonest units of work: of the main metric's logs, by the factors that those cases cross."""
        found, cases, targets = {}, self.figures.cases, [self.baseline, *self.compared]
        for metric, values in list(self.figures.values.items())[:1]:
            shared = np.all([(values[self.figures.list_rows(target)] > 0).any(0) for target in targets], 0)
            for unit, _ in collections.Counter(case.unit for case in cases).most_common(2):
                data = build_observations(
                    self.figures, metric, targets, [i for i, c in enumerate(cases) if c.unit == unit and shared[i]]
                )
                with contextlib.suppress(InputError):
                    if len(factors := find_crossed_factors(data)) > 1:
                        found[unit] = estimate_effects(build_design(data, factors, log=True), metric.name, 90)
        return found

    @cached_property
    def compared(self) -> list[str]:
        """The candidates that share a measured case with the baseline."""
        return [target for target in self.candidates if target not in self.uncompared]

    @cached_property
    def uncompared(self) -> list[str]:
        """Targets that share no measured case with the baseline."""
        compared = {each.target for each in self.ratios}
        return [target for target in self.candidates if target not in compared]

    @cached_property
    def varying_factors(self) -> list[str]:
        """The factors with more than one level."""
        cases = self.figures.cases
        names = dict.fromkeys(name for case in cases for name in case.factors)
        return [name for name in names if len({case.factors.get(name) for case in cases}) > 1]

    @cached_property
    def by_target_and_breadth(self) -> dict[tuple[str, str], list[Ratio]]:
        """The ratios, indexed by target and breadth."""
        found: dict[tuple[str, str], list[Ratio]] = collections.defaultdict(list)
        for each in self.ratios:
            found[each.target, each.breadth].append(each)
        return found

    def select(self, target: str, breadth: str, metric: str | None = None) -> list[Ratio]:
        """Return the ratios that match `target`, `breadth` and `metric`."""
        return [each for each in self.by_target_and_breadth[target, breadth] if metric in (None, each.metric.name)]

    def explain(self, host: HostVerdict) -> Explanation:
        """A case has moved if it regressed, or if its 95% interval lies beyond its margin."""
        if not (self.figures.guests and host.subject.reference):
            return Explanation([], [])
        moved = [f.scope for f in host.findings if f.outcome == "regression" or (f.low or 0) > 1 + f.margin]
        candidate, baseline = map(self.figures.get_guest_set, (host.subject.rows, host.subject.reference))
        return explain_slowdown(
            candidate, baseline, [scope for index, scope in enumerate(moved) if scope not in moved[:index]]
        )

    def explain_target(self, target: str) -> tuple[Explanation, Explanation]:
        """With no gate: why it may be slower than the baseline by more than the usual margin, and why faster."""
        if not self.figures.guests:
            return Explanation([], []), Explanation([], [])
        candidate, baseline = (self.figures.get_guest_set(self.figures.list_rows(t)) for t in (target, self.baseline))
        cases, limit = self.select(target, "case", "seconds"), 1 + Gate().margin
        slower = [ratio.scope for ratio in cases if (ratio.low or 0) > limit]
        faster = [ratio.scope for ratio in cases if (ratio.high or limit) < 1 / limit]
        return explain_slowdown(candidate, baseline, slower), explain_slowdown(baseline, candidate, faster)


def compare_runs(
    runs: list[Results], baseline: str | None = None, gate: Gate | None = None, finished: bool = True
) -> Analysis:
    """Unless told otherwise, uses the baseline and the gate that the runs name."""
    stored = {results.stored.run.id: results.stored for results in runs if results.stored}
    if len(runs) == 1 and (wave := narrow_baseline(runs[0])):
        stored = {wave.run.id: wave}
    runs = sorted((results for results in runs if results.run.id not in stored), key=lambda each: each.run.started)
    baseline = baseline or runs[0].run.baseline
    names = (target.name for results in runs for target in results.run.targets if target.name != results.run.control)
    candidates = [name for name in dict.fromkeys(names) if name != baseline]
    everything = [*runs, *stored.values()]
    return Analysis(
        build_measurement_table(everything), baseline, candidates, everything, gate or stored_gate(runs), finished
    )


def stored_gate(runs: list[Results]) -> Gate | None:
    """Return the gate of the last run that has one."""
    return next((results.run.gate for results in reversed(runs) if results.run.gate), None)


def choose_baseline(targets: list[str], given: str | None, usual: Iterable[str] = ()) -> tuple[str, bool]:
    """For data that names none: the baseline, and whether it is only a guess."""
    spelt = {target.casefold(): target for target in targets}
    if given:
        return spelt.get(given.casefold(), given), False
    conventional = [spelt[name] for name in ("baseline", "before", "old", *map(str.casefold, usual)) if name in spelt]
    return [*conventional, *targets][0], not conventional


def compare_table(figures: MeasurementTable, baseline: str | None = None, gate: Gate | None = None) -> Analysis:
    """Build the analysis of a measurement table."""
    if len(figures.targets) < 2:
        raise InputError(f"the table has only one target, {figures.targets[0]}")
    chosen, guessed = choose_baseline(figures.targets, baseline)
    others = [target for target in figures.targets if target != chosen]
    return Analysis(figures, chosen, others, gate=gate, baseline_guessed=guessed)
