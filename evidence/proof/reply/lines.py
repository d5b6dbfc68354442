"""The lines that a reply speaks in its own voice, each with the heading that it stands under.

Text is cut into pieces of bounded length before any pattern that could backtrack is tried.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evident.evidence.proof.reply.word_patterns import either

_LONGEST_SENTENCE, _LONGEST_HEADING = 700, 100
_FENCE = re.compile(r" {0,8}(?:```|~~~)")
_NOT_OUR_WORDS = re.compile(r"\s*(?:>|MEDIA:|[-*] \[ \]|\$ )")
_A_LETTER = re.compile(
    r"(?<=[:-]\n)\s{0,9}(?:(?:Hi|Hello|Hey|Dear)[\w \[\]]{0,30}[,!]|Subject: )"
    r"(?s:.{0,1500}?)(?:\n(?:Best|Thanks|Regards|Kind regards|Cheers|Sincerely|---)|\Z)"
)
_BULLET = re.compile(r"\s*(?:[-*•+]|\d{1,3}[.)])\s+(\[[xX]\] )?")
_A_NAME = re.compile(
    r"`(evident[_ ]\w+|PASS|FAIL|passed|failed|pytest|jest|vitest)`"
)  # no quotation
_RULE = re.compile(r"[\s|:-]*$")
_PLANNED = either(
    r"plan(?:ned)? next to-?do to_do remaining outstanding pending "
    r"steps?(?!_(?:I|taken|completed)) "
    r"will would could should might propos\w+ suggest\w* recommend\w* options? ideas? examples? "
    r"drafts? template criteria checklist definition not_(?:yet_)?\w+ left says? said "
    r"how_(?:to|it) what_(?:\w+_){1,3}does before_(?:you|merging|launch\w*) targets? expected "
    r"estimat\w+ (?:recent|latest|last_\w+)_commits history git_log release_notes "
    "(?:^|(?:is|are)_)for_you"
)
_HEADS_A_PLAN = re.compile(rf"\b{_PLANNED}\b|'ll\b|'d\b|n't\b", re.IGNORECASE)
_HEADS_A_PROPOSAL = re.compile(
    r"\b(?:propos|suggest|estimat|project(?:ed|ion)|example|meaning)", re.I
)
_HEADS_A_DRAFT = re.compile(
    r"\b(?:draft|(?:suggested|proposed|sample) \w+|you (?:can|could) (?:paste|send|use|post))\b",
    re.IGNORECASE,
)
_NOT_DONE = either(
    r"no not_[\w_]{1,20} pending skipped to-?do blocked n/a unknown failed open in_progress planned"
)
# "| Tests pass | No |" and "Email sent: not yet".
_ANSWERED_NO = re.compile(rf"[|:?] ?(?:[❌✗✘⏳⬜]|{_NOT_DONE}\.? ?(?:\||$))|[❌✗✘]$", re.IGNORECASE)
_HEADS_AN_EXAMPLE = re.compile(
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
    heading: str  # of its list or table


def own_lines(reply: str) -> Iterator[ReplyLine]:
    heading, columns, is_draft = "", "", False
    for raw in _unfenced(reply):
        bullet = _BULLET.match(raw)
        text = " ".join(raw[bullet.end() if bullet else 0 :].split())
        if _NOT_OUR_WORDS.match(raw):
            is_draft = False
        elif _RULE.match(text):
            columns = columns if text else ""
        elif text.startswith("|") and not columns:
            columns = text[:_LONGEST_HEADING]
        elif bullet or text.startswith("|"):
            is_ticked, is_draft = bool(bullet and bullet[1]), False
            is_planned = _HEADS_A_PLAN.search(heading) or _HEADS_A_PROPOSAL.search(columns)
            if is_ticked or not is_planned or text.startswith("✅"):
                yield from _lines("✓ " * is_ticked + text, f"{heading} {columns}")
        elif is_draft:
            is_draft = False
        else:
            heading, columns = _heading_in(text), ""
            is_draft = heading.endswith(":") and bool(_HEADS_A_DRAFT.search(heading))
            yield from _lines(text, "")


def prose_lines(reply: str) -> Iterator[str]:
    """Yields every line that is not code or a block quotation, whether or not it asserts."""
    for raw in _unfenced(reply):
        if not _NOT_OUR_WORDS.match(raw):
            yield from _pieces(raw[bullet.end() :] if (bullet := _BULLET.match(raw)) else raw)


def _unfenced(reply: str) -> Iterator[str]:
    """A fenced block is left as an empty quotation, except where it shows that tests passed."""
    is_fenced, is_output, before = False, False, ""
    reply = _A_LETTER.sub(">", reply.replace("’", "'").replace("**", ""))
    for line in _A_NAME.sub(r"\1", reply).splitlines():
        is_fenced ^= bool(is_fence := _FENCE.match(line))
        if is_fence and is_fenced:
            is_output = not _HEADS_AN_EXAMPLE.search(before[-_LONGEST_HEADING:])
        elif not (is_fenced or is_fence):
            before = line.strip() or before
        if is_fenced and is_output and (result := _result_in(line[:_LONGEST_HEADING])):
            yield result
        else:
            yield ">" if is_fenced or is_fence else line


def _result_in(line: str) -> str:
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


def _heading_in(text: str) -> str:
    last = text[-_LONGEST_HEADING:].rpartition(". ")[2]
    is_title = len(text) < 30 and not text.endswith((".", "!"))
    return last if text.startswith("#") or text.endswith(":") or is_title else ""


def _lines(text: str, heading: str) -> Iterator[ReplyLine]:
    if len(text) > _LONGEST_HEADING or ". " in text or not _ANSWERED_NO.search(text):
        yield from (ReplyLine(piece, heading) for piece in _pieces(text))


def _pieces(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > _LONGEST_SENTENCE:
        limit = start + _LONGEST_SENTENCE
        cuts = (line.rfind(gap, start + _LONGEST_SENTENCE // 4, limit) + 1 for gap in (". ", " "))
        end = next(filter(None, cuts), limit)
        yield line[start:end]
        start = end
    yield line[start:]
