"""Gated runs with chosen faults."""

import random

from rally_plugins.hvbench.analysis.comparison import compare_runs
from rally_plugins.hvbench.model import records
from tests import making

CASES = [
    {"workload": "cipher", "algorithm": "aes", "mode": "gcm", "engine": "libcrypto"},
    {"workload": "cipher", "algorithm": "rsa", "engine": "libcrypto"},
    {"workload": "syscall"},
    {"workload": "clock"},
]
FLAGS = ["aes", "avx2", "avx512f", "vaes", "xop"]
FACTS = {"clock source": "tsc", "kernel": "6.1", "mitigation retbleed": "Not affected", "engine libcrypto": "3.0"}


def side(target, costs=(1, 1, 1, 1), noise=0.002, facts=None, host_facts=None, **changes):
    """Makes that target's guest for each round."""
    fields = dict(flags=FLAGS, facts=FACTS | (facts or {}), host_facts={"class": "a"} | (host_facts or {})) | changes

    def make(generator):
        seconds = [None if cost is None else cost * generator.lognormvariate(0, noise) for cost in costs]
        return making.guest(target, seconds, **fields)

    return make


def run(*sides, rounds=6, seed=0, **changes):
    generator = random.Random(seed)
    fields = dict(cases=[records.Case(each, "operation") for each in CASES], gate=records.Gate()) | changes
    return making.results([[make(generator) for make in sides] for _ in range(rounds)], **fields)


def canary(*costs, gate=None, **changes):
    """The analysis of one new host beside one old."""
    return compare_runs([run(side("old"), side("new", costs or (1, 1, 1, 1), **changes))], gate=gate)
