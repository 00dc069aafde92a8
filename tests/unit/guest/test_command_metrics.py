import json
import unittest

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.guest.command_metrics import read_metrics
from rally_plugins.hvbench.task_syntax import parse_declarations

WARM_UP = '{"mbit": 900}\n'


def read_value(output, declaration="mbit:higher", selection=""):
    (value,) = read_metrics(output, parse_declarations({"metrics": declaration}), selection).values()
    return value


class ReadMetricsTest(unittest.TestCase):
    def test_log_lines_around_the_json_are_ignored(self):
        for line in (
            "[INFO] ready",
            "{main} ready",
            "[  5]   0.00-1.00 sec",
            "[2027-01-08 12:00:00,1] x",
            "[global]",
            "['fio', '-x']",
        ):
            with self.subTest(line):
                self.assertEqual(90, read_value(f'{line}\n{{"mbit": 90}}\n{line}\n'))

    def test_an_earlier_document_never_replaces_an_unreadable_result(self):
        for result, message in [
            ('{"mbit": 90, "lost": -nan}', "malformed JSON.*-nan"),
            ('{\n  "mbit": 90,\n  "lost": inf\n}', "malformed JSON.*inf"),
            ('{"mb', "malformed JSON"),
            ("{", "malformed JSON"),
            ("{'mbit': 90}", "malformed JSON"),
            ("{mbit: 90}", "malformed JSON"),
            ('[{"mbit": -nan}]', "malformed JSON"),
            ('....{"mbit": 90}', "does not start a line.*90"),
            ('iperf3: {"error": "refused"}', "does not start a line.*refused"),
            ('{"mbit": 90, "error": true}', "reports an error"),
            ('{"mbit": 1%s}' % ("0" * 400), "no number at mbit"),
            ('{"mbit": null}', "no number at mbit, but null"),
            ('{"mbit": 90, "mbit": 900}', "occurs twice"),
            ('{"end": {}, "error": "unable to connect"}', "reports an error: unable to connect"),
            ('{"event": "error", "data": "server is busy"}', "reports an error: server is busy"),
            ('{"mbit": 90, "error": {"message": "interrupted"}}', "reports an error: interrupted"),
        ]:
            for selection in ("all", "last"):
                with self.subTest(result, selection=selection), self.assertRaisesRegex(RuntimeError, message):
                    read_value(WARM_UP + result, selection=selection)
            with self.subTest(result), self.assertRaises(RuntimeError):
                read_value(WARM_UP + result)

    def test_an_earlier_array_never_replaces_an_unreadable_one(self):
        for result in ("[-nan]", "[nan, nan]", "[90] done", "result: [90]"):
            with self.subTest(result), self.assertRaisesRegex(RuntimeError, "malformed or does not start a line"):
                read_value(f"[900]\n{result}", "mbit:higher=0", "last")

    def test_last_ignores_what_precedes_the_result(self):
        output = 'warm-up: {"mbit": 900}\n{"error": "busy"}\n{"mbit": 90}'
        self.assertEqual(90, read_value(output, selection="last"))

    def test_the_last_document_must_have_the_metric(self):
        for selection in ("", "last"):
            with self.assertRaisesRegex(RuntimeError, 'no number at mbit: {"end"'):
                read_value(WARM_UP + '{"end": {}}', selection=selection)

    def test_an_error_count_or_an_empty_error_is_no_failure(self):
        for error in (0, None, "", "none", "No error", "N/A", "0.5%", "±0.5 ms"):
            self.assertEqual(90, read_value(json.dumps({"mbit": 90, "error": error})))

    def test_several_documents_with_the_metric_are_ambiguous(self):
        for separator in ("\n", "", " ", "\n  "):
            with self.assertRaisesRegex(RuntimeError, "2 JSON documents with mbit.*json_documents: all.*: last"):
                read_value(f'{{"mbit": 450}}{separator}{{"mbit": 900}}')

    def test_json_documents_selects_every_sample_or_the_last(self):
        output = '{"event": "start"}\n{"mbit": 100}\n{"mbit": 300}\n'
        self.assertAlmostEqual(150, read_value(output + '{"event": "end"}', "mbit:higher", "all"))
        self.assertAlmostEqual(200, read_value(output, "mbit:lower", "all"))
        self.assertEqual(300, read_value(output, selection="last"))
        self.assertEqual(0, read_value(output + '{"mbit": 0}', "mbit:lower", "all"))

    def test_keys_with_dots_and_spaces_can_be_named(self):
        output = '{"p": {"99.000000": 1, "99.900000": 2}, "a": {"b": 3}, "a.b": 4, "job options": [{">=64": 5}]}'
        for path, expected in [
            ("p.99.000000", 1),
            ('p."99.900000"', 2),
            ("a.b", 3),
            ('"a.b"', 4),
            ('"job options".0.>=64', 5),
        ]:
            self.assertEqual(expected, read_value(output, f"n:lower={path}"))

    @given(st.lists(st.text("ab9. =:", min_size=1), min_size=1, max_size=4), st.floats(1e-9, 1e9), st.booleans())
    def test_a_quoted_path_names_any_nested_key(self, keys, value, is_indented):
        document = value
        for key in reversed(keys):
            document = {key: document}
        path = ".".join(f'"{key}"' for key in keys)
        self.assertEqual(value, read_value(json.dumps(document, indent=2 if is_indented else None), f"n:lower={path}"))
