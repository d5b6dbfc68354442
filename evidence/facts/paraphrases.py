"""Finds a statement on any subject whose value differs from that of the statement most like it.

Most such pairs are about two different things, so the rest of the site must confirm the conflict.
No similar statement may agree with the odd value, and none that is nearly as similar as the pair
may give a third value.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evident.evidence.facts.items import ItemIndex
from evident.evidence.facts.locales import load_countries
from evident.evidence.facts.records import Contradiction
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.statements import (
    FOR_THE_WHOLE_SITE,
    Similarity,
    Statement,
    are_on_own_pages,
    build_disagreement,
    find_conditions,
    find_names,
)
from evident.evidence.facts.values import Value
from evident.evidence.snapshot.page_kinds import SIDE_PAGES
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import clip, fold, split_words
from evident.evidence.text.tokens import find_stems

_MOST_IN_A_UNIT = 200
_AROUND = 70  # characters on each side of a value
_MOST_RATIO = 5
# Likeness is the cosine of two contexts plus their share of rare words, so it is at most 2.
_LEAST_SHARED = 0.13
_SAME_SUBJECT = 0.98
_FOR_EACH_REPEAT = 0.02  # A value that the site repeats is more likely to be the usual one.
_OFTEN = 5
_RELATED = 0.6
_SUPPORTING = 0.45
_LEAD_OVER_THIRD = 0.3
_WITH_TWO_VALUES = 1.25  # A sentence with two values of a kind needs more likeness.
_CHANGES_IT = re.compile(
    r"\b(?:extra|additional|discount\w*|rabatt|korting|remise|save|credits?)\b|% off"
    r"|\b(?:climb|ris(?:e|ing)|increas|improv|reduc|boost|faster|fewer)"
)
_POINTS_AT_TEXT = re.compile(r"\b(?:the|these|those|following) $")  # "the three steps below"
_DEADLINE = re.compile(r"\b(?:before|until|by|ends?|deadline|up to|bis|tot|jusqu|avant)")
_FILLER = STOP_WORDS | set(
    split_words(
        """
        include includes included come comes carry carries offer offers gets cost costs priced last
        lasts up only just every each all everything also now over than within full plan plans tier
        take takes least most per no not
        """
    )
)


@dataclass(eq=False)
class _DistinctStatement:
    statement: Statement
    stems: frozenset[str]
    times: int = 0  # how often the site has these same words


class _Neighbour(NamedTuple):
    likeness: float
    entry: _DistinctStatement


class PossibleConflict(NamedTuple):
    """A statement that may disagree with some of those that share its words."""

    statement: Statement
    shares: dict[_DistinctStatement, float]  # each similar statement's share of its rare words
    disagreeing: set[_DistinctStatement]


def list_values_in_context(sentences: Sequence[Sentence], items: ItemIndex) -> Iterator[Statement]:
    """Yields a statement for every value. Its subject is the words around it."""
    for sentence in sentences:
        if sentence.page.kind in SIDE_PAGES or not sentence.is_current:
            continue
        for value in sentence.values:
            points_at_text = _POINTS_AT_TEXT.search(sentence.folded, 0, value.start)
            if value.kind == "hours" or (value.kind == "limit" and points_at_text):
                continue
            owner = items.find_owner(sentence) or items.find_place(sentence)
            context = _read_context(sentence, value)
            conditions = find_conditions(sentence.text, sentence.column)
            conditions |= find_conditions(*sentence.passage.headings) - {"express", "groups"}
            conditions |= {fold(sentence.heading)} & load_countries(sentence.language).keys()
            yield Statement(sentence, value, context, "", conditions, owner.key if owner else "")


def list_possible_conflicts(
    statements: Sequence[Statement], known: set[str], sentences: Sequence[Sentence]
) -> Iterator[PossibleConflict]:
    texts = {sentence.text for sentence in sentences if sentence.page.kind not in SIDE_PAGES}
    uses = Counter(stem for text in texts for stem in _list_stems(text))
    rarity = defaultdict(
        lambda: math.log(len(texts) + 20),
        {s: math.log((len(texts) + 20) / (1 + n)) for s, n in uses.items()},
    )
    groups: defaultdict[tuple[str, str], dict[tuple[str, object], _DistinctStatement]] = (
        defaultdict(dict)
    )
    on_page: defaultdict[str, list[Statement]] = defaultdict(list)
    for each in statements:
        entry = _DistinctStatement(each, _list_stems(each.subject))
        group = groups[each.value.kind, each.value.unit]
        group.setdefault((each.subject, each.value.low), entry).times += 1
        on_page[each.page].append(each)
    for group in groups.values():
        entries = list(group.values())[:_MOST_IN_A_UNIT]
        for odd in entries:
            shares = {e: share for e in entries if (share := _measure_shared_words(odd, e, rarity))}
            disagreeing = {
                e
                for e in shares
                if shares[e] >= _LEAST_SHARED
                and _may_disagree(odd.statement, e.statement, known, on_page)
            }
            if disagreeing:
                yield PossibleConflict(odd.statement, shares, disagreeing)


def compare_paraphrases(
    possible: Sequence[PossibleConflict], similarity: Similarity
) -> Iterator[Contradiction]:
    for odd, shares, disagreeing in possible:
        near = [
            _Neighbour(share + (similarity(odd.subject, e.statement.subject) or share), e)
            for e, share in shares.items()
        ]
        nearest = max(near, key=lambda each: each.likeness)
        if nearest.entry in disagreeing and _is_confirmed_by_site(odd, nearest, near):
            yield build_disagreement(nearest.entry.statement, odd, subject=name_subject(odd))


def name_subject(statement: Statement) -> str:
    before, _, after = statement.subject.partition("…")
    words = [*before.split()[-6:], "…", *after.split()[:5]]
    return f"“{clip(' '.join(words), 80)}”"


def _read_context(sentence: Sentence, value: Value) -> str:
    """Returns the words around a value. A cell or a short line gets its labels too."""
    before, after = sentence.show(0, value.start), sentence.show(value.end, None)
    around = f"{before[-_AROUND:]} … {after[:_AROUND]}".strip(" .")
    if sentence.column:
        return f"{sentence.before} {sentence.column}: {around}"
    is_general = after.endswith(".") and sentence.page.kind in FOR_THE_WHOLE_SITE
    if is_general or len(_list_stems(around)) >= 3 or len(split_words(around)) >= 4:
        return around
    labels = dict.fromkeys([sentence.heading, sentence.before * (len(sentence.text) < 30)])
    return f"{' '.join(labels).strip()}: {around}"


def _list_stems(text: str) -> frozenset[str]:
    return frozenset(stem for stem in find_stems(text, _FILLER) if not stem.isdigit())


def _measure_shared_words(
    one: _DistinctStatement, other: _DistinctStatement, rarity: dict[str, float]
) -> float:
    shared = one.stems & other.stems
    if not shared or one.statement.sentence.passage == other.statement.sentence.passage:
        return 0
    ours, theirs, both = (
        sum(rarity[stem] for stem in stems) for stems in (one.stems, other.stems, shared)
    )
    return both / math.sqrt(ours * theirs)


def _may_disagree(
    odd: Statement, usual: Statement, known: set[str], on_page: dict[str, list[Statement]]
) -> bool:
    ours, theirs = odd.value, usual.value
    if (
        ours.agrees_with(theirs)
        or odd.section == usual.section
        or odd.conditions != usual.conditions
    ):
        return False
    is_other_item = odd.item and usual.item and odd.item != usual.item
    is_other_rate = ours.kind == "price" and ours.has_other_period(theirs)
    is_far = ours.kind not in ("date", "time") and ours.ratio_to(theirs) > _MOST_RATIO
    is_changed = bool(_CHANGES_IT.search(odd.sentence.folded)) != bool(
        _CHANGES_IT.search(usual.sentence.folded)
    )
    if is_other_item or is_other_rate or is_far or is_changed or are_on_own_pages(odd, usual):
        return False
    if ours.kind == "time" and odd.page == usual.page:  # A timetable has many.
        return False
    if ours.kind == "date" and not all(_DEADLINE.search(s.sentence.folded) for s in (odd, usual)):
        return False
    for side, rival in ((odd, usual), (usual, odd)):
        names = find_names(side.sentence, known, side.value.start - 25, side.value.end + 25)
        if not names <= set(split_words(rival.sentence.passage.in_context)):
            return False
    # A place that gives both values is telling two cases apart.
    both = (
        s
        for s in on_page[usual.page]
        if s.sentence.text != odd.sentence.text and _is_same(s.value, ours)
    )
    beside = (
        s
        for s in on_page[odd.page]
        if s.sentence.passage == odd.sentence.passage and _is_same(s.value, theirs)
    )
    return not (any(both) or any(beside) or _differ_in_another_value(odd, usual))


def _is_same(one: Value, other: Value) -> bool:
    return (one.kind, one.unit) == (other.kind, other.unit) and one.agrees_with(other)


def _differ_in_another_value(one: Statement, other: Statement) -> bool:
    """Tells whether they are two offers, as "$9 for 2 people" and "$15 for 4 people" are."""
    ours, theirs = ([v for v in s.sentence.values if v != s.value] for s in (one, other))
    comparable = [(a, b) for a in ours for b in theirs if (a.kind, a.unit) == (b.kind, b.unit)]
    return bool(comparable) and not any(a.agrees_with(b) for a, b in comparable)


def _is_confirmed_by_site(odd: Statement, nearest: _Neighbour, near: Sequence[_Neighbour]) -> bool:
    usual = nearest.entry.statement
    repeats, agreeing, third = 0, 0.0, 0.0
    for likeness, entry in near:
        if entry.statement.value.agrees_with(odd.value):
            agreeing = max(agreeing, likeness)
        elif not entry.statement.value.agrees_with(usual.value):
            third = max(third, likeness)
        elif likeness > _RELATED:
            repeats += entry.times
    has_two = sum(value.kind == odd.value.kind for value in odd.sentence.values) > 1
    needed = _WITH_TWO_VALUES if has_two else _SAME_SUBJECT
    return (
        nearest.likeness + _FOR_EACH_REPEAT * min(repeats, _OFTEN) >= needed
        and agreeing < _SUPPORTING
        and nearest.likeness - third >= _LEAD_OVER_THIRD
        and (odd.page != usual.page or repeats >= _OFTEN)
    )
