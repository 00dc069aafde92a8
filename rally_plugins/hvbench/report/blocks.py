"""The format-independent elements of a report. All strings are plain text, which the renderers escape."""

import enum
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal


class View(enum.Flag):
    """A variant of the report. The combinations are for `Restricted.views`."""

    BRIEF_TEXT = enum.auto()
    """What `hvbench run` prints."""
    FULL_TEXT = enum.auto()
    """Text or Markdown."""
    STANDALONE_HTML = enum.auto()
    EMBEDDED_HTML = enum.auto()
    """The page inside Rally's report."""

    TEXT = BRIEF_TEXT | FULL_TEXT
    HTML = STANDALONE_HTML | EMBEDDED_HTML
    DETAIL = FULL_TEXT | HTML
    NOT_EMBEDDED = TEXT | STANDALONE_HTML
    ALL = TEXT | HTML


@dataclass(frozen=True)
class Heading:
    """A section heading. Level 1 is the document's title."""

    text: str
    level: Literal[2, 3] = 2


@dataclass(frozen=True)
class Span:
    """A part of a paragraph that HTML sets in bold or as code."""

    text: str
    style: Literal["bold", "code"]


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, given as one string or as consecutive parts."""

    content: str | Sequence[str | Span]
    css_class: str = ""

    @property
    def parts(self) -> Sequence[str | Span]:
        """The content as a sequence of parts."""
        return [self.content] if isinstance(self.content, str) else self.content

    @property
    def text(self) -> str:
        """The content without styles."""
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)


@dataclass(frozen=True)
class BulletList:
    """An unordered list. It is omitted if it has no items."""

    items: Sequence[str]
    css_class: str = ""


@dataclass(frozen=True)
class Column:
    """A table column. Adjacent columns of one `group` share a heading."""

    name: str
    group: str = ""


def build_columns(*names: str, group: str = "") -> list[Column]:
    """Return a column in `group` for each of `names`."""
    return [Column(name, group) for name in names]


@dataclass(frozen=True)
class Table:
    """A table of formatted cells. It is omitted if it has no rows."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    text_column_count: int = 1
    """The columns after these hold numbers, and are right-aligned."""
    note: str = ""
    max_html_rows: int = 1000


@dataclass(frozen=True)
class Plot:
    """A drawn plot. `svg` is markup, and is not escaped."""

    svg: str
    caption: str


@dataclass(frozen=True)
class Figure:
    """Zero or more plots. Only the HTML renderer calls `draw`."""

    draw: Callable[[], Iterable[Plot]]


@dataclass(frozen=True)
class Collapsible:
    """A table that HTML shows collapsed to its title."""

    table: Table


@dataclass(frozen=True)
class SideBySide:
    """Tables that HTML puts in a row where they fit."""

    tables: Sequence[Table]


type Block = Heading | Paragraph | BulletList | Table | Figure | Collapsible | SideBySide


@dataclass(frozen=True)
class Restricted:
    """Blocks that appear only in `views`. If `blocks` is a generator, other views do not compute it."""

    views: View
    blocks: Iterable[Block | Restricted]


type Blocks = Iterator[Block | Restricted]
"""What a section yields."""


@dataclass(frozen=True)
class Document:
    """The title and the blocks of one view of a report."""

    title: str
    blocks: Sequence[Block]


def select_blocks(blocks: Iterable[Block | Restricted], view: View) -> Iterator[Block]:
    """Yield the non-empty `blocks` that appear in `view`."""
    for block in blocks:
        match block:
            case Restricted():
                if view in block.views:
                    yield from select_blocks(block.blocks, view)
            case SideBySide():
                if tables := [table for table in block.tables if table.rows]:
                    yield SideBySide(tables)
            case BulletList(items=[]) | Table(rows=[]) | Collapsible(table=Table(rows=[])):
                pass
            case _:
                yield block
