"""A self-contained web page."""

import itertools
from importlib import resources

import jinja2

from ...analysis.comparison import Analysis
from ..blocks import Document, Table, View
from ..document import build_document


def render_html(analysis: Analysis, embedded: bool = False) -> str:
    """Return the report as a page. `embedded` selects the shorter page for a frame in Rally's report."""
    view = View.EMBEDDED_HTML if embedded else View.STANDALONE_HTML
    return render_html_document(build_document(analysis, view), embedded)


def render_html_document(document: Document, embedded: bool = False) -> str:
    """Return `document` as a page, drawing its figures."""
    directory = resources.files(__package__)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: directory.joinpath(name).read_text(encoding="utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["type_name"] = lambda block: type(block).__name__
    environment.filters["column_groups"] = _list_column_groups
    return environment.get_template("page.html.jinja").render(document=document, embedded=embedded)


def _list_column_groups(table: Table) -> list[tuple[str, int]]:
    """Return the name and column count of each run of adjacent columns in one group."""
    runs = itertools.groupby(column.group for column in table.columns)
    return [(group, len(list(columns))) for group, columns in runs]
