"""Reports of an analysis, for people and for programs. Each renderer is imported when it is first used.

`document.py` assembles one document from `sections/`, and `formats/` renders it.
"""

lazy from .formats.csv import render_csv
lazy from .formats.effects import render_effects
lazy from .formats.html import render_html
lazy from .formats.json import render_json
lazy from .formats.junit import render_junit
lazy from .formats.markdown import render_markdown
lazy from .formats.text import render_text, wrap_paragraph
lazy from .sentences.summary import list_summary_sentences
lazy from .sentences.verdict import format_verdict

__all__ = [
    "FORMATS",
    "format_verdict",
    "list_summary_sentences",
    "render_csv",
    "render_effects",
    "render_html",
    "render_json",
    "render_junit",
    "render_markdown",
    "render_text",
    "wrap_paragraph",
]
FORMATS = ("text", "json", "csv", "markdown", "junit", "html")
"""Each has a function `render_FORMAT`."""
