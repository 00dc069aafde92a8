"""`hvbench` in this process, for the commands that only read files."""

import contextlib
import io
import json
import unittest

from rally_plugins.hvbench.cli.main import main
from tests import making

STUDIES = making.DATA / "studies"


class CallTest(unittest.TestCase):
    def said(self, *arguments, status=0):
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(out):
            self.assertEqual(status, main(list(map(str, arguments))), out.getvalue())
        return out.getvalue()

    def document(self, *arguments):
        return json.loads(self.said(*arguments, "--format", "json"))

    def saved(self, text):
        path = making.folder(self) / "table.csv"
        path.write_bytes(text.encode())
        return path


def only(entries, **fields):
    (found,) = (each for each in entries if fields.items() <= each.items())
    return found
