"""Shows a run's log records on standard error, under a progress bar if that is a terminal."""

import contextlib
import logging
import time
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from ..formatting import sanitize_text


class _ProgressHandler(logging.Handler):
    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self.progress = progress
        self.bar = progress.add_task("", total=None)
        self.started = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "progress"):
            done, total = record.progress
            self.progress.update(self.bar, completed=done, total=total)
        self.progress.console.out(f"[{time.monotonic() - self.started:4.0f} s] {sanitize_text(self.format(record))}")


@contextlib.contextmanager
def show_progress() -> Iterator[None]:
    """Show the progress of the rounds on standard error while the context is active."""
    console = Console(stderr=True, highlight=False)
    columns = ("rounds", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    # Redrawing seldom keeps the bar from disturbing local targets.
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=1, disable=not console.is_terminal
    ) as bar:
        logger, handler = logging.getLogger("rally_plugins.hvbench"), _ProgressHandler(bar)
        logger.setLevel(logging.INFO)
        logger.propagate = False
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
