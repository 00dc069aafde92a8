"""The summary of a comparison."""

import collections
import math
from collections.abc import Iterator

from ...analysis.causes import Cause
from ...analysis.comparison import Analysis
from ...formatting import format_count, format_list
from ...model.factors import format_factors
from ..labels import format_curve, format_isolation_case, format_max_guests
from ..numbers import format_estimate, format_fraction, format_multiplier
from ..selection import list_level_ratios, list_overall_ratios

RATIO_DEFINITION = "A ratio is the target's cost over the baseline's, so above 1 is worse. Intervals are 95%."


def list_summary_sentences(analysis: Analysis) -> list[str]:
    """Return the conclusions, followed by the caveats about targets that are not real hypervisors."""
    return [*list_conclusions(analysis), *analysis.stand_ins]


def list_conclusions(analysis: Analysis) -> list[str]:
    """Return the conclusions about each candidate, density, isolation and noise."""
    sentences = [_describe_candidate(analysis, target) for target in analysis.candidates]
    for target in analysis.figures.targets:
        sentences += _describe_density(analysis, target)
        sentences += _describe_isolation(analysis, target)
    if not sentences:
        cases = format_count(len(analysis.figures.cases), "case")
        guests = format_count(len(analysis.figures.list_rows(analysis.baseline)), "guest")
        sentences.append(f"This is a record of {analysis.baseline}: {cases} in {guests}.")
    return [*sentences, *describe_noise(analysis)]


def describe_noise(analysis: Analysis) -> Iterator[str]:
    """Yield the baseline's variation between rounds, if it is known."""
    if analysis.noise is None:
        return
    median, maximum = analysis.noise.deviation
    yield (
        f"Compared with itself, {analysis.baseline} varies by {median:.1%} from round to round in the median case, "
        f"and by {maximum:.1%} in the noisiest, {analysis.noise.noisiest}."
    )


def list_likely_causes(analysis: Analysis) -> list[str]:
    """Return the likely causes of the differences in a comparison that has no gate."""
    sentences = []
    for target in analysis.compared:
        slowdown, speedup = analysis.explain_target(target)
        for slower, faster, explanation in (
            (target, analysis.baseline, slowdown),
            (analysis.baseline, target, speedup),
        ):
            for cause in explanation.likely:
                cases = format_affected_cases(analysis, cause)
                sentences.append(f"Likely cause of {slower} being slower than {faster} at {cases}: {cause.text}.")
    return sentences


def format_affected_cases(analysis: Analysis, cause: Cause) -> str:
    """Return the cases that `cause` explains. A cipher's name replaces its cases if it has several, all affected."""
    affected_counts = collections.Counter(case.get("algorithm") for case in cause.cases)
    total_counts = collections.Counter(case.factors.get("algorithm") for case in analysis.figures.cases)
    names = []
    for case in cause.cases:
        algorithm = case.get("algorithm")
        if algorithm and affected_counts[algorithm] == total_counts[algorithm] > 1:
            names.append(str(algorithm))
        else:
            names.append(format_factors(case, analysis.figures.implied_factors))
    return format_list(dict.fromkeys(names))


def _describe_candidate(analysis: Analysis, target: str) -> str:
    baseline = analysis.baseline
    overall_ratios = list_overall_ratios(analysis, target)
    if not overall_ratios:
        return f"{target} and {baseline} have no measured case in common, so they cannot be compared."
    primary, *secondary = overall_ratios
    if not primary.metric.has_direction:
        above, below, quantity = "higher", "lower", f"the {primary.metric.title}"
    elif primary.metric.name in ("seconds", "mb_per_s", "ops_per_s"):
        above, below, quantity = "slower", "faster", "the time"
    else:
        above, below, quantity = "worse", "better", f"the cost in {primary.metric.title}"
    if primary.direction:
        text = f"{target} is {above if primary.direction > 0 else below} than {baseline}"
    elif primary.low is None:
        text = f"One measurement cannot tell {target} from {baseline}"
    else:
        text = f"No overall difference between {target} and {baseline} was shown"
    text += f": over {format_count(primary.case_count, 'case')} it takes {format_multiplier(primary)} {quantity}"
    for ratio in secondary:
        if ratio.metric.name == "cpu_seconds":
            text += f" and {format_multiplier(ratio)} the CPU time"
    significant = [ratio for ratio in list_level_ratios(analysis, target, primary.metric.name) if ratio.direction]
    if significant:
        largest = max(significant, key=lambda ratio: abs(math.log(ratio.ratio)))
        text += f". The gap is widest for {format_factors(largest.scope)}, at {format_multiplier(largest)}"
    return text + "."


def _describe_density(analysis: Analysis, target: str) -> Iterator[str]:
    level = analysis.service_level
    curves = [curve for curve in analysis.curves if curve.target == target and curve.lone]
    if not curves:
        return
    limiting = min(curves, key=lambda curve: curve.keeps(level) or 0)
    text = f"On {target}"
    if limiting.cores and not analysis.cores_guessed:
        text += f", with {format_count(limiting.cores, 'core')},"
    text += f" the most guests that keep {format_fraction(level)} of a lone guest's throughput"
    text += f" is {format_max_guests(limiting, level)}"
    if len({curve.keeps(level) for curve in curves}) > 1:
        text += f", which {format_curve(analysis, limiting)} sets"
    yield text + "."


def _describe_isolation(analysis: Analysis, target: str) -> Iterator[str]:
    slowdowns = []
    for latencies in analysis.waits:
        if latencies.target == target and latencies.percentiles and latencies.percentiles[-1].slowdown:
            slowdowns.append((latencies, latencies.percentiles[-1].slowdown))
    if slowdowns:
        latencies, slowdown = max(slowdowns, key=lambda pair: pair[1].ratio)
        yield (
            f"On {target}, neighbours multiply the 99th percentile of a command by up to "
            f"{format_estimate(slowdown)}, with {format_isolation_case(latencies)}."
        )
