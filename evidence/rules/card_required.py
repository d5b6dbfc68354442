"""The rule for a site that promises “no card required”, and then requires one to sign up."""

import re
from collections.abc import Iterator

from evident.evidence.capture.step import FormField
from evident.evidence.findings.records import Finding
from evident.evidence.rules.site_evidence import CapturedState, Site
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.normalize import clip, fold

_NO_CARD = re.compile(
    r"\bno (?:credit |debit |payment )?card(?: details)?(?: is| are)? (?:required|needed|necessary)"
    r"|\bno credit card\b(?! (?:fee|surcharge|charge|data|detail|number|info|payment))"
    r"|\b(?:keine|ohne) kreditkarte|\bsans carte (?:bancaire|de credit)|\bsin tarjeta"
)
_CARD_NUMBER = re.compile(
    r"\bcc.?(?:number|num)\b|\bcard.?(?:number|no|num)\b|^(?:credit|debit) card\W*$|kartennummer"
    r"|numero de (?:carte|tarjeta)"
)
_PAYS = re.compile(r"(?:pay|buy|order|place|donate|purchase)\b")
_OTHER_CARD = re.compile(r"gift|loyalty|member|library|identity")
# A checkout may ask for a card, so the form must be the one that the promise is about.
_FREE_START = re.compile(
    r"\btrial\b|\bfree (?:account|plan|tier)|\b(?:start|started|try|sign up|join)\b.{0,20}\bfree\b"
    r"(?! (?:shipping|delivery))|kostenlos (?:testen|starten)|testphase|\bessai\b|\bprueba\b"
)


def check_card_required(site: Site) -> Iterator[Finding]:
    promises = [
        (state, index)
        for state in site.states
        for index, element in state.content()
        if "?" not in element.text and _NO_CARD.search(fold(element.text))
    ]
    forms = (
        (state, field.element)
        for state in site.states
        for field in state.step.fields
        if field.element is not None and _is_required_card(field) and _starts_free(state, field)
    )
    if not (promises and (form := next(forms, None))):
        return
    (page, label), (promising, promise) = form, min(promises, key=lambda p: p[0] is not form[0])
    said, asked = promising.cite(promise), page.cite(label)
    yield Finding(
        rule="card_required",
        check="information_agreement",
        priority="high",
        title=f"The site says that no card is needed, but the form on {page.name} requires one",
        why=f"A buyer reads “{clip(said.quote, 80)}” on {promising.name}, and then cannot start "
        f"without filling in “{clip(asked.quote, 40)}”.",
        change="Make the card optional for a free start, or stop saying that none is needed.",
        acceptance="The form and the promise agree on whether a card is needed.",
        citations=(said, asked),
    )


def list_suspect_pages(site: Site) -> tuple[str, ...]:
    """Returns a page that makes the promise and one that asks for a card, if there are both."""
    texts = [(state.step.url, fold(e.text)) for state in site.states for e in state.step.elements]
    promising = next((url for url, text in texts if _NO_CARD.search(text)), None)
    asking = (
        url for url, text in texts if promising and len(text) < 200 and _CARD_NUMBER.search(text)
    )
    return (promising, form) if promising and (form := next(asking, None)) else ()


def _is_required_card(field: FormField) -> bool:
    names = fold(field.label), fold(field.name)
    is_card = any(map(_CARD_NUMBER.search, names)) and not any(map(_OTHER_CARD.search, names))
    return field.required and is_card


def _starts_free(page: CapturedState, field: FormField) -> bool:
    above = [e.text for e in page.step.elements[: field.element] if e.role == "heading"][-1:]
    return not (find_prices(field.submit) or _PAYS.match(fold(field.submit))) and any(
        _FREE_START.search(fold(text)) for text in (field.submit, *above, page.heading_text)
    )
