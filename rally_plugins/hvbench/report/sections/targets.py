"""The targets and their fingerprints."""

from ...analysis.comparison import Analysis
from ...formatting import format_list
from ..blocks import Blocks, Collapsible, Heading, Paragraph, Restricted, Table, View, build_columns


def build_target_section(analysis: Analysis) -> Blocks:
    """Yield where each target ran, the facts that differed and the facts in common."""
    if not analysis.portraits:
        return
    yield Restricted(View.HTML, [Heading("Targets")])
    yield Restricted(View.DETAIL, [_build_target_table(analysis)])
    if analysis.differences:
        columns = build_columns("", *analysis.portraits)
        rows = [[difference.fact, *difference.values.values()] for difference in analysis.differences]
        yield Table("What differed between the targets", columns, rows, len(columns))
    elif len(analysis.portraits) > 1:
        yield Restricted(View.HTML, [Paragraph("No recorded fact differed between the targets.")])
    yield Restricted(View.HTML, [Collapsible(_build_common_fact_table(analysis))])


def _build_target_table(analysis: Analysis) -> Table:
    records = [record for results in analysis.runs for record in results.run.targets]
    all_guests = [guest for results in analysis.runs for round_ in results.rounds for guest in round_.guests]
    rows = []
    for target, fingerprint in analysis.portraits.items():
        guests = [guest for guest in all_guests if guest.target == target]
        rows.append(
            [
                f"{target} (baseline)" if target == analysis.baseline else target,
                format_list(dict.fromkeys(record.place for record in records if record.name == target)),
                format_list(dict.fromkeys(guest.host for guest in guests)),
                format_list(dict.fromkeys(guest.placement for guest in guests)),
                format_list(fingerprint.get_values("hypervisor")),
                format_list(fingerprint.get_values("cpu model")),
                str(len(analysis.figures.list_rows(target))),
                f"{max(guest.peak_memory_bytes for guest in guests) / 1e6:.0f} MB",
            ]
        )
    columns = build_columns(
        "Target", "Place", "Hosts", "Placement", "Hypervisor seen", "CPU", "Guests", "Agent's peak memory"
    )
    return Table("Targets", columns, rows, 6)


def _build_common_fact_table(analysis: Analysis) -> Table:
    differing = {difference.fact for difference in analysis.differences}
    fingerprint = next(iter(analysis.portraits.values()))
    rows = [[fact, values[0]] for fact, values in fingerprint.facts.items() if fact not in differing]
    return Table("The same on every target", build_columns("Fact", "Value"), rows, 2)
