import json
import signal
import subprocess
import time

from tests import browser
from tests.commands import ratio
from tests.lab.cloud import AGGREGATES, SMALL, TENANT, ZONES, LabTest

CIPHERS = ("rsa", "aes", "des", "3des", "arc4", "cast128", "blowfish", "twofish")


class Short(LabTest):
    def test_an_admin_compares_two_aggregates_with_no_network(self):
        self.set_up_rally("--from-sysenv")
        self.call(*self.task_command(targets=AGGREGATES, image="lab", flavor="lab", algorithm=CIPHERS, rounds=2))
        document = self.compared("results.json")
        self.assertGreater(ratio(document, algorithm="aes")["ratio"], 3)
        self.assertEqual([2] * 8, [ratio(document, algorithm=name)["n"] for name in CIPHERS])
        self.assertEqual(list(AGGREGATES), [each["target"] for each in document["utilisation"]])
        for guest in self.guests():
            self.assertEqual((f"compute-{guest['target']}", "verified"), (guest["host"], guest["placement"]))
        self.call("rally", "task", "report", "--html-static", "--out", "report.html")
        page, trouble = browser.open_page(self, self.home / "report.html", "#/HVBench.compare/output")
        shown = page.frame_locator("#embeddedChart").locator("body").inner_text()
        for text in ("widest for aes", "emulated CPU", "Gnocchi", "pclmulqdq"):
            self.assertIn(text, shown)
        self.assertEqual([], trouble)
        for name in ("report.html", "results.json"):
            self.assertNotIn(self.login["OS_PASSWORD"], (self.home / name).read_text())

    def test_unknown_names_are_refused_before_anything_boots(self):
        for option, message in [
            ("--target=b=zone:mars", "target b: unknown zone 'mars'; the cloud has aesni, plain"),
            ("--target=b=aggregate:mars", "unknown aggregate 'mars'"),
            ("--target=b=host:mars", "unknown host 'mars'"),
            ("--target=b=flavor:huge", "unknown flavor 'huge'"),
            ("--image=lab&name=lab", "unknown image 'lab&name=lab'"),
            ("--network=wifi", "unknown network 'wifi'"),
        ]:
            usual = ["--target=a=zone:aesni", "--target=c=zone:plain", "--image=lab", "--flavor=lab"]
            self.assertIn(message, self.call("hvbench", "run", "kvm-vs-xen", *usual, option, status=2).stderr)

    def test_rows_4_and_23_a_guest_that_never_boots_fails_the_task(self):
        self.configure(boot_timeout=20)
        self.set_up_rally("--from-sysenv")
        done = self.call(*self.task_command(**SMALL | {"targets": ZONES, "image": "lab-dead", "rounds": 5}), status=2)
        self.assertRegex(done.stdout, r"(?s)waited 20 s for its first report; \[hvbench\] boot_timeout.*Kernel panic")
        self.assertEqual(1, len(self.stored()["rounds"]))

    def test_ctrl_c_deletes_the_stack(self):
        self.set_up_rally("--from-sysenv")
        child = self.start(*self.task_command(targets=ZONES, **SMALL), stderr=subprocess.DEVNULL)
        self.wait_until(self.servers, child)
        for _ in range(2):
            child.send_signal(signal.SIGINT)
            time.sleep(0.3)
        child.communicate(timeout=120)
        self.assertEqual(2, child.returncode)
        self.assertIn("interrupted by SIGINT", self.stored()["ending"]["problems"][0])


