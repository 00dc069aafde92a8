"""The directory that `hvbench run` writes to. Nothing in it is ever overwritten."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..results import store
from ..results.locking import lock_output

RESULTS_NAME, REPORT_NAME, RALLY_REPORT_NAME = "results.json", "report.html", "rally-report.html"


def choose_output_directory(option: str | None, task_name: str) -> Path:
    """Return the directory of `--out`, or else a new one that is named after the task and the time."""
    if option:
        return Path(option).expanduser()
    stem = f"hvbench-{task_name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())


@contextlib.contextmanager
def reserve_output_directory(directory: Path) -> Iterator[None]:
    """Lock `directory` for one run, and give its earlier reports the number that their results file will get.

    The reports move first, so that a run that is killed leaves no earlier verdict beside its own results. They
    move back if the run is refused before it writes any.
    """
    results_path = directory / RESULTS_NAME
    with lock_output(directory / REPORT_NAME):
        results_backup = store.find_backup_path(results_path)
        had_results = results_path.exists()
        number = int(results_backup.suffixes[-2].lstrip("."))
        backups = {}
        try:
            for report in (directory / REPORT_NAME, directory / RALLY_REPORT_NAME):
                if report.is_file():
                    backups[report] = report.rename(store.find_backup_path(report, number))
        except OSError as error:
            raise InputError(f"cannot rename the earlier {error.filename}: {error.strerror}") from None
        try:
            yield
        finally:
            has_started = results_backup.exists() if had_results else results_path.exists()
            if not has_started:
                for report, backup in backups.items():
                    backup.rename(report)
