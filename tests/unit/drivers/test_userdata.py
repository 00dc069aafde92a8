import ast
import random
import sys
import unittest

from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.protocol.bundle import (
    MAX_USER_DATA_BYTES,
    build_nova_user_data,
    build_user_data,
    collect_agent_sources,
)
from rally_plugins.hvbench.study import cases
from tests import making


class UserData(unittest.TestCase):
    def test_too_much_is_refused_with_the_sizes(self):
        noisy = [making.AES | {"note": random.Random(n).randbytes(100).hex()} for n in range(400)]
        with self.assertRaisesRegex(InputError, r"need \d\d,\d+ bytes of user data, and Nova takes 49,149"):
            build_nova_user_data(making.plan(cases=noisy))

    def test_every_workload_at_once_fits(self):
        plan = making.plan(cases=[{"workload": name} for name in cases.workload_names()] + [making.AES] * 1000)
        self.assertLess(len(build_nova_user_data(plan)), MAX_USER_DATA_BYTES)

    def test_only_the_workloads_in_use_are_sent(self):
        self.assertFalse([name for name in collect_agent_sources([]) if "cipher" in name or "crypto" in name])
        self.assertIn("hvbench_guest/guest/crypto/nettle.py", collect_agent_sources(["cipher"]))

    def test_the_agent_needs_only_the_standard_library_of_python_3_9(self):
        for name, source in collect_agent_sources(cases.workload_names()).items():
            for node in ast.walk(ast.parse(source, name, feature_version=(3, 9))):
                imported = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                if isinstance(node, ast.ImportFrom) and not node.level:
                    imported = [node.module]
                for module in imported:
                    self.assertIn(module.partition(".")[0], sys.stdlib_module_names, name)

    def test_the_script_is_ascii_with_one_place_for_the_guests_index(self):
        script = build_user_data(making.plan())
        self.assertTrue(script.isascii() and script.startswith("#!/usr/bin/env python3\n"))
        self.assertEqual(1, script.count("[[guest]]"))
