"""Child processes that run a job's steps on request, and exit with the agent."""

from __future__ import annotations

import collections
import ctypes
import json
import os
import select
import signal
from collections.abc import Callable

from ..jobs import keep_alive

_PR_SET_PDEATHSIG = 1
WorkFunction = Callable[[int], dict[str, float]]
"""Runs the given number of steps, and returns the seconds spent on each part."""


def _serve_requests(work: WorkFunction, request_fd: int, response_fd: int) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    while request := os.read(request_fd, 64):
        try:
            response: object = work(int(request))
        except Exception as error:
            response = (str(error) or repr(error))[:500]
        os.write(response_fd, json.dumps(response).encode())


class WorkerPool:
    """Forked workers, each with a request pipe and a response pipe."""

    def __init__(self) -> None:
        self.pids: list[int] = []
        self.pipes: list[tuple[int, int]] = []

    def start_worker(self, work: WorkFunction) -> None:
        """Fork a worker that calls `work` for each request."""
        child_request_fd, request_fd = os.pipe()
        response_fd, child_response_fd = os.pipe()
        pid = os.fork()
        if not pid:
            try:
                os.close(request_fd)
                _serve_requests(work, child_request_fd, child_response_fd)
            finally:
                os._exit(0)
        os.close(child_request_fd)
        os.close(child_response_fd)
        self.pids.append(pid)
        self.pipes.append((request_fd, response_fd))

    def submit(self, steps: int, first: int = 0) -> None:
        """Request `steps` steps from the workers from index `first` on, without waiting."""
        for request_fd, _ in self.pipes[first:]:
            os.write(request_fd, b"%d" % steps)

    def run(self, steps: int, first: int = 0) -> dict[str, float]:
        """Run `steps` steps on the workers from index `first` on, and return the sum of their seconds by part.

        If one worker fails, terminate all and raise RuntimeError.
        """
        self.submit(steps, first)
        pending_fds = [response_fd for _, response_fd in self.pipes[first:]]
        parts = collections.defaultdict[str, float](float)
        while pending_fds:
            ready_fds = select.select(pending_fds, [], [], 1)[0]
            if not ready_fds:
                keep_alive()
            for response_fd in ready_fds:
                pending_fds.remove(response_fd)
                response = json.loads(os.read(response_fd, 2**16) or '"a worker process exited"')
                if isinstance(response, str):
                    self.terminate()
                    raise RuntimeError(response)
                for name, seconds in response.items():
                    parts[name] += seconds
        return dict(parts)

    def terminate(self) -> None:
        """Kill and reap every worker."""
        while self.pids:
            os.kill(self.pids[-1], signal.SIGKILL)
            os.waitpid(self.pids.pop(), 0)
            for descriptor in self.pipes.pop():
                os.close(descriptor)


class Stopwatch:
    """Accumulates the time between successive calls under named parts."""

    def __init__(self, clock: Callable[[], float], prefix: str = "", suffix: str = "") -> None:
        self.clock = clock
        self.pattern = f"{prefix}{{}}{suffix}"
        self.seconds: dict[str, float] = collections.defaultdict(float)
        self.last_reading = clock()

    def __call__(self, part: str = "") -> float:
        """Add the time since the last call to `part`, if one is given, and return the clock's reading."""
        previous_reading, self.last_reading = self.last_reading, self.clock()
        self.seconds[part] += self.last_reading - previous_reading
        return self.last_reading

    @property
    def parts(self) -> dict[str, float]:
        """The accumulated seconds by part name, with the prefix and suffix applied."""
        return {self.pattern.format(part): seconds for part, seconds in self.seconds.items() if part}
