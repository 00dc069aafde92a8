import unittest

from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.study_loading import load_study

BASE = dict(targets={"a": "zone:one", "b": "zone:two"}, image="debian", flavor="small", cases=[{"algorithm": "des"}])
FIRST_STUDY = {
    "rsa": {64, 256, 1024, 1536, 2048},
    "aes": {128, 192, 256},
    "des": {64},
    "3des": {192},
    "arc4": {24, 32, 48},
    "cast128": {128},
    "blowfish": {64},
    "twofish": {128, 192, 256},
}


class Arguments(unittest.TestCase):
    def test_the_default_levels_are_the_first_studys(self):
        cases = load_study(BASE | {"cases": [{"algorithm": list(FIRST_STUDY)}]}).cases
        expected = {
            (a, bits, op) for a, sizes in FIRST_STUDY.items() for bits in sizes for op in ("encrypt", "decrypt")
        }
        self.assertCountEqual(
            expected, [tuple(c.factors[n] for n in ("algorithm", "key_bits", "operation")) for c in cases]
        )

    def test_spelling_and_repeats_do_not_change_the_cases(self):
        clean = load_study(BASE | {"cases": [{"algorithm": "aes", "key_bits": 128}]})
        typed = load_study(BASE | {"cases": [{"algorithm": [" AES", "aes"], "key_bits": "128", "mode": "CBC"}]})
        self.assertEqual(clean.cases, typed.cases)

    def test_a_target_may_have_its_own_flavor_image_and_network(self):
        own = {"place": "host:h1", "image": "xen-image", "flavor": 2, "network": "private"}
        first, second = load_study(BASE | {"targets": {"a": "flavor:big", "b": own}, "baseline": "b"}).targets
        self.assertEqual(("b", "xen-image", ["2"], "private"), (first.name, first.image, first.flavors, first.network))
        self.assertEqual(("debian", ["big"], ""), (second.image, second.flavors, second.network))

    def test_what_cannot_run_is_refused_by_name(self):
        for change, message in [
            ({"cases": [{"algorithm": "rot13"}]}, "unknown cipher 'rot13'; choose from rsa, aes"),
            ({"cases": [{"algorithm": "des", "key_bits": 128}]}, "des-cbc key_bits 128; choose from 64"),
            ({"cases": [{"algorithm": "twofish", "engine": "libcrypto"}]}, "twofish-cbc engine 'libcrypto'"),
            ({"cases": [{"algorithm": "rsa", "engine": "nettle"}]}, "64-bit rsa engine 'nettle'"),
            ({"cases": [{"algorithm": "arc4", "mode": "gcm"}]}, "arc4 mode 'gcm'"),
            ({"cases": [{"algorithm": "aes", "colour": "red"}]}, "factor 'colour'"),
            ({"cases": [{"algorithm": []}]}, "empty list"),
            ({"cases": [{"workload": "../agent"}]}, "unknown workload"),
            ({"cases": [{name: list(range(100)) for name in "abcdef"}]}, "the limit is 5000"),
            ({"targets": {"a": "zone:one"}}, "two targets"),
            ({"targets": {"a": "zone:one", "b": "rack:4"}}, "'rack:4' is not a place"),
            ({"targets": {"a": "zone:one", "b": "local"}}, "all local or all in the cloud"),
            ({"targets": {"a": "zone:one", "b": {"place": "zone:two", "flavour": "x"}}}, "target b.*flavour"),
            ({"image": None}, "target a has no image"),
            ({"baseline": "c"}, "baseline 'c'"),
            ({"pases": 3}, "pases"),
            ({"hold_seconds": -1}, "hold_seconds"),
        ]:
            with self.subTest(change), self.assertRaisesRegex(InputError, message):
                load_study(BASE | change)
