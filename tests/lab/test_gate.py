from tests import manual
from tests.commands import UPGRADE_GATE
from tests.lab.cloud import AGGREGATES, LabTest

AES = dict(image="lab", flavor="lab", passes=20, cases=[dict(algorithm="aes", key_bits=256, operation="encrypt")])


class LabGate(LabTest):
    def setUp(self):
        super().setUp()
        self.set_up_rally("--from-sysenv")

    def gate(self, status, **changes):
        return self.call(*self.task_command(UPGRADE_GATE, **AES | changes), status=status)


class Short(LabGate):
    def test_the_node_without_aesni_is_a_regression_that_names_the_flag(self):
        done = self.gate(2, targets=AGGREGATES)
        self.assertRegex(done.stderr, "REGRESSION: on plain .*Likely cause: it lacks the CPU flag aes")
        (host,) = self.compared("results.json", status=1)["gate"]["hosts"]
        self.assertEqual(("compute-plain", "class"), (host["host"], host["compared_with"]))
        for guest in self.guests():
            self.assertRegex(guest["host_facts"]["hypervisor version"], r"^\d+\.\d+\.\d+$")
            self.assertEqual(0, guest["neighbours"])


class Long(LabGate):
    def test_a_stored_baseline_with_a_control_and_an_expected_version(self):
        # Emulated guests that share two cores are too noisy for a narrow margin.
        both = dict(targets={"wave": "aggregate:aesni", "left": "aggregate:plain"}, control="left")
        self.gate(0, **both, record=True, rounds=4, results="before.json")
        version = self.guests("before.json")[0]["host_facts"]["hypervisor version"]
        after = both | dict(baseline_file="before.json", margin="100%")
        self.assertIn("PASS", self.gate(0, **after, expect={"hypervisor_version": version}).stderr)
        self.assertEqual(["compute-plain"], self.compared("results.json")["gate"]["controls"])
        done = self.gate(2, **after, expect={"hypervisor_version": "99.1"})
        self.assertIn(f"its hypervisor version is {version}, and the task expects 99.1", done.stderr)

    def test_an_isolated_host_takes_only_guests_that_require_its_trait(self):
        self.isolate()
        one = dict(targets={"canary": "aggregate:aesni"}, record=True, rounds=1)
        self.assertIn("No valid host", self.gate(2, **one).stderr)
        own = {"place": "aggregate:canary", "flavor": "m1.medium-test"}
        self.gate(2, targets={"old": "aggregate:plain", "canary": own}, rounds=1)
        self.assertEqual(["verified"] * 2, [guest["placement"] for guest in self.guests()])
        gate = self.compared("results.json", status=3)["gate"]
        self.assertEqual(([], []), (gate["holds"], gate["hosts"][0]["holds"]))

    def isolate(self):
        """By the manual's commands."""
        path = f"/resource_providers/{self.provider('compute-aesni')}/traits"
        before = self.placement("GET", path).json()["traits"]
        self.addCleanup(lambda: self.placement("PUT", path, **self.placement("GET", path).json() | {"traits": before}))
        script = next(each for each in manual.blocks("gate.md", "sh") if "openstack trait" in each)
        script = script.replace("compute-017", "compute-aesni").replace(
            "2 --ram 4096 --disk 40", "1 --ram 512 --disk 1"
        )
        undo = "aggregate remove host canary compute-aesni", "aggregate delete canary", "flavor delete m1.medium-test"
        self.addCleanup(self.shell, "\n".join(f"openstack {each}" for each in undo))
        done = self.shell(script)
        self.assertEqual(0, done.returncode, done.stderr)
        self.assertEqual({*before, "CUSTOM_UNDER_TEST"}, set(self.placement("GET", path).json()["traits"]))
