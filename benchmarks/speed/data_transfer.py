"""File encryption compared with `openssl enc`, and the plaintext transfer compared with a plain socket copy."""

import functools
import os
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator

from benchmarks.speed.ciphers import LEGACY_PROVIDER_ARGUMENTS, SLICE_SECONDS
from benchmarks.speed.rows import Row, compute_median_ratio, measure_interleaved
from rally_plugins.hvbench.guest.agent import SliceTimer
from rally_plugins.hvbench.guest.data import BUFFER_BYTES
from rally_plugins.hvbench.guest.file_cipher import get_files, truncate_files
from rally_plugins.hvbench.guest.system import scratch_files
from rally_plugins.hvbench.guest.workloads import MIB, cipher, transfer

# By `openssl enc`'s name: the case, and a size in MiB that takes about a second.
FILES = {
    "aes-128-cbc": ({"algorithm": "aes", "key_bits": 128}, 512),
    "aes-256-ctr": ({"algorithm": "aes", "key_bits": 256, "mode": "ctr"}, 512),
    "des-cbc": ({"algorithm": "des"}, 64),
    "des-ede3-cbc": ({"algorithm": "3des"}, 32),
    "rc4": ({"algorithm": "arc4", "key_bits": 128}, 256),
    "cast5-cbc": ({"algorithm": "cast128"}, 128),
    "bf-cbc": ({"algorithm": "blowfish", "key_bits": 128}, 128),
}
TRANSFER_BYTES = 1024 * MIB


def _run_setup(timer: SliceTimer) -> None:
    if timer.job.before:
        for _ in timer.job.before():
            pass


def _time_trial(timer: SliceTimer) -> float:
    """Return the time that the agent records for one whole file or transfer."""
    _run_setup(timer)
    results = [timer.run_slice(SLICE_SECONDS)]
    while timer.remaining_steps:
        results.append(timer.run_slice(0.25))
    if timer.job.after:
        timer.job.after()
    return sum(result[2] for result in results) / sum(result[1] for result in results)


def _time_openssl_enc(timer: SliceTimer, name: str, decrypt: bool, flushed: bool) -> float:
    """Time `openssl enc` on the agent's own input file, which is not in the page cache."""
    _run_setup(timer)
    source = get_files(0)[0]
    command = ["openssl", "enc", *LEGACY_PROVIDER_ARGUMENTS, f"-{name}", "-nopad", "-K", "01" * 32, "-iv", "00" * 16]
    if decrypt:
        command.append("-d")
    with tempfile.TemporaryFile(dir=scratch_files.SCRATCH_DIRECTORY) as sink:
        os.lseek(source, 0, os.SEEK_SET)
        started = time.monotonic()
        subprocess.run(command, stdin=source, stdout=sink, stderr=subprocess.DEVNULL, check=True)
        if flushed:
            os.fdatasync(sink.fileno())
        return time.monotonic() - started


def measure_files() -> Iterator[Row]:
    """Compare the encryption and decryption of files with `openssl enc`."""
    for name, (factors, mebibytes) in FILES.items():
        for operation in ("encrypt", "decrypt"):
            (case,) = cipher.expand({**factors, "operation": operation, "source": "file", "size": f"{mebibytes}MiB"})
            timer = SliceTimer(cipher.prepare(case))
            peers = (
                functools.partial(_time_openssl_enc, timer, name, operation == "decrypt", should_flush)
                for should_flush in (True, False)
            )
            agent_seconds, flushed, unflushed = measure_interleaved(5, functools.partial(_time_trial, timer), *peers)
            detail = f"{mebibytes * MIB / statistics.median(agent_seconds) / 1e6:,.0f} MB/s; "
            detail += f"{compute_median_ratio(unflushed, agent_seconds):.2f} if openssl's output stays in memory"
            min_ratio = 1.5 if name.startswith("aes") else 0.95
            yield Row(
                f"file: {name} {operation}",
                "openssl enc",
                compute_median_ratio(flushed, agent_seconds),
                min_ratio,
                detail=detail,
            )
    truncate_files(0)


def _time_socket_copy() -> float:
    buffer = bytearray(os.urandom(BUFFER_BYTES))
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as sender_socket,
    ):
        receiver_socket, remaining_bytes = listener.accept()[0], TRANSFER_BYTES
        pid = os.fork()
        if not pid:
            for _ in range(TRANSFER_BYTES // BUFFER_BYTES):
                sender_socket.sendall(buffer)
            os._exit(0)
        started = time.monotonic()
        with receiver_socket:
            while remaining_bytes:
                remaining_bytes -= receiver_socket.recv_into(buffer, BUFFER_BYTES, socket.MSG_WAITALL)
        seconds = time.monotonic() - started
    os.waitpid(pid, 0)
    return seconds


def measure_plaintext_transfer() -> Iterator[Row]:
    """Compare the plaintext transfer with a plain socket copy."""
    timer = SliceTimer(transfer.prepare(*transfer.expand({"size": f"{TRANSFER_BYTES // MIB}MiB"})))
    agent_seconds, socket_seconds = measure_interleaved(21, functools.partial(_time_trial, timer), _time_socket_copy)
    detail = f"{TRANSFER_BYTES / statistics.median(agent_seconds) / 1e6:,.0f} MB/s"
    yield Row(
        "transfer in the clear",
        "a socket copy",
        compute_median_ratio(socket_seconds, agent_seconds),
        0.9,
        detail=detail,
    )
