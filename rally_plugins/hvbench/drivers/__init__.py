"""Where guests run."""

from collections.abc import Collection
from typing import Protocol

from ..model.records import Round, TargetRecord
from ..study.study import Study


class Driver(Protocol):
    """Making one checks its targets, raises InputError for an unusable one, and creates nothing."""

    study: Study
    """Fitted to the targets' flavors."""
    targets: list[TargetRecord]
    notes: list[str]

    def can_play(self, done: Collection[tuple[str, str]]) -> bool:
        """`done` holds the targets' hosts that get no more guests; with no host, a whole target."""

    def play(self, number: int, done: Collection[tuple[str, str]]) -> Round:
        """Starts, measures and removes one round's guests. What goes wrong is in the record."""

    def leftovers(self) -> list[str]:
        """What another process has created for this run and not removed."""

    def close(self) -> list[str]:
        """A last try at removing what is left. Returns what still is."""
