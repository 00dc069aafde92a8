"""Arguments and exit codes. A command's module is imported only when it runs, so that --help is quick."""

import argparse
import importlib
import io
import os
import sys
from typing import Any
lazy import ctypes

from .. import __version__
from ..errors import InputError, RunError
from ..formatting import sanitize_text
from ..report import FORMATS
from .exit_codes import FAILED, UNUSABLE

_M_ARENA_MAX = -8


def _parse_percentage(text: str) -> float:
    return float(text.removesuffix("%"))


def _add_task_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("task", metavar="TASK", help="a shipped task's name, such as kvm-vs-xen, or a task file")
    command.add_argument("--task-args", metavar="YAML", help="the task's other arguments, such as '{rounds: 3}'")
    command.add_argument("--quick", action="store_true", help="a scaled-down run, marked as such")


def _add_target_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--target",
        action="append",
        default=[],
        metavar="NAME=PLACE",
        help="PLACE is aggregate:NAME, zone:NAME, host:NAME, flavor:NAME or local; the first is the baseline",
    )
    command.add_argument("--image", help="any Linux image with cloud-init and Python 3.9 or later")
    command.add_argument("--flavor", action="append", help="give several to make vCPUs and RAM factors")
    command.add_argument("--network", help="by default guests have none")
    command.add_argument(
        "--cloud",
        action="append",
        default=[],
        metavar="NAME=CLOUD",
        help="put a target in this entry of clouds.yaml; without NAME=, every other target",
    )


def build_parser() -> argparse.ArgumentParser:
    """Return the argument parser of every command."""
    top = argparse.ArgumentParser(
        prog="hvbench",
        description="Compare kinds of compute node on an OpenStack cloud.",
        epilog="Exit status: 0 done or pass, 1 regression, 2 unusable input, 3 inconclusive, 4 the run failed.",
    )
    top.add_argument("--version", action="version", version=f"hvbench {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=text[0].upper() + text[1:] + ".")

    out = "the folder for results.json, report.html and Rally's own report (default: a new one, here)"
    demo = command("demo", "compare two local processes, one with AES-NI hidden; needs no cloud")
    demo.add_argument("--out", metavar="DIR", help=out)

    run = command("run", "run a task with OS_* or clouds.yaml credentials and no Rally set-up")
    check = command("check", "say whether the cloud is ready for a run, what will boot and for how long")
    for each in (run, check):
        _add_task_arguments(each)
        _add_target_arguments(each)
    run.add_argument("--out", metavar="DIR", help=out)
    check.add_argument("--out", metavar="DIR", help="the folder that the run would write to")
    check.add_argument("--probe", action="store_true", help="boot one guest on each target, and delete it")

    cleanup = command("cleanup", "find the stacks of runs that were killed, and delete them")
    cleanup.add_argument("--yes", action="store_true", help="do not ask")
    cleanup.add_argument("--cloud", default="", help="an entry of clouds.yaml (default: OS_CLOUD or OS_*)")

    user_data = command("user-data", "print a task's user data, for a guest outside Nova")
    _add_task_arguments(user_data)
    user_data.add_argument("--target", metavar="NAME", help="by default, compare names a target after its log file")
    user_data.add_argument("--host", metavar="NAME", help="the host that you will boot it on")
    user_data.add_argument("--hypervisor", help="refuse its log unless it ran on this: kvm, xen, xen-pv, hyperv...")
    user_data.add_argument("--power-off", action="store_true", help="shut the guest down when it has finished")
    user_data.add_argument("--seed-image", metavar="PATH", help="write it as a NoCloud ISO image")
    user_data.add_argument("--out", metavar="PATH", help="by default standard output")

    compare = command("compare", "compare stored results, console logs or CSV tables, and gate them")
    compare.add_argument("files", nargs="+", metavar="FILE", help="or a shipped example: kvm-vs-xen-2014, density-2011")
    compare.add_argument("--baseline", metavar="NAME", help="by default the one that the results name")
    compare.add_argument("--gate", metavar="MARGIN", help="judge against this margin, such as 5%%")
    repeatable: dict[str, Any] = {"action": "append", "default": []}
    compare.add_argument(
        "--margin",
        metavar="NAME=LEVEL,...:MARGIN",
        help="a margin for some cases or a metric, such as workload=disk:15%% or metric=cpu_seconds:10%%, or :off",
        **repeatable,
    )
    compare.add_argument("--waive", metavar="NAME", help="lift a hold, such as image or flag:avx2", **repeatable)
    compare.add_argument("--day-allowance", metavar="MARGIN", help="for a baseline from another run (default: 2%%)")
    compare.add_argument(
        "--metric",
        metavar="NAME:higher|lower",
        help="a table's own metric or a stored command's, with its better direction",
        **repeatable,
    )
    compare.add_argument("--cores", type=int, metavar="N", help="of each host, for a density's ideal curve")
    compare.add_argument("--service-level", metavar="SHARE", help="of a lone guest's throughput (default: 80%%)")
    compare.add_argument("--format", choices=FORMATS, default="text")
    compare.add_argument("--out", metavar="PATH", help="by default standard output")

    effects = command("effects", "analyse results or a table as a full factorial design")
    effects.add_argument("file", metavar="FILE")
    effects.add_argument("--metric", required=True, metavar="M", help="such as seconds")
    effects.add_argument("--factors", required=True, metavar="A,B", help="target can be one")
    effects.add_argument("--where", metavar="NAME=LEVEL,...", help="keep only these levels", **repeatable)
    effects.add_argument("--log", action="store_true", help="analyse log10 of the metric")
    effects.add_argument("--confidence", type=_parse_percentage, default=90, metavar="PERCENT", help="(default: 90)")
    effects.add_argument("--format", choices=[each for each in FORMATS if each != "junit"], default="text")
    effects.add_argument("--out", metavar="PATH", help="by default standard output")
    return top


def _limit_malloc_arenas() -> None:
    """glibc would reserve 64 MiB for each of Polars' threads, which use none of it but count under `ulimit -v`."""

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def main(argv: list[str] | None = None) -> int:
    """Run the command that `argv` names and return its exit code."""
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        _limit_malloc_arenas()
        code = int(importlib.import_module(f".{arguments.command.replace('-', '_')}", __package__).main(arguments))
        sys.stdout.flush()
    except (InputError, RunError) as error:
        print(f"hvbench: {sanitize_text(str(error))}", file=sys.stderr)
        return UNUSABLE if isinstance(error, InputError) else FAILED
    except MemoryError:
        print("hvbench: out of memory; the input is too large for this machine", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("hvbench: interrupted", file=sys.stderr)
        return FAILED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except Exception:
        # Python's own status of 1 would read as a regression.
        sys.excepthook(*sys.exc_info())
        return FAILED
    return code
