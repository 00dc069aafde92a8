"""GNU nettle 3, with hogweed and GMP for public keys. The only engine that has Twofish."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from ..jobs import Unsupported
from . import rsa_keys
from .ciphers import Cipher, TestVector
from .native import chain_calls, get_c_size, load_library, to_c_array

# Larger than any of nettle's contexts, whose sizes are available only in its headers.
_CONTEXT_BYTES = 16384
_VARIABLE_KEY_CIPHERS = ("arcfour", "blowfish", "twofish", "salsa20", "hmac_sha256")


@functools.cache
def _load_nettle(public_key: bool = False) -> ctypes.CDLL:
    if public_key:
        return load_library("libhogweed.so.6", "libhogweed.so.5", "libhogweed.so.4")
    return load_library("libnettle.so.8", "libnettle.so.7", "libnettle.so.6")


def get_version() -> str:
    """Return nettle's name and version."""
    return f"nettle {_load_nettle().nettle_version_major()}.{_load_nettle().nettle_version_minor()}"


def _find_function(*names: str, public_key: bool = False) -> Any:
    """Return the first of `names` that the library exports."""
    for name in names:
        if hasattr(_load_nettle(public_key), f"nettle_{name}"):
            return getattr(_load_nettle(public_key), f"nettle_{name}")
    raise Unsupported(f"{get_version()} has no {names[0]}")


class _NettleStream:
    def __init__(self, cipher: Cipher, vector: TestVector, encrypt: bool) -> None:
        self.cipher = cipher
        self.name = name = cipher.format_engine_name("nettle", vector.key)
        self.direction = "encrypt" if encrypt or cipher.mode == "ctr" else "decrypt"
        self.context = ctypes.create_string_buffer(_CONTEXT_BYTES)
        self.iv = ctypes.create_string_buffer(vector.iv)
        self.block_size = get_c_size(vector.iv)
        self.output = ctypes.create_string_buffer(len(vector.tag or vector.result))
        if cipher.kind == "hash":
            _find_function(f"{name}_init")(self.context)
            return
        length = [get_c_size(vector.key)] if name in _VARIABLE_KEY_CIPHERS else []
        _find_function(f"{name}_set_{self.direction}_key", f"{name}_set_key")(self.context, *length, vector.key)
        if cipher.mode == "gcm":
            _find_function(f"{name}_set_iv")(self.context, get_c_size(vector.iv), vector.iv)
        elif vector.iv and not cipher.mode:
            _find_function(f"{name}_set_nonce")(self.context, vector.iv)
        if vector.associated_data:
            _find_function(f"{name}_update")(self.context, get_c_size(vector.associated_data), vector.associated_data)

    def bind(self, source: memoryview, sink: memoryview) -> Callable[[], object]:
        if self.cipher.kind in ("hash", "mac"):
            return functools.partial(
                _find_function(f"{self.name}_update"), self.context, get_c_size(source), to_c_array(source)
            )
        data = (get_c_size(source), to_c_array(sink), to_c_array(source))
        function_name = f"{self.name}_{self.direction}"
        if self.cipher.mode == "xts":
            return functools.partial(_find_function(f"{function_name}_message"), self.context, self.iv, *data)
        if self.cipher.kind == "block":
            mode = _find_function(f"{self.cipher.mode}_{self.direction}", f"{self.cipher.mode}_crypt")
            return functools.partial(mode, self.context, _find_function(function_name), self.block_size, self.iv, *data)
        return functools.partial(_find_function(function_name, f"{self.name}_crypt"), self.context, *data)

    def digest(self) -> bytes:
        _find_function(f"{self.name}_digest")(self.context, get_c_size(self.output), self.output)
        return self.output.raw

    def verify_tag(self, tag: bytes) -> bool:
        return self.digest() == tag


def create_stream(cipher: Cipher, vector: TestVector, encrypt: bool) -> _NettleStream:
    """Implement `Engine.create_stream`."""
    return _NettleStream(cipher, vector, encrypt)


class _Mpz(ctypes.Structure):
    """GMP's mpz_t."""

    _fields_ = (("allocated", ctypes.c_int), ("size", ctypes.c_int), ("limbs", ctypes.c_void_p))


class _PrivateKey(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("numbers", _Mpz * 6))


def _to_mpz(value: int) -> _Mpz:
    result = _Mpz()
    _load_nettle(True)["__gmpz_init_set_str"](ctypes.byref(result), b"%x" % value, 16)
    return result


def bind_rsa_operation(key_bits: int, name: str) -> Callable[[bytes], bytes]:
    """Implement `Engine.bind_rsa_operation`."""
    key = rsa_keys.compute_key(key_bits)
    value, result, e, n = (ctypes.byref(_to_mpz(number)) for number in (0, 0, key.e, key.n))
    output = ctypes.create_string_buffer(key_bits // 8)
    if name == "encrypt":
        # This is nettle's rsa_encrypt without the padding.
        exponentiate = functools.partial(_load_nettle(True)["__gmpz_powm"], result, value, e, n)
    else:
        private_key = _PrivateKey(len(output), (_Mpz * 6)(*map(_to_mpz, key[2:])))
        exponentiate = functools.partial(
            _find_function("rsa_compute_root", public_key=True), ctypes.byref(private_key), result, value
        )
    import_input = functools.partial(_find_function("mpz_set_str_256_u", public_key=True), value, get_c_size(output))
    export_result = functools.partial(
        _find_function("mpz_get_str_256", public_key=True), get_c_size(output), output, result
    )

    def call(data: bytes) -> bytes:
        import_input(data)
        exponentiate()
        export_result()
        return output.raw

    return call


def bind_curve_operation(cipher: Cipher, key_bits: int, name: str, data: bytes) -> Callable[[], bytes]:
    """Implement `Engine.bind_curve_operation`."""
    vector = cipher.answers[key_bits]
    output = ctypes.create_string_buffer(len(vector.result))
    call = _find_function(f"{cipher.engines['nettle']}_{'mul' if name == 'derive' else name}", public_key=True)
    if name == "verify":
        return lambda: b"%d" % call(vector.iv, get_c_size(vector.message), vector.message, data)
    arguments = (
        (output, vector.key, data) if name == "derive" else (vector.iv, vector.key, get_c_size(data), data, output)
    )
    return chain_calls(functools.partial(call, *arguments), lambda: output.raw)
