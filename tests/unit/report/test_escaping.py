import csv
import io
from xml.etree import ElementTree

from tests.calling import CallTest

NAMES = ["=cmd|' /c calc'!a0", "<script>x</script>", "[a](http://b) *c*", "@sum(1)", "\x1b[2j$x^$"]


class EscapingTest(CallTest):
    def setUp(self):
        text = io.StringIO()
        rows = [[t, n, a, 1 + n / 50 + i] for i, t in enumerate(NAMES) for a in NAMES[:2] for n in range(3)]
        csv.writer(text).writerows([["target", "round", "algorithm", "seconds"], *rows])
        path = self.saved(text.getvalue())
        self.commands = [("compare", path), ("effects", path, "--metric=seconds", "--factors=target,algorithm")]

    def render_outputs(self, output_format):
        return [self.said(*command, "--format", output_format) for command in self.commands]

    def test_csv_cells_are_not_formulas(self):
        for output in self.render_outputs("csv"):
            cells = [cell for row in csv.reader(io.StringIO(output)) for cell in row]
            self.assertIn("'" + NAMES[0], cells)
            self.assertEqual([], [cell for cell in cells if cell.startswith(("=", "@", "+"))])

    def test_markup_and_control_characters_are_escaped(self):
        for output_format in ("html", "markdown"):
            for output in self.render_outputs(output_format):
                self.assertIn("&lt;script&gt;", output)
                self.assertNotIn("<script>", output)
        for output in self.render_outputs("markdown") + self.render_outputs("text"):
            self.assertNotIn("\x1b", output)
        self.assertIn(r"\[a\](http:\//b) \*c\*", self.render_outputs("markdown")[0])

    def test_junit_preserves_names_with_markup(self):
        suites = ElementTree.fromstring(self.said(*self.commands[0], "--gate=5%", "--format=junit", status=1))
        self.assertIn(NAMES[1], [suite.get("name") for suite in suites])
