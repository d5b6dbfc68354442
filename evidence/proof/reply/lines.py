"""Finds the lines of a reply that are the writer's own statements, each with its heading.

Text is cut into pieces of bounded length before any pattern that could backtrack is tried.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evident.evidence.proof.reply.word_patterns import either

_LONGEST_SENTENCE, _LONGEST_HEADING = 700, 100
_FENCE = re.compile(r" {0,8}(?:```|~~~)")
_NOT_OWN_WORDS = re.compile(r"\s*(?:>|MEDIA:|[-*] \[ \]|\$ )")
_A_LETTER = re.compile(
    r"(?<=[:-]\n)\s{0,9}(?:(?:Hi|Hello|Hey|Dear)[\w \[\]]{0,30}[,!]|Subject: )"
    r"(?s:.{0,1500}?)(?:\n(?:Best|Thanks|Regards|Kind regards|Cheers|Sincerely|---)|\Z)"
)
_BULLET = re.compile(r"\s*(?:[-*•+]|\d{1,3}[.)])\s+(\[[xX]\] )?")
# These are names even in backticks, so they are not treated as quotations.
_A_NAME = re.compile(r"`(evident[_ ]\w+|PASS|FAIL|passed|failed|pytest|jest|vitest)`")
_HORIZONTAL_RULE = re.compile(r"[\s|:-]*$")
_PLANNED = either(
    r"plan(?:ned)? next to-?do to_do remaining outstanding pending "
    r"steps?(?!_(?:I|taken|completed)) "
    r"will would could should might propos\w+ suggest\w* recommend\w* options? ideas? examples? "
    r"drafts? template criteria checklist definition not_(?:yet_)?\w+ left says? said "
    r"how_(?:to|it) what_(?:\w+_){1,3}does before_(?:you|merging|launch\w*) targets? expected "
    r"estimat\w+ (?:recent|latest|last_\w+)_commits history git_log release_notes "
    "(?:^|(?:is|are)_)for_you"
)
_PLAN_HEADING = re.compile(rf"\b{_PLANNED}\b|'ll\b|'d\b|n't\b", re.IGNORECASE)
_PROPOSAL_HEADING = re.compile(
    r"\b(?:propos|suggest|estimat|project(?:ed|ion)|example|meaning)", re.I
)
_DRAFT_HEADING = re.compile(
    r"\b(?:draft|(?:suggested|proposed|sample) \w+|you (?:can|could) (?:paste|send|use|post))\b",
    re.IGNORECASE,
)
_NOT_DONE = either(
    r"no not_[\w_]{1,20} pending skipped to-?do blocked n/a unknown failed open in_progress planned"
)
# This matches "| Tests pass | No |" and "Email sent: not yet".
_ANSWERED_NO = re.compile(rf"[|:?] ?(?:[❌✗✘⏳⬜]|{_NOT_DONE}\.? ?(?:\||$))|[❌✗✘]$", re.IGNORECASE)
_EXAMPLE_HEADING = re.compile(
    r"\b(?:should|would|will|expect\w*|example|like|if|you(?:r)?|earlier|draft|log|reads|says)\b|'ll",
    re.I,
)
_TALLY = re.compile(
    r"^(?!\s*Test (?:Suites|Files)).*?\b([1-9]\d*) (?:tests? )?pass(?:ed|ing)\b"
    r"|^OK \(([1-9]\d*) tests"
)
_SOME_FAILED = re.compile(r"\b[1-9]\d* (?:fail|error)")
_ALL_PASSED = re.compile(r"\W*all (?:\w+ )?(?:tests|checks) passed\W*$", re.IGNORECASE)
_EVIDENTS_RESULT = re.compile(r"\W*(outcome|verdict)\W+pass(?:ed)?\W*$", re.IGNORECASE)


class ReplyLine(NamedTuple):
    text: str
    heading: str  # The heading of its list or table.


def find_own_lines(reply: str) -> Iterator[ReplyLine]:
    """Yields the lines that are not quotations, code, drafts or items of a plan."""
    heading, columns, is_draft = "", "", False
    for raw in _replace_fenced_blocks(reply):
        bullet = _BULLET.match(raw)
        text = " ".join(raw[bullet.end() if bullet else 0 :].split())
        if _NOT_OWN_WORDS.match(raw):
            is_draft = False
        elif _HORIZONTAL_RULE.match(text):
            columns = columns if text else ""
        elif text.startswith("|") and not columns:
            columns = text[:_LONGEST_HEADING]
        elif bullet or text.startswith("|"):
            is_ticked, is_draft = bool(bullet and bullet[1]), False
            is_planned = _PLAN_HEADING.search(heading) or _PROPOSAL_HEADING.search(columns)
            if is_ticked or not is_planned or text.startswith("✅"):
                yield from _make_lines("✓ " * is_ticked + text, f"{heading} {columns}")
        elif is_draft:
            is_draft = False
        else:
            heading, columns = _find_heading(text), ""
            is_draft = heading.endswith(":") and bool(_DRAFT_HEADING.search(heading))
            yield from _make_lines(text, "")


def find_prose_lines(reply: str) -> Iterator[str]:
    """Yields every line that is not code or a block quotation, even if it asserts nothing."""
    for raw in _replace_fenced_blocks(reply):
        if not _NOT_OWN_WORDS.match(raw):
            yield from _split_long_line(
                raw[bullet.end() :] if (bullet := _BULLET.match(raw)) else raw
            )


def _replace_fenced_blocks(reply: str) -> Iterator[str]:
    """Yields the reply's lines, with each line of a fenced block turned into an empty quotation.

    A line of pasted output that reports a pass becomes a sentence that claims the pass.
    """
    is_fenced, is_output, before = False, False, ""
    reply = _A_LETTER.sub(">", reply.replace("’", "'").replace("**", ""))
    for line in _A_NAME.sub(r"\1", reply).splitlines():
        is_fenced ^= bool(is_fence := _FENCE.match(line))
        if is_fence and is_fenced:
            is_output = not _EXAMPLE_HEADING.search(before[-_LONGEST_HEADING:])
        elif not (is_fenced or is_fence):
            before = line.strip() or before
        if is_fenced and is_output and (result := _restate_output(line[:_LONGEST_HEADING])):
            yield result
        else:
            yield ">" if is_fenced or is_fence else line


def _restate_output(line: str) -> str:
    """Returns the claim that a line of pasted output makes, if it reports that all passed."""
    if _SOME_FAILED.search(line):
        return ""
    if tally := _TALLY.search(line):
        return f"{tally[1] or tally[2]} tests passed."
    if verdict := _EVIDENTS_RESULT.match(line):
        return "The gate passed." if verdict[1].lower() == "verdict" else "Verification passed."
    if re.match(r"\W*PASS(?:ED)?\b", line):
        return "Some tests passed."
    return line.strip() if _ALL_PASSED.match(line) else ""


def _find_heading(text: str) -> str:
    last = text[-_LONGEST_HEADING:].rpartition(". ")[2]
    is_title = len(text) < 30 and not text.endswith((".", "!"))
    return last if text.startswith("#") or text.endswith(":") or is_title else ""


def _make_lines(text: str, heading: str) -> Iterator[ReplyLine]:
    if len(text) > _LONGEST_HEADING or ". " in text or not _ANSWERED_NO.search(text):
        yield from (ReplyLine(piece, heading) for piece in _split_long_line(text))


def _split_long_line(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > _LONGEST_SENTENCE:
        limit = start + _LONGEST_SENTENCE
        cuts = (line.rfind(gap, start + _LONGEST_SENTENCE // 4, limit) + 1 for gap in (". ", " "))
        end = next(filter(None, cuts), limit)
        yield line[start:end]
        start = end
    yield line[start:]
