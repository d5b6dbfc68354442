"""What a model is not sent twice."""

from msgspec.structs import replace

from evident.daemon.results.fields import to_json
from evident.daemon.results.run.base import StepBrief
from evident.daemon.results.run.findings import ReportedFinding
from evident.daemon.results.run.scan import ScanResult
from evident.daemon.tools.scan.leave_out_repeats import leave_out_scan, leave_out_unfinished
from evident.evidence.findings.records import Citation
from evident.evidence.questions.records import QuestionOutcome


def finding(number, author, step, **fields):
    return ReportedFinding(
        id=f"f-{number}", number=number, author=author, citations=(Citation(step, 0, "Pro"),),
        rule="", title="Vague", check="offer_clarity", priority="high", why="", change="Say more",
        acceptance="It does", **fields,
    )  # fmt: skip


SCAN = ScanResult(
    run_id="1",
    url="https://acme.example/",
    objective="Price?",
    summary="Two findings.",
    report_path=None,
    buyer_questions=(QuestionOutcome("Price?", "not_found", ()),),
    findings=(finding(2, "rule", 0, second_opinion="blocked"), finding(1, "host", 2)),
    steps=tuple(
        StepBrief(number, "open", "https://acme.example/", "Acme", 200, (), degraded=degraded)
        for number, degraded in enumerate([(), ("a script",), ("a script",), ("a frame",)])
    ),
    suggestions=("A script could not be read.",),
)


def test_a_reports_result_keeps_the_indexes_of_findings_and_each_warning():
    result = to_json(leave_out_scan(SCAN))
    by_rule, own = result["findings"]
    assert (by_rule["second_opinion"], "citations" in by_rule) == ("blocked", False)
    assert (own["id"], own["citations"][0]["step"], "change" in own) == ("f-1", 2, False)
    assert [step["step"] for step in result["steps"]] == [2, 3]
    assert result["suggestions"] == SCAN.suggestions
    assert "buyer_questions" not in result and "evident_inspect" in result["abridged"]


def test_a_running_scan_gives_only_its_progress_and_says_so():
    result = to_json(leave_out_unfinished(replace(SCAN, state="running", detail="It goes on.")))
    assert (result["findings"], result["steps"], result["summary"]) == ((), (), SCAN.summary)
    assert "buyer_questions" not in result
    assert result["detail"].startswith("It goes on. Its passages, findings")
