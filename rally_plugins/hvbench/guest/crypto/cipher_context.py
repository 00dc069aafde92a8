"""A cipher on one engine, applied to data chunk by chunk."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .. import data
from . import Engine, Stream
from .ciphers import Cipher

# Nettle requires whole blocks in all but a message's last call, and the largest block is ChaCha's.
_BLOCK_BYTES = 64
_RSA_BLOCKS_PER_CHUNK = 64


class RsaStream:
    """Applies unpadded RSA block by block.

    A plaintext block is one byte shorter than the key, so that its integer value is below the modulus.
    """

    def __init__(self, process_block: Callable[[bytes], bytes], key_bytes: int, encrypt: bool) -> None:
        self.process_block = process_block
        self.key_bytes = key_bytes
        self.encrypt = encrypt

    def bind(self, source: memoryview, sink: memoryview) -> Callable[[], None]:
        """Return a function that processes `source` into `sink` on each call."""
        process_block = self.process_block
        block_bytes = self.key_bytes - 1 if self.encrypt else self.key_bytes
        offsets = range(0, len(source), block_bytes)

        def step() -> None:
            blocks = bytes(source)
            if self.encrypt:
                output = b"".join([process_block(b"\0" + blocks[offset : offset + block_bytes]) for offset in offsets])
            else:
                output = b"".join([process_block(blocks[offset : offset + block_bytes])[1:] for offset in offsets])
            sink[: len(output)] = output

        return step


class CipherContext(NamedTuple):
    """An engine, a cipher and a key size."""

    engine: Engine
    cipher: Cipher
    key_bits: int

    def create_stream(self, encrypt: bool) -> Stream | RsaStream:
        """Start a message to encrypt or decrypt."""
        if self.cipher.kind == "rsa":
            return RsaStream(
                self.engine.bind_rsa_operation(self.key_bits, "encrypt" if encrypt else "decrypt"),
                self.key_bits // 8,
                encrypt,
            )
        return self.engine.create_stream(self.cipher, self.cipher.answers[self.key_bits], encrypt)

    @property
    def block_bytes(self) -> int:
        """The size of a plaintext block."""
        return self.key_bits // 8 - 1 if self.cipher.kind == "rsa" else _BLOCK_BYTES

    @property
    def chunk_bytes(self) -> int:
        """The plaintext size of one step."""
        return _RSA_BLOCKS_PER_CHUNK * self.block_bytes if self.cipher.kind == "rsa" else data.BUFFER_BYTES

    def get_padded_size(self, plaintext_bytes: int) -> int:
        """Return `plaintext_bytes` rounded up to whole blocks."""
        return -(-plaintext_bytes // self.block_bytes) * self.block_bytes

    def get_output_size(self, plaintext_bytes: int) -> int:
        """Return the ciphertext size for whole blocks of plaintext, or 0 for a hash or MAC."""
        if self.cipher.kind == "rsa":
            return plaintext_bytes + plaintext_bytes // self.block_bytes
        return 0 if self.cipher.kind in ("hash", "mac") else plaintext_bytes

    def encrypt_chunk(self, stream: Stream | RsaStream, plaintext: memoryview, thread_index: int = 0) -> memoryview:
        """Encrypt `plaintext` into the sink buffer of `thread_index`, and return the ciphertext."""
        sink = data.get_thread_buffers(thread_index)[1][: self.get_output_size(len(plaintext))]
        stream.bind(plaintext, sink)()
        return sink
