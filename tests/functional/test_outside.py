"""Guests outside Nova. The user data runs here as a process, whose output stands for cloud-init's log."""

import io
import json
import subprocess
import sys

import pycdlib

from tests.commands import CommandTest, ratio

SMALL = "--task-args", json.dumps({"algorithm": "des", "passes": 3})
# Keeps the agent off this machine's own serial console.
OFF_THE_CONSOLE = "import os, runpy; os.path.exists = lambda _: False; os.open = lambda *_: os.close(-1); "


class UserData(CommandTest):
    def boot(self, script, log):
        (self.home / "user-data").write_text(script)
        command = [sys.executable, "-I", "-c", OFF_THE_CONSOLE + "runpy.run_path('user-data', run_name='__main__')"]
        with (self.home / log).open("a") as file:
            subprocess.run(command, cwd=self.home, stdout=file, check=True, timeout=200)

    def test_one_user_data_serves_every_target_and_a_seed_image_holds_it(self):
        self.configure(settle_timeout=0)
        self.call("hvbench", "user-data", "kvm-vs-xen", *SMALL, "--seed-image", "seed.iso")
        iso, script = pycdlib.PyCdlib(), io.BytesIO()
        iso.open(str(self.home / "seed.iso"))
        self.addCleanup(iso.close)
        iso.get_file_from_iso_fp(script, joliet_path="/user-data")
        self.assertEqual(b"cidata", iso.pvd.volume_identifier.strip())
        for log in ("after-1.log", "before.log", "before.log", "after-2.log"):
            self.boot(script.getvalue().decode(), log)
        document = self.compared("after-1.log", "after-2.log", "before.log")
        self.assertEqual(
            ("before", "after", 2), (document["baseline"], ratio(document)["target"], ratio(document)["n"])
        )

    def test_a_log_is_compared_with_a_results_file(self):
        self.configure(settle_timeout=0)
        self.boot(self.call("hvbench", "user-data", "kvm-vs-xen", *SMALL, "--target", "bare").stdout, "console.txt")
        recorded = json.dumps({"algorithm": "des", "record": True, "rounds": 2, "passes": 2})
        self.call("hvbench", "run", "kvm-vs-xen", "--target=here=local", "--task-args", recorded, "--out=.")
        document = self.compared("console.txt", "results.json")
        self.assertEqual(("here", "bare"), (document["baseline"], ratio(document)["target"]))

    def test_what_needs_a_driver_or_a_place_is_refused(self):
        for arguments, message in [
            (["upgrade-gate", "--task-args", "{expect: {hypervisor_version: '8.2'}}"], "cannot show"),
            (["density"], "needs a driver"),
            (["live-migration"], "needs a driver"),
            (["kvm-vs-xen", "--target", "xen=zone:xen"], "only a name"),
            (["kvm-vs-xen", "--task-args", "{algorithm: rot13}"], "unknown cipher"),
        ]:
            self.assertIn(message, self.call_in_process("user-data", *arguments, status=2).stderr)
