import itertools
import os
import random
from unittest import mock

from rally_plugins.hvbench.model import records
from rally_plugins.hvbench.results import store
from tests import browser, making
from tests.commands import KVM_VS_XEN, CommandTest, ratio

LOCAL = {"one": "local", "two": "local"}


def large_run(cases, targets):
    generator = random.Random(0)
    levels = itertools.product(range(1, 1000), ("encrypt", "decrypt"), (128, 256), [f"cipher-{n}" for n in range(14)])
    planned = [
        records.Case(dict(workload="cipher", algorithm=a, key_bits=k, operation=o, size=f"{s}MiB"), "file")
        for s, o, k, a in itertools.islice(levels, cases)
    ]

    def guest(target):
        def sample():
            seconds = generator.lognormvariate(0, 0.1)
            return records.Sample(0, 1, seconds, seconds, 0, True, {"io": seconds / 3, "cipher": 2 * seconds / 3})

        series = [records.Series(case, {}, [sample() for _ in range(4)]) for case in range(cases)]
        return making.guest(target, [], series=series, facts={"vcpus": "2"})

    return making.results([[guest(f"target-{n}") for n in range(targets)] for _ in range(3)], cases=planned)


class Report(CommandTest):
    def opened(self, name):
        page, trouble = browser.open_page(self, self.home / name)
        self.assertEqual([], trouble)
        self.assertFalse(page.evaluate("document.documentElement.scrollWidth > innerWidth"))
        return page

    def test_the_shipped_example_opens_offline_and_prints(self):
        self.call("hvbench", "compare", "kvm-vs-xen-2014", "--format", "html", "--out", "report.html")
        page = self.opened("report.html")
        self.assertTrue(page.locator("p").first.inner_text().startswith("xen is slower than kvm"))
        self.assertEqual(["Each cipher", "Each case", "Factorial analysis"], page.locator("h2").all_inner_texts())
        self.assertLessEqual({"5% margin", "Normal Q-Q plot"}, set(page.locator("svg text").all_text_contents()))
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 720, "height": 1000})
        self.assertFalse(page.evaluate("document.documentElement.scrollWidth > innerWidth"))

    def test_a_thousand_cases_on_ten_targets_stay_under_5_mb(self):
        store.save_results(large_run(1000, 10), self.home / "results.json")
        self.call("hvbench", "compare", "results.json", "--format", "html", "--out", "report.html")
        self.assertLess((self.home / "report.html").stat().st_size, 5e6)
        self.assertEqual(14, self.opened("report.html").locator("figcaption", has_text="Raw samples").count())

    def test_a_file_study_through_rally_and_its_exporter(self):
        self.set_up_rally()
        factors = dict(algorithm=["aes", "rsa"], size=["100KB", "3MiB"], rsa_size="1KB", source="file", threads=[1, 2])
        task = KVM_VS_XEN.with_name("kvm-vs-hyperv.yaml")
        self.call(*self.task_command(task, targets=LOCAL, rounds=2, passes=1, **factors))
        document = self.compared("results.json")
        case = dict(
            workload="cipher", algorithm="aes", key_bits=128, mode="cbc", operation="decrypt", engine="libcrypto"
        )
        case |= dict(threads=2, source="file", size="3MiB")
        whole, io, cipher = (
            ratio(document, name, **case)["value"] for name in ("seconds", "io_seconds", "cipher_seconds")
        )
        self.assertTrue(0 < io < whole > cipher > 0)
        for guest in self.stored()["rounds"][0]["guests"]:
            self.assertTrue(5e6 < guest["peak_memory_bytes"] < 100e6)
            for series in guest["series"]:
                files = sum(sample[1] for sample in series["samples"])
                self.assertAlmostEqual(max(1, round(files)), files)

        self.call("rally", "task", "export", "--type", "hvbench-html", "--to", "full.html")
        page = self.opened("full.html")
        self.assertEqual(["aes", "rsa"], page.locator("h3").all_inner_texts())
        for text in ("Raw samples", "CPU seconds for each GiB", "100KB to 3MiB", "time split", "Normal Q-Q plot"):
            self.assertIn(text, page.locator("body").text_content())

    def test_a_disk_too_small_is_refused_with_the_numbers(self):
        arguments = ("--target=a=local", "--target=b=local", "--task-args={algorithm: aes, source: file, size: 1GiB}")
        with mock.patch("os.statvfs", return_value=os.statvfs_result([1024] * 10)):
            done = self.call_in_process("run", "kvm-vs-hyperv", *arguments, status=2)
        self.assertIn("needs 2,049 MiB of disk, and /var/tmp has 1 MiB", done.stderr)
