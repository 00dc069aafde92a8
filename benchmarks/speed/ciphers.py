"""The agent in memory, beside `openssl speed`, pycryptodome and itself on one thread."""

import functools
import importlib
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator

from Crypto.PublicKey import RSA

from benchmarks.speed.rows import Row, compute_median_ratio, measure_interleaved
from rally_plugins.hvbench.guest.agent import SliceTimer
from rally_plugins.hvbench.guest.crypto.ciphers import CIPHERS
from rally_plugins.hvbench.guest.data import BUFFER_BYTES
from rally_plugins.hvbench.guest.workloads import GIB, cipher

SLICE_SECONDS = 0.02
REPEATS = 3
# One repeat is accurate to about 3%, so a ratio this close to its target, on either side, gets extra repeats.
NEAR_TARGET_MARGIN, EXTRA_REPEATS = 0.025, 8
LEGACY_PROVIDER_ARGUMENTS = ["-provider", "legacy", "-provider", "default"]
# pycryptodome's module, and the key size that both can take.
FIRST_STUDY_CIPHERS = {
    "aes": ("AES", 128),
    "des": ("DES", 64),
    "3des": ("DES3", 192),
    "arc4": ("ARC4", 48),
    "cast128": ("CAST", 128),
    "blowfish": ("Blowfish", 64),
    "rsa": ("PKCS1_v1_5", 2048),
}


def _create_agent_meter(slices: int = 25, **factors: str | int) -> Callable[[], float]:
    """Return a function that measures bytes or operations per second, in slices as short as a real run's."""
    (case,) = cipher.expand({name: level for name, level in factors.items() if level})
    timer, scale = SliceTimer(cipher.prepare(case)), GIB if cipher.unit(case) == "GiB" else 1

    def measure_rate() -> float:
        results = [timer.run_slice(SLICE_SECONDS) for _ in range(slices)]
        return scale * sum(result[1] for result in results) / sum(result[2] for result in results)

    return measure_rate


