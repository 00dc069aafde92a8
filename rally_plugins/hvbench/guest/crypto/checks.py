"""The self-tests that a cipher must pass in this guest before it is timed."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable

from . import Engine, Stream, rsa_keys
from .ciphers import Cipher


class SelfTestError(Exception):
    """A cipher gave an incorrect result."""


def _check(cipher: Cipher, test_name: str, passed: bool) -> None:
    if not passed:
        raise SelfTestError(f"{cipher.name} failed its {test_name}")


def process_bytes(stream: Stream, data: bytes | memoryview) -> bytes:
    """Pass `data` through `stream` and return the output."""
    sink = memoryview(bytearray(len(data)))
    stream.bind(memoryview(bytearray(data)), sink)()
    return bytes(sink)


def check_bulk_cipher(engine: Engine, cipher: Cipher, key_bits: int, data: memoryview) -> None:
    """Check the test vector, then a round trip of `data`: only long inputs reach the SIMD code that is timed."""
    vector = cipher.answers[key_bits]
    create_stream = functools.partial(engine.create_stream, cipher, vector)

    if cipher.kind in ("hash", "mac"):

        def digest(*parts: bytes | memoryview) -> bytes:
            stream = create_stream(True)
            for part in parts:
                process_bytes(stream, part)
            return stream.digest()

        _check(cipher, "known answer", digest(vector.message) == vector.result)
        _check(cipher, "check of a long message", digest(data) == digest(data[:1001], data[1001:]))
        return

    def check_round_trip(plaintext: bytes | memoryview) -> tuple[bytes, bytes]:
        encryption, decryption = create_stream(True), create_stream(False)
        ciphertext = process_bytes(encryption, plaintext)
        _check(cipher, "round trip", ciphertext != plaintext and process_bytes(decryption, ciphertext) == plaintext)
        if cipher.kind != "aead":
            return ciphertext, b""
        tag = encryption.digest()
        forgery = create_stream(False)
        process_bytes(forgery, bytes([ciphertext[0] ^ 1]) + ciphertext[1:])
        _check(cipher, "check of the tag", decryption.verify_tag(tag) and not forgery.verify_tag(tag))
        return ciphertext, tag

    _check(cipher, "known answer", check_round_trip(vector.message) == (vector.result, vector.tag))
    check_round_trip(data)


def get_input_and_result(cipher: Cipher, key_bits: int) -> tuple[bytes, bytes]:
    """Return a public-key operation's input and expected result."""
    if cipher.kind != "rsa":
        return cipher.answers[key_bits][2:4]
    key = rsa_keys.compute_key(key_bits)
    plaintext = b"\0" + random.Random(0).randbytes(key_bits // 8 - 1)
    return plaintext, pow(int.from_bytes(plaintext, "big"), key.e, key.n).to_bytes(key_bits // 8, "big")


def check_public_key_cipher(engine: Engine, cipher: Cipher, key_bits: int, name: str) -> Callable[[], bytes]:
    """Check every operation of `cipher`, and return the one called `name`."""
    plaintext, result = get_input_and_result(cipher, key_bits)
    inverse_vectors = {"decrypt": (result, plaintext), "verify": (result, b"1")}
    functions: dict[str, Callable[[], bytes]] = {}
    for operation in cipher.operations:
        data, expected = inverse_vectors.get(operation, (plaintext, result))
        if cipher.kind == "rsa":
            functions[operation] = functools.partial(engine.bind_rsa_operation(key_bits, operation), data)
        else:
            functions[operation] = engine.bind_curve_operation(cipher, key_bits, operation, data)
        # Twice, because the timed calls reuse the same context.
        _check(cipher, "known answer", functions[operation]() == functions[operation]() == expected)
    if "verify" in functions:
        forgery = bytes([result[0] ^ 1]) + result[1:]
        _check(
            cipher,
            "check of a forged signature",
            engine.bind_curve_operation(cipher, key_bits, "verify", forgery)() == b"0",
        )
    return functions[name]
