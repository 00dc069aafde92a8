"""Helpers that several of the agent's test modules share."""

from rally_plugins.hvbench.guest import workloads
from rally_plugins.hvbench.guest.crypto import ciphers
from rally_plugins.hvbench.study.cases import expand
from tests import making


def create_root(test, files):
    """Return a temporary root directory, with a trailing slash, that holds `files`."""
    directory = making.folder(test)
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return f"{directory}/"


def iter_cipher_variants():
    for spec in ciphers.CIPHERS:
        for bits in spec.answers:
            yield spec, bits


def flip_bit(message, index):
    index %= len(message)
    return message[:index] + bytes([message[index] ^ 1]) + message[index + 1 :]


def run_trial(test, **factors):
    (case,) = expand([factors])
    job = workloads.load_workload(factors["workload"]).prepare(case.factors)
    test.addCleanup(job.after)
    list(job.before())
    return [job.run(job.whole).parts for _ in range(2)][-1]