class Long(LabTest):
    def test_an_ordinary_user_gets_a_comparison_with_unverified_placement(self):
        self.set_up_rally_with(users=[TENANT])
        refused = self.call(*self.task_command(targets=AGGREGATES, **SMALL), status=114)
        self.assertIn("as an ordinary user, give a zone:NAME", refused.stdout)
        own = {"place": "zone:plain", "network": "lab", "flavor": self.flavor("own", {"hw_rng:allowed": "false"})}
        self.call(*self.task_command(targets=ZONES | {"plain": own}, **SMALL))
        document = self.compared("results.json")
        self.assertGreater(ratio(document)["ratio"], 3)
        self.assertIn("Placement is unverified", " ".join(document["warnings"]))
        differences = {each["fact"]: each["values"]["plain"] for each in document["differences"]}
        self.assertLessEqual({"network": "lab", "flavor hw_rng:allowed": "false"}.items(), differences.items())

    def test_with_both_logins_the_user_owns_the_stack_and_the_admin_checks_it(self):
        admin = dict(username="admin", password=self.login["OS_PASSWORD"], project_name="admin")
        self.set_up_rally_with(users=[TENANT], admin=admin)
        bound = self.flavor("with-aesni", {"trait:HW_CPU_X86_AESNI": "required"})
        targets = {"aesni": f"flavor:{bound}", "plain": "zone:plain"}
        child = self.start(*self.task_command(targets=targets, **SMALL), stderr=subprocess.DEVNULL)
        servers = self.wait_until(self.servers, child)
        self.assertEqual(self.clients(**TENANT).session.get_project_id(), servers[0].tenant_id)
        child.communicate(timeout=600)
        self.assertEqual((0, ["verified"] * 2), (child.returncode, [guest["placement"] for guest in self.guests()]))

    def test_a_guest_outside_its_aggregate_is_refused(self):
        self.tag_aggregate("aesni", {"kind": "new"})
        # The lab's aggregate filter is off, as Nova's is by default. The trait makes the wrong landing certain.
        specs = {"aggregate_instance_extra_specs:kind": "new", "trait:HW_CPU_X86_AESNI": "forbidden"}
        self.set_up_rally("--from-sysenv")
        targets = {"old": "host:compute-aesni", "new": f"flavor:{self.flavor('bound', specs)}"}
        done = self.call(*self.task_command(targets=targets, **SMALL), status=2)
        self.assertRegex(done.stdout, "new on compute-plain landed on a host outside flavor:bound.*ExtraSpecsFilter")
        self.assertEqual([], self.compared("results.json", status=2)["comparisons"])

    def test_debians_own_cloud_init_and_login_prompt_with_every_engine(self):
        arguments = SMALL | {"image": "lab-stock", "engine": ["libcrypto", "nettle", "pycryptodome"], "passes": 200}
        targets = ("--target=aesni=zone:aesni", "--target=plain=zone:plain")
        command = ("hvbench", "run", "kvm-vs-xen", *targets, "--task-args", json.dumps(arguments), "--out", ".")
        child, consoles = self.start(*command), ""
        while child.poll() is None and "login:" not in consoles:
            time.sleep(1)
            consoles = "".join(s.get_console_output() for s in self.servers() if s.status == "ACTIVE")
        self.assertIn("login:", consoles)
        _, errors = child.communicate(timeout=600)
        self.assertEqual((0, [3, 3]), (child.returncode, [len(guest["series"]) for guest in self.guests()]), errors)

    def test_a_matrix_of_two_flavors_on_files(self):
        self.set_up_rally("--from-sysenv")
        matrix = SMALL | dict(targets=AGGREGATES, flavor=["lab", "lab-2"], source="file", threads=[1, 2], passes=2)
        self.assertIn(
            "flavor lab has 1,024 MiB", self.call(*self.task_command(**matrix, size="1GB"), status=114).stdout
        )
        self.call(*self.task_command(**matrix | dict(size=["1MiB", "16MiB"], rounds=2)))
        document = self.compared("results.json")
        self.assertEqual([2, 2], [ratio(document, vcpus=count)["n"] for count in (1, 2)])
        self.assertGreater(ratio(document, "cipher_seconds")["ratio"], 3)
        factors = {tuple(step["factors"]) for step in document["studies"]["ciphers"][0]["steps"]}
        self.assertEqual({("vcpus", "ram"), ("threads",), ("size",)}, factors)
        done = self.call(*self.task_command(**matrix | dict(flavor="lab", size="450MiB")), status=2)
        self.assertRegex(done.stdout, r"need 901 MiB in /var/tmp, and \d+ MiB are free")

    def test_a_held_cipher_reads_the_same_in_gnocchi_and_in_the_guest(self):
        self.set_up_rally("--from-sysenv")
        held = SMALL | dict(flavor="lab-2", hold_seconds=40, passes=1, take_turns=True)
        self.call(*self.task_command(targets=AGGREGATES, **held))
        document = self.compared("results.json")
        cases = [each for each in document["utilisation"] if each["case"]]
        self.assertEqual(2, len(cases))
        for each in cases:
            self.assertAlmostEqual(each["guest_busy_percent"] + each["guest_steal_percent"], each["percent"], delta=10)
        self.assertGreater(ratio(document, "gnocchi_cpu_seconds")["ratio"], 3)

    def test_a_cloud_without_gnocchi_still_gets_its_comparison(self):
        keystone = self.admin.service("identity")
        # Aetos would take Gnocchi's place, if an earlier test has started it.
        for service in (each for each in keystone.get("/services").json()["services"] if "metric" in each["type"]):
            self.addCleanup(keystone.patch, f"/services/{service['id']}", json={"service": {"enabled": True}})
            keystone.patch(f"/services/{service['id']}", json={"service": {"enabled": False}})
        self.set_up_rally("--from-sysenv")
        self.call(*self.task_command(targets=ZONES, **SMALL))
        document = self.compared("results.json")
        self.assertGreater(ratio(document)["ratio"], 3)
        self.assertIn("no metric service", document["not_measured"][0])

    def test_a_disabled_host_is_refused_and_a_full_cloud_fails_quickly(self):
        nova = self.admin.nova
        self.set_up_rally("--from-sysenv")
        impossible = self.flavor("impossible", {"resources:VGPU": "1"})
        done = self.call(*self.task_command(targets=ZONES, **SMALL | {"flavor": impossible}), status=2)
        self.assertIn("took no guest: No valid host", done.stdout)
        self.addCleanup(nova.services.enable, "compute-plain", "nova-compute")
        nova.services.disable("compute-plain", "nova-compute")
        self.assertIn(
            "compute-plain is disabled", self.call(*self.task_command(targets=AGGREGATES, **SMALL), status=114).stdout
        )
