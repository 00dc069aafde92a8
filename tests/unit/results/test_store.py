import json
import unittest
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.results import store
from tests import making

RESULTS = making.results([[making.guest("a", [1, 2]), making.guest("b", [3, 4])]] * 2)


class Store(unittest.TestCase):
    def setUp(self):
        self.path = making.folder(self) / "results.json"
        store.save_results(RESULTS, self.path)

    def test_every_sample_comes_back(self):
        self.assertEqual(RESULTS, store.load_results(self.path))

    def test_a_file_saved_again_by_an_editor_reads_the_same(self):
        self.path.write_text(json.dumps(json.loads(self.path.read_text()), indent=2), "utf-8-sig", newline="\r\n")
        self.assertEqual(RESULTS, store.load_results(self.path))

    def test_unusable_files_are_refused_with_the_cause(self):
        text = self.path.read_text()
        for content, message in [
            ("", "truncated"),
            (text[:-20], "truncated"),
            ("[" * 100_000, "not a usable"),
            (text.replace('"format":1', '"format":2'), "format 2.*upgrade hvbench"),
            (text.replace("1.0,3.0,3.0", "1.0,0,3.0"), r"> 0.*rounds\[0\].guests\[1\]"),
            (text.replace('"case":1', '"case":9'), "case that the run does not list"),
        ]:
            self.path.write_text(content)
            with self.subTest(message), self.assertRaisesRegex(InputError, message):
                store.load_results(self.path)

    def test_damage_gives_a_clear_error_or_a_whole_result(self):
        whole = self.path.read_bytes()

        @given(st.integers(0, len(whole)), st.binary(max_size=3))
        def check(at, noise):
            self.path.write_bytes(whole[:at] + noise + whole[at + 2 :])
            try:
                self.assertEqual(2, len(store.load_results(self.path).rounds))
            except InputError as error:
                self.assertIn(str(self.path), str(error))

        check()

    def test_a_failed_write_leaves_the_last_whole_file(self):
        with mock.patch("os.fsync", side_effect=OSError(28, "No space left")), self.assertRaises(OSError):
            store.save_results(making.results([[making.guest("x", [1])]]), self.path)
        self.assertEqual((RESULTS, [self.path]), (store.load_results(self.path), list(self.path.parent.iterdir())))

    def test_earlier_results_are_set_aside_and_not_overwritten(self):
        spares = [store.save_with_backup(making.results([[making.guest(name, [1])]]), self.path) for name in "xy"]
        self.assertEqual(["results.1.json", "results.2.json"], [spare.name for spare in spares])
        self.assertEqual((RESULTS, "y"), (store.load_results(spares[0]), store.load_results(self.path).run.baseline))

    def test_a_run_given_twice_counts_once(self):
        self.assertEqual([RESULTS], store.merge_results([RESULTS, RESULTS]))
