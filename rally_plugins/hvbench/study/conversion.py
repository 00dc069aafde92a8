"""Checks a task's plain data against a type."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from ..errors import InputError

_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")


def join_surrogate_pairs(value: Any) -> Any:
    """Return `value` with each pair of UTF-16 surrogates in its strings joined into one character.

    JSON escapes a character such as an emoji as a pair, and YAML, which reads task files, does not join them.
    """
    if isinstance(value, str):
        return _SURROGATE_PAIR.sub(lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16"), value)
    if isinstance(value, Mapping):
        return {join_surrogate_pairs(key): join_surrogate_pairs(member) for key, member in value.items()}
    if isinstance(value, list):
        return [join_surrogate_pairs(member) for member in value]
    return value


def convert(value: object, target_type: Any, description: str) -> Any:
    """Return `value` as the type `target_type`. Raise InputError, which names `description`, if it does not fit."""
    value = join_surrogate_pairs(value)
    try:
        msgspec.json.encode(value, enc_hook=repr)
        return msgspec.convert(value, target_type, strict=False)
    except UnicodeEncodeError as error:
        raise InputError(f"{description}: {error.object!a} is not valid Unicode text") from None
    except (msgspec.ValidationError, TypeError) as error:
        raise InputError(f"{description}: {error}") from None


def convert_arguments(value: object, target_type: Any, description: str) -> Any:
    """Like `convert`, but a key with no value, such as `exclude:`, takes its default."""
    if isinstance(value, Mapping):
        value = {name: member for name, member in value.items() if member is not None}
    return convert(value, target_type, description)
