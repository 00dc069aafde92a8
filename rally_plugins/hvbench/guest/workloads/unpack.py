"""Unpacking a generated source tree from tar.bz2 onto the guest's disk, and removing it."""

from __future__ import annotations

import io
import os
import tarfile
import tempfile
from typing import Any

from .. import data
from ..plan import Factors
from ..system import scratch_files
from . import Job, with_defaults

_FILE_COUNT = 100


def expand(factors: Factors) -> list[Factors]:
    """Return the only case. This workload has no factors."""
    return [with_defaults("unpack", factors)]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "archive"


def prepare(case: Factors) -> Job:
    """Return a job that extracts the archive, checks its last file, and removes the tree on each step."""
    tree = {
        f"part{index % 10}/file{index}.c": bytes(data.get_chunk("text", index, 500 + index * 7919 % 6000))
        for index in range(_FILE_COUNT)
    }
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:bz2") as writer:
        for name, text in tree.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            writer.addfile(entry, io.BytesIO(text))
    # Python's default changed in 3.14, and the work must not.
    extract_options: dict[str, Any] = {"filter": "fully_trusted"} if hasattr(tarfile, "data_filter") else {}

    def run(steps: int) -> None:
        for _ in range(steps):
            archive.seek(0)
            with tempfile.TemporaryDirectory(dir=scratch_files.SCRATCH_DIRECTORY) as directory:
                with tarfile.open(fileobj=archive, mode="r|bz2") as reader:
                    reader.extractall(directory, **extract_options)
                with open(os.path.join(directory, name), "rb") as last_file:
                    if last_file.read() != text:
                        raise RuntimeError("an unpacked file differs from the packed one")

    return Job(run)
