"""A command's metrics: how a task declares them, and how they are read from the script's output."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from ..task_syntax import MetricDeclaration

_LINE_START = re.compile(r"^[ \t]*(?=[{\[])", re.MULTILINE)
_ADJACENT_START = re.compile(r"[ \t]*(?=[{\[])")
# Tells malformed JSON from a log line such as "[INFO] ready" or "{main} ready".
_JSON_PREFIX = re.compile(r"""\{\s*(?:["']|\w+\s*:|\Z)|\[\s*(?:[{\[]|\Z)""")
_TEXT_AFTER_ARRAY = re.compile(r"[ \t]*[^\s{\[]")
# A number, even with a unit, is a measurement error or an error count.
_HARMLESS_ERROR = re.compile(
    r"|none|null|nan|n/a|ok|no|no errors?|false|success|[-+\u00b1]?[\d.]+(?:e[-+]?\d+)? ?(?:%|[mun]?s)?", re.IGNORECASE
)
_DUPLICATE_KEY = "a key that occurs twice with different values"
_EXCERPT_LENGTH = 200


def _format_excerpt(text: str, index: int) -> str:
    start = max(0, index - _EXCERPT_LENGTH // 2)
    return repr(text[start : start + _EXCERPT_LENGTH].strip())


def _build_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        members[key] = value if members.get(key, value) == value else _DUPLICATE_KEY
    return members


def _split_output(output: str) -> tuple[list[Any], list[str]]:
    """Return the JSON documents that start a line of `output`, and the text before, between and after them."""
    decoder = json.JSONDecoder(object_pairs_hook=_build_object)
    documents, other_text, end = [], [], 0
    match = _LINE_START.search(output)
    while match:
        start = match.end()
        try:
            document, document_end = decoder.raw_decode(output, start)
        except json.JSONDecodeError as error:
            if _JSON_PREFIX.match(output, start):
                excerpt = _format_excerpt(output, error.pos)
                raise RuntimeError(f"the script printed malformed JSON ({error.msg}): {excerpt}") from None
            match = _LINE_START.search(output, start + 1)
            continue
        # iperf3's text output has lines such as "[  5]   0.00-1.00 sec".
        if not (isinstance(document, list) and _TEXT_AFTER_ARRAY.match(output, document_end)):
            documents.append(document)
            other_text.append(output[end:start])
            end = document_end
        match = _ADJACENT_START.match(output, document_end) or _LINE_START.search(output, document_end)
    return documents, [*other_text, output[end:]]


def _split_path(path: str) -> list[str]:
    return re.findall(r'"[^"]*"|[^.]+', path)


def _find_values(node: Any, segments: list[str]) -> Iterator[Any]:
    """Yield each value at `segments`. A key may span several, as `99.000000` does; shorter keys come first."""
    if not segments:
        yield node
    elif isinstance(node, list):
        if re.fullmatch(r"-?\d+", segments[0]) and -len(node) <= int(segments[0]) < len(node):
            yield from _find_values(node[int(segments[0])], segments[1:])
    elif isinstance(node, dict):
        for length in range(1, len(segments) + 1):
            key = ".".join(segment.strip('"') for segment in segments[:length])
            if key in node:
                yield from _find_values(node[key], segments[length:])


def _get_error_text(document: Any) -> str:
    """Return the failure that a tool reports in `document`, as iperf3 does with --json and --json-stream."""
    if not isinstance(document, dict):
        return ""
    error = document.get("data") if document.get("event") == "error" else document.get("error")
    if isinstance(error, dict):
        error = error.get("message")
    if error is True:
        return json.dumps(document)[:_EXCERPT_LENGTH]
    if not isinstance(error, str) or _HARMLESS_ERROR.fullmatch(error):
        return ""
    return error[:_EXCERPT_LENGTH]


def find_error_text(output: str) -> str:
    """Return the first `error` text in the JSON of `output`, or an empty string."""
    try:
        documents, _ = _split_output(output)
    except RuntimeError:
        return ""
    return next(filter(None, map(_get_error_text, documents)), "")


def _convert_number(value: Any, path: str) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (OverflowError, TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise RuntimeError(f"the script's JSON has no number at {path}, but {json.dumps(value)[:_EXCERPT_LENGTH]}")
    return number


def _read_metric(documents: list[Any], declaration: MetricDeclaration, selection: str) -> float:
    path = declaration.path
    values_by_document = [list(_find_values(document, _split_path(path))) for document in documents]
    values = [matches[0] for matches in values_by_document if matches]
    # An earlier document may be a warm-up's, so it never stands in for a last one that lacks the metric.
    if not values or (selection != "all" and not values_by_document[-1]):
        raise RuntimeError(f"the script's JSON has no number at {path}: {json.dumps(documents[-1])[:_EXCERPT_LENGTH]}")
    if len(values) > 1 and selection != "all":
        raise RuntimeError(
            f"the script printed {len(values)} JSON documents with {path}, which is ambiguous; set "
            "`json_documents: all` if each is a sample, or `json_documents: last` if only the last is the result"
        )
    numbers = [_convert_number(value, path) for value in values]
    if len(numbers) == 1 or min(numbers) <= 0:
        return min(numbers)
    if declaration.direction == "higher":
        return len(numbers) / sum(1 / number for number in numbers)
    return sum(numbers) / len(numbers)


def _reject_unparsed_result(text: str, path: str) -> None:
    """Raise RuntimeError if `text`, which was not parsed as JSON, has an error or a value for `path`."""
    keys = [segment.strip('"') for segment in _split_path(path)]
    patterns = [r'"error"\s*:\s*"']
    patterns += [rf"""["']{re.escape(key)}["']\s*:""" for key in keys if not key.isdecimal()][-1:]
    if keys and keys[0].lstrip("-").isdecimal():
        patterns.append(r"\[\s*[-+]?(?:[\d.]+|nan|inf)\s*[,\]]")
    unparsed_match = re.search("|".join(patterns), text)
    if unparsed_match:
        excerpt = _format_excerpt(text, unparsed_match.start())
        raise RuntimeError(f"the script printed JSON that is malformed or does not start a line: {excerpt}")


def read_metrics(output: str, declarations: list[MetricDeclaration], selection: str) -> dict[str, float]:
    """Return each declared metric's value in `output`. Raise RuntimeError if one is missing or ambiguous.

    `selection` is the case's `json_documents`: `all`, `last`, or empty if exactly one document must have each metric.
    """
    documents, other_text = _split_output(output)
    if not documents:
        raise RuntimeError(f"the script printed no JSON for its metrics: {output[-_EXCERPT_LENGTH:]!r}")
    if selection == "last":
        documents, other_text = documents[-1:], other_text[-1:]
    for document in documents:
        if _get_error_text(document):
            raise RuntimeError(f"the script's JSON reports an error: {_get_error_text(document)}")
    for declaration in declarations:
        _reject_unparsed_result("".join(other_text), declaration.path)
    return {declaration.name: _read_metric(documents, declaration, selection) for declaration in declarations}
