"""Checks of the targets in tempest.conf."""

from typing import Any, ClassVar

from tempest import config, test
from tempest.common import credentials_factory
from tempest.lib import decorators
from tempest.lib import exceptions as tempest_errors

from ..cli import tasks
from ..cli.exit_codes import DONE
from ..formatting import format_list
from ..guest.crypto.ciphers import CIPHERS
from ..model.factors import format_factors
from ..telemetry.measures import REQUIRED_POLL_COUNT
from ..telemetry.reader import NO_SERVICE
from . import runs

CONF = config.CONF
EVERY_CIPHER = [
    {"algorithm": cipher.algorithm, "mode": cipher.mode or None, "key_bits": [*filter(None, cipher.answers)] or None}
    for cipher in CIPHERS
]


class TargetsTest(test.BaseTestCase):
    """One class, so that Tempest's workers run no two of these at once on the same hosts."""

    credentials: ClassVar[list[str]] = []
    login: Any
    one_round: runs.RunResult | None = None

    @classmethod
    def skip_checks(cls) -> None:
        """Skip the tests if no targets are configured or a required service is disabled."""
        super().skip_checks()
        if not runs.build_shared_arguments(CONF)["targets"]:
            raise cls.skipException("[hvbench] targets is not set in tempest.conf")
        if not CONF.service_available.nova:
            raise cls.skipException("Nova is not available")

    @classmethod
    def setup_credentials(cls) -> None:
        """A dynamic project is not used: a stack that outlived it would be out of hvbench cleanup's reach."""
        cls.set_network_resources()
        cls.credentials = [] if CONF.auth.admin_username else ["primary"]
        super().setup_credentials()
        if CONF.auth.admin_username:
            cls.os_primary = cls.client_manager(credentials_factory.get_configured_admin_credentials())
        cls.login = cls.os_primary.credentials

    @classmethod
    def resource_setup(cls) -> None:
        """Check that the service catalog has Heat."""
        super().resource_setup()
        try:
            cls.os_primary.auth_provider.base_url({"service": "orchestration", "endpoint_type": "publicURL"})
        except tempest_errors.EndpointNotFound:
            raise cls.skipException("the catalogue has no orchestration service (Heat)") from None

    def compare(self, **arguments: Any) -> runs.RunResult:
        """Run one round of `kvm-vs-xen` with `arguments`."""
        shared = {"rounds": 1, "passes": 1, "record": len(runs.build_shared_arguments(CONF)["targets"]) == 1}
        outcome = runs.run_task(CONF, self.login, "kvm-vs-xen", shared | arguments)
        self.assertTrue(outcome.guests, outcome.output)
        return outcome

    def every_cipher(self) -> runs.RunResult:
        """Two tests look at the same guests."""
        type(self).one_round = outcome = self.one_round or self.compare(cases=EVERY_CIPHER)
        return outcome

    @decorators.attr(type="smoke")
    @decorators.idempotent_id("7c0f1c52-6d0e-4a55-b6a4-0f3f1b7e9d21")
    def test_each_guest_lands_where_it_should(self) -> None:
        """Each target starts a guest on the hosts that it selects."""
        outcome = self.every_cipher()
        started = [guest for guest in outcome.guests if guest.placement != "unplaced"]
        self.assertEqual(
            set(runs.build_shared_arguments(CONF)["targets"]), {guest.target for guest in started}, outcome.output
        )
        self.assertEqual([], [f"{g.target} on {g.host} {g.error}" for g in started if g.error], outcome.output)
        if unseen := [guest.target for guest in started if guest.placement != "verified"]:
            self.skipTest(f"this login cannot see which hosts the guests of {format_list(unseen)} belong on")

    @decorators.idempotent_id("2b9d7a14-83c6-4f0b-9c57-e5a1d64c3f08")
    def test_every_cipher_gives_its_known_answers(self) -> None:
        """Each cipher reproduces its test vectors on each guest."""
        outcome = self.every_cipher()
        self.assertEqual(DONE, outcome.exit_code, outcome.output)
        cases = outcome.results.run.cases if outcome.results else []
        for guest in (guest for guest in outcome.guests if guest.placement != "unplaced"):
            checked = {each.case for each in guest.series} | {
                each.case for each in guest.unmeasured_cases if not each.failed
            }
            self.assertEqual(set(range(len(cases))), checked, outcome.output)
        if lacking := {
            format_factors(cases[a.case].factors): a.reason for guest in outcome.guests for a in guest.unmeasured_cases
        }:
            self.skipTest(
                f"the rest are right, but the image lacks {format_list([f'{c} ({r})' for c, r in lacking.items()])}"
            )

    @decorators.attr(type="slow")
    @decorators.idempotent_id("e41a6f83-0b5d-47c2-8a39-52c7b90d1e6f")
    def test_telemetry_arrives(self) -> None:
        """The telemetry service reports the guests' CPU utilisation."""
        if not CONF.hvbench.polling_interval:
            self.skipTest("[hvbench] polling_interval is 0")
        hold = REQUIRED_POLL_COUNT * CONF.hvbench.polling_interval
        outcome = self.compare(cases=[{"algorithm": "sha256"}], hold_seconds=hold)
        self.assertEqual(DONE, outcome.exit_code, outcome.output)
        for guest in (guest for guest in outcome.guests if guest.placement != "unplaced"):
            if guest.telemetry is None or guest.telemetry.missing == NO_SERVICE:
                self.skipTest(NO_SERVICE if guest.telemetry else "[hvbench] telemetry is none in rally.conf")
            else:
                loaded = [window for window in guest.telemetry.windows if window.cpu_seconds > 0]
                self.assertTrue(loaded, f"{guest.telemetry.source} on {guest.target}: {guest.telemetry.missing}")

    @decorators.attr(type="slow")
    @decorators.idempotent_id("95d3c0b7-4e28-4d61-a7f4-c81e36a2b05d")
    def test_the_gate_passes(self) -> None:
        """The `upgrade-gate` task passes."""
        arguments = tasks.parse_arguments(CONF.hvbench.gate_args)
        if len(runs.build_shared_arguments(CONF)["targets"]) < 2 and "baseline_file" not in arguments:
            self.skipTest("the gate needs two targets, or a baseline_file in [hvbench] gate_args")
        outcome = runs.run_task(CONF, self.login, "upgrade-gate", arguments)
        ending = outcome.results and outcome.results.ending
        self.assertEqual((DONE, "pass"), (outcome.exit_code, ending and ending.verdict), outcome.output)
