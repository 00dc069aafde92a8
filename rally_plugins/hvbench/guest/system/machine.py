"""The guest's fingerprint and resource counters."""

from __future__ import annotations

import contextlib
import functools
import glob
import os
import platform
import re
import resource
import subprocess
import time
from collections.abc import Sequence

CLOCK_SOURCE_DIRECTORY = "sys/devices/system/clocksource/clocksource0"
_ARM_MODELS = {
    "0x00 0x051": "QEMU TCG CPU",
    "0x41 0xd07": "Cortex-A57",
    "0x41 0xd08": "Cortex-A72",
    "0x41 0xd0c": "Neoverse N1",
    "0x41 0xd40": "Neoverse V1",
    "0x41 0xd49": "Neoverse N2",
    "0x41 0xd4f": "Neoverse V2",
    "0x43 0x0af": "ThunderX2",
    "0x48 0xd01": "Kunpeng 920",
    "0xc0 0xac3": "AmpereOne",
}


def read_text(path: str) -> str:
    """Return the stripped text of `path`, or an empty string if it cannot be read."""
    try:
        with open(path, errors="replace") as file:
            return file.read().strip()
    except OSError:
        return ""


def read_clock_source(root: str = "/") -> str:
    """Return the name of the kernel's current clock source."""
    return read_text(f"{root}{CLOCK_SOURCE_DIRECTORY}/current_clocksource")


def count_vcpus() -> int:
    """Return the number of vCPUs that this process may run on."""
    return len(os.sched_getaffinity(0))


def read_cpu_counters(root: str = "/") -> tuple[int, int, int]:
    """Return the busy, steal and total time of all vCPUs since boot, in ticks."""
    fields = [int(field) for field in read_text(f"{root}proc/stat").split(maxsplit=9)[1:9]]
    user, nice, system, _idle, _iowait, irq, softirq, steal = fields or [0] * 8
    return user + nice + system + irq + softirq, steal, sum(fields)


def _read_memory_field(path: str, name: str) -> int:
    match = re.search(rf"^{name}:\s*(\d+)", read_text(path), re.MULTILINE)
    return 1024 * int(match[1]) if match else 0


def read_peak_memory_bytes() -> int:
    """Return this process's peak resident memory. getrusage would include that of its parent before the exec."""
    return _read_memory_field("/proc/self/status", "VmHWM")


def read_free_memory_bytes() -> int:
    """Return the kernel's estimate of available memory."""
    return _read_memory_field("/proc/meminfo", "MemAvailable")


def read_cpu_seconds(children: Sequence[int]) -> float:
    """Return the CPU time of this process, its reaped children and the running processes in `children`."""
    reaped_usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    # The ID of a process's CPU clock on Linux, as clock_getcpuclockid would return it.
    running_seconds = sum(time.clock_gettime(~pid << 3 | 2) for pid in children)
    return time.process_time() + reaped_usage.ru_utime + reaped_usage.ru_stime + running_seconds


def detect_hypervisor(root: str = "/") -> str:
    """Return the hypervisor's name, with the virtualization mode for Xen."""
    if read_text(f"{root}sys/hypervisor/type") == "xen":
        return f"xen {read_text(f'{root}sys/hypervisor/guest_type').lower()}".strip()
    clocks = read_text(f"{root}{CLOCK_SOURCE_DIRECTORY}/available_clocksource")
    if "kvm-clock" in clocks:
        return "kvm"
    if "hyperv" in clocks:
        # KVM can offer Hyper-V's interfaces too.
        vendor = read_text(f"{root}sys/class/dmi/id/sys_vendor")
        return "kvm" if vendor.startswith(("QEMU", "OpenStack", "Red Hat", "RDO")) else "hyperv"
    return _detect_hypervisor_with_systemd()


def _run_command(*command: str) -> str:
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=30).stdout.strip()
    return ""


@functools.cache
def _detect_hypervisor_with_systemd() -> str:
    name = _run_command("systemd-detect-virt", "--vm")
    if platform.machine() == "aarch64" and name in ("kvm", "qemu", ""):
        # ARM has no CPUID for this, and systemd relies on DMI names that Nova gives to emulated guests too.
        log = _run_command("dmesg")
        if "KVM: hypervisor services detected" in log:
            return "kvm"
        return "qemu (emulated, or an old KVM)" if name or "dummy-virt" in log else "unknown"
    # On x86, systemd reports "qemu" only for software emulation. Elsewhere it may be KVM too.
    if name == "qemu" and platform.machine() == "x86_64":
        return "emulated (QEMU TCG)"
    return {"microsoft": "hyperv", "": "unknown"}.get(name, name)


def _format_cpu_model(cpu: dict[str, str]) -> str:
    """Return the CPU's model. An ARM kernel gives only IDs, which distinguish models even if they are not listed."""
    if "CPU part" not in cpu:
        return cpu.get("model name") or cpu.get("cpu", "")
    model_id = f"{cpu.get('CPU implementer')} {cpu['CPU part']}"
    return f"{_ARM_MODELS.get(model_id, model_id)} r{int(cpu.get('CPU variant', '0'), 16)}p{cpu.get('CPU revision', 0)}"


def read_fingerprint(root: str = "/") -> tuple[dict[str, str], list[str]]:
    """Return the guest's facts by name, and its sorted CPU flags."""
    cpu = dict(reversed(re.findall(r"^(.+?)\s*: (.*)$", read_text(f"{root}proc/cpuinfo"), re.MULTILINE)))
    system = re.search(r'^PRETTY_NAME="?([^"\n]*)', read_text(f"{root}etc/os-release"), re.MULTILINE)
    facts = {
        "hypervisor": detect_hypervisor(root),
        "architecture": platform.machine(),
        "cpu model": _format_cpu_model(cpu),
        "microcode": cpu.get("microcode", ""),
        "vcpus": str(count_vcpus()),
        "clock source": read_clock_source(root),
        "kernel": platform.release(),
        "system": system[1] if system else "",
        "python": platform.python_version(),
        "fips": "on" if read_text(f"{root}proc/sys/crypto/fips_enabled") == "1" else "",
        "libcrypto cpu mask": os.environ.get("OPENSSL_ia32cap") or os.environ.get("OPENSSL_armcap", ""),  # noqa: SIM112
    }
    for path in sorted(glob.glob(f"{root}sys/devices/system/cpu/vulnerabilities/*")):
        facts[f"mitigation {os.path.basename(path)}"] = read_text(path)
    flags = (cpu.get("flags") or cpu.get("Features") or "").split()
    return {name: value for name, value in facts.items() if value}, sorted(flags)
