"""Writes the results of checks as JUnit XML, which CI systems display."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evident.daemon.results.base import ToolResult
from evident.evidence.text.normalize import strip_unprintable
from evident.evidence.verify.records import CheckVerdict

_TAGS = {"failed": "failure", "inconclusive": "error"}


def build_junit_xml(name: str, ending: ToolResult, checks: Sequence[CheckVerdict]) -> bytes:
    """Returns the XML. A run that did not complete adds an error, so it never reads as a pass."""
    if ending.state != "complete":
        run_error = CheckVerdict(name="The run", outcome="inconclusive", detail=ending.detail or "")
        checks = [*checks, run_error]
    outcomes = [check.outcome for check in checks]
    counts = {
        "name": strip_unprintable(name),
        "tests": str(len(checks)),
        "failures": str(outcomes.count("failed")),
        "errors": str(outcomes.count("inconclusive")),
    }
    suite = SubElement(suites := Element("testsuites", counts), "testsuite", counts)
    for check in checks:
        case = SubElement(
            suite, "testcase", name=strip_unprintable(check.name), classname=strip_unprintable(name)
        )
        if state := check.baseline_state:
            SubElement(SubElement(case, "properties"), "property", name="baseline", value=state)
        if tag := _TAGS.get(check.outcome):
            detail = strip_unprintable(check.detail)
            SubElement(case, tag, message=detail).text = detail
        if state == "created":
            SubElement(case, "system-out").text = strip_unprintable(check.detail)
    indent(suites)
    xml: bytes = tostring(suites, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"
