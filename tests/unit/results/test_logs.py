import random
import re
from unittest import mock

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.inputs import another_boot
from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.guest.channels import wire
from rally_plugins.hvbench.results import console_logs as logs
from rally_plugins.hvbench.results import store
from rally_plugins.hvbench.results.console_logs import read_console_logs
from tests import making
from tests.calling import CallTest, only

KVM, XEN = (making.DATA / "logs" / name for name in ("kvm.log", "xen.log"))
TEXT = XEN.read_bytes().decode()


def guests(path):
    return [guest for results in read_console_logs([path]) for played in results.rounds for guest in played.guests]


class Logs(CallTest):
    def log(self, text, name="xen.log", encoding="utf-8"):
        (path := making.folder(self) / name).write_bytes(text.encode(encoding))
        return path

    def test_format_1_gives_its_figures_and_says_that_they_are_emulated(self):
        document = self.document("compare", XEN, KVM)
        self.assertEqual("kvm", document["baseline"])
        self.assertEqual(0.848, round(only(document["comparisons"], metric="seconds", scope={})["ratio"], 3))
        self.assertEqual({"kvm": "kvm", "xen": "xen pv"}, only(document["differences"], fact="hypervisor")["values"])
        self.assertIn("on an emulated CPU", document["warnings"][0])

    def test_a_log_as_terminals_and_shells_save_it_gives_the_same_guest(self):
        stamped = "".join(f"2027-01-04T10:00:00 vm-101: {line}\n" for line in TEXT.splitlines())
        late = TEXT[TEXT.rindex("hvb1-boot") :]
        for text, encoding in (
            (stamped, "utf-8"),
            (TEXT, "utf-16"),
            (TEXT, "utf-8-sig"),
            (late, "utf-8"),
            (2 * TEXT, "utf-8"),
        ):
            self.assertEqual(guests(XEN), guests(self.log(text, "xen-2.txt", encoding)))

    @settings(max_examples=25, deadline=None)
    @given(st.integers(0, len(TEXT)), st.integers(0, 2**32))
    def test_a_cut_and_damaged_log_gives_the_whole_guest_or_none_of_it(self, length, seed):
        text, chance = TEXT[:length], random.Random(seed)
        for at in (chance.randint(0, length) for _ in range(30)):
            text = text[:at] + chance.choice(["[ 17.5] watchdog\n", "7", ""]) + text[at + 1 :]
        try:
            (guest,) = guests(self.log(text))
        except InputError:
            return
        self.assertTrue(guest.error or guest == guests(XEN)[0])

    def test_a_log_that_ends_early_is_a_failed_guest_and_no_pass(self):
        early = self.log(another_boot(TEXT[: TEXT.index("hvb1:9:")], 5), "xen-2.log")
        said = self.said("compare", KVM, XEN, early, "--gate=900%", "--waive=placement,hardware", status=3)
        self.assertIn("had not finished where xen-2.log ends", " ".join(said.split()))

    def test_a_copy_counts_once_and_guests_at_one_time_on_one_host_count_as_one(self):
        same = self.log(TEXT, "xen-2.log"), self.log(another_boot(TEXT, 5), "xen-3.log")
        ((played,),) = (results.rounds for results in read_console_logs([XEN, *same]))
        self.assertEqual(2, len(played.guests))
        document = self.document("compare", XEN, *same, KVM, self.log(another_boot(KVM.read_text(), 6), "kvm-2.log"))
        self.assertEqual(1, only(document["comparisons"], metric="seconds", scope={})["n"])
        self.assertIn("at the same time on one host", " ".join(document["warnings"]))

    def test_a_recorded_results_file_is_not_the_baseline_for_being_one(self):
        (results,) = read_console_logs([self.log(TEXT, "new.log")])
        run = msgspec.structs.replace(results.run, recorded=True, baseline="new")
        store.save_results(msgspec.structs.replace(results, run=run), path := making.folder(self) / "new.json")
        self.assertEqual("old", self.document("compare", path, self.log(KVM.read_text(), "old.log"))["baseline"])
        warnings = self.document("compare", path, self.log(KVM.read_text(), "other.log"))["warnings"]
        self.assertIn("The baseline is new, the first target. --baseline names another.", warnings)

    def test_a_table_is_not_taken_for_a_log_by_its_name_or_its_cells(self):
        table = "target,kernel,seconds\nold,Linux version 6.1,1\nnew,Linux version 6.1,2\n"
        for name in ("table.log", "table.txt"):
            found = self.document("compare", self.log(table, name))["comparisons"]
            self.assertAlmostEqual(2, only(found, scope={})["ratio"])

    def test_a_name_that_the_guests_contradict_is_pointed_out(self):
        warnings = self.document("compare", KVM, self.log(TEXT, "hyper-v.log"))["warnings"]
        self.assertIn("Despite its name, the guests of hyper-v report the hypervisor xen pv.", warnings)

    def test_what_cannot_be_compared_is_refused_with_the_cause(self):
        headless = re.sub("hvb1:0:.*", "", another_boot(TEXT, 5))
        for paths, message in [
            ([XEN], "all logs are of one target"),
            ([XEN, self.log(TEXT, "kvm.log")], "the same boot as a log of xen"),
            ([KVM, self.log(TEXT[: TEXT.index("hvb1")])], "did cloud-init run the user data"),
            ([KVM, self.log(wire.BOOT_PATTERN.sub("", TEXT))], "a driver started that guest"),
            ([KVM, self.log(TEXT + headless)], "save the whole console"),
            ([KVM, self.saved("target,seconds\na,1")], "not both"),
        ]:
            self.assertIn(message, self.said("compare", *paths, status=2))
        with mock.patch.object(logs, "LOG_FORMAT", 0):
            self.assertIn("upgrade hvbench", self.said("compare", KVM, XEN, status=2))
