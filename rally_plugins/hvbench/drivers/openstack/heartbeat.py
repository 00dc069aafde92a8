"""Shows in the cloud that a round's driver is alive, so that `hvbench cleanup` leaves its stack alone."""

import contextlib
import itertools
import threading
from collections.abc import Iterator
from typing import Any

from .clients import API_ERRORS

KEY = "hvbench-beat"
BEAT_SECONDS = 10


@contextlib.contextmanager
def beating(nova: Any, server_ids: list[str]) -> Iterator[None]:
    """Counts up in the metadata of the first server that takes it."""
    ended = threading.Event()

    def beat() -> None:
        for number in itertools.count():
            for server_id in server_ids:
                with contextlib.suppress(*API_ERRORS):
                    nova.servers.set_meta(server_id, {KEY: str(number)})
                    break
            if ended.wait(BEAT_SECONDS):
                return

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
