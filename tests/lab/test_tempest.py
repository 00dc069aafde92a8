import configparser
import json
import re

from tests.lab.cloud import TENANT, LabTest

GATE = dict(cases=[{"algorithm": "aes", "key_bits": 128, "operation": "encrypt"}], passes=10, rounds=6)


class TempestTest(LabTest):
    def tempest(self, *pattern, status=0, auth=None, **options):
        """Each test's outcome, and all that was printed."""
        admin = dict(admin_username="admin", admin_password=self.login["OS_PASSWORD"], admin_project_name="admin")
        config = configparser.ConfigParser(interpolation=None)
        config.read_dict(
            {
                "auth": auth or admin | {"admin_domain_name": "Default"},
                "identity": {"uri_v3": self.login["OS_AUTH_URL"], "region": "RegionOne"},
                "compute": {"image_ref": "lab", "flavor_ref": "lab"},
                "oslo_concurrency": {"lock_path": str(self.home)},
                "hvbench": {"polling_interval": 10} | options,
            }
        )
        with (self.home / "tempest.conf").open("w") as file:
            config.write(file)
        self.environment = {name: value for name, value in self.environment.items() if name not in self.login}
        command = (
            "tempest",
            "run",
            "--config-file",
            "tempest.conf",
            "--serial",
            "--regex",
            ".*".join(("hvbench", *pattern)),
        )
        said = self.call(*command, status=status).stdout
        self.assertNotIn(self.login["OS_PASSWORD"], said)
        return dict(re.findall(r"^\{0\} .*?(test_(?!targets)\w+|setUpClass).* \.\.\. (.+)", said, re.MULTILINE)), said


class Short(TempestTest):
    def test_without_targets_the_tests_skip_with_the_reason(self):
        outcomes, _ = self.tempest(status=(0, 1))
        self.assertEqual({"setUpClass": "SKIPPED: [hvbench] targets is not set in tempest.conf"}, outcomes)


class Long(TempestTest):
    def test_a_sound_cloud_passes_every_test(self):
        # Emulation is too noisy for a narrow margin.
        gate = json.dumps(GATE | {"margin": "100%"})
        outcomes, said = self.tempest(targets="old=aggregate:plain, new=aggregate:aesni", gate_args=gate)
        self.assertEqual(["ok"] * 4, list(outcomes.values()), said)

    def test_a_host_that_lost_aes_fails_the_gate(self):
        targets = "old=aggregate:aesni,new=aggregate:plain"
        outcomes, said = self.tempest("gate", status=1, targets=targets, gate_args=json.dumps(GATE))
        self.assertEqual({"test_the_gate_passes": "FAILED"}, outcomes)
        self.assertIn("lacks the CPU flag", said)

    def test_an_ordinary_user_checks_the_ciphers_and_is_told_what_was_skipped(self):
        (self.home / "accounts.yaml").write_text(json.dumps([TENANT | {"domain_name": "Default", "roles": ["member"]}]))
        auth = {"use_dynamic_credentials": False, "test_accounts_file": str(self.home / "accounts.yaml")}
        outcomes, said = self.tempest(auth=auth, targets="only=zone:aesni", polling_interval=0)
        self.assertEqual("ok", outcomes.pop("test_every_cipher_gives_its_known_answers"), said)
        self.assertRegex(" ".join(outcomes.values()), "SKIPPED: .*cannot see.*SKIPPED: .* is 0.*SKIPPED: .*two targets")
