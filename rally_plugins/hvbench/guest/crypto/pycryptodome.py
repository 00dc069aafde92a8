"""PyCryptodome, if the image has it. It is too large for user data."""

from __future__ import annotations

import contextlib
import functools
import importlib
from collections.abc import Callable, Iterator
from typing import Any

from ..jobs import Unsupported
from . import rsa_keys
from .ciphers import Cipher, TestVector


@functools.cache
def _import_package() -> Any:
    # Debian installs it under the second name. The first may also be the abandoned PyCrypto 2.
    for name in ("Crypto", "Cryptodome"):
        with contextlib.suppress(ImportError):
            package = importlib.import_module(name)
            if package.version_info >= (3,):
                return package
    raise Unsupported("not installed")


def get_version() -> str:
    """Return PyCryptodome's name and version."""
    return f"pycryptodome {_import_package().__version__}"


def _import_module(name: str) -> Any:
    return importlib.import_module(f"{_import_package().__name__}.{name}")


@contextlib.contextmanager
def _translate_setup_errors() -> Iterator[None]:
    """Convert setup errors to Unsupported: older versions lack some ciphers and reject some keys."""
    try:
        yield
    except (ImportError, AttributeError, ValueError) as error:
        raise Unsupported(f"{get_version()}: {error}") from error


class _PyCryptodomeStream:
    def __init__(self, cipher: Cipher, vector: TestVector, encrypt: bool) -> None:
        self.cipher = cipher
        self.vector = vector
        self.method = "encrypt" if encrypt else "decrypt"
        with _translate_setup_errors():
            self.state = self.create_state()
        if vector.associated_data:
            self.state.update(vector.associated_data)

    def create_state(self) -> Any:
        name, key, iv = self.cipher.engines["pycryptodome"], self.vector.key, self.vector.iv
        if self.cipher.kind == "hash":
            return _import_module(f"Hash.{name}").new()
        if self.cipher.kind == "mac":
            return _import_module("Hash.HMAC").new(key, digestmod=_import_module(f"Hash.{name}"))
        algorithm = _import_module(f"Cipher.{name}")
        if not self.cipher.mode:
            return algorithm.new(key=key, **({"nonce": iv} if iv else {}))
        options = {"cbc": {"iv": iv}, "ctr": {"nonce": b"", "initial_value": iv}, "xts": {"tweak": iv}}
        mode = getattr(algorithm, f"MODE_{self.cipher.mode.upper()}")
        return algorithm.new(key, mode, **options.get(self.cipher.mode, {"nonce": iv}))

    def bind(self, source: memoryview, sink: memoryview) -> Callable[[], object]:
        if self.cipher.kind in ("hash", "mac"):
            return functools.partial(self.state.update, source)
        if self.cipher.mode == "xts":
            # An XTS object takes one data unit.
            return lambda: getattr(self.create_state(), self.method)(source, output=sink)
        call = getattr(self.state, self.method)
        if self.cipher.algorithm == "arc4":
            # It has no `output` argument.
            return lambda: sink.__setitem__(slice(None), call(source))
        return functools.partial(call, source, output=sink)

    def digest(self) -> bytes:
        return bytes(self.state.digest())

    def verify_tag(self, tag: bytes) -> bool:
        return _is_verified(self.state.verify, tag)


def _is_verified(verify: Callable[..., None], *arguments: bytes) -> bool:
    try:
        verify(*arguments)
    except ValueError:
        return False
    return True


def create_stream(cipher: Cipher, vector: TestVector, encrypt: bool) -> _PyCryptodomeStream:
    """Implement `Engine.create_stream`."""
    return _PyCryptodomeStream(cipher, vector, encrypt)


def bind_rsa_operation(key_bits: int, name: str) -> Callable[[bytes], bytes]:
    """Implement `Engine.bind_rsa_operation`."""
    with _translate_setup_errors():
        # RSA without padding has no public name; its padded modes call these two.
        call = getattr(_import_module("PublicKey.RSA").construct(rsa_keys.compute_key(key_bits)[:5], False), f"_{name}")
    return lambda data: int(call(int.from_bytes(data, "big"))).to_bytes(len(data), "big")


def bind_curve_operation(cipher: Cipher, key_bits: int, name: str, data: bytes) -> Callable[[], bytes]:
    """Implement `Engine.bind_curve_operation`."""
    vector = cipher.answers[key_bits]
    with _translate_setup_errors():
        if cipher.kind == "exchange":
            exchange = _import_module("Protocol.DH")
            private_key = exchange.import_x25519_private_key(vector.key)
            peer_key = exchange.import_x25519_public_key(data)
            return functools.partial(exchange.key_agreement, static_priv=private_key, static_pub=peer_key, kdf=bytes)
        eddsa = _import_module("Signature.eddsa")
        signer = eddsa.new(eddsa.import_private_key(vector.key), "rfc8032")
    if name == "sign":
        return functools.partial(signer.sign, data)
    return lambda: b"%d" % _is_verified(signer.verify, vector.message, data)
