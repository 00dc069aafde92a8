"""Output of a guest outside Nova. No driver is connected, so the console log must be self-contained."""

from __future__ import annotations

import math
import os
import subprocess

from ..plan import Plan
from . import console, wire

FINISHED_LINE = "hvbench has finished. Save this console's log, and give it to hvbench compare."


class StandaloneWriter(console.MessageWriter):
    """Writes a self-contained console log.

    The same user data may boot many guests, so each generates its own seed and writes it with every batch.
    """

    def __init__(self, plan: Plan) -> None:
        seed = int.from_bytes(os.urandom(6), "big")
        self.write_serial = console.create_serial_writer(console.find_serial_devices(), plan.poll_seconds)
        super().__init__(
            seed, lambda frames: self.write_serial([wire.format_boot_line(seed), *frames]), resend=math.inf
        )
        self.power_off = plan.power_off
        self.add("task", plan.task)

    def close(self) -> None:
        """Repeat every frame, for a capture that started late and for cloud-init's log. Power off if configured."""
        self.add("done")
        self.flush()
        lines = [wire.format_boot_line(self.seed), *(frame for batch in self.batches for frame in batch)]
        self.write_serial([*lines, FINISHED_LINE])
        if self.power_off:
            subprocess.run(["poweroff"], check=False)
        else:
            print(*lines, FINISHED_LINE, sep="\n", flush=True)
