"""Unlinked files on the guest's root disk. They are freed when the agent exits, for any reason."""

from __future__ import annotations

import errno
import os
import re
import tempfile

from ...units import MIB
from ..jobs import Unsupported
from . import machine

# /tmp is often in memory. The local driver sets a directory there, which it removes afterwards.
SCRATCH_DIRECTORY = os.environ.get("HVBENCH_SCRATCH", "/var/tmp")


def read_free_bytes() -> int:
    """Return the available space in the scratch directory."""
    space = os.statvfs(SCRATCH_DIRECTORY)
    return space.f_bavail * space.f_frsize


def require_free_space(required_bytes: int) -> None:
    """Raise RuntimeError if the scratch directory has less than `required_bytes` free."""
    free_bytes = read_free_bytes()
    if required_bytes > free_bytes:
        raise RuntimeError(
            f"the file and its copy need {required_bytes // MIB:,} MiB in {SCRATCH_DIRECTORY}, and "
            f"{free_bytes // MIB:,} MiB are free; use a flavor with a larger disk, or a smaller size"
        )


def create_file(flags: int = 0) -> int:
    """Return the descriptor of a new unlinked file, opened with `flags`. Raise Unsupported if it is not on a disk."""
    device = os.stat(SCRATCH_DIRECTORY).st_dev
    mounts = machine.read_text("/proc/self/mountinfo")
    if re.search(rf"^\d+ \d+ {os.major(device)}:{os.minor(device)} .* - (tmpfs|ramfs) ", mounts, re.MULTILINE):
        raise Unsupported(f"{SCRATCH_DIRECTORY} is in memory")
    with tempfile.NamedTemporaryFile(dir=SCRATCH_DIRECTORY) as file:
        try:
            return os.open(file.name, os.O_RDWR | flags)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise Unsupported(f"the file system of {SCRATCH_DIRECTORY} has no direct I/O") from None
            raise
