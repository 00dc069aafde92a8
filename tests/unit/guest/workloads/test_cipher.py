import unittest
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.guest import data
from rally_plugins.hvbench.guest.crypto import checks, libcrypto
from rally_plugins.hvbench.guest.workloads import GIB, cipher
from rally_plugins.hvbench.units import format_size, parse_size


def prepare_job(**factors):
    return cipher.prepare(cipher.expand(factors)[0])


class CipherTest(unittest.TestCase):
    @given(st.integers(1, 2**36))
    def test_a_formatted_size_parses_to_the_same_value(self, size_bytes):
        self.assertEqual(size_bytes, parse_size(format_size(size_bytes)))

    def test_every_spelling_of_a_size_is_one_level(self):
        for spellings, level in (
            (("1mib", "1024 kib", 2**20), "1MiB"),
            (("5gb", "5000 mb"), "5GB"),
            (("4,77gib",), "4.77GiB"),
        ):
            self.assertEqual(
                {level}, {cipher.expand(dict(algorithm="aes", size=spelling))[0]["size"] for spelling in spellings}
            )

    def test_work_is_a_share_of_the_stated_size_over_all_threads(self):
        for factors, work in [
            (dict(algorithm="aes", size="1KiB"), 1),
            (dict(algorithm="aes", size="1MiB", threads=2), 0.5),
            (dict(algorithm="rsa", key_bits=256, size=31 * 640), 0.1),
            (dict(algorithm="x25519", threads=3), 3),
        ]:
            job = prepare_job(**factors)
            job.run(3)
            self.assertEqual(work, job.work)

    def test_invalid_combinations_are_rejected_by_name(self):
        for factors, message in [
            (dict(algorithm="x25519", size="1KB"), "x25519 works on one key, so it can have no size"),
            (dict(algorithm="aes", source="file"), "aes-cbc with source file needs a size"),
            (dict(algorithm="rsa", data="text"), "rsa with data text needs a size"),
            (dict(algorithm="rsa", size="5gb"), "rsa takes a size from 1B to 64MiB, not 5GB"),
            (dict(algorithm="aes", size="big"), "'big' is not a size"),
            (dict(algorithm="aes", size=0), "takes a size from"),
            (dict(algorithm="aes", threads=0), "threads must be"),
            (dict(algorithm="aes", data="music"), "unknown kind of data 'music'"),
            (dict(algorithm="aes", vcpus=2), "list of flavors"),
        ]:
            self.assertRaisesRegex(ValueError, message, cipher.expand, factors)

    def test_auto_does_not_fall_back_after_a_failed_self_test(self):
        (case,) = cipher.expand(dict(algorithm="rsa", key_bits=256, operation="encrypt"))
        with (
            mock.patch.object(libcrypto, "bind_rsa_operation", return_value=lambda _: bytes(32)),
            self.assertRaises(checks.SelfTestError),
        ):
            cipher.prepare(case)

    def test_a_step_is_one_buffer_of_the_stated_gib(self):
        job = cipher.prepare(cipher.expand(dict(algorithm="aes", mode="gcm"))[0])
        source, sink = data.get_thread_buffers(0)
        sink[:] = bytes(len(sink))
        job.run(1)
        self.assertEqual(len(source), job.work * GIB)
        self.assertNotEqual(bytes(64), sink[-64:])
