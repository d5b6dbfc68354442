"""Prints a run's `ReportView` in the terminal."""

from collections.abc import Callable, Sequence

from evident.daemon.cli.chat_permissions import is_chat
from evident.daemon.cli.output.questions import print_matrix, print_question
from evident.daemon.cli.output.terminal import print_line, report_result
from evident.daemon.cli.reply import Reply
from evident.daemon.results.run.base import RunHeader
from evident.evidence.report.view import LabelledText, ReportItem, ReportView, ViewKind
from evident.evidence.text.normalize import capitalize_first, count, to_one_line

_VERDICT_COLOURS = {"PASS": "green", "FAIL": "red", "INCONCLUSIVE": "yellow"}
_CHECK_MARKS = {
    "passed": ("PASS", "green"),
    "failed": ("FAIL", "red"),
    "inconclusive": ("????", "yellow"),
}
_SEARCH_OUTCOMES = {"passed": "Found", "failed": "Not found", "inconclusive": "Unknown"}
_MOST_MATCHES = 3
_MOST_ERRORS = 10


def report_run(reply: Reply[RunHeader], before: Callable[[ReportView], None] | None = None) -> int:
    """Prints a reply that was requested with `with_view`, and returns the command's exit code.

    `before` prints the command's own lines above those of the run.
    """

    def show(result: RunHeader) -> None:
        assert reply.view
        if before:
            before(reply.view)
        print_run(reply.view, result.report_path)

    return report_result(reply, show)


def print_run(view: ReportView, report_path: str | None) -> None:
    layout = _LAYOUTS[view.kind]
    if layout is _print_review and not view.step_count:
        return _print_questions(view)  # No page was read, and the error on stderr says why.
    layout(view)
    for note in filter(None, (*view.notes, view.brand_warning)):
        print_line(f"\n{note}")
    print_line(f"\nRun     {view.run_id}")
    if report_path:
        # The Hermes plugin attaches a report whose path is alone on the last line.
        print_line(report_path if is_chat() else f"Report  {report_path}")


def print_source_search(view: ReportView) -> None:
    """Prints whether each text that `evident observe` looked for is in the page's source."""
    for item in view.items_of("assertion"):
        print_line(f"{_SEARCH_OUTCOMES[item.status]}: “{item.expected}”")
        if item.status == "failed" and " " in item.expected:
            print_line("  Source text breaks at every tag, so try a shorter piece.", dim=True)


def _print_review(view: ReportView) -> None:
    warning = f" The run is not complete ({view.incomplete.state})." if view.incomplete else ""
    print_line(view.summary + warning, bold=True)
    for review in view.reviews:
        if review.headline:
            print_line(f"\n{review.headline}", bold=True)
    if view.reviews and (introduction := view.reviews[-1].detail or view.reviews[-1].lead):
        print_line(f"\n{introduction}")
    _print_questions(view)
    _print_list("The buyer's tasks", view.tasks)
    if view.matches:
        print_line("\nBest matching passages", bold=True)
    for match in view.matches[:_MOST_MATCHES]:
        print_line(f"  “{to_one_line(match.text)}”")
        print_line(f"    {to_one_line(match.label)}", dim=True)
    if view.matrix:
        print_matrix(view.matrix)
    _print_findings(view)
    changes = (LabelledText("changed", change) for change in view.changes)
    _print_list("Since the last review", (*changes, *view.progress))
    _print_ai_answers(view)


def _print_questions(view: ReportView) -> None:
    if view.questions:
        print_line("\nBuyers' questions", bold=True)
    for row in view.questions:
        if len(view.questions) == 1:
            print_question(row, most_passages=1 if row.status == "not_found" else _MOST_MATCHES)
        else:
            shown = {"conflicting": 2, "not_found": 0}.get(row.status, 1)
            print_question(row, most_passages=shown)
    # The summary already gives the counts, so this line is needed only if it adds to them.
    if view.coverage and view.coverage.removesuffix(".") not in view.summary:
        print_line(f"\n{view.coverage}", dim=True)


def _print_findings(view: ReportView) -> None:
    if view.findings:
        print_line("\nFindings", bold=True)
    for item in view.findings:
        status = "" if item.status == "observed" else f" ({item.status})"
        print_line(
            f"  {item.number}. [{item.priority}] {to_one_line(item.title)}{status} ({item.id})"
        )
        _print_objections(item, indent="     ")
    if view.second_opinion:
        print_line(f"  {view.second_opinion}", dim=True)


def _print_ai_answers(view: ReportView) -> None:
    answers = view.ai_answers
    if answers.summary:
        print_line("\nWhat AI says", bold=True)
        print_line(f"  {answers.summary}")
        if answers.competitors:
            print_line(f"  Competitors: {answers.competitors}")
        print_line(f"  {answers.caveat}", dim=True)
    if answers.why_incomplete:
        print_line(f"\nThe AI answers are incomplete. {answers.why_incomplete}")


def _print_checks(view: ReportView) -> None:
    for error in view.errors[:_MOST_ERRORS]:
        print_line(to_one_line(f"Error on {error.label}: {error.text}"), fg="yellow")
    if more := len(view.errors[_MOST_ERRORS:]):
        print_line(f"The report lists {count(more, 'more error')}.", fg="yellow")
    for item in view.items_of("check"):
        mark, colour = _CHECK_MARKS[item.status]
        print_line(f"{mark}  {to_one_line(item.title)}", fg=colour)
        if not item.is_routine:
            print_line(f"      {to_one_line(item.detail)}")
    for item in view.items_of("assertion"):
        if not item.is_routine:
            print_line(to_one_line(f"{item.difference.capitalize()}: {item.title}. {item.detail}"))
    _print_list("Since the last review", view.progress)
    print_line(f"\n{view.summary}", bold=True)


def _print_verdict(view: ReportView) -> None:
    if view.verdict:
        print_line(view.verdict, fg=_VERDICT_COLOURS[view.verdict], bold=True)
    for reason in view.reasons:
        print_line(f"  {to_one_line(reason)}")


def _print_turn(view: ReportView) -> None:
    print_line(view.summary, bold=True)
    for item in view.items_of("turn"):
        _print_objections(item, indent="  ")


def _print_visibility(view: ReportView) -> None:
    print_line(view.summary, bold=True)
    if not (view.visibility and view.visibility.shares):
        return
    _print_list("Share of voice", view.visibility.shares)
    _print_list("Cited domains", view.visibility.domains)
    claims = [LabelledText(str(i.number), i.title, i.detail) for i in view.items_of("claim")]
    _print_list("What AI gets wrong", claims)
    print_line(f"\n{view.visibility.caveat} {view.visibility.unchecked}".rstrip(), dim=True)


def _print_objections(item: ReportItem, indent: str) -> None:
    for objection in item.objections:
        print_line(f"{indent}{to_one_line(capitalize_first(objection))}", fg="yellow")


def _print_list(heading: str, entries: Sequence[LabelledText]) -> None:
    if entries:
        print_line(f"\n{heading}", bold=True)
    for entry in entries:
        print_line(f"  [{entry.label}] {to_one_line(entry.text)}")
        if entry.detail:
            print_line(f"    {to_one_line(entry.detail)}", dim=True)


_LAYOUTS: dict[ViewKind, Callable[[ReportView], None]] = {
    "scan": _print_review,
    "browse": _print_review,
    "observe": _print_review,
    "verify": _print_checks,
    "check": _print_checks,
    "gate": _print_verdict,
    "diff": _print_verdict,
    "turn": _print_turn,
    "visibility": _print_visibility,
    "competitor": _print_review,
}
