import unittest

from Crypto.Util.number import isPrime

from rally_plugins.hvbench.guest.crypto import rsa_keys


class RsaKeysTest(unittest.TestCase):
    def test_rsa_keys_have_their_size_and_real_primes(self):
        for bits in rsa_keys.PRIME_OFFSETS:
            key = rsa_keys.compute_key(bits)
            self.assertEqual(bits, key.n.bit_length())
            self.assertTrue(isPrime(key.p) and isPrime(key.q))
