"""Writes a gate's result for CI: as a Markdown summary for a pull request, and as JUnit cases."""

from collections.abc import Iterator

from evident.daemon.results.base import ToolResult
from evident.daemon.results.run.gate import GateResult, PageResult
from evident.evidence.gate.records import OUTCOMES
from evident.evidence.report.escape import markdown_advice, markdown_code, markdown_text
from evident.evidence.text.normalize import clip, count
from evident.evidence.verify.records import CheckVerdict

_MOST_ROWS = 50  # GitHub cuts a comment off at 65,536 characters.
_LONGEST_CELL = 300


def build_markdown(result: ToolResult) -> str:
    gate = result if isinstance(result, GateResult) else None
    lines = [f"## Evident gate: {(gate and gate.verdict) or 'no verdict'}", ""]
    if result.state != "complete":
        lines += [f"**The run did not complete.** {markdown_advice(result.detail or '')}", ""]
    if gate:
        # Only the approving command is Evident's own. Other backticks are the page's.
        command = f"`{gate.approve_command}`"
        for reason in gate.reasons:
            escape = markdown_advice if reason.startswith(command) else markdown_text
            lines.append(f"- {escape(reason)}")
        lines += _list_pages([page for page in gate.pages if page.verdict != "PASS"])
    return "\n".join(lines).rstrip() + "\n"


def list_junit_cases(result: ToolResult) -> Iterator[CheckVerdict]:
    """Yields a case for each page in each view, and one for a doubt about the run as a whole."""
    if not (isinstance(result, GateResult) and result.verdict):
        return
    for page in result.pages:
        yield CheckVerdict(
            name=f"{page.page} at {_name_view(page)}",
            outcome=OUTCOMES[page.verdict],
            detail=" ".join(page.reasons),
            baseline_state=page.baseline_state,
        )
    if result.verdict not in (page.verdict for page in result.pages):
        yield CheckVerdict(
            name="All pages" if result.pages else result.url,
            outcome=OUTCOMES[result.verdict],
            detail=" ".join(result.reasons),
            baseline_state=result.baseline_state or None,
        )


def _list_pages(pages: list[PageResult]) -> Iterator[str]:
    if len(pages) < 2:
        return
    yield from ("", "| Page | View | Verdict | First reason |", "|---|---|---|---|")
    for page in pages[:_MOST_ROWS]:
        reason = markdown_text(clip(page.reasons[0], _LONGEST_CELL))
        cells = (
            markdown_code(clip(page.page, _LONGEST_CELL)),
            _name_view(page),
            page.verdict,
            reason,
        )
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
    if more := len(pages[_MOST_ROWS:]):
        yield from ("", f"The report lists {count(more, 'more page')}.")


def _name_view(page: PageResult) -> str:
    return page.viewport + " dark" * (page.color_scheme == "dark")
