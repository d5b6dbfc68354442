"""What is kept of the questions put to models, their answers, and what became of each claim."""

from typing import Annotated, Literal

from msgspec import Struct, field

from evident.evidence.audience import ClientSees, Diagnosis, Private, Prose, Public
from evident.evidence.capture.request_log import Traffic
from evident.evidence.capture.scan_survey import SourceLink
from evident.evidence.capture.step import Step, Transfer
from evident.evidence.findings.records import Citation
from evident.evidence.llm.parse_reply import Drop

QuestionRole = Literal[
    "branded_overview", "branded_conditions", "category_options", "category_decision"
]
SpanClass = Literal["fact", "advice", "uncertainty", "other"]
SourceVerdict = Literal["supported", "contradicted", "unknown"]
Relation = Literal["consistent", "in_tension", "omitted", "unknown"]
AnswerTopic = Literal["price", "plans", "features", "terms", "support", "company", "other"]
ReferenceState = Literal["read", "dead", "blocked", "refused", "unreadable", "not_read"]


class AiQuestion(Struct, frozen=True):
    role: QuestionRole
    text: Prose[str]


class QuestionSet(Struct, frozen=True):
    """Frozen before anything is asked."""

    name: Public[str]
    host: Public[str]  # empty for a local site
    category: Prose[str]
    questions: tuple[AiQuestion, ...]
    adjusted: tuple[Drop, ...] = ()


class Reference(Struct, frozen=True):
    """A page that a model named, or that such a page links to. Its text is the page's source."""

    url: Public[str]
    state: ReferenceState
    detail: Annotated[str, ClientSees("It was not read.")] = ""
    final_url: Public[str] = ""
    status: Public[int | None] = None
    transfer: Transfer | None = None
    title: Public[str] = ""
    text: Public[str] = ""
    text_truncated: bool = False
    links: tuple[SourceLink, ...] = ()
    links_truncated: bool = False
    # the source that links to it, if it was found after answering
    parent: Public[int | None] = None
    link_text: Public[str] = ""


class SourcePassage(Struct, frozen=True):
    source: Public[int]
    quote: Public[str]


class Span(Struct, frozen=True, kw_only=True):
    """An exact piece of an answer. One that nobody classed is `unknown`, and so is its verdict."""

    text: Prose[str]
    start: Public[int]
    kind: SpanClass | Literal["unknown"] = field(name="class")
    verdict: SourceVerdict | None = None  # only facts are judged
    topic: AnswerTopic = "other"
    reason: Prose[str] = ""
    passages: tuple[SourcePassage, ...] = ()
    earlier_verdict: SourceVerdict | None = None  # before a followed link changed it


class Comparison(Struct, frozen=True):
    relation: Relation
    topic: AnswerTopic
    answer_quote: Prose[str]  # empty if the answer leaves it out
    citations: tuple[Citation, ...]  # none if the pages read do not say
    note: Prose[str] = ""


class Recommendation(Struct, frozen=True):
    name: Public[str]
    url: Public[str] = ""


class Answer(Struct, frozen=True, kw_only=True):
    question: Prose[str]
    role: QuestionRole
    text: Prose[str] = ""
    error: Annotated[str, ClientSees("The model did not reply.")] = ""  # why there is no text
    route: Public[str] = ""
    asked_of: Public[str] = ""
    model: Public[str] = ""  # that served it
    sample: Public[int] = 0
    retried: bool = False
    named_sources: Public[tuple[str, ...]] = ()
    recommended: tuple[Recommendation, ...] = ()
    sources: Public[tuple[int, ...]] = ()
    followed: Public[tuple[int, ...]] = ()
    spans: tuple[Span, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    names_business: bool | None = None  # None unless the question left the name out


class FollowUp(Struct, frozen=True, kw_only=True):
    answer: Public[int]
    requested_claim: Prose[str]  # as the model wrote it
    span: Public[int | None] = None
    parent: Public[int | None] = None
    link: SourceLink | None = None
    source: Public[int | None] = None
    rejected: Diagnosis[str] = ""


class Contrast(Struct, frozen=True):
    topic: Prose[str]
    theirs: tuple[Citation, ...]  # of the competitor's page, which is their step 0
    ours: tuple[Citation, ...]  # none if the pages read do not say
    note: Prose[str] = ""


class Competitor(Struct, frozen=True, kw_only=True):
    name: Public[str]
    url: Public[str]
    named_in: Public[int]  # category answers
    by_owner: Private[bool] = False  # included from the site's memory
    seen: Literal["rendered", "source"] | ReferenceState = "not_read"
    # why it was not rendered, read or compared
    detail: Annotated[str, ClientSees("It was not read or compared in full.")] = ""
    page: Step | None = None
    why: Prose[str] = ""
    contrasts: tuple[Contrast, ...] = ()
    change: Prose[str] = ""


class Analysis(Struct, frozen=True):
    """A second, fuller comparison with the competitors' pages, which are not stored again."""

    competitors: tuple[Competitor, ...]
    dropped: tuple[Drop, ...] = ()


class AiAnswers(Struct, frozen=True, kw_only=True):
    state: Literal["not_asked", "complete", "incomplete"] = "not_asked"
    detail: Annotated[str, ClientSees("Some answers were not obtained or not checked.")] = ""
    isolation: Literal["isolated", "not_verified"] = "isolated"
    brief: QuestionSet | None = None
    answers: tuple[Answer, ...] = ()
    sources: tuple[Reference, ...] = ()
    follow_ups: tuple[FollowUp, ...] = ()
    competitors: tuple[Competitor, ...] = ()
    dropped: tuple[Drop, ...] = ()
    notes: Diagnosis[tuple[str, ...]] = ()
    traffic: Traffic = Traffic()

    @property
    def is_answered(self) -> bool:
        return any(answer.text for answer in self.answers)


# Each stage is stored as it ends, with the fields that it settled, so a crash loses one at most.
Stage = Literal["questions", "answers", "sources", "claims", "followups", "claims-followup", "end"]
STAGES: dict[Stage, tuple[str, ...]] = {
    "questions": ("brief", "state", "detail"),
    "answers": ("answers",),
    "sources": ("answers", "sources"),
    "claims": ("answers",),
    "followups": ("answers", "sources", "follow_ups"),
    "claims-followup": ("answers",),
    "end": AiAnswers.__struct_fields__,
}
