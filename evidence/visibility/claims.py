"""Compares what answers say of the business with the statements of its own site."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evident.evidence.answers.records import Reference
from evident.evidence.capture.urls import page_key, parse
from evident.evidence.facts.audit import SiteStatements
from evident.evidence.facts.records import IDENTIFIER_KINDS
from evident.evidence.facts.sentences import NEGATION, Sentence
from evident.evidence.facts.statements import Statement
from evident.evidence.facts.terms import are_same_case, are_same_value
from evident.evidence.snapshot.records import ListedPage, Passage
from evident.evidence.text.normalize import find_text, has_phrase, split_sentences, tidy
from evident.evidence.visibility.clauses import list_own_clauses
from evident.evidence.visibility.records import AnsweredPrompt, StatedSide
from evident.evidence.visibility.shares import Business

_MOST_DISPUTES = 12
_MOST_RATIO = 2
_ANSWER = ListedPage("about:answer", "", "other", 0)
_COSTS = re.compile(
    r"\b(?:costs?|charges|is|(?:start\w*|priced) (?:at|from)) (?:about |around )?\Z"
)


@dataclass
class Dispute:
    claim: Statement
    prompt: str
    site: Statement
    agreeing: list[Statement]  # the site's own statements that give the claim's value
    answers: set[tuple[int, int]] = field(default_factory=set)
    cited: list[str] = field(default_factory=list)  # the URLs that those answers cite
    cited_paths: set[str] = field(default_factory=set)  # the paths of the site's own among them

    def find_own_source(self) -> tuple[Statement | None, bool]:
        """Returns a page of the site that gives the claim's value, and whether it was cited."""
        cited = [s for s in self.agreeing if _name_path(s.sentence.page.url) in self.cited_paths]
        return next(iter(cited or self.agreeing), None), bool(cited)


def find_disputes(
    prompts: Sequence[AnsweredPrompt], business: Business, stated: SiteStatements
) -> list[Dispute]:
    """Returns a dispute for each wrong value, starting with the one that most answers give."""
    disputes: dict[tuple[str, object], Dispute] = {}
    name = business.name
    for number, prompt in enumerate(prompts):
        for position, answer in enumerate(prompt.answers):
            others = [brand for brand in answer.brands if brand != name]
            for clause in list_own_clauses(answer.text, name, others, prompt.prompt):
                sentence = Sentence(_ANSWER, Passage(clause), clause, stated.language)
                for found in _compare_sentence(sentence, prompt.prompt, stated):
                    dispute = disputes.setdefault((found.site.key, found.claim.value.low), found)
                    dispute.answers.add((number, position))
                    dispute.cited += (urls := [page.url for page in answer.citations])
                    dispute.cited_paths.update(map(_name_path, filter(business.owns, urls)))
    return sorted(disputes.values(), key=lambda each: -len(each.answers))[:_MOST_DISPUTES]


def find_outside_source(
    dispute: Dispute, name: str, sources: Sequence[Reference]
) -> StatedSide | None:
    """Returns a cited page that names the business, and has a line with the claim's value."""
    cited, value = set(map(page_key, dispute.cited)), dispute.claim.shown
    for source in sources:
        if (
            source.state == "read"
            and page_key(source.url) in cited
            and has_phrase(name, source.text)
        ):
            lines = [line for line in source.text.splitlines() if find_text(value, line) >= 0]
            if line := max(lines, key=lambda each: has_phrase(name, each), default=""):
                sentence = next((s for s in split_sentences(line) if value in s), line)
                return StatedSide(source.url, value, tidy(sentence, 400))
    return None


def _compare_sentence(sentence: Sentence, prompt: str, stated: SiteStatements) -> Iterator[Dispute]:
    claims = [
        s for s in stated.read_outside_sentence(sentence) if s.value.kind not in IDENTIFIER_KINDS
    ]
    for claim in claims:
        alike = [s for s in stated.with_subjects if s.key == claim.key and _is_same_rate(s, claim)]
        if _is_denied(claim) or any(_is_total_of(claim, each) for each in alike):
            continue
        agreeing = [s for s in alike if are_same_value(s.value, claim.value)]
        differing = [s for s in alike if s not in agreeing and are_same_case(s, claim)]
        site = min(differing, key=_rank_page, default=None)
        if (
            site
            and site.sentence.page.kind != "article"
            and all(_rank_page(site) < _rank_page(s) for s in agreeing)
        ):
            yield Dispute(claim, prompt, site, agreeing)
    if not any(claim.value.kind == "price" for claim in claims):
        yield from _compare_bare_price(sentence, prompt, stated)


def _compare_bare_price(
    sentence: Sentence, prompt: str, stated: SiteStatements
) -> Iterator[Dispute]:
    """Compares "it costs $39 a month", which names no plan, with the listed prices."""
    values = [value for value in sentence.values if value.kind != "period"]
    if len(values) != 1 or values[0].kind != "price" or not sentence.is_current:
        return
    claim = Statement(sentence, values[0], "the price")
    alike = [s for s in stated.prices if _is_same_rate(s, claim)]
    agreeing = [s for s in alike if s.value.agrees_with(claim.value)]
    listed = [s for s in alike if s.is_listed and _rank_page(s) == 0 and not s.conditions]
    nearest = min(listed, key=lambda s: s.value.ratio_to(claim.value), default=None)
    is_stated = any(s.sentence.page.kind != "article" for s in agreeing)
    is_price = _COSTS.search(sentence.folded[: claim.value.start]) and claim.value.period
    if (
        nearest
        and is_price
        and not (is_stated or _is_denied(claim) or any(_is_total_of(claim, s) for s in listed))
        and nearest.value.ratio_to(claim.value) <= _MOST_RATIO
    ):
        yield Dispute(claim, prompt, nearest, agreeing)


def _is_denied(claim: Statement) -> bool:
    """Tells whether a price or a period is negated, as in "has no 90-day guarantee"."""
    before = re.split(r"[,;:]| but | and ", claim.sentence.folded[: claim.value.start])[-1]
    return claim.value.kind in ("price", "period") and bool(NEGATION.search(before))


def _is_total_of(claim: Statement, rate: Statement) -> bool:
    """Whether the claim may be the site's price for a year, or for several users or places."""
    if claim.value.kind != "price" or not 0 < rate.value.low < claim.value.low:
        return False
    return claim.value.low % rate.value.low == 0


def _name_path(url: str) -> str:
    return parse(url).path.rstrip("/").removesuffix(".html")


def _is_same_rate(one: Statement, other: Statement) -> bool:
    is_same_period = not one.value.has_other_period(other.value)
    return one.value.kind != "price" or (one.value.unit == other.value.unit and is_same_period)


def _rank_page(statement: Statement) -> int:
    """Ranks a statement's page by authority, from 0 for pricing to 2 for an article."""
    page, is_aside = statement.sentence.page, statement.sentence.source != "page"
    if page.kind == "article" or is_aside or statement.sentence.passage.pdf_page:
        return 2
    return int(page.kind != "pricing" and not (statement.is_listed and page.clicks == 0))
