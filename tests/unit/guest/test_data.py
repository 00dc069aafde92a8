import unittest
import zlib

from rally_plugins.hvbench.guest import data


class DataTest(unittest.TestCase):
    def test_the_kinds_differ_in_compressibility(self):
        compression_ratios = {
            kind: len(zlib.compress(data.get_chunk(kind, 7))) / data.BUFFER_BYTES for kind in data.KINDS
        }
        self.assertTrue(
            compression_ratios["zeros"]
            < 0.01
            < 0.2
            < compression_ratios["text"]
            < compression_ratios["picture"]
            < 0.95
            < compression_ratios["random"],
            compression_ratios,
        )
        self.assertRegex(bytes(data.get_chunk("text")), rb"^[a-z ]{262144}$")
