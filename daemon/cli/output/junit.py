"""Checks' results as JUnit XML, which CI systems show."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evident.daemon.cli.output.terminal import Json
from evident.evidence.text.normalize import printable

_TAGS = {"failed": "failure", "inconclusive": "error"}


def junit(name: str, result: Json) -> bytes:
    """A run that checked nothing is one error, so that it never reads as a pass."""
    broken = {"name": "The run", "outcome": "inconclusive", "detail": result.get("detail", "")}
    checks = [*result.get("checks", ()), *([] if result["state"] == "complete" else [broken])]
    outcomes = [check["outcome"] for check in checks]
    counts = {
        "name": printable(name),
        "tests": str(len(checks)),
        "failures": str(outcomes.count("failed")),
        "errors": str(outcomes.count("inconclusive")),
    }
    suite = SubElement(suites := Element("testsuites", counts), "testsuite", counts)
    for check in checks:
        case = SubElement(
            suite, "testcase", name=printable(check["name"]), classname=printable(name)
        )
        if state := check.get("baseline_state"):
            SubElement(SubElement(case, "properties"), "property", name="baseline", value=state)
        if tag := _TAGS.get(check["outcome"]):
            detail = printable(check["detail"])
            SubElement(case, tag, message=detail).text = detail
        if state == "created":
            SubElement(case, "system-out").text = printable(check["detail"])
    indent(suites)
    written: bytes = tostring(suites, encoding="utf-8", xml_declaration=True)
    return written + b"\n"
