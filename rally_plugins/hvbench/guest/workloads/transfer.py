"""A sender streams a memory image, and perhaps a disk image, to a receiver on the guest's loopback."""

from __future__ import annotations

import ctypes
import hmac
import os
import socket
import time
from collections.abc import Iterator

from ...units import format_size, parse_size
from .. import data
from ..crypto import checks, ciphers, libcrypto
from ..crypto.native import get_c_size, to_c_array
from ..data import BUFFER_BYTES
from ..file_cipher import FLUSH_BYTES, fill_file, flush_file, get_files, truncate_files, write_all
from ..plan import Factors
from ..system import scratch_files
from ..system.workers import Stopwatch, WorkerPool
from . import GIB, MIB, Job, Needs, Outcome, require, with_defaults

# The study's three ciphers are authenticated by an HMAC, and the two AEAD ciphers by their own tag.
CIPHERS: dict[str, Factors] = {
    "aes": {"algorithm": "aes", "key_bits": 128},
    "arc4": {"algorithm": "arc4", "key_bits": 128},
    "3des": {"algorithm": "3des", "key_bits": 192},
    "aes-gcm": {"algorithm": "aes", "mode": "gcm", "key_bits": 128},
    "chacha20-poly1305": {"algorithm": "chacha20-poly1305", "key_bits": 256},
}
_TAG_BYTES = 16
_memcmp = ctypes.CDLL(None).memcmp


def expand(cipher_factors: Factors) -> list[Factors]:
    """Return the case, with validated and normalized sizes."""
    case = with_defaults("transfer", cipher_factors, algorithm="none", size="128MiB", disk="none")
    require("transfer algorithm", case["algorithm"], ["none", *CIPHERS])
    size_factors = ("size",) if case["disk"] == "none" else ("size", "disk")
    for name in size_factors:
        size_bytes = parse_size(case[name]) or 0
        if not MIB <= size_bytes <= 16 * GIB:
            raise ValueError(f"a transfer's {name} is from 1MiB to 16GiB, not {case[name]!r}")
        case[name] = format_size(size_bytes)
    return [case]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "transfer"


