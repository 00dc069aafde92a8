import json
import re

from rally_plugins.hvbench.guest.system import machine
from tests import browser, making
from tests.commands import CommandTest, ratio

LOCAL = ("--target=a=local", "--target=b=local")


class Crowds(CommandTest):
    def run_task(self, task, *options, status=0, **task_args):
        return self.call_in_process(
            "run", task, *options, "--out=.", "--task-args", json.dumps(task_args), status=status
        )

    def test_density_scales_to_the_cores_and_draws_its_curves(self):
        self.run_task("density", *LOCAL, "--quick", cases=[{"workload": "bcrypt"}], rounds=2)
        for curve in self.compared("results.json")["density"]:
            guests = [each["guests"] for each in curve["points"]]
            self.assertEqual((1, round(2.5 * machine.count_vcpus())), (guests[0], guests[-1]))
            self.assertIn(curve["cores"], guests)
        page, trouble = browser.open_page(self, self.home / "report.html")
        self.assertIn("Fairness", page.locator("svg text").all_text_contents())
        self.assertEqual([], trouble)

    def test_isolation_on_one_target_with_every_noise(self):
        noises = ["cpu", "memory", "disk", "encrypt"]
        done = self.run_task("isolation", LOCAL[0], "--quick", users=2, neighbours=[0, 1], noise=noises, rounds=1)
        self.assertIn("What users waited", done.stdout)
        waits = self.compared("results.json")["isolation"]
        self.assertCountEqual([None, *noises], [each["scope"].get("noise") for each in waits])

    def test_deploy_needs_a_cloud(self):
        self.assertIn("no local target", self.run_task("deploy", *LOCAL, status=2).stderr)

    def test_the_manuals_command_gets_the_same_gate(self):
        example = re.search(r"```yaml\n(.*?)```", (making.ROOT / "doc/workloads.md").read_text(), re.DOTALL)[1]
        self.call_in_process("run", "upgrade-gate", *LOCAL, "--out=.", "--task-args", f"{example}rounds: 1", status=3)
        self.assertGreater(ratio(self.compared("results.json", status=3), "packed_mb")["ratio"], 0)

        script = 'echo "{\\"iops\\": $RATE}"'
        targets = {
            name: {"place": "local", "environment": {"RATE": rate}} for name, rate in (("a", "100"), ("b", "80"))
        }
        cases = [dict(workload="command", name="mine", script=script, metrics="iops:higher")]
        margins = [dict(metric="seconds", margin="off")]
        done = self.run_task("upgrade-gate", targets=targets, cases=cases, margins=margins, status=1)
        self.assertIn("(iops) costs 1.250×", " ".join(done.stdout.split()))
