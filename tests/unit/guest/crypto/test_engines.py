import unittest

from rally_plugins.hvbench.guest import data
from rally_plugins.hvbench.guest.crypto import checks, ciphers, get_engine, libcrypto
from rally_plugins.hvbench.guest.workloads import cipher
from tests.unit.guest.helpers import iter_cipher_variants


class EnginesTest(unittest.TestCase):
    def test_every_engine_passes_every_test_vector_and_runs(self):
        for spec, bits in iter_cipher_variants():
            for engine in spec.list_engines(bits):
                factors = dict(algorithm=spec.algorithm, mode=spec.mode, key_bits=bits, engine=engine)
                for case in cipher.expand({name: level for name, level in factors.items() if level}):
                    with self.subTest(case):
                        job = cipher.prepare(case)
                        job.run(2)
                        self.assertEqual({"engine": engine}, job.resolved)
                        self.assertRegex(job.facts[f"engine {engine}"], r"\d\.\d")

    def test_engines_agree_on_a_long_message(self):
        source = data.get_chunk("random")
        for spec, bits in iter_cipher_variants():
            if spec.is_bulk:
                outputs = set()
                for name in spec.engines:
                    stream = get_engine(name).create_stream(spec, spec.answers[bits], True)
                    ciphertext = checks.process_bytes(stream, source)
                    outputs.add(ciphertext + (stream.digest() if spec.kind in ("aead", "hash", "mac") else b""))
                self.assertEqual(1, len(outputs), (spec.name, bits))

    def test_legacy_and_current_ciphers_both_run_on_libcrypto(self):
        for algorithm in ("des", "blowfish", "cast128", "arc4", "aes"):
            job = cipher.prepare(cipher.expand({"algorithm": algorithm})[0])
            self.assertEqual("libcrypto", job.resolved["engine"])

    def test_a_failing_timed_call_raises(self):
        spec = ciphers.find_cipher({"algorithm": "aes", "mode": "xts"})
        too_short = memoryview(bytearray(8))
        with self.assertRaisesRegex(RuntimeError, "EVP_CipherUpdate failed"):
            libcrypto.create_stream(spec, spec.answers[128], True).bind(too_short, too_short)()
