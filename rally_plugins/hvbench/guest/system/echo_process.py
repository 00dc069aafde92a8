"""A child process that echoes each byte, for timing round trips through the scheduler."""

from __future__ import annotations

import os

from ..jobs import Job


def create_round_trip_job(parent_cpu: int, child_cpu: int) -> Job:
    """Return a job whose step is one round trip between processes pinned to `parent_cpu` and `child_cpu`."""
    child_input, parent_output = os.pipe()
    parent_input, child_output = os.pipe()
    pid = os.fork()
    if not pid:
        try:
            os.close(parent_output)
            os.sched_setaffinity(0, {child_cpu})
            # The loop ends when the agent exits, since that closes the pipe.
            while os.write(child_output, os.read(child_input, 1)):
                pass
        finally:
            os._exit(0)
    os.close(child_input)
    os.close(child_output)
    original_affinity = os.sched_getaffinity(0)

    def run(steps: int) -> None:
        os.sched_setaffinity(0, {parent_cpu})
        try:
            for _ in range(steps):
                os.write(parent_output, b".")
                if not os.read(parent_input, 1):
                    raise RuntimeError("the echo process exited")
        finally:
            os.sched_setaffinity(0, original_affinity)

    return Job(run, children=(pid,))
