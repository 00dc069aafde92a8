import os
import unittest
from unittest import mock

from Crypto.Cipher import AES

from rally_plugins.hvbench.guest import workloads
from rally_plugins.hvbench.guest.crypto import ciphers, rsa_keys
from rally_plugins.hvbench.guest.file_cipher import get_files
from rally_plugins.hvbench.guest.system import scratch_files
from rally_plugins.hvbench.guest.workloads import cipher


def prepare_job(**factors):
    return cipher.prepare(cipher.expand(factors)[0])


def read_file(descriptor):
    return os.pread(descriptor, 2**24, 0)


class FileCipherTest(unittest.TestCase):
    def setUp(self):
        try:
            self.input, self.output = get_files(0)
        except workloads.Unsupported as error:
            self.skipTest(str(error))

    def process_file(self, **factors):
        job = prepare_job(source="file", **factors)
        list(job.before())
        self.parts = job.run(job.whole).parts
        self.assertAlmostEqual(1, job.whole * job.work)
        return job

    def test_the_written_file_is_the_ciphertext_of_the_read_one(self):
        job = self.process_file(algorithm="aes", key_bits=128, size="1000KB", data="text")
        vector = ciphers.find_cipher({"algorithm": "aes"}).answers[128]
        self.assertEqual(10**6, len(read_file(self.input)))
        self.assertEqual(
            AES.new(vector.key, AES.MODE_CBC, vector.iv).encrypt(read_file(self.input)), read_file(self.output)
        )
        self.assertTrue(self.parts["io"] > 0 < self.parts["cipher"])
        job.after()
        self.assertEqual(b"", read_file(self.input) + read_file(self.output))

    def test_rsa_works_block_by_block_at_every_key_size(self):
        for bits in (64, 256, 1024, 1536, 2048):
            self.process_file(algorithm="rsa", key_bits=bits, size="20KB")
            key, key_bytes, plaintext = rsa_keys.compute_key(bits), bits // 8, read_file(self.input)
            blocks = (
                int.from_bytes(plaintext[start : start + key_bytes - 1], "big")
                for start in range(0, len(plaintext), key_bytes - 1)
            )
            expected = b"".join(pow(block, key.e, key.n).to_bytes(key_bytes, "big") for block in blocks)
            self.assertEqual(expected, read_file(self.output))

    def test_every_cipher_and_engine_processes_a_file_twice(self):
        for spec in ciphers.CIPHERS:
            bits, size = spec.default_key_bits[len(spec.default_key_bits) // 2], "1100001B" if spec.is_bulk else "17KB"
            if not spec.is_bulk and spec.kind != "rsa":
                continue
            for engine in spec.list_engines(bits):
                factors = dict(algorithm=spec.algorithm, mode=spec.mode, key_bits=bits, operation=spec.operations[-1])
                with self.subTest(spec.name + engine):
                    job = self.process_file(
                        **{k: v for k, v in factors.items() if v}, engine=engine, size=size, threads=2
                    )
                    job.run(job.whole)
                    self.assertEqual(spec.operations == ("hash",), not read_file(self.output))
                    job.after()

    def test_a_corrupted_input_file_fails_the_case(self):
        for mode, message in (("gcm", "check of the tag"), ("ctr", "differs from the original")):
            job = prepare_job(algorithm="aes", mode=mode, operation="decrypt", source="file", size="1MiB")
            list(job.before())
            os.pwrite(self.input, b"spoilt", 100)
            with self.assertRaisesRegex(RuntimeError, message):
                job.run(job.whole)
                job.after()

    def test_insufficient_disk_space_is_reported_with_the_sizes(self):
        small_disk = mock.patch.object(scratch_files, "read_free_bytes", return_value=2**30)
        with small_disk, self.assertRaisesRegex(RuntimeError, "need 2,049 MiB in /var/tmp, and 1,024 MiB are free"):
            prepare_job(algorithm="aes", source="file", size="1GiB")
