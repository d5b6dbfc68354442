"""Checks when a saved test proves that a finding is fixed."""

from msgspec.structs import replace

from evident.evidence.compare.findings import build_history
from evident.evidence.findings.records import Citation, HostReview
from evident.evidence.fixes.prove_by_test import SavedTestWithRun
from evident.evidence.history.site_memory import Memory
from evident.evidence.verify.records import SavedTest
from tests.support.criteria import build_criterion
from tests.support.runs import finding, reviewed
from tests.support.steps import step


def build_test(run, number, *criteria):
    unused = dict.fromkeys(("site", "url", "run_id", "title", "confirmed_at", "premises"), "")
    test = SavedTest(**unused, test_id="t", mobile=False, finding=number, criteria=criteria, baseline_outcome="failed", checks=())  # fmt: skip
    return SavedTestWithRun(test, run)


def test_only_a_test_that_failed_and_covers_the_change_proves_an_agents_finding():
    def read(price="On request", other="Sold in boxes."):
        return reviewed([step("/", "# Kettle", "It boils.", price, "It is steel.", other)])

    citations = (Citation(0, 2, "On request"), Citation(0, 4, "Sold in boxes."))
    found = finding("No price", author="host", citations=citations)
    first = replace(read(), host_review=HostReview("", (found,)))

    def status(later, text, element=2):
        [entry] = build_history(
            later,
            first,
            Memory(),
            [build_test(first, 0, build_criterion(first, text, element=element))],
        ).progress
        return entry.status, entry.tests

    assert status(read("$29"), "$29") == ("fixed", ("t",))
    assert status(read("Ask us"), "$29") == ("changed", ())
    assert status(read("Ask us"), "Sold in boxes.", element=4) == ("changed", ())
    assert status(read("$29", "Sold by weight."), "$29") == ("changed", ())


def test_a_test_proves_neither_another_finding_nor_a_page_that_it_leaves_out():
    def read(title, first, second):
        home = step("/", "# Kettle", title=title, head={"description": first})
        return reviewed([home, step("/lid", "# Lid", head={"description": second})])

    first, later = read("Untitled", "", ""), read("Untitled 2", "A kettle.", "TODO")
    test = build_test(first, 1, build_criterion(first, "A kettle.", kind="description"))
    assert [found.rule for found in first.findings] == ["stock_title", "missing_description"]
    assert [e.status for e in build_history(later, first, Memory(), [test]).progress] == [
        "changed"
    ] * 2
