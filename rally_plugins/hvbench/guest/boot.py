#!/usr/bin/env python3
"""The user data: unpacks the agent in memory and starts it. The driver fills in PAYLOAD and GUEST."""

from __future__ import annotations

import base64
import importlib.machinery
import json
import lzma
import sys
from types import ModuleType

PAYLOAD = "[[payload]]"
GUEST = "[[guest]]"
# Heat fills these in for a guest that reports to a wait condition.
ENDPOINT, TOKEN = "[[endpoint]]", "[[token]]"
PACKAGE = "hvbench_guest"


class _SourceImporter:
    """Imports modules from source text, so that nothing is written to the guest's disk."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        stem = name.replace(".", "/")
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            if path in self.files:
                is_package = path.endswith("/__init__.py")
                return importlib.machinery.ModuleSpec(name, self, origin=path, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, _: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = module.__spec__.origin  # type: ignore[union-attr]
        exec(compile(self.files[str(path)], str(path), "exec"), vars(module))


if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("hvbench needs Python 3.9 or later in the guest; this image has " + sys.version)
    bundle = json.loads(lzma.decompress(base64.b85decode(PAYLOAD)))
    sys.meta_path.insert(0, _SourceImporter(bundle["files"]))
    handle = (ENDPOINT, TOKEN) if ENDPOINT.startswith("http") else None
    importlib.import_module(f"{PACKAGE}.guest.agent").main(bundle["plan"], int(GUEST), handle)
