"""Keeps two runs from writing to one output path."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError


def _acquire_lock(lock_path: Path) -> int:
    """Return a locked descriptor of `lock_path`. Raise BlockingIOError if another holds the lock."""
    while True:
        with contextlib.ExitStack() as cleanup:
            descriptor = os.open(lock_path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            cleanup.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The previous holder may have unlinked the file between the open and the flock.
            if lock_path.exists() and os.path.samestat(os.fstat(descriptor), lock_path.stat()):
                cleanup.pop_all()
                return descriptor


@contextlib.contextmanager
def lock_output(path: Path) -> Iterator[None]:
    """Reserve the file `path` for this run, and create its directory. Raise InputError if another run has it.

    The kernel releases the lock when the process ends, so a killed run blocks no later one.
    """
    lock_path = path.with_name(f".{path.name}.lock")
    missing_directories = [directory for directory in path.parents if not directory.exists()]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = _acquire_lock(lock_path)
    except BlockingIOError:
        raise InputError(f"another run is writing to {path}; wait for it, or give another --out or `results`") from None
    except OSError as error:
        raise InputError(f"cannot write results to {path}: {error.strerror}") from None
    try:
        yield
    finally:
        # A refused run leaves no empty directory. rmdir fails on one that has results.
        with contextlib.suppress(OSError):
            lock_path.unlink()
            for directory in missing_directories:
                directory.rmdir()
        os.close(descriptor)
