"""One run from start to end: its rounds, its results file, and why it stopped."""

import contextlib
import functools
import logging
import math
import os
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from . import __version__
from .analysis.comparison import compare_runs
from .analysis.gate.verdict import HostVerdict
from .drivers import Driver
from .drivers.waiting import StopReason, never
from .errors import InputError, RunError
from .formatting import format_count, format_list
from .ledger import Ledger
from .model import summation
from .model.failures import find_unplaced_hosts, list_round_failures, list_run_failures
from .model.measurements import iter_usable_guests
from .model.records import FORMAT, Results, Round, Run, RunOutcome
from .model.resumption import resume_results
from .model.summation import count_samples, filter_guests, sum_round_samples
from .results import store
from .study.study import Study

LOG = logging.getLogger(__name__)
QUICK_ROUNDS = 3
QUICK_GATE_ROUNDS = 6


@dataclass(frozen=True)
class Budget:
    rounds: int
    minutes: float = math.inf

    def rounds_for(self, study: Study) -> int:
        return (
            min(self.rounds, QUICK_GATE_ROUNDS if study.gate else QUICK_ROUNDS) if study.method.quick else self.rounds
        )


def open_driver(
    study: Study, platform: dict[str, Any] | None, options: Any, run_id: str = "", stop: StopReason = never
) -> Driver:
    """`platform` is the OpenStack part of Rally's environment."""
    if study.is_local:
        from .drivers.local import LocalDriver

        return LocalDriver(study, options, stop)
    from .drivers.openstack import clients, clouds
    from .drivers.openstack.deploy import DeployDriver
    from .drivers.openstack.driver import OpenStackDriver
    from .drivers.openstack.migration import MigrationDriver

    kind = {"deploy": DeployDriver, "migration": MigrationDriver}.get(study.cloud_workload, OpenStackDriver)
    logins = clouds.owners(study, functools.partial(clients.log_in, platform, options))
    try:
        return kind(study, run_id, clouds.open_clouds(study, logins, options), options, stop)
    except clients.API_ERRORS as error:
        raise RunError(f"cannot ask the cloud about the targets: {error}") from None


def new_results(driver: Driver, run_id: str, planned_rounds: int) -> Results:
    study = driver.study
    run = Run(
        id=run_id,
        title=study.title,
        started=time.time(),
        version=__version__,
        baseline=study.baseline,
        targets=driver.targets,
        cases=study.cases,
        method=study.method,
        notes=driver.notes,
        planned_rounds=planned_rounds,
        gate=study.gate,
        control=study.control,
        recorded=study.record,
        omitted_cases=list(study.omitted_cases),
        service_level=study.service_level,
    )
    return Results(FORMAT, run, [], None, study.stored)


