"""`hvbench demo`."""

import argparse
import sys

from ..guest.system import machine
from . import run, tasks
from .output_directory import choose_output_directory

# Clears AES-NI and VAES in libcrypto's copy of the CPU's flags.
HIDE_AESNI = {"OPENSSL_ia32cap": "~0x200000000000000:~0x60000000000"}


def build_task_arguments(architecture: str, flags: list[str]) -> dict[str, object]:
    """Return the demo's task arguments for a CPU with `architecture` and `flags`."""
    can_hide = architecture == "x86_64" and "aes" in flags
    title = "Demo: this machine with and without AES-NI"
    if not can_hide:
        title = "Demo: this CPU has no AES-NI to hide, so both targets are alike"
    return {
        "title": title,
        "targets": {"native": "local", "no-aesni": {"place": "local", "environment": HIDE_AESNI if can_hide else {}}},
        "algorithm": ["rsa", "aes", "des", "3des", "arc4", "cast128", "blowfish", "twofish"],
        "rounds": 6,
        "passes": 2,
    }


def main(arguments: argparse.Namespace) -> int:
    """Run `hvbench demo` and return its exit code."""
    facts, flags = machine.read_fingerprint()
    task_args = build_task_arguments(facts["architecture"], flags)
    print(task_args["title"], file=sys.stderr)
    return run.run_task("kvm-vs-xen", task_args, tasks.TaskOptions(), choose_output_directory(arguments.out, "demo"))
