"""Padded RSA on libcrypto: key generation, OAEP, signatures, and a certificate."""

from __future__ import annotations

import base64
import ctypes
import weakref

from . import libcrypto, rsa_keys
from .libcrypto import (
    RSA,
    RSA_SET_PADDING,
    Pointer,
    bind_checked,
    call_setup,
    create_key_context,
    create_object,
    load_libcrypto,
)
from .native import get_c_size
from .rsa_keys import encode_der_element

_SET_KEYGEN_BITS, _OAEP = 0x1003, 4
_MAX_OUTPUT_BYTES = 1024
_SHA256_WITH_RSA = bytes.fromhex("300d06092a864886f70d01010b0500")
_COMMON_NAME = bytes.fromhex("0603550403")


class RsaKey:
    """An RSA key pair or public key, held as an EVP_PKEY."""

    def __init__(self, pointer: Pointer) -> None:
        self.pointer = pointer

    @classmethod
    def load_fixed(cls, bits: int) -> RsaKey:
        """Return the fixed, publicly known key pair of size `bits`."""
        return cls(libcrypto.load_rsa_key(bits))

    @classmethod
    def generate(cls, bits: int) -> RsaKey:
        """Generate a key pair of size `bits`."""
        context = create_object("EVP_PKEY_CTX_new_id", RSA, None, free="EVP_PKEY_CTX_free")
        pointer = Pointer()
        call_setup("EVP_PKEY_keygen_init", context)
        call_setup("EVP_PKEY_CTX_ctrl", context, RSA, -1, _SET_KEYGEN_BITS, bits, None)
        call_setup("EVP_PKEY_keygen", context, ctypes.byref(pointer))
        weakref.finalize(pointer, load_libcrypto().EVP_PKEY_free, ctypes.c_void_p(pointer.value))
        return cls(pointer)

    @classmethod
    def load_public(cls, der: bytes) -> RsaKey:
        """Load a public key from its DER encoding."""
        return cls(
            create_object(
                "d2i_PUBKEY", None, ctypes.byref(ctypes.c_char_p(der)), ctypes.c_long(len(der)), free="EVP_PKEY_free"
            )
        )

    def export_public(self) -> bytes:
        """Return the DER encoding of the public key."""
        output = ctypes.create_string_buffer(_MAX_OUTPUT_BYTES)
        length = load_libcrypto().i2d_PUBKEY(self.pointer, ctypes.byref(ctypes.c_void_p(ctypes.addressof(output))))
        return output.raw[:length]

    def _call_with_output(self, name: str, context: Pointer, data: bytes) -> bytes:
        output = ctypes.create_string_buffer(_MAX_OUTPUT_BYTES)
        length = get_c_size(output)
        bind_checked(name, context, output, ctypes.byref(length), data, get_c_size(data))()
        return output.raw[: length.value]

    def apply_oaep(self, operation: str, data: bytes) -> bytes:
        """Apply `operation`, which is `encrypt` or `decrypt`, to `data` with OAEP padding."""
        context = create_key_context(self.pointer, operation)
        call_setup("EVP_PKEY_CTX_ctrl", context, RSA, -1, RSA_SET_PADDING, _OAEP, None)
        return self._call_with_output(f"EVP_PKEY_{operation}", context, data)

    def _create_digest_context(self, name: str) -> Pointer:
        context = create_object("EVP_MD_CTX_new", free="EVP_MD_CTX_free")
        call_setup(f"EVP_Digest{name}Init", context, None, create_object("EVP_sha256"), None, self.pointer)
        return context

    def sign(self, data: bytes) -> bytes:
        """Return the SHA-256 signature of `data`."""
        return self._call_with_output("EVP_DigestSign", self._create_digest_context("Sign"), data)

    def verify(self, data: bytes, signature: bytes) -> None:
        """Raise RuntimeError unless `signature` is valid for `data`."""
        if (
            load_libcrypto().EVP_DigestVerify(
                self._create_digest_context("Verify"), signature, get_c_size(signature), data, get_c_size(data)
            )
            != 1
        ):
            load_libcrypto().ERR_clear_error()
            raise RuntimeError("a message has an invalid signature")


def _encode_pem(kind: str, der: bytes) -> str:
    return f"-----BEGIN {kind}-----\n{base64.encodebytes(der).decode()}-----END {kind}-----\n"


def create_self_signed_certificate(bits: int) -> tuple[str, str]:
    """Return a certificate that is valid at any guest clock time, and its publicly known key, as PEM."""
    key = RsaKey.load_fixed(bits)
    name = encode_der_element(
        0x30, encode_der_element(0x31, encode_der_element(0x30, _COMMON_NAME + encode_der_element(12, b"localhost")))
    )
    validity = encode_der_element(
        0x30, encode_der_element(23, b"700101000000Z") + encode_der_element(24, b"99991231235959Z")
    )
    body = encode_der_element(
        0x30, encode_der_element(2, b"\1") + _SHA256_WITH_RSA + name + validity + name + key.export_public()
    )
    certificate = encode_der_element(0x30, body + _SHA256_WITH_RSA + encode_der_element(3, b"\0" + key.sign(body)))
    return _encode_pem("CERTIFICATE", certificate), _encode_pem(
        "RSA PRIVATE KEY", rsa_keys.encode_der_key(rsa_keys.compute_key(bits))
    )
