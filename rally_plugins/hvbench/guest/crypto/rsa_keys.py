"""Fixed, public RSA keys. Every guest does the same arithmetic, and none spends time on finding primes."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

_EXPONENT = 65537
# How far above each of a key's two prime candidates the next prime lies.
PRIME_OFFSETS = {
    64: (32, 24),
    256: (21, 267),
    512: (57, 250),
    1024: (141, 226),
    1536: (167, 174),
    2048: (210, 752),
    3072: (1168, 290),
    4096: (5485, 979),
}


class PrivateNumbers(NamedTuple):
    """The fields of PKCS #1, in its order."""

    n: int
    e: int
    d: int
    p: int
    q: int
    dp: int
    dq: int
    q_inverse: int


def _compute_prime_candidate(bits: int, index: int) -> int:
    """Return a pseudo-random number of half the key's size, with its top two bits set."""
    random_bytes = hashlib.shake_128(f"hvbench {bits} {index}".encode()).digest(bits // 16)
    return int.from_bytes(random_bytes, "big") | 3 << (bits // 2 - 2)


def compute_key(bits: int) -> PrivateNumbers:
    """Return the fixed key of size `bits`."""
    q, p = sorted(_compute_prime_candidate(bits, index) + offset for index, offset in enumerate(PRIME_OFFSETS[bits]))
    d = pow(_EXPONENT, -1, (p - 1) * (q - 1))
    return PrivateNumbers(p * q, _EXPONENT, d, p, q, d % (p - 1), d % (q - 1), pow(q, -1, p))


def encode_der_element(tag: int, body: bytes) -> bytes:
    """Return the DER element with `tag` and `body`."""
    length = len(body).to_bytes(2 if len(body) > 255 else 1, "big")
    if len(body) >= 128:
        length = bytes([128 + len(length)]) + length
    return bytes([tag]) + length + body


def encode_der_key(key: PrivateNumbers) -> bytes:
    """Return `key` as a DER-encoded PKCS #1 RSAPrivateKey."""
    return encode_der_element(
        0x30, b"".join(encode_der_element(2, n.to_bytes(n.bit_length() // 8 + 1, "big")) for n in (0, *key))
    )
