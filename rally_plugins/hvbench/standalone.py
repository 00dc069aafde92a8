"""User data and NoCloud seed images for guests outside Nova."""

import io
import secrets

import msgspec

from .errors import InputError
from .protocol.bundle import build_user_data, fill_guest_index
from .protocol.header import LOG_FORMAT, TaskHeader
from .study.study import Study


def build_standalone_user_data(
    study: Study, target: str, host: str, hypervisor: str, power_off: bool, settle_seconds: float
) -> str:
    """Return user data that runs `study` on a guest with no controller."""
    if study.has_guest_groups or study.cloud_workload:
        raise InputError("this task needs a driver that starts its guests together or times them; use hvbench run")
    study.check_samples(1)
    brief = TaskHeader(
        LOG_FORMAT, study.title, study.baseline, study.cases, study.method, study.gate, target, host, hypervisor
    )
    plan = study.build_plan([0], [])._replace(
        local=False,
        settle_seconds=settle_seconds,
        passes=study.method.passes,
        power_off=power_off,
        task=msgspec.json.encode(brief).decode(),
    )
    return fill_guest_index(build_user_data(plan), 0)


def build_seed_image(script: str) -> bytes:
    """cloud-init runs user data once for each instance id, so a new image runs on a disk that has booted before."""
    import pycdlib

    iso, output = pycdlib.PyCdlib(), io.BytesIO()
    iso.new(joliet=3, rock_ridge="1.09", vol_ident="cidata")
    for name, text in (("user-data", script), ("meta-data", f"instance-id: hvbench-{secrets.token_hex(8)}\n")):
        content, plain_name = text.encode(), f"/{name.replace('-', '').upper()}.;1"
        iso.add_fp(io.BytesIO(content), len(content), plain_name, name, f"/{name}")
    iso.write_fp(output)
    iso.close()
    return output.getvalue()
