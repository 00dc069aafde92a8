"""OpenSSL's libcrypto, 1.1.1 or later, through its EVP interface."""

from __future__ import annotations

import ctypes
import functools
import itertools
import weakref
from collections.abc import Callable
from typing import Any

from ..jobs import Unsupported
from . import rsa_keys
from .ciphers import Cipher, TestVector
from .native import chain_calls, get_c_size, load_library, to_c_array

_GET_TAG, _SET_TAG, _TAG_BYTES = 0x10, 0x11, 16
RSA, _HMAC, RSA_SET_PADDING, _RSA_NO_PADDING = 6, 855, 0x1001, 3


class Pointer(ctypes.c_void_p):
    """An opaque C pointer. ctypes does not convert a subclass result to int, so it can be passed back unchanged."""


@functools.cache
def load_libcrypto() -> ctypes.CDLL:
    """Load libcrypto once, with its legacy provider if it has one."""
    library = load_library("libcrypto.so.3", "libcrypto.so.4", "libcrypto.so.1.1")
    if hasattr(library, "OSSL_PROVIDER_try_load"):
        # DES, RC4, CAST and Blowfish are in the legacy provider. The last argument keeps the default provider.
        library.OSSL_PROVIDER_try_load(None, b"legacy", 1)
    library.OpenSSL_version.restype = library.ERR_reason_error_string.restype = ctypes.c_char_p
    library.ERR_get_error.restype = ctypes.c_ulong
    return library


def get_version() -> str:
    """Return OpenSSL's version string."""
    return str(load_libcrypto().OpenSSL_version(0).decode())


def _pop_error() -> str:
    reason = load_libcrypto().ERR_reason_error_string(ctypes.c_ulong(load_libcrypto().ERR_get_error()))
    load_libcrypto().ERR_clear_error()
    return str(reason.decode()) if reason else "no reason given"


def create_object(name: str, *arguments: Any, free: str = "") -> Pointer:
    """Call the constructor `name` and return its object, which `free` releases when it is garbage-collected."""
    function = load_libcrypto()[name]
    function.restype = Pointer
    result: Pointer = function(*arguments)
    if not result:
        raise Unsupported(f"{name}: {_pop_error()}")
    if free:
        weakref.finalize(result, load_libcrypto()[free], ctypes.c_void_p(result.value))
    return result


def call_setup(name: str, *arguments: Any) -> None:
    """Call the setup function `name`. Raise Unsupported if it fails."""
    if load_libcrypto()[name](*arguments) <= 0:
        raise Unsupported(f"{name}: {_pop_error()}")


def bind_checked(name: str, *arguments: Any) -> Callable[[], None]:
    """Return a function that calls `name` with `arguments`, and raises RuntimeError if it fails."""
    function = load_libcrypto()[name]

    def call() -> None:
        if function(*arguments) != 1:
            raise RuntimeError(f"libcrypto's {name} failed: {_pop_error()}")

    return call


class _CipherStream:
    def __init__(self, cipher: Cipher, vector: TestVector, encrypt: bool) -> None:
        self.context = create_object("EVP_CIPHER_CTX_new", free="EVP_CIPHER_CTX_free")
        self.written = ctypes.byref(ctypes.c_int())
        method = create_object(
            "EVP_get_cipherbyname", cipher.format_engine_name("libcrypto", vector.key).lower().encode()
        )
        call_setup("EVP_CipherInit_ex", self.context, method, None, None, None, encrypt)
        call_setup("EVP_CIPHER_CTX_set_key_length", self.context, len(vector.key))
        call_setup("EVP_CipherInit_ex", self.context, None, None, vector.key, vector.iv or None, encrypt)
        call_setup("EVP_CIPHER_CTX_set_padding", self.context, 0)
        if vector.associated_data:
            call_setup(
                "EVP_CipherUpdate",
                self.context,
                None,
                self.written,
                vector.associated_data,
                len(vector.associated_data),
            )

    def bind(self, source: memoryview, sink: memoryview) -> Callable[[], None]:
        return bind_checked(
            "EVP_CipherUpdate", self.context, to_c_array(sink), self.written, to_c_array(source), len(source)
        )

    def digest(self) -> bytes:
        tag = ctypes.create_string_buffer(_TAG_BYTES)
        bind_checked("EVP_CipherFinal_ex", self.context, tag, self.written)()
        bind_checked("EVP_CIPHER_CTX_ctrl", self.context, _GET_TAG, _TAG_BYTES, tag)()
        return tag.raw

    def verify_tag(self, tag: bytes) -> bool:
        bind_checked("EVP_CIPHER_CTX_ctrl", self.context, _SET_TAG, len(tag), tag)()
        return bool(
            load_libcrypto().EVP_CipherFinal_ex(self.context, ctypes.create_string_buffer(_TAG_BYTES), self.written)
            == 1
        )


