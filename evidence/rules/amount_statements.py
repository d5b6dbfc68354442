"""Extracting the statements that give a subject an amount, in a form that can be compared."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evident.evidence.findings.records import Citation
from evident.evidence.rules.priced_items import Offer, current_prices, find_offers
from evident.evidence.rules.site_evidence import CapturedState, Site
from evident.evidence.text.amounts import Quantity, find_measures, prices
from evident.evidence.text.lexicon import PAGE_KINDS, STOP_WORDS
from evident.evidence.text.normalize import clip, fold, split_sentences, split_words
from evident.evidence.text.tokens import find_stems

_LONGEST_SENTENCE = 300
# A site has one of each of these, however a sentence words it.
_TOPICS: tuple[tuple[str, re.Pattern[str], str], ...] = (
    (
        "the free trial",
        re.compile(r"\btrial|try \w* ?(?:it )?(?:for )?free|testphase|essai"),
        "time",
    ),
    ("the refund period", re.compile(r"refund|money.back|\breturn(?:s|ed)?\b|ruckgabe"), "time"),
    ("the warranty", re.compile(r"warranty"), "time"),
    ("uptime", re.compile(r"uptime"), "percent"),
    (
        "free shipping",
        re.compile(r"free (?:shipping|delivery)|(?:ships?|shipping is) free|versandkostenfrei"),
        "money",
    ),
)
_NOT_CURRENT = re.compile(
    r"\b(?:was|were|previously|used to|until|ago|last (?:year|month)|example|for instance)\b"
)
# In a sentence about a topic or a plan, these words show that the amount is for something else.
_ANOTHER_SUBJECT = re.compile(
    r"\b(?:before|remind\w*|extend\w*|left|remaining|process\w*|appears?|reach\w*|arrives?|takes?"
    r"|issued|credited|bank|business days|extra|additional|add-on|save|off|discount\w*|students?"
    r"|non-?profits?|setup|deposit|upgrad\w+|more|less)\b"
)
_CONDITIONS = re.compile(
    r"\b(?:(annual|year)(?:ly)?(?= (?:billing|plan|subscri))"
    r"|(?:billed|paid|pay) (annual|year)(?:ly)?"
    r"|(express|international|domestic|overnight|sale|business|ex(?:cl)?\.? (?:tax|vat)))\b"
)
_PRICING_VERB = re.compile(
    r"\b(?:costs?|is|are|priced?|starts?|at|for|from|pay|kostet|coute|cuesta)\b|:"
)
_FILLERS = STOP_WORDS | set(
    split_words(
        """
        include includes included come comes carry carries offer offers gets cost costs priced last
        lasts up only just every each all everything also now over than within full plan plans tier
        """
    )
)


class Fact(NamedTuple):
    """One statement on the site that gives a subject an amount."""

    subject: str  # as a finding names it
    key: tuple[object, ...]  # equal for two facts about the same thing on the same terms
    quantity: Quantity
    state: CapturedState
    citation: Citation
    about: frozenset[str] = frozenset()  # Words that may limit it. To conflict, these must overlap.
    is_listed: bool = False  # shown on a card or in a table, not said in a sentence


def extract_facts(site: Site) -> Iterator[Fact]:
    """Yields the price of each card, and each sentence that states one current amount."""
    cards = {state: find_offers(state) for state in site.states}
    names = {
        offer.name: state.step.elements[offer.label].text
        for state in cards
        for offer in cards[state]
    }
    own_words = {word for page in site.pages for word in split_words(page.step.title)}
    for state, listed in cards.items():
        yield from (_fact_from_offer(state, offer) for offer in listed)
        shapes = Counter(_shape(element.text) for element in state.step.elements)
        priced = {offer.element for offer in listed}
        for index, element in state.content():
            if (
                index in priced
                or element.role in ("code", "field")
                or not re.search(r"\d", element.text)
            ):
                continue
            card = next((offer.name for offer in listed if index in offer.members), None)
            context = _Context(state, index, card, names, own_words, shapes)
            for sentence in split_sentences(element.text):
                if len(sentence) <= _LONGEST_SENTENCE and not _NOT_CURRENT.search(fold(sentence)):
                    yield from _facts_from_sentence(sentence, context)


class _Context(NamedTuple):
    state: CapturedState
    element: int
    card: str | None
    names: dict[str, str]
    own_words: set[str]
    shapes: Counter[str]  # of the page's elements


def _fact_from_offer(state: CapturedState, offer: Offer) -> Fact:
    elements = state.step.elements
    terms = " ".join(
        e.text for e in elements[offer.element : offer.element + 2] if len(e.text) < 70
    )
    key = _price_key(offer.name, offer.price, _conditions(terms))
    return Fact(
        _price_of(elements[offer.label].text, offer.name),
        key,
        offer.price,
        state,
        state.cite(offer.element),
        is_listed=True,
    )


def _facts_from_sentence(sentence: str, context: _Context) -> Iterator[Fact]:
    state, folded = context.state, fold(sentence)
    element = state.step.elements[context.element]
    current = {price.shown for price in current_prices(element)}
    money = [price for price in prices(sentence) if price.shown in current]
    amounts = find_measures(sentence)
    plans = _plans_named(sentence, list(context.names))
    scope = frozenset(plans or filter(None, [context.card]))
    others = (
        _proper_nouns(sentence) - context.own_words - {w for p in plans for w in split_words(p)}
    )
    conditions = _conditions(sentence) | others
    citation = state.cite(context.element, sentence)
    key: tuple[object, ...]

    is_plain = not _ANOTHER_SUBJECT.search(folded)
    for subject, pattern, unit in _TOPICS if is_plain else ():
        found = money if unit == "money" else [a for a in amounts if a.unit == unit]
        if len(found) == 1 and pattern.search(folded) and not element.headers:
            key = (subject, found[0].unit, scope, conditions, _page_scope(state))
            # A shop has one returns policy, and a warranty for each thing that it sells.
            products = (
                _find_context_stems(pattern.sub("", folded), found[0], plans)
                if "warranty" in subject
                else ()
            )
            yield Fact(subject, key, found[0], state, citation, frozenset(products))
            return
    if (
        is_plain
        and len(money) == 1
        and len(plans) == 1
        and _is_its_price(folded, plans[0], money[0])
    ):
        yield Fact(
            _price_of(context.names[plans[0]], plans[0]),
            _price_key(plans[0], money[0], conditions),
            money[0],
            state,
            citation,
        )
    elif len(found := [*money, *amounts]) == 1 and not element.headers:
        # For any other subject, facts are compared if they have the same words around the amount.
        stems, amount = _find_context_stems(folded, found[0], plans), found[0]
        is_a_count = amount.unit not in ("time", "percent") and not money
        if (
            len(stems) >= 2
            or (stems and len(split_words(folded)) >= 5)
            or (scope and (stems or is_a_count))
        ):
            key = (
                stems,
                amount.unit,
                amount.period,
                scope,
                _page_scope(state),
                _section_scope(context),
            )
            about = frozenset() if scope else _named_heading(context)
            yield Fact(_describe_subject(sentence, amount), key, amount, state, citation, about)


def _find_context_stems(folded: str, amount: Quantity, plans: Sequence[str]) -> frozenset[str]:
    named = {word for plan in plans for word in split_words(plan)}
    return find_stems(folded.replace(amount.shown, " "), _FILLERS | named)


def _describe_subject(sentence: str, amount: Quantity) -> str:
    blanked = re.sub(re.escape(amount.shown), "…", sentence, count=1, flags=re.IGNORECASE)
    return f"“{clip(blanked.rstrip('.'), 70)}”"


def _named_heading(context: _Context) -> frozenset[str]:
    """Returns the words of the heading above, if it names a thing.

    Under "Laptop", "Lasts 10 hours" is about the laptop. Under "FAQ", it may be about anything.
    """
    above = reversed(context.state.step.elements[: context.element])
    heading = next((fold(element.text) for element in above if element.role == "heading"), "")
    is_name = len(split_words(heading)) <= 3 and not any(
        k.search(heading) for k in PAGE_KINDS.values()
    )
    is_inner_page = context.state.url.path not in ("/", "/index.html")
    return frozenset(
        split_words(heading) if is_name and is_inner_page and "?" not in heading else ()
    )


def _price_key(name: str, price: Quantity, conditions: frozenset[str]) -> tuple[object, ...]:
    return ("price", name, price.unit, price.period, conditions)


def _price_of(label: str, name: str) -> str:
    at = label.lower().find(name)
    return f"the price of {label[at : at + len(name)] if at >= 0 else name}"


def _is_its_price(folded: str, name: str, price: Quantity) -> bool:
    """Accepts "Pro costs $29" and "$29 a month for Pro", but not "Pro includes $50 of credit"."""
    at, price_at = folded.find(name), folded.find(price.shown)
    between = folded[at + len(name) : price_at] if at < price_at else folded[price_at:at]
    gives = re.search(r"\b(?:includ\w+|gets?|with|credits?|seats? (?:costs?|are))\b", between)
    return len(between) <= 70 and bool(_PRICING_VERB.search(between)) and not gives


def _plans_named(sentence: str, names: Sequence[str]) -> list[str]:
    """Returns the plans that the sentence names.

    "Team" is a plan and "your team" is not, so a one-word name needs a capital or the word "plan".
    """
    folded, capitals = fold(sentence), {fold(word) for word in re.findall(r"\b[A-Z]\w*", sentence)}
    found = [
        name
        for name in names
        if name in folded
        and (mention := re.search(rf"(?<!\w){re.escape(name)}(?!\w)( plan| tier)?", folded))
        and (
            " " in name
            or mention[1]
            or (name in capitals and not folded.startswith(f"{name} trial"))
        )
    ]
    return [name for name in found if not any(name != other and name in other for other in found)]


def _proper_nouns(sentence: str) -> frozenset[str]:
    """Returns names, such as a country or a rival, which make a sentence about something else."""
    later = re.findall(r"(?<=[\w,;] )[A-Z][A-Za-z]+", sentence)
    is_title_case = len(later) > len(sentence.split()) / 2
    return frozenset() if is_title_case else frozenset(map(fold, later))


def _conditions(text: str) -> frozenset[str]:
    return frozenset(found[3] or "annual" for found in _CONDITIONS.finditer(fold(text)))


def _page_scope(state: CapturedState) -> str:
    """Returns the key of a product's or a post's page, whose facts apply only to that page."""
    is_one_of_many = re.search(
        r"/(?:products?|items?|p|shop|blog|posts?|news|articles?|changelog|releases?|releaselog"
        r"|case-stud\w+|customers|courses?|rooms?|jobs|20\d\d)/.",
        state.url.path,
    )
    declares_product = any('"Product"' in block for block in state.step.head.json_ld)
    return state.key if is_one_of_many or (declares_product and "pric" not in state.key) else ""


def _section_scope(context: _Context) -> str:
    """Returns a key of its own for a sentence that a page repeats under several headings."""
    shape = _shape(context.state.step.elements[context.element].text)
    is_repeated = context.shapes[shape] > 1 and not context.card
    return f"{context.state.key} {context.element}" if is_repeated else ""


def _shape(text: str) -> str:
    """Returns the text without numbers and plural endings, so that repeats can be counted."""
    return re.sub(r"[\d.,]+|s\b", "", text)
