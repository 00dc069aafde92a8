"""A command's input and output files."""

import sys
from importlib import resources
from pathlib import Path

from ..errors import InputError


def resolve_input_path(name: str) -> Path:
    """A file, or else a shipped example."""
    example = resources.files("rally_plugins.hvbench.examples").joinpath(f"{name.removesuffix('.csv')}.csv")
    return Path(str(example) if name == Path(name).name and not Path(name).exists() and example.is_file() else name)


def write_file(path: Path, content: str | bytes) -> None:
    """Write `content` to `path`, or raise InputError."""
    try:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_output(text: str | bytes, out: str | None, inputs: list[Path]) -> None:
    """Write `text` to the path `out`, or to standard output. Raise InputError if `out` is one of `inputs`."""
    if not out:
        sys.stdout.write(str(text))
    elif Path(out).exists() and any(path.samefile(out) for path in inputs):
        raise InputError(f"the output would overwrite {out}, which is one of the inputs")
    else:
        write_file(Path(out), text)
