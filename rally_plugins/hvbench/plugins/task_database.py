"""Keeps a task failed until an SLA of ours has passed.

Rally stores a workload's iterations before it asks the SLAs. If that fails, as on a full disk or past MySQL's
packet limit, it logs the error and the task keeps its default of a pass.
"""

from rally.common import db

# Rally runs a task's workloads one after another, and asks the SLAs in the runner's own process.
_MARKED_TASK_IDS: list[str] = []


def mark_task_failed(task_id: str) -> None:
    """A task that an earlier workload has failed stays failed."""
    _MARKED_TASK_IDS[:] = [task_id] if db.task_get(task_id)["pass_sla"] else []
    db.task_update(task_id, {"pass_sla": False})


def restore_task_pass() -> None:
    """Rally then fails the task again if any other SLA of the workload does."""
    while _MARKED_TASK_IDS:
        db.task_update(_MARKED_TASK_IDS.pop(), {"pass_sla": True})
