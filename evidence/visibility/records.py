"""The stored record of a visibility run."""

from typing import Annotated

from msgspec import Struct

from evident.evidence.audience import ClientSees, Diagnostic, Prose, Public
from evident.evidence.capture.request_log import Traffic
from evident.evidence.findings.records import Citation
from evident.evidence.llm.records import WebPage


class SampledAnswer(Struct, frozen=True, kw_only=True):
    """One model's answer to one prompt. If it has no `text`, `error` says why."""

    model: Public[str]  # the one that answered, or else the one that was asked
    sample: Public[int] = 0
    searched: bool = False
    text: Prose[str] = ""
    citations: tuple[WebPage, ...] = ()
    brands: Public[tuple[str, ...]] = ()
    note: Diagnostic[str] = ""
    error: Annotated[str, ClientSees("The model did not reply.")] = ""


class AnsweredPrompt(Struct, frozen=True):
    prompt: Prose[str]
    answers: tuple[SampledAnswer, ...]


class BrandShare(Struct, frozen=True):
    """The answers that name a brand. `low` and `high` are a 95% interval for that share."""

    name: Public[str]
    mentions: Public[int]
    of: Public[int]
    low: Public[float]
    high: Public[float]
    is_own: bool
    # The same counts without the prompts that name the brand themselves.
    unprompted_mentions: Public[int]
    unprompted_of: Public[int]


class CitedPage(Struct, frozen=True):
    url: Public[str]
    answers: Public[int]


class CitedDomain(Struct, frozen=True):
    domain: Public[str]
    answers: Public[int]
    is_own: bool
    pages: tuple[CitedPage, ...]


class StatedSide(Struct, frozen=True):
    """Where a page gives a value. It has a citation if the browser showed it."""

    url: Public[str]
    value: Public[str]
    quote: Public[str]
    citation: Citation | None = None


class WrongClaim(Struct, frozen=True, kw_only=True):
    """A value that answers give for this business, and that its own site does not."""

    subject: Public[str]
    value: Prose[str]
    quote: Prose[str]  # from the first of those answers
    prompt: Prose[str]
    answers: Public[int]
    site: StatedSide
    source: StatedSide | None = None  # a page that gives the answers' value
    is_source_cited: bool = False


class TrendPoint(Struct, frozen=True):
    run_id: Public[str]
    created_at: Public[str]
    searched: Public[int]  # how many answers used a web search
    shares: tuple[BrandShare, ...]


class Visibility(Struct, frozen=True, kw_only=True):
    business: Public[str]
    prompts: tuple[AnsweredPrompt, ...]
    share_of_voice: tuple[BrandShare, ...] = ()
    cited: tuple[CitedDomain, ...] = ()
    wrong_claims: tuple[WrongClaim, ...] = ()
    earlier: tuple[TrendPoint, ...] = ()  # comparable runs, oldest first
    reused: Public[int] = 0  # answers that an interrupted run had already paid for
    # Why the answers were not checked against the site's facts, if they were not.
    unchecked: Annotated[str, ClientSees("The answers were not checked against the site.")] = ""
    traffic: Traffic = Traffic()

    @property
    def answers(self) -> list[SampledAnswer]:
        """The answers to all prompts, without those that failed."""
        return [answer for prompt in self.prompts for answer in prompt.answers if answer.text]
