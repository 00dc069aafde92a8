"""Builds the plans, options and records that tests start from."""

import tempfile
import types
from pathlib import Path

from rally_plugins.hvbench import options as option_list
from rally_plugins.hvbench.guest.plan import Plan
from rally_plugins.hvbench.model import records

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
AES = dict(workload="cipher", algorithm="aes", key_bits=128, mode="cbc", operation="encrypt", engine="auto")


def folder(test):
    directory = tempfile.TemporaryDirectory()
    test.addCleanup(directory.cleanup)
    return Path(directory.name)


def options(**changes):
    return types.SimpleNamespace(**{option.dest: option.default for option in option_list.OPTIONS} | changes)


def plan(**changes):
    return Plan(**dict(seed=7, cases=[AES], slice_seconds=0.01, hold_seconds=0, turns=[0]) | changes)


def guest(target, seconds, **changes):
    """`seconds` has the time for each case, or None where the guest lacks it."""
    series = [
        records.Series(case, {}, [records.Sample(0.0, 1.0, float(value), float(value), 0, True)])
        for case, value in enumerate(seconds)
        if value is not None
    ]
    fields = dict(id="g", target=target, host=f"{target}-host", placement="verified", series=series)
    return records.Guest(**fields | changes)


def results(rounds, algorithms=("aes", "des"), id="run", shapes=None, **changes):
    """`rounds` has a list of guests for each round. The first guest's target is the baseline."""
    names = list(dict.fromkeys(guest.target for guests in rounds for guest in guests))
    run = records.Run(
        **dict(
            id=id,
            title="Test",
            started=0.0,
            version="0",
            baseline=names[0],
            targets=[records.TargetRecord(name, f"zone:{name}", (shapes or {}).get(name, {})) for name in names],
            cases=[records.Case({"workload": "cipher", "algorithm": name}, "GiB") for name in algorithms],
            method=records.Method(1, 0.02, 0.0, None, False),
        )
        | changes
    )
    played = [records.Round(number, guests) for number, guests in enumerate(rounds, 1)]
    return records.Results(records.FORMAT, run, played, records.RunOutcome())
