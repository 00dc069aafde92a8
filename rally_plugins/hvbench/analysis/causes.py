"""Ties what differs between two sets of guests to the cases that moved. These are likely causes, not proofs."""

import fnmatch
from dataclasses import dataclass

from ..model.fingerprints import GuestSet
from ..task_syntax import Factors

KERNEL_PATHS = ("syscall", "context-switch", "wake-up", "page-fault", "disk")
BIG_NUMBERS = ("rsa", "x25519", "ed25519")
HASHES = ("sha256", "sha512", "hmac-sha256")
VECTORISED = ("chacha20-poly1305", "salsa20", "memory-copy", *HASHES, *BIG_NUMBERS)
# The algorithms, modes and workloads whose speed depends on a CPU flag. The first pattern that fits decides.
FLAGS = {
    "aes vaes": ("aes",),
    "pclmulqdq vpclmulqdq pmull": ("gcm", "xts"),
    "sha_ni sha2 sha512": HASHES,
    "adx bmi1 bmi2": (*BIG_NUMBERS, *HASHES),
    "avx* ssse3 sse4_* asimd sve* movbe": ("aes", *VECTORISED),
    "erms fsrm rep_good": ("memory-copy", "page-fault"),
    "pcid invpcid* pti ibrs* ibpb stibp ssbd md_clear flush_l1d arch_capabilities": KERNEL_PATHS,
    "x2apic tsc_deadline_timer monitor": ("wake-up", "disk"),
    "rdtscp constant_tsc nonstop_tsc tsc_*": ("clock",),
}
# The same for facts. Any other fact can move anything.
FACTS = {
    "mitigation *": KERNEL_PATHS,
    "clock source": ("clock", "context-switch", "wake-up"),
    "kernel": (*KERNEL_PATHS, "clock", "memory-copy"),
    "libcrypto cpu mask": ("libcrypto",),
    "engine libcrypto": ("libcrypto",),
    "engine nettle": ("nettle",),
    "engine pycryptodome": ("pycryptodome",),
    "python": ("syscall", "clock", "pycryptodome"),
    "flavor quota:disk*": ("disk",),
    "image hw_disk_bus": ("disk",),
    "image": (),
    "flavor": (),
    "network": (),
    "cloud": (),
    "channel": (),
    "* trait:*": (),
    "flavor aggregate_instance_extra_specs:*": (),
    "environment OPENSSL_ia32cap": (),
}
STEAL_POINTS = 2.0


@dataclass(frozen=True)
class Cause:
    """A difference that may explain the slowdown of some cases."""

    text: str
    cases: list[Factors]


@dataclass(frozen=True)
class Explanation:
    """The likely causes and the remaining differences."""

    likely: list[Cause]
    idle: list[str]
    """Differences that moved nothing, or nothing that a likelier cause does not explain."""


def _select_affected_cases(names: tuple[str, ...], moved: list[Factors]) -> list[Factors]:
    """Return the cases with a level in `names`."""
    return [factors for factors in moved if set(names) & set(factors.values())]


def _get_affected_levels(flag: str) -> tuple[str, ...]:
    """Return the factor levels whose speed depends on `flag`."""
    return next((names for key, names in FLAGS.items() if any(fnmatch.fnmatchcase(flag, p) for p in key.split())), ())


def _format_flags(verb: str, flags: list[str]) -> str:
    """Format a sentence about CPU `flags`."""
    noun = "flags" if len(flags) > 1 else "flag"
    return f"it {verb} the CPU {noun} {', '.join(flags)}"


def explain_slowdown(candidate: GuestSet, baseline: GuestSet, moved: list[Factors], peers: bool = False) -> Explanation:
    """Explain why `candidate` is slower than `baseline` in `moved`. What some `peers` share is no cause."""
    candidate_summary, baseline_summary = candidate.fingerprints, baseline.fingerprints
    likely, idle, general = [], [], []
    lost = {
        flag: _select_affected_cases(_get_affected_levels(flag), moved)
        for flag in candidate_summary.list_flags_lost_from(baseline_summary)
    }
    if relevant_flags := [flag for flag, cases in lost.items() if cases]:
        likely.append(
            Cause(
                _format_flags("lacks", relevant_flags), [c for c in moved if any(c in lost[f] for f in relevant_flags)]
            )
        )
    if irrelevant_flags := [flag for flag, cases in lost.items() if not cases]:
        idle.append(_format_flags("lacks", irrelevant_flags))
    if gained := baseline_summary.list_flags_lost_from(candidate_summary):
        idle.append(_format_flags("adds", gained))

    candidate_steal, baseline_steal = candidate.steal_percent, baseline.steal_percent
    if candidate_steal is not None and baseline_steal is not None and candidate_steal > baseline_steal + STEAL_POINTS:
        general.append(f"steal time is {candidate_steal:.0f}% against {baseline_steal:.0f}%, so its host is contended")
    if candidate.median_neighbour_count > 2 * baseline.median_neighbour_count:
        counts = candidate.median_neighbour_count, baseline.median_neighbour_count
        general.append(f"its host carries {counts[0]:g} other instances against {counts[1]:g}")
    changes = candidate_summary.describe_changes_from(baseline_summary)
    if peers:
        changes = {
            fact: text
            for fact, text in changes.items()
            if not set(candidate_summary.get_values(fact)) & set(baseline_summary.get_values(fact))
        }
    for note in {member.guest.notes["clock"] for member in candidate.members if "clock" in member.guest.notes}:
        changes["clock source"] = note
    for fact, text in changes.items():
        reach = next((names for pattern, names in FACTS.items() if fnmatch.fnmatchcase(fact, pattern)), None)
        if reach is None:
            general.append(text)
        elif cases := _select_affected_cases(reach, moved):
            likely.append(Cause(text, cases))
        else:
            idle.append(text)

    if unexplained := [factors for factors in moved if not any(factors in cause.cases for cause in likely)]:
        return Explanation(likely + [Cause(text, unexplained) for text in general], idle)
    return Explanation(likely, idle + general)
