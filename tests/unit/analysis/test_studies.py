import random

from tests.calling import STUDIES, CallTest, only
from tests.commands import ratio


class Published(CallTest):
    def test_the_thesis_table_gives_its_recomputed_figures(self):
        document = self.document("compare", "kvm-vs-xen-2014")
        for metric, scope, expected in [
            ("seconds", {}, [1.0911, 1.0649, 1.1179]),
            ("cpu_percent", {}, [1.1114, 1.1000, 1.1229]),
            ("seconds", {"algorithm": "3des"}, [0.9660, 0.9605, 0.9714]),
            ("seconds", {"algorithm": "twofish"}, [1.0066, 0.9864, 1.0273]),
            ("seconds", {"algorithm": "aes"}, [1.0943, 1.0597, 1.1301]),
        ]:
            found = ratio(document, metric, **scope)
            self.assertEqual(expected, [round(found[name], 4) for name in ("ratio", "low", "high")])
        self.assertEqual(160, ratio(document)["n"])

        studies = document["studies"]
        for metric, expected in (("seconds", [8.38, 13.08, 10.73]), ("cpu_percent", [10.20, 10.14, 10.17])):
            found = only(studies["headlines"], metric=metric)
            self.assertEqual(expected, [round(found[name], 2) for name in ("encrypt", "decrypt", "mean")])
        rsa = only(studies["ciphers"], algorithm="rsa")
        means = [
            only(rsa["spreads"], metric="cpu_percent", operation="encrypt", target=t)["mean"] for t in ("xen", "kvm")
        ]
        self.assertEqual([73.6, 70.2], [round(mean, 1) for mean in means])
        self.assertEqual(4, sum(each["metric"] == "seconds" for each in rsa["correlations"]))
        self.assertAlmostEqual(0.900, only(rsa["correlations"], metric="seconds", operations=["encrypt"])["r"], 3)
        suits = {each["algorithm"]: only(each["suits"], metric="seconds")["target"] for each in studies["ciphers"]}
        self.assertLessEqual({"aes": "kvm", "3des": "xen", "twofish": None}.items(), suits.items())

    def test_the_migration_table_gives_its_recomputed_figures(self):
        document = self.document("compare", STUDIES / "migration-cpu.csv", "--baseline", "none")
        overall = {each["target"]: round(each["ratio"], 3) for each in document["comparisons"] if not each["scope"]}
        self.assertEqual({"arc4": 1.623, "aes128": 1.984, "3des": 5.535}, overall)
        costs = (each for each in document["studies"]["cpu_costs"] if each["scope"] == dict(side="sender", disk="no"))
        expected = {"none": 13.4, "arc4": 19.6, "aes128": 25.6, "3des": 78.6}
        self.assertEqual(expected, {each["target"]: round(each["seconds_per_gib"], 1) for each in costs})


class Planted(CallTest):
    def test_known_effects_come_back_for_any_number_of_targets(self):
        generator, lines = random.Random(0), ["target,round,algorithm,threads,size,seconds,cpu_seconds"]
        costs = {"aes": dict(a=2, b=1, c=3), "des": dict(a=1, b=1, c=3)}
        for algorithm, target, number in ((x, t, n) for x in costs for t in "abc" for n in range(8)):
            for threads, (size, gib) in ((t, s) for t in (1, 2) for s in (("2GiB", 2), ("512MiB", 0.5))):
                cpu = costs[algorithm][target] * gib * generator.lognormvariate(0, 0.001)
                lines.append(f"{target},{number},{algorithm},{threads},{size},{cpu / threads},{cpu}")
        studies = self.document("compare", self.saved("\n".join(lines)))["studies"]
        aes, des = studies["ciphers"]
        self.assertEqual("b", aes["suits"][0]["target"])
        self.assertEqual((None, ["a", "b"]), (des["suits"][0]["target"], sorted(des["suits"][0]["leaders"])))
        for factor, before, expected in (("threads", 1, 0.5), ("size", "512MiB", 4)):
            step = only(aes["steps"], metric="seconds", factors=[factor], target="c")
            self.assertEqual([before], step["before"])
            self.assertTrue(0.99 * expected < step["low"] < step["high"] < 1.01 * expected)
        cost = only(studies["cpu_costs"], target="c", scope=dict(algorithm="aes", threads=2))
        self.assertAlmostEqual(3, cost["seconds_per_gib"], delta=0.02)
