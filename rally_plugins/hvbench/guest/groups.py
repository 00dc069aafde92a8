"""Cases for a group of guests on one host, and the case that each member runs."""

from __future__ import annotations

from ..task_syntax import GROUP_SIZE_FACTORS, Factors

GROUP_FACTORS = (*GROUP_SIZE_FACTORS, "noise")
NOISE_CASES: dict[str, Factors] = {
    "cpu": {"workload": "spin"},
    "memory": {"workload": "memory-copy", "buffer_mib": 64},
    "disk": {"workload": "disk", "operation": "write", "block_kib": 1024},
    "encrypt": {"workload": "cipher", "algorithm": "aes", "key_bits": 256, "operation": "encrypt", "engine": "auto"},
}


def count_measured_members(case: Factors) -> int:
    """Return the number of measured members. They have the lowest indexes, and the neighbours follow."""
    return int(case.get("guests") or case.get("users") or 1)


def count_members(case: Factors) -> int:
    """Return the size of the group, including neighbours."""
    return count_measured_members(case) + int(case.get("neighbours", 0))


def get_member_case(case: Factors, member: int) -> Factors | None:
    """Return the case that the member with index `member` runs, or None if it is idle."""
    if member < count_measured_members(case):
        return {name: level for name, level in case.items() if name not in GROUP_FACTORS}
    return NOISE_CASES[str(case["noise"])] if member < count_members(case) else None


def list_member_cases(cases: list[Factors]) -> list[Factors]:
    """Return the cases of each group's first and last member, which cover every workload in use."""
    member_cases = []
    for case in cases:
        for member in (0, count_members(case) - 1):
            member_case = get_member_case(case, member)
            if member_case:
                member_cases.append(member_case)
    return member_cases
