"""Names changed elements as a person would, such as “the footer's phone number”."""

import re
from collections.abc import Sequence

from evident.evidence.gate.element_diff import ElementChange, name_element
from evident.evidence.gate.records import GateElement, NamedChange
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.normalize import clip

_LANDMARKS = {
    "header": "the header",
    "footer": "the footer",
    "navigation": "the menu",
    "aside": "the sidebar",
}
_PHONE_NUMBER = re.compile(r"\+?\(?\d{1,4}\)?(?:[ .\-/]?\(?\d{2,4}\)?){2,5}")
_DATE_OR_YEARS = re.compile(
    r"(?:19|20)\d\d(?:[-/.]\d\d?[-/.]\d\d?| ?- ?(?:19|20)\d\d)|\d\d?[-/.]\d\d?[-/.]\d{4}"
)
_SHORTEST_PHONE_NUMBER = 7  # digits
_EMAIL_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,200}")


class ChangeNamer:
    def __init__(self, elements: Sequence[GateElement]) -> None:
        self._headings: dict[str, str] = {}  # the heading above each text, by its selector
        heading = ""
        for element in elements:
            if element.is_textual and element.landmark == "main":
                self._headings.setdefault(element.selector, heading * (element.kind != "heading"))
                heading = element.text if element.kind == "heading" else heading

    def name(self, change: ElementChange, region: int) -> NamedChange:
        (before, after), element = change.pair, change.pair.element
        landmark = _LANDMARKS.get(element.landmark)
        if before and after and before.text != after.text and element.is_textual:
            noun, heading = _choose_noun(before, after), self._headings.get(element.selector)
            under = f" under “{clip(heading, 40)}”" if heading else ""
            subject = f"{landmark}'s {noun}" if landmark else f"the {noun}{under}"
        else:
            subject = name_element(element) + f" in {landmark}" * bool(landmark)
        return NamedChange(change.kind, subject, change.verb, change.detail, region)


def _choose_noun(before: GateElement, after: GateElement) -> str:
    for noun, find in (
        ("price", lambda text: [price.value for price in find_prices(text)]),
        ("email address", _EMAIL_ADDRESS.findall),
        ("phone number", _list_phone_numbers),
    ):
        if (old := find(before.text)) and old != find(after.text):
            return noun
    return after.kind


def _list_phone_numbers(text: str) -> list[str]:
    found = _PHONE_NUMBER.findall(_DATE_OR_YEARS.sub("", text))
    return [each for each in found if sum(map(str.isdigit, each)) >= _SHORTEST_PHONE_NUMBER]
