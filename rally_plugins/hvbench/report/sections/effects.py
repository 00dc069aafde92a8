"""A factorial analysis, as a section of a comparison or as a report of its own."""

from ...analysis.comparison import Analysis
from ...analysis.effects import Effect, Effects, Term
from ...formatting import format_count, format_list
from ..blocks import Blocks, BulletList, Figure, Heading, Paragraph, Restricted, Span, Table, View, build_columns
from ..numbers import format_significant
lazy from ..plots.residuals import draw_residuals

_MIN_IMPORTANT_PERCENT = 5
_MAX_SECTION_HTML_ROWS = 40
_MAX_REPORT_HTML_ROWS = 1100


def build_effects_section(analysis: Analysis) -> Blocks:
    """Yield a factorial analysis for each of the most common units of work."""
    yield Restricted(View.STANDALONE_HTML, _build_unit_blocks(analysis))


def build_effects_report(model: Effects) -> Blocks:
    """Yield the output of `hvbench effects`."""
    yield Paragraph(_summarize_model(model), "answer")
    yield from _build_model_blocks(model, _MAX_REPORT_HTML_ROWS)


def _build_unit_blocks(analysis: Analysis) -> Blocks:
    if not analysis.effects:
        return
    yield Heading("Factorial analysis")
    yield Paragraph([Span("hvbench effects", "code"), " gives every row, and takes other factors and metrics."])
    for unit, model in analysis.effects.items():
        summary = _summarize_model(model)
        yield Paragraph([Span(f"For each {unit}.", "bold"), f" {summary}"] if unit else summary)
        yield from _build_model_blocks(model, _MAX_SECTION_HTML_ROWS)


def _build_model_blocks(model: Effects, max_html_rows: int) -> Blocks:
    interval = f"{model.confidence:g}% interval"
    columns = build_columns("Term", "Significant", "Matters", "Effect", interval, "Variation")
    rows = [
        ["mean", "", "", format_significant(model.mean, 4), "", ""],
        *(_build_term_row(model, term) for term in model.terms),
        ["error", "", "", "", "", f"{model.error_percent:.2f}%"],
    ]
    yield Table(f"Effects on {_format_response(model)}", columns, rows, 3, max_html_rows=max_html_rows)
    columns = build_columns("Term", "Levels", "Effect", interval)
    rows = [
        [term.term, ", ".join(map(str, effect.levels.values())), *_format_effect(effect)]
        for term in model.terms
        if not term.two_level
        for effect in term.effects
    ]
    yield Table("Effects by level", columns, rows, 2, max_html_rows=max_html_rows)
    yield BulletList(_list_notes(model))
    yield Figure(lambda: draw_residuals(model))


def _format_response(model: Effects) -> str:
    return f"log10 of {model.metric}" if model.design.log else model.metric


def _summarize_model(model: Effects) -> str:
    ranked = sorted(model.terms, key=lambda term: -term.variation_percent)
    if not ranked[0].variation_percent and not model.error_percent:
        return f"Every figure of {model.metric} is the same, so no factor has an effect."
    important = [term for term in ranked if term.variation_percent >= _MIN_IMPORTANT_PERCENT] or ranked[:1]
    shares = format_list([f"{term.term} explains {term.variation_percent:.2f}%" for term in important])
    return f"Of the variation in {_format_response(model)}, {shares}, and {model.error_percent:.2f}% is error."


def _format_effect(effect: Effect) -> list[str]:
    bounds = [format_significant(bound, 4) for bound in (effect.low, effect.high) if bound is not None]
    return [format_significant(effect.effect, 4), " to ".join(bounds)]


def _build_term_row(model: Effects, term: Term) -> list[str]:
    if term.significant:
        significance = "yes"
    elif model.freedom:
        significance = "no"
    else:
        significance = "unknown"
    importance = "yes" if term.variation_percent >= _MIN_IMPORTANT_PERCENT else "no"
    effect_cells = _format_effect(term.effects[-1]) if term.two_level else ["by level", ""]
    return [term.term, significance, importance, *effect_cells, f"{term.variation_percent:.2f}%"]


def _list_notes(model: Effects) -> list[str]:
    notes = []
    codings = [
        f"{factor} is -1 for {levels[0]} and +1 for {levels[1]}"
        for factor, levels in model.design.levels.items()
        if len(levels) == 2
    ]
    if codings:
        notes.append(f"In the effects, {'; '.join(codings)}.")
    if model.freedom:
        notes.append(
            f"Intervals have {format_count(model.freedom, 'degree')} of freedom. A term is significant if its interval "
            "excludes 0 (for several levels, after Bonferroni's correction), and matters from "
            f"{_MIN_IMPORTANT_PERCENT}% of the variation."
        )
    else:
        notes.append("There are no intervals, because a cell has no repeats.")
    return notes + model.design.notes
