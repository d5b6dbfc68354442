"""Tells which passage answers a standard question.

A standard question is put in a site's usual words, so the models favour any passage that has them,
such as "we may contact you by email". But what its answer must state is known beforehand.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.questions.details import has_detail
from evident.evidence.questions.ranking import SearchQuery, split_passage
from evident.evidence.questions.records import Candidate
from evident.evidence.questions.topics import is_mentioned
from evident.evidence.snapshot.page_kinds import SIDE_PAGES
from evident.evidence.snapshot.passages import is_card
from evident.evidence.snapshot.records import Passage
from evident.evidence.text.normalize import fold

_FOR_EACH_SIGN = 4  # added to a passage's score
_LONGEST_LABEL = 70  # A line this short that has the detail is probably there to give it.
_PLAIN_WORD_OF = {"opening hours": "hours", "support": "support"}
_NOT_FOR_BUYERS = re.compile(
    r"\b(?:abuse|copyright|dmca|dpo|legal|no-?reply|privacy|datenschutz|security|jobs)@",
    re.IGNORECASE,
)
# These mark a column or a heading whose prices are those of the market, in the supported languages.
_MARKET_LABEL = re.compile(
    r"\b(?:(?:typical|average|market|going) (?:cost|price|pricing|rate|fee)|competit(?:or|ion\b)"
    r"|alternatives|other (?:provider|vendor|agenc|compan|tool)|elsewhere|how we compare"
    r"|marktpreis|marktublich|wettbewerber|andere anbieter|prix moyen|concurrent(?:s|en)\b"
    r"|precio medio|competidor|prezzo medio|concorrent|preco medio|gemiddelde prijs)"
)
_OTHERS_CHARGE = re.compile(
    r"\b(?:competitors|elsewhere|industry average|market rate"
    r"|\w{2,30}[^s\W]s (?:in \w+ \w+ |\w{1,20}ly |often |can |may |will )?charge)\b"
)
_OWN_VOICE = re.compile(r"\b(?:i|we|my|our|us)\b")
_READER = re.compile(r"\byour?\b")
_ASKS_BUSINESS = re.compile(r"(?:\w+ ){0,3}(?:do|are|can|will) you\b")
_ACCEPTS = re.compile(r"\baccept")
# On these topics a site often explains what a third party does, and not what it does itself.
_THIRD_PARTY_TOPICS = ("insurance",)


def put_answers_first(query: SearchQuery, ranked: Sequence[Candidate]) -> list[Candidate]:
    def order(candidate: Candidate) -> tuple[bool, bool, float]:
        is_on_topic = candidate.passage.is_statement and query.share_topics(candidate.passage) == 1
        score = candidate.score + _FOR_EACH_SIGN * _count_signs(query, candidate)
        return _may_answer(query, candidate), is_on_topic, score

    return sorted(ranked, key=order, reverse=True)


def is_standard_answer(query: SearchQuery, candidate: Candidate, *, is_sure: bool) -> bool:
    """Tells whether the passage answers: by its detail, its heading or the models' confidence."""
    return _may_answer(query, candidate) and (
        query.detail is not None or is_sure or _is_under_topic(query, candidate)
    )


def is_topic_absent(query: SearchQuery, ranked: Sequence[Candidate]) -> bool:
    own = (c.passage for c in ranked if c.passage.zone != "review" and c.page.kind != "article")
    return not any(query.share_topics(passage) == 1 for passage in own)


def _may_answer(query: SearchQuery, candidate: Candidate) -> bool:
    passage, is_in_passing = candidate.passage, candidate.page.kind in SIDE_PAGES
    if query.detail == "duration":  # A page titled "Delivery and returns" has periods for both.
        passage = replace(passage, headings=passage.headings[-1:])
    is_in_passing |= _is_for_something_else(query, candidate)
    is_in_passing |= query.detail == "amount" and _gives_only_others_prices(passage)
    is_in_passing |= _is_general_advice(query, passage)
    return passage.is_statement and not is_in_passing and query.is_stated_in(passage)


def _is_for_something_else(query: SearchQuery, candidate: Candidate) -> bool:
    """Tells whether the passage's times or contact details may be for something else.

    Times may be those of a class, and an email address may be that of a lawyer. So they count only
    beside the topic's own words, or where a site gives its contact details.
    """
    page, passage = candidate.page, candidate.passage
    if page.kind == "contact" or page.clicks == 0 or passage.zone == "footer":
        return False
    if query.detail == "contact":
        return not has_detail("contact", _NOT_FOR_BUYERS.sub("", passage.text))
    text = fold(passage.in_context)
    topics = (topic for topic in query.topics if topic.name in _PLAIN_WORD_OF)
    return not all(t.asked.search(text) or _PLAIN_WORD_OF[t.name] in text for t in topics)


def _gives_only_others_prices(passage: Passage) -> bool:
    """Tells whether every amount is what the market or a competitor charges."""
    if passage.cells:
        if any(_MARKET_LABEL.search(fold(heading)) for heading in passage.headings[-1:]):
            return True
        columns = [column for column, text in passage.cells if has_detail("amount", text)]
        return bool(columns) and all(_MARKET_LABEL.search(fold(column)) for column in columns)
    priced = (fold(each) for each in split_passage(passage) if has_detail("amount", each))
    return all(_OTHERS_CHARGE.search(each) and not _OWN_VOICE.search(each) for each in priced)


def _is_general_advice(query: SearchQuery, passage: Passage) -> bool:
    """Tells whether the passage only advises the reader, as "Check with your insurer" does."""
    if not any(topic.name in _THIRD_PARTY_TOPICS for topic in query.topics):
        return False
    heading = fold("".join(passage.headings[-1:]))
    if _ASKS_BUSINESS.match(heading) and any(is_mentioned(t, heading) for t in query.topics):
        return False  # It replies to a question that is put to the business.
    stated = fold(" ".join(each for each in split_passage(passage) if not each.endswith("?")))
    is_about_business = _OWN_VOICE.search(stated) or _ACCEPTS.search(stated)
    return not stated or bool(_READER.search(stated) and not is_about_business)


def _count_signs(query: SearchQuery, candidate: Candidate) -> int:
    """Counts the signs that the passage was written to answer this."""
    page, passage, place = candidate.page, candidate.passage, query.question.belongs_on
    labels = (line for line in passage.text.splitlines() if len(line) <= _LONGEST_LABEL)
    labelled = sum(query.detail is not None and has_detail(query.detail, line) for line in labels)
    return sum(
        (
            page.kind == place or (place == "contact" and page.clicks == 0),
            _is_under_topic(query, candidate),
            labelled > 0,
            query.detail == "amount" and (labelled > 1 or is_card(passage)),
        )
    )


def _is_under_topic(query: SearchQuery, candidate: Candidate) -> bool:
    nearest = candidate.passage.headings[-1:]
    return any(is_mentioned(topic, heading) for topic in query.topics for heading in nearest)
