"""JSON for programs, as `doc/formats.md` describes it.

Every key is a literal here or in `json_gate.py` and `json_studies.py`, so renaming a field of the analysis cannot
change the output.
"""

import json

from ...analysis.comparison import Analysis
from ...analysis.density import Curve
from ...analysis.isolation import Percentile, Waits
from ...analysis.noise import Noise
from ...analysis.utilisation import Utilisation
from ..sentences.summary import list_summary_sentences
from ..sentences.verdict import format_verdict
from .json_gate import OutcomeKey, collect_outcomes, serialize_gate
from .json_studies import serialize_studies

FORMAT_VERSION = 1


def render_json(analysis: Analysis) -> str:
    """Return the whole analysis as a JSON document."""
    verdict = analysis.verdict
    document = {
        "format": FORMAT_VERSION,
        "baseline": analysis.baseline,
        "verdict": verdict.outcome if verdict else None,
        "summary": format_verdict(analysis) if verdict else " ".join(list_summary_sentences(analysis)),
        "warnings": [*analysis.stand_ins, *analysis.warnings],
        "gate": serialize_gate(analysis, verdict) if verdict else None,
        "noise": _serialize_noise(analysis.noise) if analysis.noise else None,
        "not_measured": analysis.not_measured,
        "differences": [{"fact": difference.fact, "values": difference.values} for difference in analysis.differences],
        "utilisation": [_serialize_utilisation(utilisation) for utilisation in analysis.utilisations],
        "studies": serialize_studies(analysis.answers),
        "density": [_serialize_curve(curve, analysis.service_level) for curve in analysis.curves],
        "isolation": [_serialize_latencies(latencies) for latencies in analysis.waits],
        "comparisons": serialize_comparisons(analysis),
    }
    return json.dumps(document, indent=1) + "\n"


def serialize_comparisons(analysis: Analysis) -> list[dict[str, object]]:
    """Return an object for each of `analysis.ratios`, in the same order."""
    outcomes = collect_outcomes(analysis.verdict) if analysis.verdict else {}
    comparisons = []
    for ratio in analysis.ratios:
        comparison: dict[str, object] = {
            "target": ratio.target,
            "metric": ratio.metric.name,
            "scope": ratio.scope,
            "ratio": ratio.ratio,
            "low": ratio.low,
            "high": ratio.high,
            "n": ratio.n,
            "verdict": outcomes.get(OutcomeKey(ratio.target, ratio.metric.name, frozenset(ratio.scope.items()))),
        }
        if ratio.breadth == "case":
            comparison |= {"value": ratio.value, "baseline_value": ratio.baseline_value, "unit": ratio.unit}
        if ratio.metric.source:
            comparison["source"] = ratio.metric.source
        comparisons.append(comparison)
    return comparisons


def _serialize_noise(noise: Noise) -> dict[str, object]:
    return {
        "deviation": noise.deviation,
        "noisiest": noise.noisiest,
        "margin": noise.margin,
        "budgets": [
            {
                "rounds": budget.rounds,
                "passable_margin": budget.passable_margin,
                "detectable_slowdown": budget.detectable_slowdown,
            }
            for budget in noise.budgets
        ],
    }


def _serialize_utilisation(utilisation: Utilisation) -> dict[str, object]:
    return {
        "target": utilisation.target,
        "case": utilisation.case,
        "source": utilisation.source,
        "guests": utilisation.guests,
        "window_seconds": utilisation.window_seconds,
        "percent": utilisation.percent,
        "guest_busy_percent": utilisation.guest_busy_percent,
        "guest_steal_percent": utilisation.guest_steal_percent,
    }


def _serialize_curve(curve: Curve, service_level: float) -> dict[str, object]:
    return {
        "target": curve.target,
        "scope": curve.scope,
        "unit": curve.unit,
        "cores": curve.cores,
        "service_level": service_level,
        "most_guests": curve.keeps(service_level),
        "points": [
            {
                "guests": point.guests,
                "per_guest": point.per_guest,
                "low": point.low,
                "high": point.high,
                "fairness": point.fairness,
                "set_aside": point.set_aside,
                "total": point.total,
                "ideal": curve.ideal(point.guests),
            }
            for point in curve.points
        ],
    }


def _serialize_latencies(latencies: Waits) -> dict[str, object]:
    return {
        "target": latencies.target,
        "scope": latencies.scope,
        "commands": latencies.commands,
        "timeouts": latencies.timeouts,
        "percentiles": [_serialize_percentile(percentile) for percentile in latencies.percentiles],
    }


def _serialize_percentile(percentile: Percentile) -> dict[str, object]:
    slowdown = percentile.slowdown
    return {
        "metric": percentile.metric,
        "seconds": percentile.seconds,
        "slowdown": {"ratio": slowdown.ratio, "low": slowdown.low, "high": slowdown.high} if slowdown else None,
    }
