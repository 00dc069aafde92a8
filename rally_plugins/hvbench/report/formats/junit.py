"""JUnit XML for a CI pipeline. Every outcome but a pass is a failure, since a skipped test shows as green."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...analysis.comparison import Analysis
from ...analysis.gate.verdict import Outcome, Verdict
from ...formatting import sanitize_text
from ..labels import format_case, format_finding, format_host
from ..numbers import format_fraction, format_multiplier
from ..sentences.verdict import format_verdict

_COUNTED_TAGS = frozendict(tests="testcase", failures="failure", errors="error", skipped="skipped")
"""The tag that each attribute of a suite counts."""


def render_junit(analysis: Analysis) -> str:
    """Return a suite for the verdict and one for each host, or skipped cases if there is no gate."""
    root = Element("testsuites", name="hvbench")
    if analysis.verdict:
        _add_gate_suites(root, analysis, analysis.verdict)
    else:
        _add_comparison_suites(root, analysis)
    for element in (root, *root):
        for attribute, tag in _COUNTED_TAGS.items():
            element.set(attribute, str(len(list(element.iter(tag)))))
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _add_gate_suites(root: Element, analysis: Analysis, verdict: Verdict) -> None:
    _add_case(_add_suite(root, "gate"), "verdict", verdict.outcome, format_verdict(analysis))
    for host in verdict.hosts:
        suite = _add_suite(root, format_host(host))
        for finding in host.findings:
            message = f"{format_multiplier(finding)} against a margin of {format_fraction(finding.margin)}"
            _add_case(suite, format_finding(finding, verdict), finding.outcome, message)
        for blocker in host.holds:
            _add_case(suite, f"hold: {blocker.waiver or blocker.text}", "inconclusive", blocker.text)
    for (target, host_name), reason in verdict.unmeasured.items():
        _add_case(_add_suite(root, f"{target} ({host_name})"), "measured", "inconclusive", reason)


def _add_comparison_suites(root: Element, analysis: Analysis) -> None:
    for target in analysis.candidates:
        suite = _add_suite(root, target)
        for ratio in analysis.select(target, "case"):
            _add_case(suite, f"{format_case(analysis, ratio)} ({ratio.metric.name})", None, format_multiplier(ratio))


def _add_suite(root: Element, name: str) -> Element:
    return SubElement(root, "testsuite", name=sanitize_text(name))


def _add_case(suite: Element, name: str, outcome: Outcome | None, message: str) -> None:
    message = sanitize_text(message)
    case = SubElement(suite, "testcase", classname=f"hvbench.{suite.get('name')}", name=sanitize_text(name))
    if outcome is None:
        SubElement(case, "skipped", message="there is no gate")
    elif outcome != "pass":
        SubElement(case, "failure", type=outcome, message=message).text = message
    SubElement(case, "system-out").text = message
