import unittest

from rally_plugins.hvbench.guest import data
from rally_plugins.hvbench.guest.crypto import checks, get_engine
from tests.unit.guest.helpers import iter_cipher_variants


class SelfTestTest(unittest.TestCase):
    def test_an_incorrect_result_fails_the_self_test_of_every_cipher(self):
        source = data.get_chunk("random")
        for spec, bits in iter_cipher_variants():
            if spec.kind == "rsa":
                continue
            vector = spec.answers[bits]
            corrupted_spec = spec._replace(answers={bits: vector._replace(result=vector.result[::-1])})
            engine = get_engine(spec.list_engines(bits)[0])
            with self.subTest(spec.name), self.assertRaisesRegex(checks.SelfTestError, "known answer"):
                if spec.is_bulk:
                    checks.check_bulk_cipher(engine, corrupted_spec, bits, source)
                else:
                    checks.check_public_key_cipher(engine, corrupted_spec, bits, spec.operations[0])
