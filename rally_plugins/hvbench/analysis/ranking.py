"""A fleet's hosts from slowest to fastest, and what sets the odd ones apart from their peers."""

import collections
import math
import statistics
from dataclasses import dataclass

import numpy as np

from ..model.measurements import MeasurementTable
from ..task_syntax import Factors
from .causes import explain_slowdown
from .estimates import compute_mean
from .gate.verdict import HostVerdict, Verdict

FEWEST_PEERS, MOST_PEERS = 4, 50
# Iglewicz and Hoaglin's limit, in deviations estimated from the median.
OUTLIER_DEVIATIONS = 3.5
MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Standing:
    """One host's entry in the fleet ranking."""

    host: HostVerdict
    ratio: float | None
    """The geometric mean over its cases."""
    outlier: bool
    causes: list[str]
    """For an outlier, what it has that its peers have not."""


def _find_outlier_cases(hosts: list[HostVerdict], verdict: Verdict) -> list[list[Factors]]:
    """For each host of a class, the cases in which it is far behind the others, by more than their margin."""
    if len(hosts) <= FEWEST_PEERS:
        return [[] for _ in hosts]
    means = np.array([host.replay.estimate.mean for host in hosts if host.replay])
    errors = np.array([host.replay.estimate.error for host in hosts if host.replay])
    known = np.isfinite(compute_mean(means))
    behind = means[:, known] - np.nanmedian(means[:, known], 0)
    spread = np.fmax(MAD_TO_DEVIATION * np.nanmedian(np.abs(behind), 0), errors[:, known])
    limits = np.log1p([column.margin for column in verdict.judged.columns])[known]
    odd = behind > np.maximum(OUTLIER_DEVIATIONS * spread, limits)
    return [[verdict.judged.factors(column) for column in np.flatnonzero(known)[row].tolist()] for row in odd]


def rank_hosts(figures: MeasurementTable, verdict: Verdict) -> list[Standing]:
    """Rank the hosts from slowest to fastest."""
    classes = collections.defaultdict(list)
    for host in verdict.hosts:
        classes[host.subject.target, host.subject.hardware, bool(host.findings)].append(host)
    ranking = []
    for (_, _, judged), hosts in classes.items():
        odd = _find_outlier_cases(hosts, verdict) if judged else [[] for _ in hosts]
        usual = [host for host, cases in zip(hosts, odd, strict=True) if not cases][:MOST_PEERS]
        peers = [host.subject.rows[-1] for host in usual if figures.guests]
        for host, cases in zip(hosts, odd, strict=True):
            causes = []
            if cases and peers:
                likely = explain_slowdown(
                    figures.get_guest_set(host.subject.rows), figures.get_guest_set(peers), cases, peers=True
                ).likely
                causes = [cause.text for cause in likely]
            ratio = math.exp(statistics.fmean(math.log(each.ratio) for each in host.findings)) if judged else None
            ranking.append(Standing(host, ratio, bool(cases), causes))
    return sorted(ranking, key=lambda each: -(each.ratio or 0))
