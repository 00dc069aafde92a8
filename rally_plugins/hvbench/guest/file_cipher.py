"""A job that reads a file from the disk, applies a cipher, and writes the result to a second file."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Callable, Iterable, Iterator

from ..units import MIB
from . import data
from .crypto import Stream
from .crypto.cipher_context import CipherContext, RsaStream
from .jobs import Job, Outcome
from .system import scratch_files
from .system.threads import run_concurrently

# Bounds the page cache in use, and the writeback that is pending when another guest's time slot begins.
FLUSH_BYTES = 32 * MIB


@functools.cache
def get_files(thread_index: int) -> tuple[int, int]:
    """Return one thread's input and output descriptors, which all cases share. The files are empty between trials."""
    return scratch_files.create_file(), scratch_files.create_file()


def truncate_files(thread_index: int) -> None:
    """Empty one thread's input and output files."""
    for descriptor in get_files(thread_index):
        os.ftruncate(descriptor, 0)
        os.fsync(descriptor)


def flush_file(descriptor: int) -> None:
    """Write the file to the disk and evict it from the page cache."""
    os.fdatasync(descriptor)
    os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def write_all(descriptor: int, content: memoryview, offset: int) -> None:
    """Write all of `content` at `offset`, continuing after short writes."""
    while content:
        written_bytes = os.pwrite(descriptor, content, offset)
        content, offset = content[written_bytes:], offset + written_bytes


def fill_file(descriptor: int, chunks: Iterable[memoryview], stride: int) -> Iterator[None]:
    """Write `chunks` at intervals of `stride` bytes, yielding after each, then flush and evict the file."""
    for chunk_index, chunk in enumerate(chunks):
        write_all(descriptor, chunk, chunk_index * stride)
        if (chunk_index + 1) % (FLUSH_BYTES // stride) == 0:
            flush_file(descriptor)
        yield
    flush_file(descriptor)


class _FileWorker:
    """One thread's share of the data, with its own cipher stream and pair of files. A step is one chunk."""

    def __init__(self, context: CipherContext, index: int, plaintext_bytes: int, kind: str, decrypt: bool) -> None:
        self.context = context
        self.index = index
        self.plaintext_bytes = context.get_padded_size(plaintext_bytes)
        self.kind = kind
        self.decrypt = decrypt
        self.input, self.output = get_files(index)
        self.chunk_count = -(-self.plaintext_bytes // context.chunk_bytes)
        self.next_chunk = 0
        self.tag = b""
        # RSA reuses this stream: its keys are slow to load, and its blocks share no state.
        self.stream = context.create_stream(not decrypt)
        self.step: Callable[[], object] = bytes

    def get_plaintext(self, chunk_index: int) -> memoryview:
        length = min(self.context.chunk_bytes, self.plaintext_bytes - chunk_index * self.context.chunk_bytes)
        return data.get_chunk(self.kind, self.index * self.chunk_count + chunk_index, length)

    def get_io_sizes(self, plaintext_bytes: int) -> tuple[int, int]:
        """Return the bytes read and the bytes written for `plaintext_bytes`."""
        ciphertext_bytes = self.context.get_output_size(plaintext_bytes)
        return (ciphertext_bytes, plaintext_bytes) if self.decrypt else (plaintext_bytes, ciphertext_bytes)

    def get_aead_stream(self, stream: Stream | RsaStream) -> Stream | None:
        return stream if self.context.cipher.kind == "aead" and not isinstance(stream, RsaStream) else None

    def write_input(self) -> Iterator[None]:
        """Write the input file, which for decryption is valid ciphertext."""
        stream = self.context.create_stream(True)
        stride, _ = self.get_io_sizes(self.context.chunk_bytes)
        input_chunks: Iterator[memoryview] = map(self.get_plaintext, range(self.chunk_count))
        if self.decrypt:
            input_chunks = (self.context.encrypt_chunk(stream, plaintext, self.index) for plaintext in input_chunks)
        yield from fill_file(self.input, input_chunks, stride)
        aead_stream = self.get_aead_stream(stream)
        if self.decrypt and aead_stream:
            self.tag = aead_stream.digest()

    def run(self, steps: int) -> float:
        """Process `steps` chunks and return the seconds spent in the cipher."""
        source, sink = data.get_thread_buffers(self.index)
        in_stride, out_stride = self.get_io_sizes(self.context.chunk_bytes)
        cipher_seconds = 0.0
        for _ in range(steps):
            chunk_index, self.next_chunk = self.next_chunk, (self.next_chunk + 1) % self.chunk_count
            is_last = not self.next_chunk
            if not chunk_index:
                os.ftruncate(self.output, 0)
                if not isinstance(self.stream, RsaStream):
                    self.stream = self.context.create_stream(not self.decrypt)
            if is_last or not chunk_index:
                read_bytes, write_bytes = self.get_io_sizes(len(self.get_plaintext(chunk_index)))
                self.buffers = source[:read_bytes], sink[:write_bytes]
                self.step = self.stream.bind(*self.buffers)
            if os.preadv(self.input, self.buffers[:1], chunk_index * in_stride) != len(self.buffers[0]):
                raise RuntimeError("short read from the input file")
            started = time.monotonic()
            self.step()
            cipher_seconds += time.monotonic() - started
            write_all(self.output, self.buffers[1], chunk_index * out_stride)
            if is_last and self.decrypt:
                aead_stream = self.get_aead_stream(self.stream)
                if aead_stream and not aead_stream.verify_tag(self.tag):
                    raise RuntimeError("the decrypted file failed its check of the tag")
            if is_last or (chunk_index + 1) % (FLUSH_BYTES // in_stride) == 0:
                flush_file(self.output)
                # Only what was read: the rest is read-ahead that would have to be fetched again.
                os.posix_fadvise(self.input, 0, 0 if is_last else (chunk_index + 1) * in_stride, os.POSIX_FADV_DONTNEED)
        return cipher_seconds

    def check_output(self) -> None:
        """Raise RuntimeError if the output has the wrong size or, after decryption, the wrong content."""
        if os.fstat(self.output).st_size != self.get_io_sizes(self.plaintext_bytes)[1]:
            raise RuntimeError("the output file has the wrong size")
        if not self.decrypt:
            return
        for chunk_index in {0, self.chunk_count // 2, self.chunk_count - 1}:
            actual = os.pread(self.output, self.context.chunk_bytes, chunk_index * self.context.chunk_bytes)
            if actual != self.get_plaintext(chunk_index):
                raise RuntimeError("the decrypted file differs from the original")


def create_job(context: CipherContext, size: int, kind: str, decrypt: bool, threads: int, disk_bytes: int) -> Job:
    """Return a job that processes `size` bytes of `kind` data, split evenly over `threads`."""
    workers = [_FileWorker(context, index, -(-size // threads), kind, decrypt) for index in range(threads)]
    scratch_files.require_free_space(disk_bytes)

    def before() -> Iterator[None]:
        for worker in workers:
            truncate_files(worker.index)
            yield from worker.write_input()

    def run(steps: int) -> Outcome:
        started = time.monotonic()
        cipher_seconds = sum(run_concurrently([worker.run for worker in workers], steps)) / threads
        return Outcome({"cipher": cipher_seconds, "io": time.monotonic() - started - cipher_seconds})

    def after() -> None:
        for worker in workers:
            worker.check_output()
            truncate_files(worker.index)

    return Job(run, 1 / workers[0].chunk_count, whole=workers[0].chunk_count, before=before, after=after)
