"""Finds a site's plans and products, each by the name on its own card, row or line of a list."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.statements import Statement, find_conditions
from evident.evidence.facts.values import Value, spell_with_digits
from evident.evidence.snapshot.passages import is_card
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import fold, split_words

_LONGEST_LINE = 90
_MOST_WORDS = 7
_MOST_ITEMS = 2000
_KIND = r"plans?|tier|package|edition|subscription|paket|tarif|forfait|pakket|abonnement"
_FILLER = STOP_WORDS | set(
    split_words(
        """
        plan tier package edition subscription paket tarif forfait pakket most popular recommended
        best value new only just now price prices pricing cost costs fee rate rates preis prix prijs
        starting starts start partir ab vanaf per each month year night day hour mo user person
        monthly yearly annual annually billed monat mois nuit maand usd eur pers
        """
    )
)
_NOT_A_NAME = re.compile(
    r"\b(?:total|subtotal|tax|vat|save|off|discount|amount|revenue|sales|balance|profit|income"
    r"|budget|orders?|average|typical\w*|details?|description|options?|add to|buy|bill|shipping"
    r"|delivery|subscribe|order|book|over|under|above|is|are|includes?|get|of the|you|we)\b"
    r"|[.!?]$|\?"
)
_PRICE_VERB = re.compile(r" (?:costs?|koste[nt]|kost|coûtent|coûte)$")
_RATE = re.compile(r"^\W*(?:(?:/|\bper |\ba |\bpro |\bpar ) ?\w+ ?)+")


class NamedItem(NamedTuple):
    key: str
    name: str


class ItemMention(NamedTuple):
    item: NamedItem
    start: int
    end: int


def list_prices(sentences: Sequence[Sentence]) -> Iterator[Statement]:
    """Yields each price that stands with a name, on a card, in a row or in a line of its own."""
    for sentence in sentences:
        if (
            sentence.source != "page"
            or len(sentence.text) > _LONGEST_LINE
            or not sentence.is_current
        ):
            continue
        found = [value for value in sentence.values if value.kind == "price"]
        for price in found if len(found) <= 2 else ():
            if (item := _find_name(sentence, price, found[0])) and price.low:
                yield Statement(
                    sentence,
                    price._replace(period=price.period or _find_period(sentence, price)),
                    f"the price of {item.name}",
                    f"price {item.key}",
                    find_conditions(
                        _read_terms(sentence), *sentence.passage.headings, sentence.column
                    )
                    - find_conditions(item.name),
                    item.key,
                    is_listed=True,
                    name=item.name,
                )


def name_item(text: str) -> NamedItem | None:
    """Reads a text as an item's name. Names with the same words, in any order, share a key."""
    name = re.sub(r"^\d+[.)] ", "", text).strip(" :-–—=|·•(*")
    name = re.sub(rf"(?i)[ -](?:{_KIND}|most popular|recommended)$", "", name)
    spelled = split_words(spell_with_digits(fold(name)))
    words = [word.removesuffix("s") for word in spelled if word not in _FILLER]
    is_name = any(map(str.isalpha, words)) and len(words) <= _MOST_WORDS
    if not is_name or _NOT_A_NAME.search(fold(name)) or re.search(r"[$€£]", name):
        return None
    return NamedItem(" ".join(sorted(set(words))), name)


class ItemIndex:
    """The site's items, and where its sentences name them."""

    def __init__(self, listed: Sequence[Statement]) -> None:
        own = [s for s in listed if s.sentence.page.kind != "article"][:_MOST_ITEMS]
        self.prices = {s.item: s for s in reversed(own)}  # It has each item's first price.
        self._by_name = {fold(s.name): NamedItem(s.item, s.name) for s in own}
        names = "|".join(map(re.escape, sorted(self._by_name, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<![\w-])({names})(?!\w)([ -](?:{_KIND})\b)?")
        self.words = {word for name in self._by_name for word in split_words(name)}

    def find_mentions(self, sentence: Sentence) -> list[ItemMention]:
        """Finds the items that a sentence names.

        A name of one word needs a capital or the word "plan", since "your team" is not a plan.
        """
        return [
            ItemMention(self._by_name[found[1]], *found.span())
            for found in self._pattern.finditer(sentence.folded)
            if " " in found[1] or found[2] or sentence.show(*found.span())[:1].isupper()
        ]

    def find_place(self, sentence: Sentence) -> NamedItem | None:
        """Returns the item in whose column or under whose name the sentence stands."""
        for label in (sentence.column, sentence.heading):
            if found := self._pattern.match(fold(label)):
                is_whole = (item := name_item(label)) is None or item.key == self._by_name[
                    found[1]
                ].key
                if is_whole and "?" not in label:
                    return self._by_name[found[1]]
        return None

    def find_owner(self, sentence: Sentence) -> NamedItem | None:
        """Returns the one item that the sentence is about, if there is one."""
        named = {mention.item for mention in self.find_mentions(sentence)}
        owners = named | set(filter(None, [self.find_place(sentence)]))
        return owners.pop() if len(owners) == 1 else None


def _find_name(sentence: Sentence, price: Value, first: Value) -> NamedItem | None:
    if sentence.column:
        names = [name_item(text) for text in (sentence.before, sentence.column)]
        is_other_row = not names[0] and set(split_words(sentence.before)) - _FILLER
        return None if is_other_row else name_item(" ".join(each.name for each in names if each))
    before, after = sentence.show(0, first.start), sentence.show(price.end, None)
    if set(split_words(before.replace("~", ""))) - _FILLER:
        return name_item(before) if _ends_a_label(before) and price is first else None
    if re.match(r"[-–—:] \w", after := _RATE.sub("", after)):
        return name_item(after)
    passage = sentence.passage
    if is_card(passage) and sum(map(_is_bare_price, passage.text.splitlines())) < 4:
        return name_item(sentence.heading)
    # In a list of names and prices, each price is under its name.
    is_bare = len(split_words(after)) <= 2 and not sentence.text.endswith(".")
    is_list = passage.text.startswith(sentence.before) or len(find_prices(passage.text)) > 1
    return name_item(sentence.before) if is_bare and is_list else None


def _ends_a_label(text: str) -> bool:
    """Tells a label, as in "Pro: $9" or "Pro $9", from the start of a sentence."""
    is_sentence = set(split_words(text)) & STOP_WORDS or _PRICE_VERB.search(text)
    return text[-1] in ":-–—=|·(" or not is_sentence


def _is_bare_price(line: str) -> bool:
    return bool(re.match(r"\W{0,3}\d", line)) and len(line) < 12


def _read_terms(sentence: Sentence) -> str:
    """Returns the price's line, and a short one below it such as "billed annually"."""
    below = sentence.passage.text.partition(f"{sentence.text}\n")[2].partition("\n")[0]
    is_terms = len(below) < 50 and re.match(r"(?i)/|per |a |billed|pro |par ", below)
    return f"{sentence.text} {below if is_terms else ''}"


def _find_period(sentence: Sentence, price: Value) -> str:
    joined = Sentence(sentence.page, sentence.passage, _read_terms(sentence), sentence.language)
    return next((value.period for value in joined.values if value.start == price.start), "")