class _HashStream:
    def __init__(self, cipher: Cipher, vector: TestVector) -> None:
        self.is_mac = cipher.kind == "mac"
        self.context = create_object("EVP_MD_CTX_new", free="EVP_MD_CTX_free")
        self.output = ctypes.create_string_buffer(len(vector.result))
        method = create_object("EVP_get_digestbyname", cipher.engines["libcrypto"].encode())
        if self.is_mac:
            call_setup(
                "EVP_DigestSignInit", self.context, None, method, None, _load_raw_key("private", _HMAC, vector.key)
            )
        else:
            call_setup("EVP_DigestInit_ex", self.context, method, None)

    def bind(self, source: memoryview, sink: memoryview) -> Callable[[], None]:
        return bind_checked("EVP_DigestUpdate", self.context, to_c_array(source), get_c_size(source))

    def digest(self) -> bytes:
        final = "EVP_DigestSignFinal" if self.is_mac else "EVP_DigestFinal_ex"
        bind_checked(final, self.context, self.output, ctypes.byref(get_c_size(self.output)))()
        return self.output.raw

    def verify_tag(self, tag: bytes) -> bool:
        return self.digest() == tag


def create_stream(cipher: Cipher, vector: TestVector, encrypt: bool) -> _CipherStream | _HashStream:
    """Implement `Engine.create_stream`."""
    return _HashStream(cipher, vector) if cipher.kind in ("hash", "mac") else _CipherStream(cipher, vector, encrypt)


def _load_raw_key(key_part: str, key_type: int, key: bytes) -> Pointer:
    return create_object(f"EVP_PKEY_new_raw_{key_part}_key", key_type, None, key, get_c_size(key), free="EVP_PKEY_free")


def bind_curve_operation(cipher: Cipher, key_bits: int, name: str, data: bytes) -> Callable[[], bytes]:
    """Implement `Engine.bind_curve_operation`."""
    key_type = load_libcrypto().OBJ_sn2nid(cipher.engines["libcrypto"].encode())
    vector = cipher.answers[key_bits]
    key = _load_raw_key("private", key_type, vector.key)
    if cipher.kind == "signature":
        return _bind_signature_operation(key, vector, name, data)
    context = create_key_context(key, name)
    call_setup("EVP_PKEY_derive_set_peer", context, _load_raw_key("public", key_type, data))
    return _bind_with_output(len(vector.result), "EVP_PKEY_derive", context)


def create_key_context(key: Pointer, name: str) -> Pointer:
    """Return an EVP_PKEY_CTX for `key`, initialized for the operation `name`."""
    context = create_object("EVP_PKEY_CTX_new", key, None, free="EVP_PKEY_CTX_free")
    call_setup(f"EVP_PKEY_{name}_init", context)
    return context


def _bind_with_output(size_bytes: int, name: str, context: Pointer, *inputs: Any) -> Callable[[], bytes]:
    output = ctypes.create_string_buffer(size_bytes)
    return chain_calls(
        bind_checked(name, context, output, ctypes.byref(get_c_size(output)), *inputs), lambda: output.raw
    )


def load_rsa_key(key_bits: int) -> Pointer:
    """Return the fixed key of size `key_bits` as an EVP_PKEY."""
    encoded = rsa_keys.encode_der_key(rsa_keys.compute_key(key_bits))
    cursor = ctypes.byref(ctypes.c_char_p(encoded))
    return create_object("d2i_PrivateKey", RSA, None, cursor, ctypes.c_long(len(encoded)), free="EVP_PKEY_free")


def _create_rsa_context(key_bits: int, name: str) -> Pointer:
    context = create_key_context(load_rsa_key(key_bits), name)
    call_setup("EVP_PKEY_CTX_ctrl", context, RSA, -1, RSA_SET_PADDING, _RSA_NO_PADDING, None)
    return context


def create_rsa_loop(key_bits: int, name: str, data: bytes) -> Callable[[int], None]:
    """Return a function that repeats one RSA operation in a C loop, with its arguments converted only once."""
    context = _create_rsa_context(key_bits, name)
    function = load_libcrypto()[f"EVP_PKEY_{name}"]
    output = ctypes.create_string_buffer(len(data))
    buffer_arguments = ctypes.byref(output), ctypes.byref(get_c_size(output)), ctypes.c_char_p.from_param(data)

    def run(steps: int) -> None:
        arguments = ctypes.c_void_p.from_param(context.value), *buffer_arguments, ctypes.c_size_t.from_param(len(data))
        if sum(itertools.starmap(function, itertools.repeat(arguments, steps))) != steps:
            raise RuntimeError(f"libcrypto's EVP_PKEY_{name} failed: {_pop_error()}")

    return run


def bind_rsa_operation(key_bits: int, name: str) -> Callable[[bytes], bytes]:
    """Implement `Engine.bind_rsa_operation`."""
    context = _create_rsa_context(key_bits, name)
    block = ctypes.create_string_buffer(key_bits // 8)
    process_block = _bind_with_output(len(block), f"EVP_PKEY_{name}", context, block, get_c_size(block))

    def call(data: bytes) -> bytes:
        block.raw = data
        return process_block()

    return call


def _bind_signature_operation(key: Pointer, vector: TestVector, name: str, data: bytes) -> Callable[[], bytes]:
    context = create_object("EVP_MD_CTX_new", free="EVP_MD_CTX_free")
    # A context is valid for one signature, so each step reinitializes it.
    init_call = (f"EVP_Digest{name.title()}Init", context, None, None, None, key)
    call_setup(*init_call)
    if name == "sign":
        return chain_calls(
            bind_checked(*init_call),
            _bind_with_output(len(vector.result), "EVP_DigestSign", context, data, get_c_size(data)),
        )
    verify = functools.partial(
        load_libcrypto().EVP_DigestVerify, context, data, get_c_size(data), vector.message, get_c_size(vector.message)
    )
    return chain_calls(bind_checked(*init_call), lambda: b"%d" % (verify() == 1))
