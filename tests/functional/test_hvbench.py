import platform
import shutil
import subprocess
import sys
import unittest
import zipfile

from rally_plugins.hvbench.cli import demo
from rally_plugins.hvbench.guest.system import machine
from rally_plugins.hvbench.results import store
from tests import browser, making
from tests.commands import CommandTest, ratio

LOCAL = ("--target", "z=local", "--target", "a=local")


class Hvbench(CommandTest):
    def test_the_demo_finds_aes_slower_and_leaves_the_users_database_alone(self):
        done = self.call("hvbench", "demo", "--out", "out")
        self.assertIn("round 2 of", done.stderr)
        self.assertCountEqual(
            ["results.json", "report.html", "rally-report.html"], [p.name for p in (self.home / "out").iterdir()]
        )
        self.assertEqual(["rally.conf"], [path.name for path in (self.home / ".rally").iterdir()])
        self.assertFalse((self.home / "rally.sqlite").exists())
        document = self.compared("out/results.json")
        self.assertEqual(("native", None), (document["baseline"], document["verdict"]))
        if platform.machine() == "x86_64" and "aes" in machine.read_fingerprint()[1]:
            self.assertGreater(
                ratio(document, algorithm="aes")["low"], 2 * ratio(document, algorithm="blowfish")["ratio"]
            )

    def test_without_aesni_the_demo_says_so_and_compares_like_with_like(self):
        arguments = demo.build_task_arguments("aarch64", ["aes"])
        self.assertIn("no AES-NI", arguments["title"])
        self.assertEqual({}, arguments["targets"]["no-aesni"]["environment"])

    def test_run_takes_the_first_target_as_baseline_and_marks_a_quick_run(self):
        done = self.call(
            "hvbench", "run", "kvm-vs-xen", *LOCAL, "--quick", "--task-args", "{algorithm: des}", "--out", "."
        )
        self.assertIn("a over z", done.stdout)
        self.assertIn("quick run", done.stdout)

    def test_unusable_input_exits_2_with_its_cause(self):
        cloud = ("--target", "a=zone:x", "--target", "b=zone:y", "--image", "i", "--flavor", "f")
        (self.home / "file").touch()
        for arguments, message in [
            (("run", "nothing", *LOCAL), "neither a file nor a shipped task"),
            (("run", "kvm-vs-xen", *LOCAL, "--task-args", "{algoritm: aes}"), "no argument 'algoritm'"),
            (("run", "kvm-vs-xen", *LOCAL, "--task-args", "{algorithm: rot13}"), "^hvbench: unknown cipher 'rot13'"),
            (("run", "kvm-vs-xen", *LOCAL, "--out", "file/below"), "cannot write results"),
            (("run", "kvm-vs-xen", "--target", "local"), "NAME=PLACE"),
            (("run", "kvm-vs-xen", *cloud), "OS_\\* variables.*clouds.yaml"),
            (("check", "kvm-vs-xen", *cloud), "OS_\\* variables.*clouds.yaml"),
            (("cleanup",), "OS_\\* variables.*clouds.yaml"),
            (("compare", "missing.json"), "cannot read missing.json"),
        ]:
            with self.subTest(arguments):
                done = self.call_in_process(*arguments, status=2)
                self.assertRegex(done.stderr, message)
                self.assertNotIn("Traceback", done.stderr)

    def test_the_report_works_offline_and_names_stay_text(self):
        name = '<img src=x onerror="broken()"> $a_{$ &amp;'
        rounds = [[making.guest("_a", [1, 2]), making.guest(name, [x, 2], facts={name: name})] for x in (2, 2.1)]
        store.save_results(making.results(rounds, ["aes", name], title=name), self.home / "results.json")
        self.call("hvbench", "compare", "results.json", "--format", "html", "--out", "report.html")
        page, trouble = browser.open_page(self, self.home / "report.html")
        self.assertTrue(page.locator(".answer").inner_text().startswith(f"{name} is slower than _a"))
        self.assertIn(name, page.locator("svg text").all_text_contents())
        self.assertEqual(([], 0), (trouble, page.locator("img").count()))
        self.assertIn(
            "overwrite", self.call("hvbench", "compare", "results.json", "--out", "./results.json", status=2).stderr
        )


class Package(unittest.TestCase):
    def test_the_wheel_has_every_module_template_and_task(self):
        source = making.folder(self) / "source"
        shutil.copytree(making.ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info"))
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", source, source], check=True)
        expected = {str(path.relative_to(source)) for path in (source / "rally_plugins").rglob("*.*")}
        expected |= {
            f"rally_plugins/hvbench/{d}/{p.name}"
            for d in ("examples", "heat_templates", "scenarios")
            for p in (source / d).iterdir()
        }
        with zipfile.ZipFile(next(source.glob("*.whl"))) as wheel:
            self.assertEqual(expected, {name for name in wheel.namelist() if ".dist-info" not in name})

    def test_loading_the_plugins_does_not_load_the_analysis(self):
        code = "import sys; from rally import plugins; plugins.load(); print(*sys.modules)"
        modules = subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout.split()
        self.assertIn("rally_plugins.hvbench.plugins.scenario", modules)
        self.assertFalse({"numpy", "scipy", "matplotlib", "polars", "msgspec"} & set(modules))
