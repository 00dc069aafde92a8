"""Ciphers, hashes and public-key operations, on data in memory or in a file."""

from __future__ import annotations

from collections.abc import Callable

from ...units import format_size, parse_size
from .. import data
from ..crypto import checks, get_engine, libcrypto
from ..crypto.cipher_context import CipherContext
from ..crypto.ciphers import CIPHERS, Cipher, find_cipher
from ..file_cipher import create_job
from ..plan import Factors
from ..system.threads import run_concurrently
from . import GIB, MIB, Job, Needs, Unsupported, calling, method, require

_CIPHER_FACTORS = ("algorithm", "key_bits", "mode", "operation", "engine")
_DATA_FACTORS = ("source", "size", "data")
_FACTORS = (*_CIPHER_FACTORS, "threads", *_DATA_FACTORS)
_MAX_THREADS = 64
# With smaller RSA keys, an operation is so quick that a loop in Python would show in its time.
_SLOW_KEY_BITS = 2048
# One GCM message holds under 64 GiB. RSA decrypts about 400 KB a second.
_MAX_BYTES, _MAX_RSA_BYTES = 32 * GIB, 64 * MIB
# For scheduling only: the approximate throughput on a file.
_FILE_BYTES_PER_SECOND, _RSA_BYTES_PER_SECOND = 50e6, 300e3
# Cases that differ only in engine, size or threads share a ciphertext.
_CIPHERTEXT_CACHE: dict[tuple[str, int, str], memoryview] = {}


def _parse_load_factors(cipher: Cipher, factors: Factors) -> Factors:
    """Validate and return the thread and data factors that the task sets."""
    load_factors = {name: factors[name] for name in ("threads", *_DATA_FACTORS) if name in factors}
    if load_factors.get("threads", 1) not in range(1, _MAX_THREADS + 1):
        raise ValueError(f"threads must be from 1 to {_MAX_THREADS}, not {load_factors['threads']!r}")
    require("source", load_factors.get("source", "memory"), ("memory", "file"))
    require("kind of data", load_factors.get("data", "random"), data.KINDS)
    for name in _DATA_FACTORS:
        if name not in load_factors:
            continue
        if not cipher.is_bulk and cipher.kind != "rsa":
            raise ValueError(f"{cipher.name} works on one key, so it can have no {name}")
        if "size" not in load_factors and (cipher.kind == "rsa" or load_factors[name] == "file"):
            raise ValueError(f"{cipher.name} with {name} {load_factors[name]} needs a size, such as 1MiB")
    if "size" in load_factors:
        size_bytes = parse_size(load_factors["size"])
        max_bytes = _MAX_BYTES if cipher.is_bulk else _MAX_RSA_BYTES
        if size_bytes is None:
            raise ValueError(f"{load_factors['size']!r} is not a size; write it like 1KB, 800MiB or 4.77GiB")
        if not 0 < size_bytes <= max_bytes:
            raise ValueError(
                f"{cipher.name} takes a size from 1B to {format_size(max_bytes)}, not {format_size(size_bytes)}"
            )
        load_factors["size"] = format_size(size_bytes)
    return load_factors


def expand(factors: Factors) -> list[Factors]:
    """Return a case for each key size and operation that `factors` selects."""
    for name in factors:
        if name in ("vcpus", "ram"):
            raise ValueError(f"{name} comes from the flavor; give the task a list of flavors")
        require("cipher factor", name, _FACTORS)
    if "algorithm" not in factors:
        raise ValueError("a cipher case needs an algorithm")
    algorithm = factors["algorithm"]
    require("cipher", algorithm, dict.fromkeys(cipher.algorithm for cipher in CIPHERS))
    if "mode" in factors:
        modes = [cipher.mode for cipher in CIPHERS if cipher.algorithm == algorithm and cipher.mode]
        require(f"{algorithm} mode", factors["mode"], modes)
    cipher = find_cipher(factors)
    engine = factors.get("engine", "auto")
    load_factors = _parse_load_factors(cipher, factors)

    def select_levels(name: str, known: tuple[str | int, ...], default: tuple[str | int, ...]) -> tuple[str | int, ...]:
        if name not in factors:
            return default
        require(f"{cipher.name} {name}", factors[name], known)
        return (factors[name],)

    known_operations = cipher.operations
    if cipher.kind == "rsa" and "size" not in load_factors:
        known_operations += ("sign",)
    cases = []
    for key_bits in select_levels("key_bits", tuple(filter(None, cipher.answers)), cipher.default_key_bits):
        sized_name = f"{key_bits}-bit {cipher.name}" if key_bits else cipher.name
        require(f"{sized_name} engine", engine, ["auto", *cipher.list_engines(int(key_bits))])
        for operation in select_levels("operation", known_operations, cipher.operations):
            values = (algorithm, key_bits, cipher.mode, operation, engine)
            cases.append({name: value for name, value in zip(_CIPHER_FACTORS, values) if value} | load_factors)
    return cases


