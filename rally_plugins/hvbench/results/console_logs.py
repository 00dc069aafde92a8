"""Results from the saved consoles of guests that `hvbench user-data` started."""

import collections
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ..errors import InputError
from ..guest.channels import wire
from ..guest.plan import Plan
from ..model.failures import list_run_failures
from ..model.records import FORMAT, FROM_LOGS, Guest, Results, Round, Run, RunOutcome, TargetRecord
from ..protocol import messages
from ..protocol.decoder import FrameDecoder
from ..protocol.header import LOG_FORMAT, TaskHeader
from ..protocol.session import AgentSession, VisitWindow
from . import store

MAX_BYTES, MAX_BOOTS = 256 * 2**20, 200


@dataclass(frozen=True)
class _Boot:
    header: TaskHeader
    guest: Guest

    @property
    def start_time(self) -> float:
        return self.guest.ticks[0].time if self.guest.ticks else 0.0

    @property
    def end_time(self) -> float:
        return self.guest.ticks[-1].time if self.guest.ticks else 0.0


def _read_log_text(path: Path) -> str:
    content = store.read_bytes(path, MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 2**20} MiB, the limit for a console log")
    # A serial line has stray NUL bytes, and frames are ASCII.
    return content.replace(b"\0", b"").decode(errors="replace")


def _decode_header(frames: str, seed: int) -> TaskHeader | None:
    """Return None if the line that gave `seed` was corrupted, or if the log lacks the start of that boot."""
    decoded_messages = FrameDecoder(seed).feed(frames)
    if not decoded_messages or not isinstance(decoded_messages[0], messages.Task):
        return None
    text = decoded_messages[0].text
    store.check_format(msgspec.json.decode(text, type=store.FormatHeader).format, LOG_FORMAT)
    header = msgspec.json.decode(text, type=TaskHeader)
    store.check_cases(header.cases)
    return header


def _decode_boot(path: Path, frames: str, seed: int, header: TaskHeader) -> _Boot:
    cases = [case.parameters for case in header.cases]
    plan = Plan(seed, cases, header.method.slice_seconds, header.method.hold_seconds, [0])
    session = AgentSession(plan, 0, header.hypervisor)
    session.feed(frames, 0)
    if session.has_wrong_hypervisor:
        raise InputError(f"the guest in {path} {session.error}")
    if not session.is_done and not session.error:
        session.error = f"had not finished where {path.name} ends"
    # No controller read this guest, so its own wall clock is the only reference.
    session.offset = session.heartbeats[-1].wall - session.heartbeats[-1].time if session.heartbeats else 0
    target = header.target or re.sub(r"[-_ ]\d+$", "", path.stem)
    windows = {slice_.visit: VisitWindow(slice_.case) for slice_ in session.slices if slice_.last}
    host = header.host or f"{target}'s host"
    return _Boot(header, session.build_record(f"{seed:012x}", target, host, "unverified", windows))


def _read_boots(path: Path) -> list[_Boot]:
    text = _read_log_text(path)
    seeds = dict.fromkeys(map(int, wire.BOOT_PATTERN.findall(text)))
    if len(seeds) > MAX_BOOTS:
        raise InputError(f"{path} holds {len(seeds)} boots, and the limit for one log is {MAX_BOOTS}")
    frames = "\n".join(dict.fromkeys(match[0] for match in wire.FRAME_PATTERN.finditer(text)))
    boots = []
    try:
        for seed in seeds:
            header = _decode_header(frames, seed)
            if header:
                boots.append(_decode_boot(path, frames, seed, header))
            elif any(wire.iter_intact_frames(seed, frames)):
                # Omitting a boot that cannot be read could omit the slow one.
                raise InputError(f"{path} lacks both the start and the end of a guest's report; save the whole console")
    except (ValueError, KeyError, ImportError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is not a usable console log: {error}") from None
    if not boots:
        hint = "a driver started that guest, so use its results file" if frames else "did cloud-init run the user data?"
        raise InputError(f"{path} holds no report from hvbench user-data: {hint}")
    return boots


def _group_into_rounds(boots: list[_Boot]) -> list[Round]:
    """Return a round for each set of guests that overlapped in time, so that on one host they count as one."""
    groups: list[list[_Boot]] = []
    for boot in sorted(boots, key=lambda boot: (boot.start_time, boot.end_time)):
        if not groups or boot.start_time > max(earlier.end_time for earlier in groups[-1]):
            groups.append([])
        groups[-1].append(boot)
    return [Round(number, [boot.guest for boot in group]) for number, group in enumerate(groups, 1)]


def _build_results(run_id: str, boots: list[_Boot]) -> Results:
    header = boots[0].header
    run = Run(
        id=run_id,
        title=header.title,
        started=min(boot.start_time for boot in boots),
        version="",
        baseline=header.baseline,
        targets=[TargetRecord(boots[0].guest.target, FROM_LOGS)],
        cases=header.cases,
        method=replace(header.method, take_turns=False),
        gate=header.gate,
    )
    results = Results(FORMAT, run, _group_into_rounds(boots))
    return replace(results, ending=RunOutcome(list_run_failures(results)))


def read_console_logs(paths: list[Path]) -> list[Results]:
    """Return a run for each target and task, since nothing shows that the targets were measured side by side."""
    boots_by_id: dict[str, _Boot] = {}
    for path in paths:
        for boot in _read_boots(path):
            earlier_copy = boots_by_id.setdefault(boot.guest.id, boot)
            if earlier_copy.guest.target != boot.guest.target:
                raise InputError(f"{path} holds the same boot as a log of {earlier_copy.guest.target}")
            if earlier_copy.guest.error:
                boots_by_id[boot.guest.id] = boot
    boots_by_task = collections.defaultdict(list)
    for boot in boots_by_id.values():
        boots_by_task[msgspec.json.encode(replace(boot.header, target=boot.guest.target, host=""))].append(boot)
    return [_build_results(hashlib.sha256(task).hexdigest()[:16], boots) for task, boots in boots_by_task.items()]
