import unittest

import jinja2
import yaml

from rally_plugins.hvbench.protocol.bundle import MAX_USER_DATA_BYTES, build_user_data
from rally_plugins.hvbench.study_loading import load_study
from tests import making


def cases(task, **arguments):
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(making.ROOT / "scenarios"))
    config = yaml.safe_load(environment.get_template(f"{task}.yaml").render(image="i", flavor="f", **arguments))
    return [case.factors for case in load_study(config["subtasks"][0]["scenario"]["HVBench.compare"]).cases]


def levels(found, name):
    return {case[name] for case in found if name in case}


class ShippedTasks(unittest.TestCase):
    def test_the_default_sets_todays_ciphers_beside_the_studys(self):
        today = {"chacha20-poly1305", "salsa20", "x25519", "ed25519", "sha256", "sha512", "hmac-sha256"}
        second = {"rsa", "aes", "3des", "cast128", "blowfish", "twofish"}
        self.assertEqual(today | second, levels(cases("kvm-vs-hyperv"), "algorithm"))
        self.assertEqual(today | second | {"des", "arc4"}, levels(cases("kvm-vs-xen"), "algorithm"))
        self.assertEqual({"cbc", "gcm", "ctr", "xts"}, levels(cases("kvm-vs-xen"), "mode"))
        self.assertEqual({"des"}, levels(cases("kvm-vs-xen", algorithm="des"), "algorithm"))

    def test_one_argument_gives_the_whole_matrix(self):
        found = cases("kvm-vs-xen", full=True)
        self.assertEqual(2 * (5 * 4 * 2 + 13 * 5), len(found))
        self.assertEqual({"file"}, levels(found, "source"))
        self.assertLessEqual({"1KiB", "4.77GiB"}, levels(found, "size"))

    def test_no_shipped_task_comes_near_novas_limit(self):
        counts = dict(guests=[1, 2, 4, 6, 8, 10], neighbours=[0, 4], noise=["cpu", "memory", "disk", "encrypt"])
        shipped = [cases(path.stem, **counts) for path in (making.ROOT / "scenarios").glob("*.yaml")]
        self.assertEqual(9, len(shipped))
        for found in (cases("kvm-vs-xen", full=True), *shipped):
            self.assertLess(len(build_user_data(making.plan(cases=found))), 0.7 * MAX_USER_DATA_BYTES)
