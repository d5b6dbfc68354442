"""Arranges a site's statements as its fact sheet, and checks remembered facts against them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import get_args

from evident.evidence.capture.structured_data import list_declared_items
from evident.evidence.facts.audit import SiteStatements
from evident.evidence.facts.paraphrases import name_subject
from evident.evidence.facts.records import (
    IDENTIFIER_KINDS,
    MOST_FACTS,
    Contradiction,
    Fact,
    FactKind,
    StatedValue,
)
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.statements import Statement
from evident.evidence.facts.terms import are_same_value
from evident.evidence.snapshot.records import ListedPage, PageWithContent, Passage
from evident.evidence.text.normalize import clip

_MOST_PLACES = 40  # for one fact
_KINDS = get_args(FactKind)


def list_facts(
    stated: SiteStatements,
    pages: Sequence[PageWithContent],
    contradictions: Sequence[Contradiction],
) -> tuple[Fact, ...]:
    """Returns the facts, with the disputed ones first."""
    groups: defaultdict[tuple[FactKind, str], list[Statement]] = defaultdict(list)
    for statement in stated.with_subjects:
        groups[statement.value.kind, statement.key].append(statement)
    disputed = {
        (c.kind, s.page.url, s.quote): c for c in contradictions for s in c.sides if c.sides[1:]
    }
    facts, shown = [], set()
    for (kind, _), group in groups.items():
        if kind == "feature" and not _tells_plans_apart(group):
            continue
        own = {
            c.title
            for s in group
            if (c := disputed.get((kind, s.sentence.page.url, s.sentence.text)))
        }
        values = [statement.to_stated() for statement in group]
        if kind == "price" and group[0].item:
            values += _list_declared_prices(group[0], pages)
        facts.append(Fact(group[0].subject, kind, _list_distinct(values), bool(own)))
        shown |= own
    for each in contradictions:
        if each.title not in shown and each.sides[1:]:
            sides = (
                StatedValue(s.value, s.page.url, s.quote, (), s.source, s.value) for s in each.sides
            )
            facts.append(Fact(each.about, each.kind, tuple(sides), is_disputed=True))
    facts.sort(key=lambda fact: (not fact.is_disputed, _KINDS.index(fact.kind)))
    return tuple(facts[:MOST_FACTS])


def list_unnamed_prices(stated: SiteStatements) -> tuple[Fact, ...]:
    """Returns the prices that have no known subject, each by the words around it."""
    named = {(each.sentence, each.value.start) for each in stated.with_subjects}
    groups: defaultdict[str, list[StatedValue]] = defaultdict(list)
    for each in stated.in_context:
        if each.value.kind == "price" and (each.sentence, each.value.start) not in named:
            groups[name_subject(each)].append(each.to_stated())
    facts = (Fact(subject, "price", _list_distinct(values)) for subject, values in groups.items())
    return tuple(facts)[:MOST_FACTS]


def check_remembered(stated: SiteStatements, text: str) -> tuple[list[Statement], list[Statement]]:
    """Returns the site's statements that agree with a remembered fact, and those that differ."""
    sentence = Sentence(ListedPage("about:memory", ""), Passage(text), text, stated.language)
    agreeing: list[Statement] = []
    differing: list[Statement] = []
    for claim in stated.read_outside_sentence(sentence):
        for each in stated.with_subjects:
            is_other_rate = claim.value.kind == "price" and (
                claim.value.has_other_period(each.value) or claim.value.unit != each.value.unit
            )
            is_other_item = claim.item and each.item and claim.item != each.item
            if (
                each.key != claim.key
                or is_other_rate
                or is_other_item
                or each.conditions - claim.conditions
            ):
                continue
            if claim.value.kind in IDENTIFIER_KINDS:
                agreeing += [each] * (claim.value.unit == each.value.unit)
            else:
                (agreeing if are_same_value(claim.value, each.value) else differing).append(each)
    return agreeing[:_MOST_PLACES], differing[:_MOST_PLACES]


def _tells_plans_apart(feature: Sequence[Statement]) -> bool:
    """Tells whether the feature is on a pricing page, or some plan lacks it."""
    return any(each.sentence.page.kind == "pricing" or not each.value.low for each in feature)


def _list_declared_prices(
    listed: Statement, pages: Sequence[PageWithContent]
) -> Iterable[StatedValue]:
    for page, content in pages:
        is_named = any(
            listed.name in source for source in (*content.head.json_ld, *content.head.microdata)
        )
        for item in list_declared_items(content.head) if is_named else ():
            if item.name == listed.name and (quote := item.quote("price")):
                value = f"{item.fields['price']} {item.fields.get('priceCurrency', '')}".strip()
                yield StatedValue(clip(value, 40), page.url, quote, source="json_ld")


def _list_distinct(values: Iterable[StatedValue]) -> tuple[StatedValue, ...]:
    """Removes repeats and limits the list. The first place of each value is kept first."""
    distinct = list(dict.fromkeys(values))
    firsts = {each.value: each for each in reversed(distinct)}
    kept = set([*firsts.values(), *distinct][:_MOST_PLACES])
    return tuple(each for each in distinct if each in kept)
