"""Reads `hosts_file`."""

from pathlib import Path

from ...errors import InputError
from ...model.host_facts import HostTable
from .sheets import LINE_COLUMN, open_sheet


def read_host_table(path: Path) -> HostTable:
    """Return the operator's facts about hosts, from a table with a column `host` and any others."""
    sheet = open_sheet(path, "host")
    hosts: HostTable = {}
    for row in sheet.collect(sheet.rows).iter_rows(named=True):
        cells = {name.replace("_", " "): (row[name] or "").strip() for name in sheet.columns}
        facts = {name: text for name, text in cells.items() if text}
        if not facts:
            continue
        if "host" not in facts:
            raise InputError(f"{path}, row {row[LINE_COLUMN]}: the column host is empty")
        if "hardware class" in facts:
            facts["class"] = facts.pop("hardware class")
        host = facts.pop("host").casefold()
        if hosts.setdefault(host, facts) != facts:
            raise InputError(f"{path}, row {row[LINE_COLUMN]}: host {host} is listed twice, with different facts")
    if not hosts:
        raise InputError(f"{path} has no rows under its header")
    return hosts
