"""The supported ciphers, their names in each engine, and a published test vector for each key size."""

from __future__ import annotations

from typing import NamedTuple

from ..plan import Factors
from .rsa_keys import PRIME_OFFSETS

_OPERATIONS_BY_KIND = {"hash": ("hash",), "mac": ("hash",), "exchange": ("derive",), "signature": ("sign", "verify")}


class TestVector(NamedTuple):
    """The inputs and expected outputs of a known-answer test."""

    key: bytes
    iv: bytes
    """For a signature, the public key."""
    message: bytes
    result: bytes
    tag: bytes = b""
    associated_data: bytes = b""


class Cipher(NamedTuple):
    """An algorithm in one mode of operation."""

    algorithm: str
    mode: str
    kind: str
    """`block`, `stream`, `aead`, `hash`, `mac`, `rsa`, `exchange` or `signature`."""
    engines: dict[str, str]
    """In the order that `engine: auto` tries them. `{bits}` stands for the key size."""
    default_key_bits: tuple[int, ...]
    answers: dict[int, TestVector]
    """The test vectors by key size; 0 where the size is not a choice."""

    @property
    def name(self) -> str:
        """The algorithm with its mode, such as `aes-cbc`."""
        return f"{self.algorithm}-{self.mode}" if self.mode else self.algorithm

    @property
    def is_bulk(self) -> bool:
        """Whether this is a symmetric cipher, a hash or a MAC."""
        return self.kind not in ("rsa", "exchange", "signature")

    @property
    def operations(self) -> tuple[str, ...]:
        """The operations that a case runs by default."""
        return _OPERATIONS_BY_KIND.get(self.kind, ("encrypt", "decrypt"))

    def list_engines(self, key_bits: int) -> list[str]:
        """Return the engines that support `key_bits`, in order of preference."""
        # Nettle's RSA needs a modulus of 12 bytes, and crashes on less.
        if self.kind == "rsa" and key_bits < 96:
            return [name for name in self.engines if name != "nettle"]
        return list(self.engines)

    def format_engine_name(self, engine: str, key: bytes) -> str:
        """Return the name that `engine` has for this cipher with the size of `key`."""
        return self.engines[engine].format(bits=len(key) * (4 if self.mode == "xts" else 8))


def _to_vector(*fields: str | bytes) -> TestVector:
    return TestVector(*(bytes.fromhex(field) if isinstance(field, str) else field for field in fields))


def _map_engines(libcrypto: str, nettle: str, pycryptodome: str) -> dict[str, str]:
    pairs = (("libcrypto", libcrypto), ("nettle", nettle), ("pycryptodome", pycryptodome))
    return {engine: name for engine, name in pairs if name}


# fmt: off
_AES_KEYS = ("2b7e151628aed2a6abf7158809cf4f3c", "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b",
            "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4")
_AES_PLAINTEXT = "6bc1bee22e409f96e93d7e117393172a"

