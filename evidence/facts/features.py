"""Reads which plan has which feature, and compares that with what sentences say of the plans."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from evident.evidence.facts.items import ItemIndex
from evident.evidence.facts.records import Contradiction
from evident.evidence.facts.sentences import NEGATION, Sentence
from evident.evidence.facts.statements import Similarity, Statement, build_disagreement
from evident.evidence.facts.values import Value
from evident.evidence.snapshot.signs import read_sign
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import split_words
from evident.evidence.text.tokens import find_stems

_LONGEST_FEATURE = 60
_MOST_FEATURES = 400
_LONGEST_CLAIM = 16  # words
_SAME_FEATURE = 0.45  # the least cosine between a card's line and a sentence that rewords it
_ONLY = re.compile(
    r"\b(?:only|exclusive\w*|reserved for|nur|ausschliesslich|uniquement|alleen|solo)\b"
)
_INCLUDED = re.compile(
    r"\b(?:includ|available|comes? with|part of|enthalt|inclus|inbegrepen|ukljuc)"
)
_GENERIC = STOP_WORDS | {"all", "everything", "plan", "features", "access", "included", "unlimited"}


def list_features(sentences: Sequence[Sentence], items: ItemIndex) -> Iterator[Statement]:
    """Yields the lines of each plan's card, and the ticks and crosses in its column."""
    for sentence in sentences:
        if sentence.page.kind == "article" or not (item := items.find_place(sentence)):
            continue
        feature, sign = _read_feature(sentence)
        if sign and len(feature) <= _LONGEST_FEATURE and (stems := find_stems(feature, _GENERIC)):
            has = Decimal(sign == "yes")
            value, key = Value("feature", "", has, has, 0, 0), " ".join(sorted(stems))
            said = f"{'in' if has else 'not in'} {item.name}"
            yield Statement(sentence, value, feature, key, item=item.key, is_listed=True, said=said)


def compare_features(
    features: Sequence[Statement],
    sentences: Sequence[Sentence],
    items: ItemIndex,
    similarity: Similarity,
) -> Iterator[Contradiction]:
    first: dict[tuple[str, str], Statement] = {}
    for feature in features[:_MOST_FEATURES]:
        earlier = first.setdefault((feature.key, feature.item), feature)
        are_cards = not (earlier.sentence.column or feature.sentence.column)
        are_cards_of_one_page = are_cards and earlier.page == feature.page
        if earlier.value.low != feature.value.low and not are_cards_of_one_page:
            yield build_disagreement(earlier, feature)
    for claim in sentences if first else ():
        if claim.column or claim.page.kind == "article" or not claim.is_current:
            continue
        for listed, said in _list_contrary_features(claim, list(first.values()), items):
            own, stems = set(listed.key.split()), find_stems(claim.text, items.words)
            if own <= stems or (
                own & stems and similarity(claim.text, listed.subject) >= _SAME_FEATURE
            ):
                yield build_disagreement(
                    listed, Statement(claim, listed.value, listed.subject, said=said)
                )
                break


def _read_feature(sentence: Sentence) -> tuple[str, str]:
    """Returns the feature that a cell or a line names, and "yes" or "no" if it is one."""
    if sentence.column:
        return sentence.before, read_sign(sentence.text)
    feature = sentence.text.strip("✓✔✗✘•- ")
    if sentence.is_crossed:
        return feature, "no"
    is_in_list = sentence.passage.text.count("\n") + sentence.passage.text.count("•") >= 2
    is_other_line = sentence.text == sentence.heading or re.match(r"per |/|billed", sentence.folded)
    is_plain = not (is_other_line or sentence.values or NEGATION.search(sentence.folded))
    return feature, "yes" * (is_in_list and is_plain)


def _list_contrary_features(
    claim: Sentence, features: Sequence[Statement], items: ItemIndex
) -> Iterator[tuple[Statement, str]]:
    """Yields each listed feature that the sentence may contradict, with what the sentence says.

    The caller decides whether the sentence is about that feature.
    """
    if not (_ONLY.search(claim.folded) or _INCLUDED.search(claim.folded)):
        return
    mentions = items.find_mentions(claim)
    if len({mention.item for mention in mentions}) != 1:
        return
    (key, name), start, end = mentions[0]
    is_denied = bool(NEGATION.search(claim.folded))
    is_only = _ONLY.search(claim.folded[max(0, start - 30) : start]) or _ONLY.match(
        claim.folded, end + 1
    )
    is_short = len(split_words(claim.text)) <= _LONGEST_CLAIM
    for listed in (each for each in features if each.sentence.passage != claim.passage):
        if is_only and not is_denied:
            # A more expensive plan is taken to have everything that a cheaper one has.
            if (
                listed.value.low
                and items.prices[listed.item].value.low < items.prices[key].value.low
            ):
                yield listed, f"only in {name}"
        elif is_short and listed.item == key and bool(listed.value.low) == is_denied:
            yield listed, f"{'not in' if is_denied else 'in'} {name}"
