"""Hashing a password with the guest's own libcrypt."""

from __future__ import annotations

import ctypes
import functools

from ..crypto.native import load_library
from ..plan import Factors
from . import Job, Unsupported, calling, require, with_defaults

# From the test vectors of Openwall's crypt_blowfish.
_PASSWORD, _EXPECTED_HASH = b"U*U", b"$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW"


def expand(factors: Factors) -> list[Factors]:
    """Return the case, with a validated `cost`."""
    case = with_defaults("bcrypt", factors, cost=5)
    require("bcrypt cost", case["cost"], range(4, 13))
    return [case]


def unit(case: Factors) -> str:
    """Return the unit of work."""
    return "hash"


def prepare(case: Factors) -> Job:
    """Check the test vector, and return a job that computes one hash per step."""
    crypt = load_library("libcrypt.so.1", "libcrypt.so.2").crypt
    crypt.restype = ctypes.c_char_p
    actual_hash = crypt(_PASSWORD, _EXPECTED_HASH) or b""
    if not actual_hash.startswith(_EXPECTED_HASH[:7]):
        raise Unsupported("libcrypt has no bcrypt")
    if actual_hash != _EXPECTED_HASH:
        raise RuntimeError("bcrypt failed its known answer")
    setting = b"$2a$%02d$%s" % (int(case["cost"]), _EXPECTED_HASH[7:29])
    step = functools.partial(crypt, _PASSWORD, setting)
    if not (step() or b"").startswith(setting):
        raise RuntimeError(f"libcrypt rejected the cost {case['cost']}")
    return Job(calling(step))
