"""The JSON shapes in which models answer questions and check answers.

Nothing in a reply is trusted until its quotes have been bound to stored text.
"""

from msgspec import Struct, field

from evident.evidence.answers.records import (
    AnswerTopic,
    Recommendation,
    Relation,
    SourceVerdict,
    SpanClass,
)
from evident.evidence.findings.proposal import ProposedQuote


class QuestionsReply(Struct, frozen=True):
    name: str = ""
    category: str = ""
    branded_overview: str = ""
    branded_conditions: str = ""
    category_options: str = ""
    category_decision: str = ""


class AnswerReply(Struct, frozen=True):
    answer: str
    sources: tuple[str, ...] = ()
    recommended: tuple[Recommendation, ...] = ()


class SourceQuote(Struct, frozen=True):
    source: int
    quote: str


class ProposedSpan(Struct, frozen=True, kw_only=True):
    text: str
    kind: SpanClass = field(name="class")
    topic: AnswerTopic = "other"
    evidence: tuple[SourceQuote, ...] = ()
    verdict: SourceVerdict = "unknown"
    reason: str = ""


class ProposedLink(Struct, frozen=True):
    link: int
    claim: str


class ClaimsReply(Struct, frozen=True):
    spans: tuple[ProposedSpan, ...]
    follow: tuple[ProposedLink, ...] = ()


class ProposedVerdict(Struct, frozen=True, kw_only=True):
    answer: int
    claim: int
    evidence: tuple[SourceQuote, ...] = ()
    verdict: SourceVerdict
    reason: str = ""


class RecheckReply(Struct, frozen=True):
    verdicts: tuple[ProposedVerdict, ...]


class ProposedComparison(Struct, frozen=True, kw_only=True):
    answer: int
    topic: AnswerTopic = "other"
    answer_quote: str = ""
    citations: tuple[ProposedQuote, ...] = ()
    relation: Relation
    note: str = ""


class ComparisonReply(Struct, frozen=True):
    comparisons: tuple[ProposedComparison, ...]
    namesakes: tuple[int, ...] = ()


class ProposedContrast(Struct, frozen=True, kw_only=True):
    topic: str
    their_quote: str
    their_element: int | None = None
    ours: tuple[ProposedQuote, ...] = ()
    note: str = ""


class ProposedCompetitor(Struct, frozen=True, kw_only=True):
    competitor: int
    is_alternative: bool = True
    why: str = ""
    contrasts: tuple[ProposedContrast, ...] = ()
    change: str = ""


class CompetitorsReply(Struct, frozen=True):
    competitors: tuple[ProposedCompetitor, ...]
