"""Markdown for a merge request or a CI job's summary."""

import html
import re
from typing import assert_never

from ...analysis.comparison import Analysis
from ...formatting import sanitize_text
from ..blocks import BulletList, Document, Heading, Paragraph, Table, View
from ..document import build_document
from .flattening import TextBlock, iter_text_blocks

_MARKUP_PATTERN = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/(?=/)|^[-+]|(?<=www)\.")


def render_markdown(analysis: Analysis) -> str:
    """Return the report as Markdown, under a title that includes the gate's outcome."""
    document = build_document(analysis, View.FULL_TEXT)
    title = f"{document.title}: {analysis.verdict.outcome}" if analysis.verdict else document.title
    return f"## {_escape_text(title)}\n\n{render_markdown_document(document)}"


def render_markdown_document(document: Document) -> str:
    """Return the blocks of `document` as Markdown."""
    return "\n\n".join(map(_render_block, iter_text_blocks(document))) + "\n"


def _escape_text(text: str) -> str:
    """Return `text` on one line, escaped so that it cannot start markup, HTML or a link."""
    line = " ".join(sanitize_text(text).split())
    return html.escape(_MARKUP_PATTERN.sub(r"\\\g<0>", line), quote=False)


def _render_block(block: TextBlock) -> str:
    match block:
        case Heading():
            # The title is at level 2 here, so every heading is one level lower than in HTML.
            return f"{'#' * (block.level + 1)} {_escape_text(block.text)}"
        case Paragraph():
            return _escape_text(block.text)
        case BulletList():
            return "\n".join(f"- {_escape_text(item)}" for item in block.items)
        case Table():
            return _render_table(block)
        case _:
            assert_never(block)


def _render_table(table: Table) -> str:
    header = [_escape_text(": ".join(filter(None, (column.group, column.name)))) for column in table.columns]
    alignments = ["---" if index < table.text_column_count else "--:" for index in range(len(table.columns))]
    body = [[_escape_text(cell) for cell in row] for row in table.rows]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in (header, alignments, *body))
    return f"### {_escape_text(table.title)}\n\n{lines}\n\n{_escape_text(table.note)}".rstrip()