def run_openssl_speed(*arguments: str, seconds: int = 1, field: int = -1) -> float:
    """Run `openssl speed` and return the rate in `field` of its result line."""
    command = ["openssl", "speed", *LEGACY_PROVIDER_ARGUMENTS, "-mr", "-elapsed", "-seconds", str(seconds), *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return float(next(line for line in lines if line.startswith("+F")).split(":")[field])


def _iter_bulk_cases() -> Iterator[tuple[dict[str, str | int], list[str]]]:
    """Yield each bulk case with the equivalent arguments of `openssl speed`."""
    for spec in CIPHERS:
        if not spec.is_bulk or "libcrypto" not in spec.engines:
            continue
        # `openssl speed` has one key size for a cipher whose name has none.
        for bits in spec.answers if spec.algorithm == "aes" else [max(spec.answers)]:
            name = spec.format_engine_name("libcrypto", spec.answers[bits].key).lower()
            for operation in spec.operations:
                cipher_arguments = ["-hmac" if spec.kind == "mac" else "-evp", name]
                if operation == "decrypt":
                    cipher_arguments.append("-decrypt")
                factors = {"algorithm": spec.algorithm, "key_bits": bits, "mode": spec.mode, "operation": operation}
                yield factors, ["-bytes", str(BUFFER_BYTES), *cipher_arguments]


def _compare_with_openssl(factors: dict[str, str | int], peer: Callable[[], float], min_ratio: float, unit: str) -> Row:
    meters = _create_agent_meter(**factors, engine="libcrypto"), peer
    agent_rates, peer_rates = measure_interleaved(REPEATS, *meters)
    if abs(compute_median_ratio(agent_rates, peer_rates) - min_ratio) < NEAR_TARGET_MARGIN:
        extra_rates = measure_interleaved(EXTRA_REPEATS, *meters)
        agent_rates, peer_rates = agent_rates + extra_rates[0], peer_rates + extra_rates[1]
    detail = f"{statistics.median(agent_rates) / (1e6 if unit == 'MB/s' else 1):,.0f} {unit}"
    name = " ".join(str(level) for level in factors.values() if level)
    return Row(name, "openssl speed", compute_median_ratio(agent_rates, peer_rates), min_ratio, detail=detail)


def measure_bulk_ciphers() -> Iterator[Row]:
    """Compare each bulk cipher with `openssl speed`."""
    for factors, arguments in _iter_bulk_cases():
        yield _compare_with_openssl(factors, functools.partial(run_openssl_speed, *arguments), 0.95, "MB/s")


def measure_public_key_operations() -> Iterator[Row]:
    """Compare each public-key operation with `openssl speed`."""
    # The peer's name, and which field of its line holds each operation's rate.
    peers = [(f"rsa{bits}", "rsa", bits, {"sign": 3, "encrypt": 4}) for bits in (512, 1024, 2048, 3072, 4096)]
    peers += [("ecdhx25519", "x25519", 0, {"derive": 3}), ("ed25519", "ed25519", 0, {"sign": 4, "verify": 5})]
    for name, algorithm, bits, fields in peers:
        for operation, field in fields.items():
            factors: dict[str, str | int] = {"algorithm": algorithm, "key_bits": bits, "operation": operation}
            yield _compare_with_openssl(
                factors, functools.partial(run_openssl_speed, name, field=field), 0.8, "a second"
            )


def _create_pycryptodome_meter(algorithm: str, operation: str) -> Callable[[], float]:
    name, bits = FIRST_STUDY_CIPHERS[algorithm]
    module = importlib.import_module(f"Crypto.Cipher.{name}")
    if algorithm == "rsa":
        instance, work = module.new(RSA.generate(bits)), 1
        arguments = [b"message"] if operation == "encrypt" else [instance.encrypt(b"message"), None]
    else:
        mode_arguments = [] if algorithm == "arc4" else [module.MODE_CBC]
        instance, work = module.new(os.urandom(bits // 8), *mode_arguments), BUFFER_BYTES
        arguments = [os.urandom(work)]

    def measure_rate() -> float:
        started, steps, step = time.monotonic(), 0, getattr(instance, operation)
        while (seconds := time.monotonic() - started) < 10 * SLICE_SECONDS:
            step(*arguments)
            steps += 1
        return steps * work / seconds

    return measure_rate


def measure_against_pycryptodome() -> Iterator[Row]:
    """Compare the first study's ciphers with a plain pycryptodome loop."""
    ratios = {}
    for algorithm, (_, bits) in FIRST_STUDY_CIPHERS.items():
        for operation in ("encrypt", "decrypt"):
            agent_rates = _create_agent_meter(10, algorithm=algorithm, key_bits=bits, operation=operation)
            ratios[algorithm, operation] = compute_median_ratio(
                *measure_interleaved(5, agent_rates, _create_pycryptodome_meter(algorithm, operation))
            )
    detail = f"from {min(ratios.values()):.2f} to {max(ratios.values()):.1f}"
    yield Row("the first study's ciphers", "pycryptodome", statistics.geometric_mean(ratios.values()), 2, detail=detail)


def measure_thread_scaling() -> Iterator[Row]:
    """Compare two threads with one."""
    for factors in (
        {"algorithm": "aes", "key_bits": 256, "mode": "cbc", "operation": "encrypt"},
        {"algorithm": "aes", "key_bits": 256, "mode": "gcm", "operation": "encrypt"},
        {"algorithm": "3des", "operation": "encrypt"},
        {"algorithm": "rsa", "key_bits": 2048, "operation": "decrypt"},
    ):
        two_thread_rates, one_thread_rates = measure_interleaved(
            21, *(_create_agent_meter(5, **factors, threads=count) for count in (2, 1))
        )
        yield Row(
            f"two threads: {' '.join(map(str, factors.values()))}",
            "one thread",
            compute_median_ratio(two_thread_rates, one_thread_rates),
            1.85,
        )
