"""The numbers that findings have in a report, and finding one by its index or id."""

from msgspec.structs import replace

from evident.evidence.findings.records import HostReview, Review
from evident.evidence.history.records import Feedback, History
from evident.evidence.history.site_memory import Memory
from evident.evidence.report.client_copy import for_client
from evident.evidence.report.order import find_finding, number_findings, number_in_stored_order
from evident.evidence.run import Run
from tests.support.runs import finding, plan
from tests.support.steps import step

RUN = Run(
    plan=plan(),
    steps=(step("/", "Tea"),),
    review=Review(findings=(finding("Dismissed"), finding("High"), finding("Low", priority="low"))),
    host_review=HostReview("", (finding("Good", author="host", kind="strength"), finding("Agent's", author="host"))),
    history=History(feedback=(Feedback(0, "Wrong", dismissed=True),)),
)  # fmt: skip


def test_urgent_issues_come_first_and_results_keep_the_stored_order():
    assert [(each.finding.title, each.is_top) for each in number_findings(RUN)] == [
        ("Agent's", True), ("High", True), ("Low", True), ("Dismissed", False), ("Good", False),
    ]  # fmt: skip
    assert [each.as_result().number for each in number_in_stored_order(RUN)] == [4, 2, 3, 5, 1]


def test_a_tool_finds_a_finding_by_its_index_or_its_id():
    first = number_findings(RUN)[0]
    assert [find_finding(RUN, name) for name in (4, "4", first.id, first.id.upper())] == [first] * 4
    assert [find_finding(RUN, name) for name in (5, "f-000000", "")] == [None] * 3


def test_a_clients_copy_is_numbered_without_gaps_and_keeps_each_id():
    merged = replace(RUN, host_review=replace(RUN.host_review, replaces={1: 1}))
    for run in (RUN, merged):
        ours = [(each.finding.title, each.id) for each in number_findings(run) if not each.is_dismissed]  # fmt: skip
        theirs = number_findings(for_client(run, Memory()))
        assert [(each.finding.title, each.id) for each in theirs] == ours
        assert theirs[-1].number == len(ours)
