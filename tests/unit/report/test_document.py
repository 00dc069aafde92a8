import functools
import subprocess
import sys
import unittest
from unittest import mock

from rally_plugins.hvbench.report import document, render_html, render_markdown, render_text
from rally_plugins.hvbench.report.blocks import (
    BulletList,
    Collapsible,
    Figure,
    Heading,
    Paragraph,
    Plot,
    Restricted,
    SideBySide,
    Span,
    Table,
    View,
    build_columns,
)
from tests.unit.report.test_formats import build_analysis

RENDERERS = {
    "brief": functools.partial(render_text, brief=True),
    "text": render_text,
    "markdown": render_markdown,
    "html": render_html,
    "embedded": functools.partial(render_html, embedded=True),
}
MARKER = "added content"
TABLE = Table("Title", build_columns("Name"), [[MARKER]])


def list_outputs_with_marker(block):
    """Return the names of the outputs that contain MARKER when `block` is the only section."""
    analysis = build_analysis()
    with mock.patch.object(document, "SECTIONS", [lambda analysis: [block]]):
        return [name for name, render in RENDERERS.items() if MARKER in render(analysis)]


class DocumentTest(unittest.TestCase):
    def test_an_added_block_appears_in_text_markdown_and_html(self):
        for block in (
            Heading(MARKER),
            Paragraph(MARKER),
            Paragraph(["Run ", Span(MARKER, "code")]),
            BulletList([MARKER]),
            TABLE,
            Collapsible(TABLE),
            SideBySide([TABLE]),
        ):
            with self.subTest(block=block):
                self.assertEqual(list(RENDERERS), list_outputs_with_marker(block))

    def test_a_restricted_block_appears_only_in_its_views(self):
        for views, expected in (
            (View.DETAIL, ["text", "markdown", "html", "embedded"]),
            (View.HTML, ["html", "embedded"]),
            (View.NOT_EMBEDDED, ["brief", "text", "markdown", "html"]),
        ):
            with self.subTest(views=views):
                self.assertEqual(expected, list_outputs_with_marker(Restricted(views, [Paragraph(MARKER)])))

    def test_a_table_without_rows_is_omitted(self):
        table = Table(MARKER, build_columns("Name"), [])
        for block in (table, Collapsible(table), SideBySide([table])):
            with self.subTest(block=block):
                self.assertEqual([], list_outputs_with_marker(block))

    def test_a_figure_is_drawn_only_for_html(self):
        draw = mock.Mock(return_value=[Plot("<svg></svg>", MARKER)])
        self.assertEqual(["html", "embedded"], list_outputs_with_marker(Figure(draw)))
        self.assertEqual(2, draw.call_count)

    def test_brief_text_omits_the_case_tables(self):
        self.assertIn("Each case", render_text(build_analysis()))
        self.assertNotIn("Each case", render_text(build_analysis(), brief=True))

    def test_only_html_imports_matplotlib_and_jinja2(self):
        script = """
import sys
from rally_plugins.hvbench import report
from tests.unit.report.test_formats import build_analysis
analysis = build_analysis()
for name in ("text", "markdown", "json", "csv", "junit"):
    getattr(report, f"render_{name}")(analysis)
for name in ("text", "markdown", "json", "csv"):
    report.render_effects(next(iter(analysis.effects.values())), name)
print(sorted({"matplotlib", "jinja2"} & sys.modules.keys()))
"""
        process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
        self.assertEqual("[]\n", process.stdout, process.stderr)
