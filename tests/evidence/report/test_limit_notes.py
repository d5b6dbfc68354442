"""The notes about what limited a run."""

from evident.evidence.errors import Fault
from evident.evidence.questions.records import BuyerQuestion, SearchedQuestion, SiteSearch
from evident.evidence.report.limit_notes import list_notes
from evident.evidence.run import Receipt, Run
from evident.evidence.snapshot.records import Coverage
from tests.support.runs import plan


def list_scan_notes(*questions, fault=None):
    receipt = Receipt(finished_at="", fault=fault)
    return list_notes(Run(plan=plan(), receipt=receipt, search=SiteSearch(Coverage(), questions)))


def test_a_scan_that_asks_no_question_says_why_and_how_to_ask_one():
    [note] = list_scan_notes()
    assert "does not seem to sell" in note and "--question" in note
    [stopped] = list_scan_notes(fault=Fault("timeout", "time_limit", "It stopped."))
    assert stopped.startswith("No buyers' questions were asked. ")
    assert list_scan_notes(SearchedQuestion(BuyerQuestion("How much?"), "possible")) == ()
