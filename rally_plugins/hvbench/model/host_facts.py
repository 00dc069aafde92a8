"""What facts about hosts mean."""

import fnmatch
import re

HostTable = dict[str, dict[str, str]]
"""The operator's facts, by casefolded host name."""


def get_hardware_class(facts: dict[str, str]) -> str:
    """Return the operator's class of a host, or else Nova's description of its hardware, or an empty string."""
    return facts.get("class") or facts.get("hardware", "")


def format_version(version: str | int) -> str:
    """Return a hypervisor's version with dots. Nova reports QEMU 7.2.22 as 7002022."""
    text = str(version)
    if not text.isdecimal() or int(text) < 10**6:
        return text
    number = int(text)
    return f"{number // 10**6}.{number // 1000 % 1000}.{number % 1000}"


def split_hypervisor_name(name: str) -> list[str]:
    """Return the words of `name` in lower case, with `Hyper-V` as one."""
    return re.findall(r"[a-z0-9]+", re.sub(r"hyper[-_ ]v", "hyperv", name.casefold()))


def is_hypervisor(actual: str, expected: str) -> bool:
    """Return whether `actual` is a kind of `expected`, as `xen pv` is of `xen`."""
    expected_words = split_hypervisor_name(expected)
    return split_hypervisor_name(actual)[: len(expected_words)] == expected_words


def matches_expectation(actual: str, expected: str) -> bool:
    """Return whether a fact meets `expect`. 8.2.1 meets `8.2` and 8.20 does not; `*` matches any text."""
    if not actual:
        return False
    return any(fnmatch.fnmatchcase(actual.casefold(), expected.casefold() + suffix) for suffix in ("", ".*", "-*"))
