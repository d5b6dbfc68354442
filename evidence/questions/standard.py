"""Works out what kind of business a site is, and which standard questions a buyer would ask it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from evident.evidence.questions.details import DetailKind
from evident.evidence.questions.records import BuyerQuestion
from evident.evidence.snapshot.page_kinds import PageKind
from evident.evidence.text.amounts import MONEY
from evident.evidence.text.normalize import fold

GENERAL = "business"  # A site that sells something, but is of no known kind.
_LEAST_CUES = 4
_ENOUGH_CUES = 2  # for one question to apply
_PROMINENT = 2  # A cue counts this many times more in the entry page's title, headings and links.
_LEAST_PRICES = 2
_LEAST_TEXT = 600  # A site with fewer characters and no known kind must also show prices.


class QuestionRule(Struct, frozen=True, forbid_unknown_fields=True):
    """catalogue.toml explains the fields."""

    belongs_on: PageKind
    topics: tuple[str, ...] = ()
    detail: DetailKind | None = None
    only_if: str = ""
    unless: str = ""


class QuestionCatalogue(Struct, frozen=True, forbid_unknown_fields=True):
    """The part of the standard questions that is the same in every language."""

    kinds: dict[str, tuple[str, ...]]  # the names of each kind's questions
    questions: dict[str, QuestionRule]


class QuestionWording(Struct, frozen=True, forbid_unknown_fields=True):
    """One language's questions, and the phrases that show what a site sells."""

    cues: dict[str, tuple[str, ...]]  # by kind of business or condition, and for `selling`
    questions: dict[str, str]


class SiteProfile(NamedTuple):
    prominent: str  # the entry page's title, headings, links and buttons
    text: str  # of the pages that matter most to a buyer


def choose_standard_questions(
    profile: SiteProfile, catalogue: QuestionCatalogue, wording: QuestionWording
) -> tuple[str, tuple[BuyerQuestion, ...]]:
    """Returns the kind of business and its questions, or none for a site that sells nothing."""
    prominent, text = fold(profile.prominent), fold(f"{profile.prominent}\n{profile.text}")
    scores = {
        kind: _count_cues(wording.cues, kind, text)
        + _PROMINENT * _count_cues(wording.cues, kind, prominent)
        for kind in catalogue.kinds
    }
    kind = max(scores, key=scores.__getitem__)
    kind = kind if scores[kind] >= _LEAST_CUES else GENERAL
    if not _sells_something(kind, wording.cues, prominent, text):
        return "", ()
    rules = ((name, catalogue.questions[name]) for name in catalogue.kinds[kind])
    return kind, tuple(
        BuyerQuestion(wording.questions[name], name, rule.topics, rule.detail, rule.belongs_on)
        for name, rule in rules
        if _applies(rule, wording.cues, text)
    )


def _sells_something(
    kind: str, cues: Mapping[str, tuple[str, ...]], prominent: str, text: str
) -> bool:
    """A site of no known kind needs more evidence, since it may be unfinished or a blog."""
    has_prices = len({price[0] for price in MONEY.finditer(text)}) >= _LEAST_PRICES
    invites_to_buy = _count_cues(cues, "selling", prominent) > 0
    if kind != GENERAL:
        return has_prices or invites_to_buy
    if has_prices and (invites_to_buy or _count_cues(cues, "selling", text) >= _ENOUGH_CUES):
        return True
    return len(text) >= _LEAST_TEXT and (invites_to_buy or (has_prices and not cues))


def _applies(rule: QuestionRule, cues: Mapping[str, tuple[str, ...]], text: str) -> bool:
    in_favour = _count_cues(cues, rule.only_if, text) if rule.only_if else _ENOUGH_CUES
    return in_favour >= max(_ENOUGH_CUES, _count_cues(cues, rule.unless, text))


def _count_cues(cues: Mapping[str, tuple[str, ...]], name: str, text: str) -> int:
    """Counts the distinct cues that the text has as whole words, with or without a plural."""
    patterns = (rf"\b{re.escape(fold(cue))}(?:s|e?n|es)?\b" for cue in cues.get(name, ()))
    return sum(bool(re.search(pattern, text)) for pattern in patterns)
