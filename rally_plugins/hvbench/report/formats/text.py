"""Plain text for a terminal."""

import textwrap
from typing import assert_never

from tabulate import tabulate

from ...analysis.comparison import Analysis
from ...formatting import sanitize_text
from ..blocks import BulletList, Document, Heading, Paragraph, Table, View
from ..document import build_document
from .flattening import TextBlock, iter_text_blocks

_LINE_WIDTH = 110
_CELL_WIDTH = 48


def render_text(analysis: Analysis, brief: bool = False) -> str:
    """Return the report as text. `brief` omits the details, such as each case's measurements."""
    return render_text_document(build_document(analysis, View.BRIEF_TEXT if brief else View.FULL_TEXT))


def render_text_document(document: Document) -> str:
    """Return `document` as text, without its title so that the verdict comes first."""
    return sanitize_text("\n\n".join(map(_render_block, iter_text_blocks(document)))) + "\n"


def wrap_paragraph(text: str, bullet: str = "") -> str:
    """Return `text` with its first line wrapped after `bullet`. Further lines are preformatted."""
    first, *rest = text.split("\n")
    wrapped = textwrap.fill(
        first, _LINE_WIDTH, initial_indent=bullet, subsequent_indent=" " * len(bullet), break_on_hyphens=False
    )
    return "\n".join([wrapped, *rest])


def _render_block(block: TextBlock) -> str:
    match block:
        case Heading():
            return f"{block.text}\n{'=' * len(block.text)}"
        case Paragraph():
            return wrap_paragraph(block.text)
        case BulletList():
            return "\n".join(wrap_paragraph(item, "- ") for item in block.items)
        case Table():
            return _render_table(block)
        case _:
            assert_never(block)


def _list_headers(table: Table) -> list[str]:
    """Return the column names, each group's name on a line above its first column."""
    if not any(column.group for column in table.columns):
        return [column.name for column in table.columns]
    headers = []
    previous_group = ""
    for column in table.columns:
        headers.append(f"{column.group if column.group != previous_group else ''}\n{column.name}")
        previous_group = column.group
    return headers


def _render_table(table: Table) -> str:
    rows = [
        [cell if len(cell) <= _CELL_WIDTH else textwrap.fill(cell, _CELL_WIDTH) for cell in row] for row in table.rows
    ]
    lines = [table.title, tabulate(rows, _list_headers(table), disable_numparse=True)]
    if table.note:
        lines.append(wrap_paragraph(table.note))
    return "\n".join(lines)
