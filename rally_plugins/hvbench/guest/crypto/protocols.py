"""The messages of the secure-exchange study. They are a workload, and protect nothing: the keys are public."""

from __future__ import annotations

import functools
import hashlib
import os
from collections.abc import Callable

from ..system.workers import Stopwatch
from . import checks, ciphers, libcrypto
from .keys import RsaKey

_MESSAGE_BYTES, _NONCE_BYTES, _TAG_BYTES, _SECRET_BYTES = 64, 12, 16, 32
_GCM = ciphers.find_cipher({"algorithm": "aes", "mode": "gcm"})
ReplyValidator = Callable[[bytes], None]
"""Raises RuntimeError unless its argument is the reply to the request that it was returned with."""


def _check_reply(is_valid: bool) -> None:
    if not is_valid:
        raise RuntimeError("a reply does not match its request")


def _hash_login(message: bytes) -> bytes:
    return hashlib.sha256(message).digest()[:16]


class PlainProtocol:
    """Unprotected messages for use inside TLS, and the base class of the protocols that protect each message."""

    def seal(self, message: bytes, from_client: bool) -> bytes:
        """Return `message` in its protected form."""
        return message

    def unseal(self, sealed: bytes, from_client: bool) -> bytes:
        """Verify `sealed` and return its message."""
        return sealed

    def build_request(self, stopwatch: Stopwatch) -> tuple[bytes, ReplyValidator]:
        """Return a random request and the validator of its reply."""
        message = os.urandom(_MESSAGE_BYTES)
        return self.seal(message, True), lambda reply: _check_reply(self.unseal(reply, False) == message[::-1])

    def build_reply(self, request: bytes, stopwatch: Stopwatch) -> bytes:
        """Return the reply to `request`, which is its message reversed."""
        return self.seal(self.unseal(request, True)[::-1], False)


class SharedKeyProtocol(PlainProtocol):
    """Protects each message with AES-256-GCM under a pre-shared key."""

    def __init__(self) -> None:
        checks.check_bulk_cipher(libcrypto, _GCM, 256, memoryview(os.urandom(4096)))
        self.parameters = _GCM.answers[256]._replace(key=os.urandom(_SECRET_BYTES))

    def seal(self, message: bytes, from_client: bool) -> bytes:
        """Return a random nonce, the ciphertext of `message`, and the tag."""
        nonce = os.urandom(_NONCE_BYTES)
        stream = libcrypto.create_stream(_GCM, self.parameters._replace(iv=nonce), True)
        return nonce + checks.process_bytes(stream, message) + stream.digest()

    def unseal(self, sealed: bytes, from_client: bool) -> bytes:
        """Decrypt `sealed`. Raise RuntimeError if its tag is invalid."""
        stream = libcrypto.create_stream(_GCM, self.parameters._replace(iv=sealed[:_NONCE_BYTES]), False)
        message = checks.process_bytes(stream, sealed[_NONCE_BYTES:-_TAG_BYTES])
        if not stream.verify_tag(sealed[-_TAG_BYTES:]):
            raise RuntimeError("a message failed the check of its tag")
        return message


@functools.cache
def _get_client_key(bits: int) -> RsaKey:
    return RsaKey.generate(bits)


class _SignedProtocol(PlainProtocol):
    """Encrypts each message with the receiver's RSA key and signs it with the sender's."""

    def __init__(self, bits: int) -> None:
        checks.check_public_key_cipher(libcrypto, ciphers.find_cipher({"algorithm": "rsa"}), bits, "encrypt")
        self.bits = bits
        self.server_key = RsaKey.load_fixed(bits)

    def get_sender_and_receiver(self, from_client: bool) -> tuple[RsaKey, RsaKey]:
        if from_client:
            return _get_client_key(self.bits), self.server_key
        return self.server_key, _get_client_key(self.bits)

    def seal(self, message: bytes, from_client: bool) -> bytes:
        sender, receiver = self.get_sender_and_receiver(from_client)
        ciphertext = receiver.apply_oaep("encrypt", message)
        return ciphertext + sender.sign(ciphertext)

    def unseal(self, sealed: bytes, from_client: bool) -> bytes:
        sender, receiver = self.get_sender_and_receiver(from_client)
        key_bytes = self.bits // 8
        sender.verify(sealed[:key_bytes], sealed[key_bytes:])
        return receiver.apply_oaep("decrypt", sealed[:key_bytes])


class _HandshakeProtocol(_SignedProtocol):
    """The client sends its login under a new key pair, and receives a shared key and a nonce."""

    def build_request(self, stopwatch: Stopwatch) -> tuple[bytes, ReplyValidator]:
        login = os.urandom(_SECRET_BYTES)
        key_bytes = self.bits // 8
        stopwatch()
        client_key = RsaKey.generate(self.bits)
        stopwatch("keygen")
        ciphertext = self.server_key.apply_oaep("encrypt", login)
        stopwatch("encrypt")
        public_der = client_key.export_public()
        signature = client_key.sign(ciphertext + public_der)
        stopwatch("sign")

        def validate_reply(reply: bytes) -> None:
            self.server_key.verify(reply[:key_bytes], reply[key_bytes:])
            stopwatch()
            payload = client_key.apply_oaep("decrypt", reply[:key_bytes])
            session_parameters = _GCM.answers[256]._replace(
                key=payload[:_SECRET_BYTES], iv=payload[_SECRET_BYTES:][:_NONCE_BYTES]
            )
            libcrypto.create_stream(_GCM, session_parameters, True)
            stopwatch("rebuild")
            _check_reply(payload[_SECRET_BYTES + _NONCE_BYTES :] == _hash_login(login))

        return signature + ciphertext + public_der, validate_reply

    def build_reply(self, request: bytes, stopwatch: Stopwatch) -> bytes:
        key_bytes = self.bits // 8
        client_key = RsaKey.load_public(request[2 * key_bytes :])
        stopwatch()
        client_key.verify(request[key_bytes:], request[:key_bytes])
        stopwatch("verify")
        login = self.server_key.apply_oaep("decrypt", request[key_bytes : 2 * key_bytes])
        stopwatch("decrypt")
        ciphertext = client_key.apply_oaep("encrypt", os.urandom(_SECRET_BYTES + _NONCE_BYTES) + _hash_login(login))
        return ciphertext + self.server_key.sign(ciphertext)


def create_protocol(phase: str, cipher: str, bits: int) -> PlainProtocol:
    """Return the protocol for an exchange case's `phase`, `cipher` and key size."""
    if cipher == "aes":
        return SharedKeyProtocol()
    if cipher != "rsa":
        return PlainProtocol()
    if phase == "handshake":
        return _HandshakeProtocol(bits)
    # Generate the key before the fork, so that client and server share it.
    _get_client_key(bits)
    return _SignedProtocol(bits)