def _count_chunks(case: Factors, name: str) -> int:
    return -(-(parse_size(case[name]) or 0) // BUFFER_BYTES)


def needs(case: Factors) -> Needs:
    """Return the disk space and the estimated duration. A transfer cannot run in a guest group."""
    memory_bytes, disk_bytes = (_count_chunks(case, name) * BUFFER_BYTES for name in ("size", "disk"))
    return Needs(
        disk_bytes=2 * disk_bytes,
        seconds=(memory_bytes + disk_bytes) / (25e6 if case["algorithm"] == "3des" else 200e6),
        alone=True,
    )


class Endpoint:
    """One end of the connection. A step is one chunk, and the memory image comes first."""

    def __init__(self, case: Factors, is_sender: bool, connection: socket.socket) -> None:
        self.cipher_factors = CIPHERS.get(str(case["algorithm"]))
        self.is_sender = is_sender
        self.connection = connection
        self.memory_chunks = _count_chunks(case, "size")
        self.total_chunks = self.memory_chunks + _count_chunks(case, "disk")
        self.file = -1
        if case["disk"] != "none":
            input_file, output_file = get_files(0)
            self.file = input_file if is_sender else output_file
        source, sink = data.get_thread_buffers(0)
        self.plaintext = source
        self.wire_buffer = sink if self.cipher_factors else source
        self.chunk_index = 0

    def _start_message(self) -> None:
        self.mac = None
        if self.cipher_factors:
            cipher = ciphers.find_cipher(self.cipher_factors)
            vector = cipher.answers[int(self.cipher_factors["key_bits"])]
            self.stream = libcrypto.create_stream(cipher, vector, self.is_sender)
            if self.is_sender:
                self.apply_cipher = self.stream.bind(self.plaintext, self.wire_buffer)
            else:
                self.apply_cipher = self.stream.bind(self.wire_buffer, self.plaintext)
            self.mac = None if cipher.kind == "aead" else hmac.new(b"hvbench", digestmod="sha256")

    def run_steps(self, steps: int) -> dict[str, float]:
        """Send or receive `steps` chunks, and return the CPU seconds by stage."""
        stopwatch = Stopwatch(time.process_time, "sender_" if self.is_sender else "receiver_", "_cpu")
        for _ in range(steps):
            if not self.chunk_index:
                self._start_message()
            offset = (self.chunk_index - self.memory_chunks) * BUFFER_BYTES
            if self.is_sender:
                self._send_chunk(stopwatch, offset)
            else:
                self._receive_chunk(stopwatch, offset)
            self.chunk_index = (self.chunk_index + 1) % self.total_chunks
            if offset >= 0 and not (self.chunk_index and (offset + BUFFER_BYTES) % FLUSH_BYTES):
                flush_file(self.file)
                stopwatch("read" if self.is_sender else "write")
            if self.cipher_factors and not self.chunk_index:
                self._finish_message()
        return stopwatch.parts | {"sender_cpu" if self.is_sender else "receiver_cpu": sum(stopwatch.parts.values())}

    def _send_chunk(self, stopwatch: Stopwatch, offset: int) -> None:
        if offset < 0:
            self.plaintext[:] = data.get_chunk("random", self.chunk_index)
        else:
            os.preadv(self.file, [self.plaintext], offset)
        stopwatch("read")
        if self.cipher_factors:
            self.apply_cipher()
            stopwatch("cipher")
        self._update_mac(stopwatch)
        self.connection.sendall(self.wire_buffer)
        stopwatch("write")

    def _update_mac(self, stopwatch: Stopwatch) -> None:
        if self.mac:
            self.mac.update(self.wire_buffer)
            stopwatch("hmac")

    def _receive_into(self, buffer: memoryview) -> memoryview:
        remaining = buffer
        while remaining:
            length = self.connection.recv_into(remaining, len(remaining), socket.MSG_WAITALL)
            if not length:
                raise RuntimeError("the sender closed the connection")
            remaining = remaining[length:]
        return buffer

    def _receive_chunk(self, stopwatch: Stopwatch, offset: int) -> None:
        self._receive_into(self.wire_buffer)
        stopwatch("read")
        self._update_mac(stopwatch)
        if self.cipher_factors:
            self.apply_cipher()
            stopwatch("cipher")
        if offset < 0:
            data.get_thread_buffers(1)[0][:] = self.plaintext
        else:
            write_all(self.file, self.plaintext, offset)
        stopwatch("write")
        if _memcmp(
            to_c_array(self.plaintext),
            to_c_array(data.get_chunk("random", self.chunk_index)),
            get_c_size(self.plaintext),
        ):
            raise RuntimeError("the received data differs from the sent data")
        stopwatch()

    def _finish_message(self) -> None:
        if self.is_sender:
            self.connection.sendall((self.mac or self.stream).digest()[:_TAG_BYTES])
            return
        tag = bytes(self._receive_into(memoryview(bytearray(_TAG_BYTES))))
        if not (self.mac.digest()[:_TAG_BYTES] == tag if self.mac else self.stream.verify_tag(tag)):
            raise RuntimeError("the transfer failed the check of its tag")


def prepare(case: Factors) -> Job:
    """Self-test the cipher, and return a job that transfers one chunk per step."""
    cipher_factors = CIPHERS.get(str(case["algorithm"]))
    if cipher_factors:
        checks.check_bulk_cipher(
            libcrypto, ciphers.find_cipher(cipher_factors), int(cipher_factors["key_bits"]), data.get_chunk("random")
        )
    scratch_files.require_free_space(needs(case).disk_bytes)
    memory_chunks = _count_chunks(case, "size")
    disk_chunks = _count_chunks(case, "disk")
    pool = WorkerPool()

    def before() -> Iterator[None]:
        if disk_chunks:
            chunks = (data.get_chunk("random", memory_chunks + chunk_index) for chunk_index in range(disk_chunks))
            yield from fill_file(get_files(0)[0], chunks, BUFFER_BYTES)
        listener = socket.create_server(("127.0.0.1", 0))
        with listener, socket.create_connection(listener.getsockname()) as sender_socket:
            sender_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with listener.accept()[0] as receiver_socket:
                pool.start_worker(Endpoint(case, True, sender_socket).run_steps)
                pool.start_worker(Endpoint(case, False, receiver_socket).run_steps)
        pool.run(0)

    def after() -> None:
        pool.terminate()
        if disk_chunks:
            truncate_files(0)

    return Job(
        lambda steps: Outcome(pool.run(steps)),
        work=1 / (memory_chunks + disk_chunks),
        facts={"engine libcrypto": libcrypto.get_version()},
        children=pool.pids,
        whole=memory_chunks + disk_chunks,
        before=before,
        after=after,
    )