class Experiment:
    def __init__(
        self,
        study: Study,
        budget: Budget,
        path: Path,
        platform: dict[str, Any] | None,
        options: Any,
        stop: StopReason,
        resumed: Results | None = None,
    ) -> None:
        run_id = resumed.run.id if resumed else uuid.uuid4().hex[:16]
        self.driver = open_driver(study, platform, options, run_id, stop)
        self.path = path
        self.stop = stop
        self.save_error = ""
        self.first_round = len(resumed.rounds) + 1 if resumed else 1
        self.started = time.monotonic()
        self.budget_seconds = 60 * budget.minutes

        self.results = new_results(self.driver, run_id, budget.rounds_for(study))
        if resumed:
            self.results = resume_results(resumed, self.results)
            if left := self.driver.leftovers():
                raise InputError(f"the run is still going, or has left {format_list(left)}; run hvbench cleanup first")
        self.digests = [*map(sum_round_samples, self.results.rounds)]
        self.samples = sum(map(count_samples, self.results.rounds))
        self.ledger = Ledger(self.results, budget.rounds_for(study))
        self.look()
        if not self.ledger.open:
            raise InputError("the run has its answer or has used all its rounds, so there is nothing to continue")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if spare := store.save_with_backup(self.results, path):
                LOG.info("an earlier %s is now %s", path.name, spare)
        except OSError as error:
            raise InputError(f"cannot write results to {path}: {error.strerror}") from None

    def play_round(self) -> Round:
        number, (_, most) = len(self.results.rounds) + 1, self.ledger.progress()
        hosts = sum(bool(host) for _, host in self.ledger.open)
        goal = f"of {'at most ' * bool(self.results.run.gate)}{most}"
        goal = (
            f"with {format_count(hosts, 'host')} to go"
            if len(self.ledger.accounts) > len(self.results.run.targets)
            else goal
        )
        LOG.info("round %d %s", number, goal, extra={"progress": self.ledger.progress()})
        played = self.driver.play(number, self.ledger.done)
        self.digests.append(sum_round_samples(played))
        self.samples += count_samples(played)
        kept = self.digests[-1] if self.samples > summation.MAX_RAW_SAMPLES and self.set_aside(played) else played
        self.results = replace(self.results, rounds=[*self.results.rounds, kept])
        self.save()
        self.ledger.enter(played)
        self.look()
        return played

    def set_aside(self, played: Round) -> bool:
        """A fleet's samples would outgrow memory and Rally's database, so each round's go into a file of their own."""
        folder = self.path.with_name(f"{self.path.stem}-samples-{self.results.run.id}")
        try:
            folder.mkdir(exist_ok=True)
            store.save_results(
                replace(self.results, rounds=[played], stored=None), folder / f"round-{played.number}.json"
            )
        except OSError:
            return False
        return True

    def look(self) -> None:
        """Judges the hosts that are still open, so that a look costs no more as a fleet's run goes on."""
        run, closed = self.results.run, self.ledger.closed
        if not (run.gate and self.digests):
            return

        def is_open(target: str, host: str) -> bool:
            return target in (run.baseline, run.control) or (target, host) not in closed

        def done(host: HostVerdict) -> bool:
            # A host may lack a baseline only because that one's guest failed, so it gets a second round.
            return host.settled and (bool(host.findings) or len(host.subject.rows) > 1)

        rounds = filter_guests(replace(self.results, rounds=self.digests), lambda g: is_open(g.target, g.host))
        wanted = [r for r in rounds.rounds if any(g.target not in (run.baseline, run.control) for g in r.guests)]
        verdict = compare_runs([replace(rounds, rounds=wanted)], finished=False).verdict
        hosts = {(each.subject.target, each.subject.host): each for each in (verdict.hosts if verdict else [])}
        self.ledger.settle((key for key, each in hosts.items() if done(each)), hosts)
        findings = [finding for each in hosts.values() for finding in each.findings]
        LOG.info("%d of %d cases are decided", sum(f.outcome != "inconclusive" for f in findings), len(findings))

    @property
    def complete(self) -> bool:
        """Every answer is known, or the budget has no room for another round."""
        played = len(self.results.rounds) - self.first_round + 1
        after_another = (time.monotonic() - self.started) * (played + 1) / max(played, 1)
        return not self.driver.can_play(self.ledger.done) or after_another > self.budget_seconds

    def bad(self, played: Round) -> bool:
        """In a fleet, some hosts always fail. Only a round in which all do says that the next would too."""
        if not list_round_failures(self.results.run, played):
            return False
        measured = any(iter_usable_guests(replace(self.results, rounds=[played])))
        return bool(played.error) or not measured or not self.ledger.fleets

    @property
    def over(self) -> bool:
        # One bad round may be chance. A bad first round, or two in a row, would only repeat.
        hopeless = all(map(self.bad, self.results.rounds[self.first_round - 1 :][-2:]))
        return bool(not self.ledger.open or hopeless or self.stop() or self.save_error or self.complete)

    def finish(self, crash: str = "") -> None:
        leaks = self.driver.close()
        problems = [*list_run_failures(self.results), *self.empty_targets(), *filter(None, (crash, self.stop()))]
        problems += [f"{leak} is left in the cloud; hvbench cleanup removes it" for leak in leaks]
        self.end(RunOutcome(problems, leaks))
        self.save()
        if self.save_error:
            self.end(RunOutcome([*problems, self.save_error], leaks))
            self.rescue(problems, leaks)

    def empty_targets(self) -> list[str]:
        started = {g.target for each in self.results.rounds for g in each.guests if g.placement != "unplaced"}
        asked = {guest.target for each in self.results.rounds for guest in each.guests}
        reasons: dict[str, list[str]] = {name: [] for name in sorted(asked - started)}
        for (name, host), why in find_unplaced_hosts(self.results).items():
            reasons.get(name, []).append(f"{host} {why}")
        return [f"no host of {name} took a guest: {format_list(each, 3, '; ')}" for name, each in reasons.items()]

    def end(self, ending: RunOutcome) -> None:
        self.results = replace(self.results, ending=ending)
        if self.results.run.gate and (verdict := compare_runs([replace(self.results, rounds=self.digests)]).verdict):
            self.results = replace(self.results, ending=replace(ending, verdict=verdict.outcome))

    def save(self) -> None:
        try:
            store.save_results(self.results, self.path)
            self.save_error = ""
        except OSError as error:
            self.save_error = f"cannot write results to {self.path}: {error.strerror}"

    def rescue(self, problems: list[str], leaks: list[str]) -> None:
        """The file still holds the rounds before the last. Another disk may have room for all."""
        for folder in (tempfile.gettempdir(), Path.home(), "/dev/shm"):
            with contextlib.suppress(OSError):
                descriptor, name = tempfile.mkstemp(".json", f"hvbench-{self.results.run.id}-", folder)
                os.close(descriptor)
                try:
                    store.save_results(self.results, Path(name))
                except OSError:
                    os.unlink(name)
                    raise
                self.path = Path(name)
                self.end(RunOutcome([*problems, f"{self.save_error}; they are in {name}"], leaks))
                return
