"""What a model is shown of the whole site's statements, and how its contradictions are read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from evident.evidence.capture.urls import short_name
from evident.evidence.facts.records import Contradiction, ContradictionSide, FactSheet
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.llm.records import estimate_tokens
from evident.evidence.questions.ranking import GENERAL_TOPICS
from evident.evidence.questions.records import Candidate
from evident.evidence.questions.topics import TOPICS, is_written_about
from evident.evidence.snapshot.records import PageWithContent
from evident.evidence.text.normalize import clip, find_exact_quote, tidy

_MOST_CONSIDERED = 4000  # passages
_MOST_CONTRADICTIONS = 12
_OTHER = "other"


class ProposedSide(Struct, frozen=True):
    passage: int
    quote: str


class ProposedContradiction(Struct, frozen=True):
    first: ProposedSide
    second: ProposedSide
    title: str
    why: str = ""
    priority: Literal["high", "medium"] = "medium"


class ProposedAudit(Struct, frozen=True):
    contradictions: tuple[ProposedContradiction, ...] = ()


class AuditEvidence(Struct):
    facts: list[str]
    already_found: list[str]
    topics: dict[str, list[tuple[int, str, str]]]


def offer_passages(
    pages: Sequence[PageWithContent], sheet: FactSheet, room: int
) -> tuple[AuditEvidence, list[Candidate]]:
    """Fits as many passages as it can into `room` tokens, and returns them by their numbers."""
    facts = [
        f"{f.subject}: {'; '.join(dict.fromkeys(v.value for v in f.values))}" for f in sheet.facts
    ]
    evidence = AuditEvidence(
        facts, [each.title for each in sheet.contradictions], defaultdict(list)
    )
    while evidence.facts and estimate_tokens(evidence) > room // 10:
        evidence.facts.pop()
    room -= estimate_tokens(evidence)
    distinct = {
        (passage.text, passage.headings[-1:] * (passage.form != "prose")): Candidate(page, passage)
        for page, content in reversed(pages)
        for passage in reversed(content.passages)
        if passage.is_statement and passage.zone != "menu"
    }
    considered = list(reversed(distinct.values()))[:_MOST_CONSIDERED]
    topics = {candidate: _find_topic(candidate) for candidate in considered}
    offered: list[Candidate] = []
    for candidate in sorted(considered, key=lambda each: _rate(each, topics[each]), reverse=True):
        entry = len(offered), clip(short_name(candidate.page.url), 60), _write_out(candidate)
        if (room := room - estimate_tokens(entry) - 2) < 0:
            break
        evidence.topics[topics[candidate]].append(entry)
        offered.append(candidate)
    return evidence, offered


def read_contradictions(
    proposed: Sequence[ProposedContradiction], offered: Sequence[Candidate]
) -> tuple[list[tuple[Contradiction, ProposedContradiction]], list[Drop]]:
    found, drops = [], []
    for position, each in enumerate(proposed[:_MOST_CONTRADICTIONS]):
        first, second = (_bind_side(side, offered) for side in (each.first, each.second))
        if first and second and first != second and each.title.strip():
            title, why = tidy(each.title, 200), tidy(each.why, 600)
            found.append(
                (
                    Contradiction("conflicting_facts", "feature", "", title, (first, second), why),
                    each,
                )
            )
        else:
            drops.append(
                Drop(f"contradiction {position}", "It lacks two quotes from the passages offered.")
            )
    return found, drops


def _bind_side(side: ProposedSide, offered: Sequence[Candidate]) -> ContradictionSide | None:
    if not (0 <= side.passage < len(offered) and any(map(str.isalnum, side.quote))):
        return None
    page, passage = offered[side.passage].page, offered[side.passage].passage
    quote = find_exact_quote(side.quote, passage.text)
    return ContradictionSide(page, passage, max(quote.splitlines(), key=len)) if quote else None


def _write_out(candidate: Candidate) -> str:
    passage = candidate.passage
    headings = " > ".join(clip(heading, 70) for heading in passage.headings)
    return f"{headings} >> {passage.reading or passage.text}"


def _find_topic(candidate: Candidate) -> str:
    found = (
        name
        for name, topic in TOPICS.items()
        if is_written_about(topic, candidate.passage.in_context)
    )
    return min(found, key=lambda name: name in GENERAL_TOPICS, default=_OTHER)


def _rate(candidate: Candidate, topic: str) -> int:
    """Rates a passage for the audit. Those that state terms rate highest, and articles lowest."""
    place = {"article": -4, "account": -4, "privacy": -2, "pricing": 1, "help": 1}.get(
        candidate.page.kind, 0
    )
    has_figure = bool(re.search(r"\d", candidate.passage.text))
    return place + has_figure + (topic != _OTHER) + (candidate.page.clicks in (0, 1))
