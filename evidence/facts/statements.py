"""A statement gives one subject one value. This module also reads the conditions on one."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from evident.evidence.facts.records import (
    Contradiction,
    ContradictionRule,
    ContradictionSide,
    StatedValue,
)
from evident.evidence.facts.sentences import Sentence
from evident.evidence.facts.values import Value
from evident.evidence.snapshot.records import LONGEST_PASSAGE
from evident.evidence.text.normalize import clip, fold

# The cosine between the embeddings of two texts, or 0 if there are none.
Similarity = Callable[[str, str], float]

FOR_THE_WHOLE_SITE = ("pricing", "terms", "help", "contact")
_CONDITIONS = {
    "annual": r"(?<!monthly or )(?:annual(?:ly)?|yearly)(?! or monthly)"
    r"|jahrlich|annuel\w*|jaarlijks",
    "express": r"express|overnight|priority|same[ -]day|next[ -]day",
    "abroad": r"international\w*|overseas|abroad|ausland|etranger|buitenland"
    r"|rest of (?:the )?world",
    "faulty": r"damaged?|defect\w*|faulty|beschadigt|defekt",
    "offer": r"sale|promo\w*|early[ -]bird|introductory|launch|black friday|first (?:month|year)",
    "high season": r"(?:high|peak) season|haute saison|hochsaison|hauptsaison|hoogseizoen",
    "low season": r"(?:low|off)[ -](?:season|peak)|basse saison|nebensaison|laagseizoen",
    "holidays": r"(?:public|bank) holidays?|christmas|feiertag\w*|feestdag\w*",
    "before tax": r"ex(?:cl)?\.? (?:tax|vat|btw)|plus vat|zzgl|netto",
    "members": r"members?|mitglieder",
    "students": r"students?|non-?profits?",
    "children": r"child(?:ren)?|kids?|kinder|enfants?",
    "groups": r"groups?|bulk|wholesale|custom|bespoke",
    "labour": r"workmanship|labou?r",
    "by law": r"statutory|by law|gesetzlich\w*|widerruf\w*|herroep\w*",
}
_CONDITION = re.compile(
    r"\b(?:"
    + "|".join(f"(?P<c{n}>{words})" for n, words in enumerate(_CONDITIONS.values()))
    + r")\b"
)


@dataclass(frozen=True, eq=False)
class Statement:
    sentence: Sentence
    value: Value
    subject: str  # as the sheet and a finding name it
    key: str = ""  # It is the same for the same subject, and empty if the subject is unknown.
    conditions: frozenset[str] = frozenset()
    item: str = ""  # the key of the plan or product that it is limited to
    is_listed: bool = False  # It is on a card or in a price list, and not in prose.
    name: str = ""  # its item's name, if it is a price
    said: str = ""  # its value in words, if the sentence does not have them

    @cached_property
    def shown(self) -> str:
        return self.said or self.sentence.show(self.value.start, self.value.end)

    @property
    def page(self) -> str:
        return self.sentence.page_key

    @property
    def section(self) -> tuple[str, str, tuple[str, ...]]:
        return self.page, self.sentence.source, self.sentence.passage.headings

    def to_side(self) -> ContradictionSide:
        return self.sentence.to_side("" if self.said else self.shown)

    def to_stated(self) -> StatedValue:
        sentence = self.sentence
        quote = sentence.text if sentence.text in sentence.passage.text else sentence.passage.text
        rate = [f"per {self.value.period}"] * bool(self.value.kind == "price" and self.value.period)
        conditions = (*rate, *sorted(self.conditions))
        normal = f"{self.item} {self.value.unit} {self.value.low:.3f} {self.value.high:.3f}".strip()
        return StatedValue(
            self.shown, sentence.page.url, quote, conditions, sentence.source, normal
        )


def find_conditions(*texts: str) -> frozenset[str]:
    found = _CONDITION.finditer(fold(" ".join(texts)))
    return frozenset(list(_CONDITIONS)[int((each.lastgroup or "c0")[1:])] for each in found)


def find_names(
    sentence: Sentence, known: set[str], start: int = 0, end: int = LONGEST_PASSAGE
) -> frozenset[str]:
    """Returns names, such as a country or a rival, which make a sentence about something else."""
    later = list(re.finditer(r"(?<=[\w,;] )[A-Z][a-z]+", sentence.show(0, None)))
    # German writes every noun with a capital, and so do headlines.
    if sentence.language == "de" or 2 * len(later) > len(sentence.text.split()):
        return frozenset()
    return frozenset(fold(name[0]) for name in later if start <= name.end() <= end) - known


def are_on_own_pages(one: Statement, other: Statement) -> bool:
    """Tells whether they are on two products' pages, where the same words mean two things."""
    pages = one.sentence.page, other.sentence.page
    is_general = any(
        page.kind in FOR_THE_WHOLE_SITE or (page.clicks, page.kind) == (0, "other")
        for page in pages
    )
    return not is_general and one.page != other.page


def build_disagreement(
    one: Statement, other: Statement, *, subject: str = "", about: str = ""
) -> Contradiction:
    subject = subject or one.subject
    is_amount = one.value.kind in ("price", "period", "limit", "percentage", "age")
    rule: ContradictionRule = "conflicting_amounts" if is_amount else "conflicting_facts"
    values = f"“{clip(one.shown, 50)}” and “{clip(other.shown, 50)}”"
    title = f"The site gives {subject} as both {values}"
    sides = one.to_side(), other.to_side()
    return Contradiction(rule, one.value.kind, about or subject, title, sides)