def unit(case: Factors) -> str:
    """Return the unit of work, which depends on the cipher, `size` and `source`."""
    if "size" in case:
        return "file" if case.get("source") == "file" else "message"
    return "GiB" if find_cipher(case).is_bulk else "operation"


def needs(case: Factors) -> Needs:
    """Return the disk space and the estimated duration of a case on a file."""
    if unit(case) != "file":
        return Needs()
    size = parse_size(case["size"]) or 0
    is_bulk = find_cipher(case).is_bulk
    # RSA with the smallest key writes 8 bytes for 7.
    disk_bytes = 2 * size + (0 if is_bulk else size // 7) + MIB
    return Needs(
        alone=True, disk_bytes=disk_bytes, seconds=size / (_FILE_BYTES_PER_SECOND if is_bulk else _RSA_BYTES_PER_SECOND)
    )


def prepare(case: Factors) -> Job:
    """Self-test the cipher on the first engine that supports it, and return its job."""
    cipher = find_cipher(case)
    if cipher.kind == "rsa" and case["operation"] == "sign":
        # Without padding, both are the private key's operation.
        case = case | {"operation": "decrypt"}
    key_bits = int(case.get("key_bits", 0))
    reasons = []
    engine_names = cipher.list_engines(key_bits) if case["engine"] == "auto" else [str(case["engine"])]
    for name in engine_names:
        # Support is probed by use: a library may list a cipher and still reject it.
        try:
            context = CipherContext(get_engine(name), cipher, key_bits)
            if cipher.is_bulk:
                checks.check_bulk_cipher(*context, data.get_chunk("random"))
            else:
                checks.check_public_key_cipher(*context, str(case["operation"]))
        except Unsupported as error:
            reasons.append(f"{name}: {error}")
        else:
            job = _create_job(context, case)
            facts = {f"engine {name}": context.engine.get_version()}
            if int(case.get("threads", 1)) > 1:
                facts |= method("threads", 2)
            return job._replace(resolved={"engine": name}, facts=job.facts | facts)
    raise Unsupported("; ".join(reasons))


def _create_job(context: CipherContext, case: Factors) -> Job:
    threads = int(case.get("threads", 1))
    size = parse_size(case.get("size")) or GIB
    kind = str(case.get("data", "random"))
    operation = str(case["operation"])
    if unit(case) == "file":
        return create_job(context, size, kind, operation == "decrypt", threads, needs(case).disk_bytes)
    facts = {}
    work = 1.0
    if unit(case) == "operation" and context.engine is libcrypto and 0 < context.key_bits < _SLOW_KEY_BITS:
        plaintext, ciphertext = checks.get_input_and_result(context.cipher, context.key_bits)
        block = ciphertext if operation == "decrypt" else plaintext
        facts = method("rsa", 2)
        loops = [libcrypto.create_rsa_loop(context.key_bits, operation, block) for _ in range(threads)]
    elif unit(case) == "operation":
        loops = [calling(checks.check_public_key_cipher(*context, operation)) for _ in range(threads)]
    else:
        length = min(context.get_padded_size(size), context.chunk_bytes)
        source = _get_ciphertext(context, kind, length) if operation == "decrypt" else data.get_chunk(kind, 0, length)
        loops = [_create_memory_loop(context, source, operation != "decrypt", index) for index in range(threads)]
        work = length / context.get_padded_size(size)

    def run(steps: int) -> None:
        run_concurrently(loops, steps)

    return Job(run, work * threads, facts=facts)


def _get_ciphertext(context: CipherContext, kind: str, length: int) -> memoryview:
    key = context.cipher.name, context.key_bits, kind
    if key not in _CIPHERTEXT_CACHE:
        _CIPHERTEXT_CACHE[key] = data.copy_aligned(
            context.encrypt_chunk(context.create_stream(True), data.get_chunk(kind, 0, context.chunk_bytes))
        )
    return _CIPHERTEXT_CACHE[key][: context.get_output_size(length)]


def _create_memory_loop(
    context: CipherContext, source: memoryview, encrypt: bool, thread_index: int
) -> Callable[[int], None]:
    sink = data.get_thread_buffers(thread_index)[1][: len(source) if context.cipher.is_bulk else None]

    def bind_new_stream() -> Callable[[], object]:
        return context.create_stream(encrypt).bind(source, sink)

    if context.cipher.kind == "aead":
        # One message holds 64 GiB at most, which a fast guest exceeds in seconds.
        return lambda steps: calling(bind_new_stream())(steps)
    return calling(bind_new_stream())
