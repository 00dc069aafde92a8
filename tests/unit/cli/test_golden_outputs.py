"""`hvbench compare` gives the keys, numbers and verdicts that the first release gave for the same input."""

import csv
import json
import lzma
import math
from xml.etree import ElementTree

import msgspec

from rally_plugins.hvbench.cli import tasks
from rally_plugins.hvbench.cli.exit_codes import DONE, INCONCLUSIVE, VERDICTS
from rally_plugins.hvbench.results import store
from tests import making
from tests.calling import CallTest

GOLDEN_DIRECTORY = making.DATA / "golden"
# For the directories that hold no results file of their own.
OTHER_ARGUMENTS = {
    "console-logs": [making.DATA / "logs" / "kvm.log", making.DATA / "logs" / "xen.log"],
    "density-2011": ["density-2011"],
    "kvm-vs-xen-2014": ["kvm-vs-xen-2014", "--gate=5%"],
    "lab-gate": [making.DATA / "results-format-1.json"],
}
# Their values are sentences, which may be reworded.
PROSE_KEYS = {"summary", "warnings", "text", "not_measured", "other_differences", "unlike_peers", "not_tested"}


def read_compressed(path):
    return lzma.decompress(path.read_bytes()).decode()


def mask_prose(value, is_prose=False):
    if isinstance(value, dict):
        return {key: mask_prose(member, key in PROSE_KEYS) for key, member in value.items()}
    if isinstance(value, list):
        return [mask_prose(member, is_prose) for member in value]
    return bool(value) if is_prose else value


def parse_cell(text):
    try:
        return float(text)
    except ValueError:
        return text


def parse_junit(text):
    return [
        [element.tag, {name: value for name, value in element.attrib.items() if name != "message"}]
        for element in ElementTree.fromstring(text).iter()
    ]


PARSERS = {
    "json": lambda text: mask_prose(json.loads(text)),
    "csv": lambda text: [[parse_cell(cell) for cell in row] for row in csv.reader(text.splitlines())],
    "junit": parse_junit,
}


def iter_differences(expected, actual, path="$"):
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        for key in expected:
            yield from iter_differences(expected[key], actual[key], f"{path}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from iter_differences(*pair, f"{path}[{index}]")
    elif isinstance(expected, float) and isinstance(actual, float):
        if not math.isclose(expected, actual, rel_tol=1e-9, abs_tol=1e-12):
            yield f"{path}: {actual}, expected {expected}"
    elif expected != actual:
        yield f"{path}: {actual!r:.200}, expected {expected!r:.200}"


class GoldenOutputTest(CallTest):
    def save_results(self, text):
        path = making.folder(self) / "results.json"
        path.write_text(text)
        return path

    def test_every_shipped_task_has_stored_results(self):
        self.assertLessEqual(
            set(tasks.list_shipped_tasks()), {path.parent.name for path in GOLDEN_DIRECTORY.glob("*/results.*")}
        )

    def test_outputs_are_unchanged(self):
        for directory in sorted(GOLDEN_DIRECTORY.iterdir()):
            arguments = OTHER_ARGUMENTS.get(directory.name)
            arguments = arguments or [self.save_results(read_compressed(directory / "results.json.xz"))]
            verdict = json.loads(read_compressed(directory / "output.json.xz"))["verdict"]
            for format_name, parse in PARSERS.items():
                with self.subTest(directory.name, format=format_name):
                    expected = parse(read_compressed(directory / f"output.{format_name}.xz"))
                    exit_code = VERDICTS.get(verdict, DONE)
                    actual = parse(self.said("compare", *arguments, f"--format={format_name}", status=exit_code))
                    self.assertEqual([], list(iter_differences(expected, actual))[:5])

    def test_stored_results_are_written_back_with_the_same_keys_and_values(self):
        for path in GOLDEN_DIRECTORY.glob("*/results.json.xz"):
            with self.subTest(path.parent.name):
                text = read_compressed(path)
                written = json.loads(msgspec.json.encode(store.decode_results(text)))
                self.assertEqual([], list(iter_differences(json.loads(text), written))[:5])

    def test_the_wording_of_a_stored_failure_does_not_change_the_verdict(self):
        baseline = json.loads(read_compressed(GOLDEN_DIRECTORY / "baseline-with-failed-guest" / "results.json.xz"))
        later_run = json.loads(read_compressed(GOLDEN_DIRECTORY / "gate-on-stored-baseline" / "results.json.xz"))
        del later_run["stored"], later_run["run"]["gate"]
        later_run["run"] |= {"recorded": True, "baseline": "after"}
        later_path = self.save_results(json.dumps(later_run))
        for failure, exit_code in [
            ("round 1: an instance on new-2 sent no message", DONE),
            ("round 99: an instance on new-2 sent no message", INCONCLUSIVE),
            ("stack hvbench-1 is left in the cloud", INCONCLUSIVE),
        ]:
            baseline["ending"]["problems"] = [failure]
            with self.subTest(failure):
                self.said("compare", self.save_results(json.dumps(baseline)), later_path, "--gate=5%", status=exit_code)
