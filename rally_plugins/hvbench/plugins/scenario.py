"""The scenario: one iteration is one round."""

from typing import Any

from rally.common import validation
from rally.task import scenario

from .iteration_output import SCENARIO, escape_for_script
lazy from ..errors import RunError
lazy from ..model.factors import format_factors
lazy from ..model.failures import list_round_failures
lazy from ..model.measurements import compute_guest_measurements

ATOMIC_OPERATIONS = 1000


@validation.add("hvbench_task")
@validation.add("hvbench_cloud")
@scenario.configure(name=SCENARIO)
class Compare(scenario.Scenario):  # noqa: D101 - Rally documents a scenario by the docstring of `run`.
    def run(self, **arguments: Any) -> None:
        """Boot fresh guests on every target, and time the same cases in each.

        Needs the runner hvbench_rounds and one of hvbench's SLAs.

        :param targets: Each target's name, with its place (aggregate:NAME, zone:NAME, host:NAME,
            flavor:NAME or local) or with a mapping of place, cloud, image, flavor, network, volume, channel,
            hosts_per_round, hosts, exclude, expect, destination and environment.
        :param cases: A list of mappings from factor to level or list of levels.
        :param title: The report's heading.
        :param baseline: The target that the others are compared with. By default the first.
        :param image: For targets that name none.
        :param flavor: For targets that name none. With a list, vCPUs and RAM are factors.
        :param network: For targets that name none. By default guests have no network.
        :param cloud: An entry of clouds.yaml, for targets that name none. By default Rally's own login is used.
        :param volume: Boot from a volume: its size in GiB, or a mapping of size, type and zone.
        :param channel: How guests report: "console", or "wait-condition" where the cloud gives no console logs.
        :param hosts_per_round: How many hosts of an aggregate get a guest in each round, or "all".
        :param hosts: Which hosts of each aggregate under test: "all", a list, or the size of a sample.
        :param exclude: Hosts that get no guest.
        :param concurrency: The most guests at once.
        :param passes: How often each guest visits each case.
        :param slice_seconds: The length of a visit.
        :param hold_seconds: Make each visit this long, so that telemetry can tell the cases apart.
        :param take_turns: Load one guest at a time. By default, only guests that may share a host take turns.
        :param quick: A scaled-down run, marked as such.
        :param allow_shared: Hosts, or targets whose hosts cannot be seen, that a crowd may share with others.
        :param service_level: The share of a lone guest's throughput that a density must keep.
        :param record: Measure the targets only to store them as a later run's baseline.
        :param baseline_file: Results of an earlier run, to take the baseline from.
        :param control: The target whose hosts are left alone between that run and this one.
        :param hosts_file: A CSV table of facts about hosts, such as class, kernel and microcode.
        :param expect: Facts that a host under test must show to pass, such as hypervisor_version.
            A guest that finds itself on another hypervisor than the fact hypervisor names is refused.
        """

        # The runner made the experiment from these same arguments, since it outlives the iteration.
        experiment = self.context["hvbench"]
        played = experiment.play_round()
        for phase in played.phases:
            self.add_action(f"hvbench.{phase.name}", phase.started, phase.ended - phase.started)

        # Rally adds up actions of one name, so a target's guests give one action: their mean.
        durations: dict[str, list[float]] = {}
        for guest in sorted(played.guests, key=lambda guest: guest.target):
            for case, figures in compute_guest_measurements(experiment.results.run, guest):
                # Rally prints milliseconds at best.
                times = ATOMIC_OPERATIONS if case.unit == "operation" else 1
                work = f"{times} operations" if times > 1 else case.unit
                name = f"{guest.target}: {format_factors(case.factors)} ({work})"
                durations.setdefault(name, []).append(times * figures["seconds"])
        for name, seconds in durations.items():
            self.add_action(name, played.phases[0].started, sum(seconds) / len(seconds))

        if problems := list_round_failures(experiment.results.run, played):
            raise RunError("\n".join(problems))

    def add_action(self, name: str, started: float, seconds: float) -> None:
        """Record an atomic action that lasted `seconds`."""
        action = {
            "name": escape_for_script(name),
            "started_at": started,
            "finished_at": started + seconds,
            "children": [],
        }
        self._atomic_actions.append(action)  # type: ignore[arg-type]