# An algorithm's first row gives its default mode. One ECB block is a CBC vector with an IV of zeros.
CIPHERS = (
    # Expected results come from Python's own integer arithmetic. No padding fits into the study's 64-bit key.
    Cipher("rsa", "", "rsa", _map_engines("RSA", "rsa", "RSA"), (64, 256, 1024, 1536, 2048),
           dict.fromkeys(PRIME_OFFSETS, _to_vector("", "", "", ""))),
    # NIST SP 800-38A, F.2 and F.5
    Cipher("aes", "cbc", "block", _map_engines("AES-{bits}-CBC", "aes{bits}", "AES"), (128, 192, 256), {
        128: _to_vector(_AES_KEYS[0], bytes(range(16)), _AES_PLAINTEXT, "7649abac8119b246cee98e9b12e9197d"),
        192: _to_vector(_AES_KEYS[1], bytes(range(16)), _AES_PLAINTEXT, "4f021db243bc633d7178183a9fa071e8"),
        256: _to_vector(_AES_KEYS[2], bytes(range(16)), _AES_PLAINTEXT, "f58c4c04d6e5f1ba779eabfb5f7bfbd6")}),
    Cipher("aes", "ctr", "block", _map_engines("AES-{bits}-CTR", "aes{bits}", "AES"), (128, 192, 256), {
        128: _to_vector(_AES_KEYS[0], bytes(range(240, 256)), _AES_PLAINTEXT, "874d6191b620e3261bef6864990db6ce"),
        192: _to_vector(_AES_KEYS[1], bytes(range(240, 256)), _AES_PLAINTEXT, "1abc932417521ca24f2b0459fe7e6e0b"),
        256: _to_vector(_AES_KEYS[2], bytes(range(240, 256)), _AES_PLAINTEXT, "601ec313775789a5b7a7f504bbf3d228")}),
    # McGrew and Viega's GCM specification, test cases 2, 8 and 14
    Cipher("aes", "gcm", "aead", _map_engines("AES-{bits}-GCM", "gcm_aes{bits}", "AES"), (128, 192, 256), {
        128: _to_vector(bytes(16), bytes(12), bytes(16), "0388dace60b6a392f328c2b971b2fe78",
                    "ab6e47d42cec13bdf53a67b21257bddf"),
        192: _to_vector(bytes(24), bytes(12), bytes(16), "98e7247c07f0fe411c267e4384b0f600",
                    "2ff58d80033927ab8ef4d4587514f0fb"),
        256: _to_vector(bytes(32), bytes(12), bytes(16), "cea7403d4d606b6e074ec5d3baf39d18",
                    "d0d1c8a799996bf0265b98b5d48ab919")}),
    # IEEE 1619, vector 2 and the start of vector 10. The key size is that of each of the two keys.
    Cipher("aes", "xts", "block", _map_engines("AES-{bits}-XTS", "xts_aes{bits}", "AES"), (128, 256), {
        128: _to_vector("11" * 16 + "22" * 16, "33" * 5 + "00" * 11, "44" * 32,
                    "c454185e6a16936e39334038acef838bfb186fff7480adc4289382ecd6d394f0"),
        256: _to_vector("2718281828459045235360287471352662497757247093699959574966967627"
                    "3141592653589793238462643383279502884197169399375105820974944592", "ff" + "00" * 15,
                    bytes(range(32)), "1c3b3a102f770386e4836c99e370cf9bea00803f5e482357a4ae12d414a3e63b")}),
    # FIPS 81, table C1
    Cipher("des", "cbc", "block", _map_engines("DES-CBC", "des", "DES"), (64,), {
        64: _to_vector("0123456789abcdef", "1234567890abcdef", b"Now is the time ",
                       "e5c7cdde872bf27c43e934008c389c0f")}),
    # NIST SP 800-67, appendix B
    Cipher("3des", "cbc", "block", _map_engines("DES-EDE3-CBC", "des3", "DES3"), (192,), {
        192: _to_vector("0123456789abcdef23456789abcdef01456789abcdef0123", bytes(8), b"The qufc",
                        "a826fd8ce53b855f")}),
    # Wikipedia's RC4 vectors for the study's three sizes; RFC 6229 for the others
    Cipher("arc4", "", "stream", _map_engines("RC4", "arcfour", "ARC4"), (24, 32, 48), {
        24: _to_vector(b"Key", "", b"Plaintext", "bbf316e8d940af0ad3"),
        32: _to_vector(b"Wiki", "", b"pedia", "1021bf0420"),
        40: _to_vector(bytes(range(1, 6)), "", bytes(16), "b2396305f03dc027ccc3524a0a1118a8"),
        48: _to_vector(b"Secret", "", b"Attack at dawn", "45a01f645fc35b383552544b9bf5"),
        128: _to_vector(bytes(range(1, 17)), "", bytes(16), "9ac7cc9a609d1ef7b2932899cde41b97")}),
    # RFC 2144, B.1
    Cipher("cast128", "cbc", "block", _map_engines("CAST5-CBC", "cast128", "CAST"), (128,), {
        128: _to_vector("0123456712345678234567893456789a", bytes(8), "0123456789abcdef", "238b4fe5847e44b2")}),
    # Eric Young's vectors, published by Schneier
    Cipher("blowfish", "cbc", "block", _map_engines("BF-CBC", "blowfish", "Blowfish"), (64,), {
        64: _to_vector("0123456789abcdef", bytes(8), "11" * 8, "61f9c3802281b096"),
        128: _to_vector("0123456789abcdeff0e1d2c3b4a59687", "fedcba9876543210", b"7654321 ", "6b77b4d63006dee6")}),
    # The Twofish authors' tables
    Cipher("twofish", "cbc", "block", _map_engines("", "twofish", ""), (128, 192, 256), {
        128: _to_vector(bytes(16), bytes(16), bytes(16), "9f589f5cf6122c32b6bfec2f2ae8c35a"),
        192: _to_vector(bytes(24), bytes(16), bytes(16), "efa71f788965bd4453f860178fc19101"),
        256: _to_vector(bytes(32), bytes(16), bytes(16), "57ff739d4dc92c1bd7fc01700cc8216f")}),
    # RFC 8439, 2.8.2
    Cipher("chacha20-poly1305", "", "aead", _map_engines("ChaCha20-Poly1305", "chacha_poly1305",
                                                         "ChaCha20_Poly1305"), (256,), {
        256: _to_vector(bytes(range(128, 160)), "070000004041424344454647",
                    b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the future, "
                    b"sunscreen would be it.",
                    "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d63dbea45e8ca9671282fafb69da92728b"
                    "1a71de0a9e060b2905d6a5b67ecd3b3692ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc"
                    "3ff4def08e4b7a9de576d26586cec64b6116", "1ae10b594f09e26a7e902ecbd0600691",
                    "50515253c0c1c2c3c4c5c6c7")}),
    # eSTREAM, set 1, vector 0
    Cipher("salsa20", "", "stream", _map_engines("", "salsa20", "Salsa20"), (128, 256), {
        128: _to_vector("80" + "00" * 15, bytes(8), bytes(16), "4dfa5e481da23ea09a31022050859936"),
        256: _to_vector("80" + "00" * 31, bytes(8), bytes(16), "e3be8fdd8beca2e3ea8ef9475b29a6e7")}),
    # FIPS 180-2, B.1 and C.1
    Cipher("sha256", "", "hash", _map_engines("SHA256", "sha256", "SHA256"), (0,), {
        0: _to_vector("", "", b"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")}),
    Cipher("sha512", "", "hash", _map_engines("SHA512", "sha512", "SHA512"), (0,), {
        0: _to_vector("", "", b"abc", "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
                                  "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f")}),
    # RFC 4231, test case 1
    Cipher("hmac-sha256", "", "mac", _map_engines("SHA256", "hmac_sha256", "SHA256"), (0,), {
        0: _to_vector("0b" * 20, "", b"Hi There", "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7")}),
    # RFC 7748, 6.1
    Cipher("x25519", "", "exchange", _map_engines("X25519", "curve25519", "DH"), (0,), {
        0: _to_vector("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a", "",
                  "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f",
                  "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742")}),
    # RFC 8032, 7.1, test 2
    Cipher("ed25519", "", "signature", _map_engines("ED25519", "ed25519_sha512", "eddsa"), (0,), {
        0: _to_vector("4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
                  "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c", "72",
                  "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
                  "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00")}),
)
# fmt: on


def find_cipher(case: Factors) -> Cipher:
    """Return the cipher of `case`, in the algorithm's default mode if `case` has none."""
    return next(
        cipher
        for cipher in CIPHERS
        if cipher.algorithm == case["algorithm"] and cipher.mode == case.get("mode", cipher.mode)
    )
