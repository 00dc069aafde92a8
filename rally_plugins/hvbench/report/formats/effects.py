"""Every output format of `hvbench effects`."""

import json

from ...analysis.effects import Effects, Term
from ..blocks import View
from ..document import build_effects_document
from .csv import format_csv
from .json import FORMAT_VERSION
from .markdown import render_markdown_document
from .text import render_text_document
lazy from .html import render_html_document


def render_effects(found: Effects, format: str) -> str:
    """Return the factorial model `found` in `format`: text, markdown, html, json or csv."""
    match format:
        case "json":
            return _render_json(found)
        case "csv":
            return _render_csv(found)
        case "html":
            return render_html_document(build_effects_document(found, View.STANDALONE_HTML))
        case "text":
            return render_text_document(build_effects_document(found, View.FULL_TEXT))
        case _:
            return render_markdown_document(build_effects_document(found, View.FULL_TEXT))


def _serialize_term(term: Term) -> dict[str, object]:
    # Only a two-level term has a single effect: that of its last level.
    main = term.effects[-1] if term.two_level else None
    return {
        "term": term.term,
        "effect": main.effect if main else None,
        "variation_percent": term.variation_percent,
        "low": main.low if main else None,
        "high": main.high if main else None,
        "significant": term.significant,
        "levels": [
            {"levels": effect.levels, "effect": effect.effect, "low": effect.low, "high": effect.high}
            for effect in term.effects
        ],
    }


def _render_json(model: Effects) -> str:
    document = {
        "format": FORMAT_VERSION,
        "metric": model.metric,
        "log": model.design.log,
        "confidence": model.confidence,
        "mean": model.mean,
        "effects": [_serialize_term(term) for term in model.terms],
        "error_percent": model.error_percent,
        "levels": model.design.levels,
        "warnings": model.design.notes,
    }
    return json.dumps(document, indent=1) + "\n"


def _render_csv(model: Effects) -> str:
    rows: list[list[object]] = [["term", "effect", "variation_percent", "low", "high", "levels"]]
    for term in model.terms:
        if term.two_level:
            main = term.effects[-1]
            rows.append([term.term, main.effect, term.variation_percent, main.low, main.high, None])
            continue
        rows.append([term.term, None, term.variation_percent, None, None, None])
        for effect in term.effects:
            levels = ", ".join(map(str, effect.levels.values()))
            rows.append([term.term, effect.effect, None, effect.low, effect.high, levels])
    rows.append(["error", None, model.error_percent])
    return format_csv(rows)
