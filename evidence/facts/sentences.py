"""Cuts a site's passages into the sentences, lines and cells from which statements are read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from msgspec.structs import replace

from evident.evidence.capture.structured_data import list_declared_items
from evident.evidence.capture.urls import page_key, parse
from evident.evidence.facts.locales import load_currencies
from evident.evidence.facts.records import ContradictionSide, StatedIn
from evident.evidence.facts.times import find_times_in
from evident.evidence.facts.values import Value, find_amounts_in
from evident.evidence.snapshot.records import ListedPage, PageContent, PageWithContent, Passage
from evident.evidence.text.amounts import DIGIT
from evident.evidence.text.normalize import as_read, fold, split_sentences

_MOST_PASSAGES = 20_000
_LONG_PAGE, _FEW_PRICES = 25_000, 5  # characters, and passages
# These pages state a rival's terms, or those of an earlier release or year.
_RIVAL_OR_ARCHIVE = re.compile(
    r"\b(?:vs|versus|alternatives?|changelog|release-notes)\b|/20\d\d/?$"
)
_DECLARED_FIELDS = ("telephone", "email", "openingHours")
NEGATION = re.compile(
    r"\b(?:not|no|never|unable|cannot|without|lacks?|excludes?|nicht|keine?n?|pas|geen|niet|non|nao"
    r"|nije|nema|nie)\b|n't\b"
)
_NOT_CURRENT = re.compile(
    r"\b(?:was|were|previously|formerly|used to|ago|last (?:year|month|season)|back in"
    r"|(?<![.@])examples?|e\.g|for instance|suppose|imagine|beispiel|z\. ?b|exemple"
    r"|bijvoorbeeld|bijv)\b"
)


@dataclass(frozen=True, eq=False)
class Sentence:
    page: ListedPage
    passage: Passage
    text: str
    language: str
    before: str = ""  # the line above it in its passage, or the name of its row
    column: str = ""
    source: StatedIn = "page"

    @cached_property
    def folded(self) -> str:
        """The folded text. Struck parts are blanked out, which keeps every offset valid."""
        folded = fold(self.text)
        for struck in map(fold, self.passage.crossed if not self.is_crossed else ()):
            folded = folded.replace(struck, "~" * len(struck), 1)
        return folded

    @cached_property
    def page_key(self) -> str:
        return page_key(self.page.url)

    @property
    def is_crossed(self) -> bool:
        return self.text in self.passage.crossed

    @property
    def heading(self) -> str:
        return self.passage.headings[-1] if self.passage.headings else ""

    @cached_property
    def is_current(self) -> bool:
        """Whether it states what is true now, and is not a question, an example or a past offer."""
        return not (self.text.endswith("?") or self.is_crossed or _NOT_CURRENT.search(self.folded))

    @cached_property
    def values(self) -> list[Value]:
        """Its values, in order. Where two overlap, the surer kind is kept."""
        kept: list[Value] = []
        for value in chain(find_times_in(self.folded, self.language), find_amounts_in(self.folded)):
            if all(value.end <= other.start or other.end <= value.start for other in kept):
                kept.append(value)
        return sorted(kept, key=lambda value: value.start)

    def show(self, start: int, end: int | None) -> str:
        """Returns a part of the folded text as the page writes it, if folding kept its length."""
        written = as_read(self.text)
        return (written if len(written) == len(self.folded) else self.folded)[start:end].strip()

    def to_side(self, value: str = "") -> ContradictionSide:
        return ContradictionSide(self.page, self.passage, self.text, value, self.source)


# The sentences of pages that have been cut already, by page and language. They keep their values.
KnownSentences = dict[tuple[ListedPage, str], list[Sentence]]


def list_sentences(
    pages: Iterable[PageWithContent], language: str, known: KnownSentences | None = None
) -> list[Sentence]:
    """Returns the site's sentences, without customers' reviews, which are not its own words."""
    sentences: list[Sentence] = []
    passages, known = 0, {} if known is None else known
    for listed, content in pages:
        if (passages := passages + len(content.passages)) > _MOST_PASSAGES:
            break
        if (listed, language) not in known:
            known[listed, language] = list(_cut_page(listed, content, language))
        sentences += known[listed, language]
    return sentences


def read_values_ahead(
    pages: Iterable[PageWithContent], language: str, known: KnownSentences
) -> None:
    """Does the part of an audit that depends on one page alone, and keeps it in `known`."""
    for sentence in list_sentences(pages, language, known):
        _ = sentence.is_current and sentence.values


def _cut_page(listed: ListedPage, content: PageContent, language: str) -> Iterator[Sentence]:
    if listed.clicks != 0 and _RIVAL_OR_ARCHIVE.search(parse(listed.url).path):
        return
    page = replace(listed, kind="article") if _is_manual(listed, content) else listed
    for passage in content.passages:
        # Of an article only prices are read, and most of a large site's text is articles.
        if passage.zone != "review" and (page.kind != "article" or _has_price(passage)):
            yield from _cut_passage(page, passage, language)
    description = Passage(content.head.description)
    for text in split_sentences(description.text):
        yield Sentence(page, description, text, language, source="head")
    for item in list_declared_items(content.head):
        for quote in filter(None, map(item.quote, _DECLARED_FIELDS)):
            yield Sentence(page, Passage(quote), quote, language, source="json_ld")


def _is_manual(page: ListedPage, content: PageContent) -> bool:
    """Tells whether the page is long and has few prices, so that it is read like an article."""
    is_long = sum(len(passage.text) for passage in content.passages) > _LONG_PAGE
    is_other = page.kind == "other" and page.clicks != 0 and not content.is_pdf
    return is_long and is_other and sum(map(_has_price, content.passages)) < _FEW_PRICES


def _has_price(passage: Passage) -> bool:
    return bool(DIGIT.search(passage.text) and load_currencies().money.search(fold(passage.text)))


def _cut_passage(page: ListedPage, passage: Passage, language: str) -> Iterator[Sentence]:
    lines = passage.text.splitlines()
    if any(column for column, _ in passage.cells):
        (_, row), *cells = passage.cells
        for column, said in cells:
            text = next((line for line in lines if line in said and DIGIT.search(line)), said)
            yield Sentence(page, passage, text, language, row, column)
        return
    for before, line in zip(["", *lines], lines, strict=False):
        pieces = (s for item in line.split("•") for s in split_sentences(item.strip()))
        yield from (Sentence(page, passage, piece, language, before) for piece in pieces)
