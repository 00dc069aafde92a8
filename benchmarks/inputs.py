"""Seeded inputs of any size."""

import numpy as np
import polars as pl

from rally_plugins.hvbench.guest.channels import wire


def table(samples: int, cases: int = 100, guests: int = 50) -> pl.DataFrame:
    """Two targets, in the order that a run would write them."""
    index = np.arange(samples)
    case, target, guest = index % cases, index // cases % 2, index // (2 * cases) % guests
    noise = np.random.default_rng(0).lognormal(0, 0.02, samples)
    return pl.DataFrame(
        {
            "target": pl.Series(["old", "new"]).gather(target),
            "guest": guest,
            "algorithm": pl.Series([f"cipher{number}" for number in range(cases // 4)]).gather(case // 4),
            "key_bits": 64 << case % 4,
            "seconds": np.round((1 + case) * 1e-3 * noise, 8),
        }
    )


def another_boot(text: str, seed: int) -> str:
    """A console log's report, as a guest with that seed would have framed it."""
    frames = wire.iter_intact_frames(int(wire.BOOT_PATTERN.findall(text)[0]), text)
    lines = (f"hvb1:{n}:{last:d}:{chunk}:{wire.compute_checksum(seed, n, last, chunk)};" for n, last, chunk in frames)
    return "\n".join([wire.format_boot_line(seed), *lines])
