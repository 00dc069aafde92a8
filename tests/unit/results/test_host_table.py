import unittest

from benchmarks import fleet
from benchmarks.cloud import Cloud, Host
from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.model.host_names import match_host_table
from tests import making


def match_names(listed_names, hosts):
    table = {name: {"row": name} for name in listed_names}
    return {host: facts["row"] for host, facts in match_host_table(table, hosts).items()}


class HostTableTest(unittest.TestCase):
    def test_names_match_with_or_without_their_domain(self):
        for name, host in [
            ("c1", "C1.example.org"),
            ("c1.example.org", "c1"),
            ("c1.hall", "c1.hall.example.org"),
            ("c1@xen", "c1.example.org@xen"),
            ("10.0.0.1", "10.0.0.1"),
        ]:
            other_hosts = ["c10.example.org", "c1@other", "10.0.0.2"]
            self.assertEqual({host.lower(): name}, match_names([name, "retired", "10.0.0.3"], [host, *other_hosts]))

    def test_full_names_tell_equal_short_names_apart(self):
        hosts = ["c1.a.example", "c1.b.example"]
        self.assertEqual({host: host for host in hosts}, match_names([*hosts, "c1.c.example"], hosts))

    def test_a_doubtful_name_is_refused_with_both_names(self):
        for names, hosts, message in [
            (["c1"], ["c1.a.example", "c1.b.example"], "c1, which could be c1.a.example or c1.b.example"),
            (["c1.a.example", "c1.b.example"], ["c1"], "c1 as c1.a.example and as c1.b.example"),
            (["c1.old.example", "c2"], ["c1.new.example", "c2"], "c1.old.example, and the host is called c1.new.ex"),
            (["c1", "c2"], ["c1.example", "c2.example@xen"], "c2, and the host is called c2.example@xen"),
            (["node1"], ["c1"], "node1, and the hosts are called c1"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(InputError, message):
                match_names(names, hosts)

    def test_a_host_that_the_file_lacks_is_reported(self):
        directory = making.folder(self)
        (directory / "hosts.csv").write_text("host,kernel\nold-1,6.1\nnew-01,6.8\n")
        cloud = Cloud({"old-1": Host("old"), "new-1": Host("new")}, 0.003, 0)
        results = fleet.play(cloud, directory / "results.json", hosts_file=str(directory / "hosts.csv"))
        self.assertIn("hosts_file does not list new-1", " ".join(fleet.document(results)["warnings"]))

    def test_other_hardware_under_a_short_name_does_not_pass(self):
        directory = making.folder(self)
        (directory / "hosts.csv").write_text("host,class\nold-1,r640\nnew-1,r650\n")
        cloud = Cloud({"old-1.example.org": Host("old"), "new-1.example.org": Host("new")}, 0.003, 0)
        results = fleet.play(cloud, directory / "results.json", hosts_file=str(directory / "hosts.csv"))
        (host,) = fleet.document(results)["gate"]["hosts"]
        self.assertEqual(("inconclusive", "hardware"), (host["verdict"], host["holds"][0]["waiver"]))
