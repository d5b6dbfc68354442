"""Reads everything that a site states, and compares it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

from evident.evidence.facts import (
    arithmetic,
    features,
    identifiers,
    paraphrases,
    policies,
    prices,
    terms,
)
from evident.evidence.facts.items import ItemIndex, list_prices
from evident.evidence.facts.locales import load_calendar
from evident.evidence.facts.records import Contradiction
from evident.evidence.facts.sentences import KnownSentences, Sentence, list_sentences
from evident.evidence.facts.statements import Similarity, Statement, find_conditions
from evident.evidence.snapshot.records import PageWithContent
from evident.evidence.text.normalize import split_words

_MOST_CONTRADICTIONS = 12


class SiteStatements:
    """A site's statements, in groups that are each compared in their own way."""

    def __init__(
        self, pages: Sequence[PageWithContent], language: str, cut: KnownSentences | None = None
    ) -> None:
        self.language = language
        self._sentences = sentences = list_sentences(pages, language, cut)
        self._listed = list(list_prices(sentences))
        self._items = items = ItemIndex(self._listed)
        self._known = known = _list_own_names(pages, language) | items.words
        on_cards = {statement.sentence for statement in self._listed}
        prose = [sentence for sentence in sentences if sentence not in on_cards]
        self.prices = [*self._listed, *prices.list_prices_in_prose(prose, items, known)]
        self.terms = list(terms.list_terms(sentences, items, known))
        self.identifiers = list(identifiers.list_identifiers(sentences))
        self.policies = list(policies.list_policies(sentences))
        self.features = list(features.list_features(sentences, items))
        addresses = {s.sentence for s in self.identifiers if s.value.kind == "address"}
        self.in_context = list(
            paraphrases.list_values_in_context([s for s in sentences if s not in addresses], items)
        )

    @property
    def item_words(self) -> set[str]:
        """The words of the names of the site's plans and products."""
        return self._items.words

    @cached_property
    def with_subjects(self) -> list[Statement]:
        return [*self.prices, *self.terms, *self.identifiers, *self.policies, *self.features]

    def read_outside_sentence(self, sentence: Sentence) -> list[Statement]:
        """Returns the statements of a sentence from elsewhere, which may name the site's plans."""
        return [
            *prices.list_prices_in_prose([sentence], self._items, self._known),
            *terms.list_terms([sentence], self._items, self._known),
            *identifiers.list_identifiers([sentence]),
            *policies.list_policies([sentence]),
        ]

    def list_billing_pages(self) -> list[str]:
        """Returns the pages that list monthly prices, and on which a click may show annual ones."""
        monthly = {s.page for s in self._listed if s.value.period == "month"}
        short = (s for s in self._sentences if s.page_key in monthly and len(s.text) < 40)
        return list(dict.fromkeys(s.page.url for s in short if "annual" in find_conditions(s.text)))

    def list_texts_to_embed(self) -> list[str]:
        """Returns the texts whose meaning decides a contradiction. Most sites have few."""
        texts: list[str] = []

        def note(one: str, other: str) -> float:
            texts.extend((one, other))
            return 0

        list(self._compare_by_meaning(note))
        return list(dict.fromkeys(texts))

    def find_contradictions(self, similarity: Similarity, today: date) -> list[Contradiction]:
        """Returns the contradictions, with those that could cost a buyer most first.

        A subject or a sentence is reported only once by each rule.
        """
        found = (
            *prices.compare_prices(self.prices),
            *prices.check_starting_prices(self._listed, self._sentences, self._items),
            *prices.check_own_pages(self._listed, self._sentences),
            *arithmetic.check_billing(self._listed, self._sentences),
            *arithmetic.check_reductions(self._sentences, self._items),
            *terms.compare_terms(self.terms),
            *policies.compare_policies(self.policies),
            *identifiers.compare_identifiers(self.identifiers),
            *self._compare_by_meaning(similarity),
            *arithmetic.check_dates(self._sentences, today),
        )
        kept: dict[str, Contradiction] = {}
        disputed: set[tuple[str, str, str]] = set()
        for each in found:
            sides = {(each.rule, side.quote, side.value) for side in each.sides}
            if not sides & disputed:
                kept.setdefault(each.title, each)
            disputed |= sides
        return list(kept.values())[:_MOST_CONTRADICTIONS]

    def _compare_by_meaning(self, similarity: Similarity) -> Iterator[Contradiction]:
        yield from features.compare_features(
            self.features, self._sentences, self._items, similarity
        )
        yield from paraphrases.compare_paraphrases(self._possible_conflicts, similarity)

    @cached_property
    def _possible_conflicts(self) -> list[paraphrases.PossibleConflict]:
        return list(
            paraphrases.list_possible_conflicts(self.in_context, self._known, self._sentences)
        )


def _list_own_names(pages: Sequence[PageWithContent], language: str) -> set[str]:
    """Returns the capitalised words that are not conditions: the site's name and date words."""
    titles = [set(split_words(content.title)) for _, content in pages if content.title]
    uses = Counter(word for title in titles for word in title)
    calendar = load_calendar(language)
    own = {word for word, times in uses.items() if 2 * times >= len(titles)}
    return {*own, *calendar.months, *calendar.weekdays, "am", "pm"}
