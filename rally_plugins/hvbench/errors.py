"""Errors whose message is meant for the operator as it stands."""

from pathlib import Path


class InputError(Exception):
    """A task, argument or file that cannot be used."""


class UnrecognizedFileError(InputError):
    """The file at `path` is not of the kind that was expected, as opposed to a damaged one."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


class RunError(Exception):
    """Something went wrong while guests were started, measured or deleted."""


class Interrupted(RunError):
    """The operator stopped the run."""
