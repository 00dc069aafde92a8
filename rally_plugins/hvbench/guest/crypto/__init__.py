"""The guest's own crypto libraries behind one interface. No cipher is implemented here."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from . import libcrypto, nettle, pycryptodome
from .ciphers import Cipher, TestVector


class Stream(Protocol):
    """The state of a cipher or hash for one message."""

    def bind(self, source: memoryview, sink: memoryview) -> Callable[[], object]:
        """Return a function that processes `source` on each call. A cipher writes as many bytes to `sink`."""

    def digest(self) -> bytes:
        """Finalize a hash or an authenticated encryption, and return the digest or tag."""

    def verify_tag(self, tag: bytes) -> bool:
        """Finalize an authenticated decryption, and return whether `tag` is valid."""


class Engine(Protocol):
    """A crypto library. Its functions raise Unsupported for a cipher that this build lacks or disables."""

    def get_version(self) -> str:
        """Return the library's name and version."""

    def create_stream(self, cipher: Cipher, vector: TestVector, encrypt: bool) -> Stream:
        """Start a message with the key, IV and associated data of `vector`."""

    def bind_curve_operation(self, cipher: Cipher, key_bits: int, name: str, data: bytes) -> Callable[[], bytes]:
        """Return the elliptic-curve operation `name` on `data`. `verify` takes a signature and returns b"1" or b"0"."""

    def bind_rsa_operation(self, key_bits: int, name: str) -> Callable[[bytes], bytes]:
        """Return a function that encrypts or decrypts one key-sized block, without padding."""


def get_engine(name: str) -> Engine:
    """Return the engine called `name`."""
    engines: dict[str, Engine] = {"libcrypto": libcrypto, "nettle": nettle, "pycryptodome": pycryptodome}
    return engines[name]
