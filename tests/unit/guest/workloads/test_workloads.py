import os
import resource
import unittest

from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.guest import agent, workloads
from rally_plugins.hvbench.guest.system import machine
from rally_plugins.hvbench.study.cases import expand


def prepare_job(name, **factors):
    workload = workloads.load_workload(name)
    return workload.prepare({"workload": name, **workload.expand(factors)[0]})


def measure_rusage(job, steps, field):
    before = getattr(resource.getrusage(resource.RUSAGE_SELF), field)
    job.run(steps)
    return getattr(resource.getrusage(resource.RUSAGE_SELF), field) - before


class WorkloadsTest(unittest.TestCase):
    def test_study_workloads_pass_their_self_tests_and_run(self):
        for case in expand(
            [{"workload": ["http", "bcrypt", "unpack", "spin"]}, dict(algorithm="rsa", operation="sign")]
        ):
            timer = agent.SliceTimer(workloads.load_workload(case.factors["workload"]).prepare(case.factors))
            self.assertGreater(timer.run_slice(0.01)[1], 0)

    def test_transfer_and_exchange_cannot_run_in_a_guest_group(self):
        for name in ("transfer", "exchange"):
            self.assertRaisesRegex(InputError, "several guests together", expand, [dict(workload=name, guests=2)])

    def test_unknown_factors_and_levels_are_rejected_by_name(self):
        for name, factors, message in [
            ("disk", {"operation": "trim"}, "unknown disk operation 'trim'"),
            ("syscall", {"size": 1}, "unknown syscall factor 'size'"),
            ("memory-copy", {"buffer_mib": "big"}, "whole number"),
        ]:
            self.assertRaisesRegex(ValueError, message, workloads.load_workload(name).expand, factors)


class KernelCountersTest(unittest.TestCase):
    """The kernel's counters show that each workload exercises the path that it is named for."""

    def test_page_fault_causes_one_minor_fault_per_operation(self):
        job = prepare_job("page-fault")
        self.assertAlmostEqual(5 * job.work, measure_rusage(job, 5, "ru_minflt"), delta=50)

    def test_round_trips_switch_context_count_the_child_and_restore_affinity(self):
        cpus = os.sched_getaffinity(0)
        for name in ("context-switch", "wake-up")[: len(cpus)]:
            job = prepare_job(name)
            before = resource.getrusage(resource.RUSAGE_SELF)
            job.run(2000)
            after = resource.getrusage(resource.RUSAGE_SELF)
            self.assertGreater(after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw, 1000)
            self.assertGreater(machine.read_cpu_seconds(job.children), machine.read_cpu_seconds(()))
            self.assertEqual(cpus, os.sched_getaffinity(0))

    def test_disk_requests_bypass_the_page_cache(self):
        for operation, field in (("read", "ru_inblock"), ("write", "ru_oublock"), ("fsync", "ru_oublock")):
            try:
                job = prepare_job("disk", operation=operation)
            except workloads.Unsupported as error:
                self.skipTest(str(error))
            self.assertGreaterEqual(measure_rusage(job, 20, field), 20 * 8)
