import json

import msgspec

from rally_plugins.hvbench.results import store
from tests import making
from tests.calling import CallTest, only

FORMAT_1 = making.DATA / "results-format-1.json"


class Released(CallTest):
    def test_format_1_opens_whole(self):
        def holds(written, read):
            if isinstance(written, dict):
                return all(holds(value, read[key]) for key, value in written.items())
            if isinstance(written, list):
                return len(written) <= len(read) and all(map(holds, written, read, strict=False))
            return written == read

        self.assertTrue(
            holds(json.loads(FORMAT_1.read_text()), json.loads(msgspec.json.encode(store.load_results(FORMAT_1))))
        )

    def test_format_1_gives_its_figures(self):
        document = json.loads(self.said("compare", FORMAT_1, "--format=json", status=3))
        self.assertEqual(
            2.883, round(only(document["comparisons"], metric="seconds", scope={"algorithm": "aes"})["ratio"], 3)
        )
