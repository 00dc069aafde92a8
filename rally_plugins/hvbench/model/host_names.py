"""Matches the names in `hosts_file` with the names that the hosts have in Nova."""

import collections
from collections.abc import Collection

from ..errors import InputError
from ..formatting import format_list
from .host_facts import HostTable


def _split_name(name: str) -> tuple[list[str], str]:
    """Return the labels of `HOST[.DOMAIN][@CLOUD]`, and its cloud."""
    host, _, cloud = name.casefold().partition("@")
    return host.rstrip(".").split("."), cloud


def _is_same_host(first: str, second: str) -> bool:
    """Return whether one name is the other with some or all of its domain left out."""
    return all(a == b for a, b in zip(_split_name(first)[0], _split_name(second)[0], strict=False))


def _get_short_name(name: str) -> tuple[str, str]:
    labels, cloud = _split_name(name)
    is_ip_address = all(label.isdecimal() for label in labels)
    return ".".join(labels) if is_ip_address else labels[0], cloud


def match_host_table(table: HostTable, hosts: Collection[str]) -> HostTable:
    """Return the facts of `table` by the casefolded names in `hosts`, which may have more or less of a domain.

    Raise InputError if a name is ambiguous, or if `table` lists none of `hosts`: its facts would be lost silently.
    """
    hosts_by_short_name = collections.defaultdict(list)
    for host in hosts:
        hosts_by_short_name[_get_short_name(host)].append(host.casefold())
    matched_names: dict[str, str] = {}
    for name in table:
        candidates = hosts_by_short_name[_get_short_name(name)]
        matches = [name] if name in candidates else [host for host in candidates if _is_same_host(name, host)]
        if len(matches) > 1:
            raise InputError(f"hosts_file lists {name}, which could be {' or '.join(matches)}; write the full name")
        if matches and table[matched_names.setdefault(matches[0], name)] != table[name]:
            raise InputError(
                f"hosts_file lists {matches[0]} as {matched_names[matches[0]]} and as {name}, with different facts"
            )
    # A name with another domain or another cloud than an unlisted host's was probably meant for it.
    unlisted_hosts = {_get_short_name(host)[0]: host for host in hosts if host.casefold() not in matched_names}
    for name in table.keys() - matched_names.values():
        similar_host = unlisted_hosts.get(_get_short_name(name)[0])
        if similar_host:
            raise InputError(f"hosts_file lists {name}, and the host is called {similar_host}; write that name")
    if table and not matched_names:
        raise InputError(
            f"hosts_file lists {format_list(table, 3)}, and the hosts are called {format_list(sorted(hosts), 3)}"
        )
    return {host: table[name] for host, name in matched_names.items()}
