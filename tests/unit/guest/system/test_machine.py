import unittest

from rally_plugins.hvbench.guest.system import machine
from tests.unit.guest.helpers import create_root


class MachineTest(unittest.TestCase):
    def test_the_fingerprint_has_the_facts_that_affect_cipher_speed(self):
        facts, flags = machine.read_fingerprint(
            create_root(
                self,
                {
                    "proc/cpuinfo": "processor\t: 0\nmodel\t\t: 85\nmodel name\t: Xeon\nflags\t\t: sse aes\n\n",
                    "sys/hypervisor/type": "xen\n",
                    "sys/hypervisor/guest_type": "PV\n",
                    f"{machine.CLOCK_SOURCE_DIRECTORY}/current_clocksource": "xen\n",
                    "sys/devices/system/cpu/vulnerabilities/meltdown": "Mitigation: PTI\n",
                },
            )
        )
        expected = {"hypervisor": "xen pv", "cpu model": "Xeon", "clock source": "xen"}
        self.assertLessEqual((expected | {"mitigation meltdown": "Mitigation: PTI"}).items(), facts.items())
        self.assertEqual(["aes", "sse"], flags)

    def test_an_arm_cpu_is_named_by_its_ids(self):
        for part, model in (("0xd0c", "Neoverse N1 r3p1"), ("0xfff", "0x41 0xfff r3p1")):
            lines = ["Features\t: fp asimd aes pmull", "CPU implementer\t: 0x41", "CPU variant\t: 0x3"]
            text = "\n".join([*lines, f"CPU part\t: {part}", "CPU revision\t: 1"])
            facts, flags = machine.read_fingerprint(create_root(self, {"proc/cpuinfo": text}))
            self.assertEqual((model, ["aes", "asimd", "fp", "pmull"]), (facts["cpu model"], flags))

    def test_kvm_that_offers_hyper_vs_clock_is_still_kvm(self):
        clocks = {f"{machine.CLOCK_SOURCE_DIRECTORY}/available_clocksource": "hyperv_clocksource_tsc_page acpi_pm"}
        for vendor, name in (("Microsoft Corporation", "hyperv"), ("OpenStack Foundation", "kvm")):
            self.assertEqual(
                name, machine.detect_hypervisor(create_root(self, clocks | {"sys/class/dmi/id/sys_vendor": vendor}))
            )

    def test_busy_time_excludes_idle_steal_and_guest_time(self):
        root = create_root(
            self, {"proc/stat": "cpu  1 2 4 8 16 32 64 128 256 512\ncpu0 1 2 4 8 16 32 64 128 256 512\n"}
        )
        self.assertEqual((103, 128, 255), machine.read_cpu_counters(root))
