"""Reduces a document to the blocks that a format without figures or layout can show."""

from collections.abc import Iterator
from typing import assert_never

from ..blocks import BulletList, Collapsible, Document, Figure, Heading, Paragraph, SideBySide, Table

type TextBlock = Heading | Paragraph | BulletList | Table


def iter_text_blocks(document: Document) -> Iterator[TextBlock]:
    """Yield the blocks of `document`, with each container replaced by its tables and no figures."""
    for block in document.blocks:
        match block:
            case Heading() | Paragraph() | BulletList() | Table():
                yield block
            case Collapsible():
                yield block.table
            case SideBySide():
                yield from block.tables
            case Figure():
                pass
            case _:
                assert_never(block)
