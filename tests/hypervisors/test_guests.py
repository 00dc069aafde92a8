"""`tox -e hypervisors`: real hypervisors in an emulated machine, so no speed here means anything."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from rally_plugins.hvbench.results.console_logs import read_console_logs
from tests import browser, making
from tests.commands import CommandTest, ratio

BOOT = making.ROOT / "tools" / "hypervisors" / "boot"
ARGUMENTS = json.dumps({"passes": 4})


class Guests(CommandTest):
    def boot(self, mode, log, *options):
        output = "--out" if mode.startswith("arm") else "--seed-image"
        options = "--task-args", ARGUMENTS, "--power-off", output, f"{log}.input", *options
        self.call("hvbench", "user-data", "kvm-vs-xen", *options)
        # Only a guest that hung before cloud-init came to the user data gets another try.
        for _ in range(3):
            subprocess.run([BOOT, mode, f"{log}.input", log], cwd=self.home, check=True)
            if re.search(rb"hvb1|modules:final", (self.home / log).read_bytes()):
                return

    def boot_all(self, *boots):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda each: self.boot(*each), boots))

    def facts(self, log):
        ((guest,),) = (played.guests for results in read_console_logs([self.home / log]) for played in results.rounds)
        self.assertEqual(("", [], 52), (guest.error, guest.unmeasured_cases, len(guest.series)))
        return guest.facts | {"flags": guest.flags}

    def test_kvm_and_xen_name_themselves_and_their_logs_give_a_report(self):
        self.boot_all(
            ("xen-hvm", "xen-hvm.log", "--hypervisor", "xen-hvm"),
            ("kvm", "kvm.log", "--hypervisor", "kvm"),
            ("xen-pv", "xen-pv.log", "--hypervisor", "xen"),
            ("kvm", "wrong.log", "--target", "xen", "--quick"),
        )
        logs = ("xen-pv.log", "xen-hvm.log", "kvm.log")
        self.assertEqual(["xen pv", "xen hvm", "kvm"], [self.facts(log)["hypervisor"] for log in logs])
        document = self.compared(*logs)
        self.assertEqual("kvm", document["baseline"])
        self.assertRegex(document["warnings"][0], "guests of (xen-pv|xen-hvm|kvm|, ){5} ran on an emulated CPU")
        self.assertEqual(1, ratio(self.compared("kvm.log", "xen-pv.log"), algorithm="twofish")["n"])
        self.call("hvbench", "compare", *logs, "--format=html", "--out=report.html")
        page, trouble = browser.open_page(self, self.home / "report.html")
        self.assertEqual(([], True), (trouble, "xen hvm" in page.locator("body").inner_text()))
        refused = self.call("hvbench", "compare", "kvm.log", "wrong.log", status=2).stderr
        self.assertIn("is on the hypervisor kvm, and the task expects xen", refused)

    def test_arm_guests_tell_their_cpu_and_kvm_from_emulation(self):
        self.boot_all(("arm", "arm.log"), ("arm-kvm", "arm-kvm.log"))
        plain, on_kvm = self.facts("arm.log"), self.facts("arm-kvm.log")
        self.assertEqual(("aarch64", "Neoverse N1 r4p1"), (plain["architecture"], plain["cpu model"]))
        self.assertLessEqual({"aes", "pmull", "sha2"}, set(plain["flags"]))
        self.assertEqual(("qemu (emulated, or an old KVM)", "kvm"), (plain["hypervisor"], on_kvm["hypervisor"]))
        self.assertRegex(self.compared("arm.log", "arm-kvm.log")["warnings"][0], "arm, arm-kvm|arm-kvm, arm")
