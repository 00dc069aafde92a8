"""Live migrations."""

from ...analysis.comparison import Analysis
from ...formatting import format_list
from ...model.factors import format_factors
from ...model.records import Guest, MigrationDestination
from ..blocks import Blocks, Table, build_columns
from .levels import iter_measured_cases

_METRIC_NAMES = ("pause_seconds", "before_mb_per_s", "during_mb_per_s", "after_mb_per_s")


def build_migration_section(analysis: Analysis) -> Blocks:
    """Yield each migration's duration, pause and throughput, and the changes to the guests' fingerprints."""
    rows = [
        [
            migration.target,
            format_factors(migration.case.factors, ["workload"]),
            migration.format_cell("seconds", with_interval=True),
            *map(migration.format_cell, _METRIC_NAMES),
        ]
        for migration in iter_measured_cases(analysis, "migration")
    ]
    if not rows:
        return
    columns = build_columns("Target", "Case", "Duration (95% interval)", "Longest pause")
    columns += build_columns("before", "during", "after", group="Encrypted, in MB/s")
    note = "A move counts only if known answers held after it, and no page was stale."
    yield Table("Live migrations", columns, rows, 2, note)
    yield _build_fingerprint_table(analysis)


def _build_fingerprint_table(analysis: Analysis) -> Table:
    rows = []
    for guest, _, _ in analysis.figures.guests:
        if destination := guest.migration_destination:
            rows.append((guest.target, guest.host, destination.host, _describe_changes(guest, destination)))
    columns = build_columns("Target", "From", "To", "What changed")
    return Table("The fingerprint before and after", columns, list(dict.fromkeys(rows)), 4)


def _merge_facts(record: Guest | MigrationDestination) -> dict[str, str]:
    return record.facts | {f"host {name}": value for name, value in record.host_facts.items()}


def _describe_changes(guest: Guest, destination: MigrationDestination) -> str:
    before, after = _merge_facts(guest), _merge_facts(destination)
    changes = [
        f"{name}: {before.get(name, 'none')} to {after.get(name, 'none')}"
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    for flag in sorted(set(guest.flags) ^ set(destination.flags)):
        changes.append(f"CPU flag {flag} {'lost' if flag in guest.flags else 'gained'}")
    return format_list(changes, 20, "; ") or "nothing"
