"""Like with like: whose guests each host is compared with."""

import collections
from dataclasses import dataclass

import numpy as np

from ...model.host_facts import get_hardware_class
from ...model.measurements import MeasurementTable
from ..estimates import Contrast, Side, compute_mean, estimate_mean
from .columns import GatedTable
from .stopping import Test


@dataclass(frozen=True)
class HostComparison:
    """Guests to judge and guests to judge them by, as rows of the table."""

    target: str
    host: str
    rows: list[int]
    reference: list[int]
    basis: str
    """`itself`, `class`, `any` (hardware not known or waived), or `none` if its class has no baseline."""
    hardware: str = ""
    pooled: bool = False
    """All hosts of a class at once. It can show a regression that no single host does, and never a pass."""
    beside_itself: bool = False
    """Its baseline guests ran on hosts that are under test in the same run."""


def get_row_hardware_class(figures: MeasurementTable, row: int) -> str:
    """Return the hardware class of the guest in `row`."""
    return get_hardware_class(figures.guests[row].guest.host_facts) if figures.guests else ""


def is_single_deployment(figures: MeasurementTable, rows: list[int]) -> bool:
    """Return whether `rows` come from one deployment.

    As far as is known. A stored baseline may come from another cloud that names its hosts alike.
    """
    guests = [figures.guests[row] for row in rows if figures.guests]
    return len({t.deployment for each in guests for t in each.run.targets if t.name == each.guest.target} - {""}) < 2


def list_host_comparisons(
    figures: MeasurementTable, baseline: str, candidates: list[str], any_hardware: bool
) -> list[HostComparison]:
    """Return the comparison of each candidate host and pool."""
    hosts = collections.defaultdict(list)
    for index, row in enumerate(figures.rows):
        if row.target in candidates:
            hosts[row.target, row.host].append(index)
    baseline_rows = figures.list_rows(baseline)
    untouched = baseline_rows
    if figures.guests:
        # A baseline guest that landed on a host under test measures the change, not what was before it.
        changed = {(row.run, row.host) for row in figures.rows if row.target in candidates}
        untouched = [i for i in baseline_rows if (figures.rows[i].run, figures.rows[i].host) not in changed]
        baseline_rows = untouched or baseline_rows
    by_host, by_class = collections.defaultdict(list), collections.defaultdict(list)
    for index in baseline_rows:
        by_host[figures.rows[index].host].append(index)
        by_class[get_row_hardware_class(figures, index)].append(index)

    comparisons = []
    for (target, host), rows in hosts.items():
        hardware = get_row_hardware_class(figures, rows[-1])
        if host and host in by_host and is_single_deployment(figures, [rows[-1], by_host[host][-1]]):
            reference, basis = by_host[host], "itself"
        elif hardware and hardware in by_class:
            reference, basis = by_class[hardware], "class"
        elif not hardware or any_hardware:
            reference, basis = baseline_rows, "any"
        else:
            reference, basis = [], "none"
        comparisons.append(HostComparison(target, host, rows, reference, basis, hardware, beside_itself=not untouched))

    groups = collections.defaultdict(list)
    for comparison in comparisons:
        if comparison.reference:
            groups[comparison.target, comparison.hardware, comparison.basis].append(comparison)
    for (target, hardware, basis), members in groups.items():
        if len(members) > 1:
            rows = sorted(row for comparison in members for row in comparison.rows)
            reference = sorted({row for comparison in members for row in comparison.reference})
            comparisons.append(HostComparison(target, "", rows, reference, basis, hardware, pooled=True))
    return comparisons


@dataclass(frozen=True)
class Controls:
    """Hosts that were measured in both runs and left alone between them."""

    hosts: list[str]
    changed: list[str]
    shift: Side | None
    """By round: how far they were from their own means in the stored run."""


def find_controls(figures: MeasurementTable, logs: np.ndarray, baseline: str, candidates: list[str]) -> Controls:
    """Find the control hosts and their drift between runs."""
    stored_runs = {figures.rows[index].run for index in figures.list_rows(baseline)}
    under_test = {row.host for row in figures.rows if row.target in candidates}
    before, after = collections.defaultdict(list), collections.defaultdict(list)
    for index, (row, entry) in enumerate(zip(figures.rows, figures.guests, strict=False)):
        if row.run in stored_runs:
            before[row.host].append(index)
        elif row.target == entry.run.control and row.host not in under_test:
            after[row.host].append(index)
    hosts, changed, rows, shifts = [], [], [], []
    for host in after.keys() & before.keys():
        then, now = (figures.get_guest_set(entry[host]).fingerprints for entry in (before, after))
        if then != now or not is_single_deployment(figures, before[host] + after[host]):
            changed.append(host)
            continue
        hosts.append(host)
        rows += before[host] + after[host]
        shifts.append(logs[before[host] + after[host]] - compute_mean(logs[before[host]]))
    shift = Side([figures.rows[index] for index in rows], np.vstack(shifts)) if hosts else None
    return Controls(sorted(hosts), sorted(changed), shift)


def subtract_control_drift(own: Side, shift: Side) -> np.ndarray:
    """Subtract the controls' drift in each shared round."""
    shared = [key for key in own.rounds if key in shift.rounds]
    sample_values, control_values = (sample.by_round[[sample.rounds[key] for key in shared]] for sample in (own, shift))
    return np.asarray(sample_values - control_values)


def is_cross_run(figures: MeasurementTable, subject: HostComparison) -> bool:
    """Return whether candidate and baseline come from different runs."""
    candidate_runs, baseline_runs = (
        {figures.rows[index].run for index in rows} for rows in (subject.rows, subject.reference)
    )
    return candidate_runs != baseline_runs


def build_test(table: GatedTable, subject: HostComparison, control: Controls, like: Test) -> Test:
    """Build the hypothesis test of one comparison.

    `like` gives the limits and the rest, with the allowance to use between days.
    """
    candidate, baseline = table.side(subject.rows), table.side(subject.reference)
    contrast = Contrast(candidate, baseline)
    if contrast.paired:
        return like.on(contrast.target - contrast.baseline, None, allowed=False)
    if control.shift:
        after, before = (
            subtract_control_drift(candidate, control.shift),
            subtract_control_drift(baseline, control.shift),
        )
        if len(after) and len(before) > 1:
            return like.on(after, estimate_mean(before), allowed=False)
    return like.on(contrast.target, estimate_mean(contrast.baseline), allowed=is_cross_run(table.figures, subject))
