"""The stored records of a site's facts, and of the contradictions among them."""

from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.audience import Private, Prose, Public
from evident.evidence.snapshot.records import ListedPage, Passage

MOST_FACTS = 200
_BRIEF_FACTS, _BRIEF_VALUES = 12, 4

FactKind = Literal[
    "price", "period", "hours", "time", "date", "age", "limit", "percentage", "phone", "email",
    "address", "company", "payment", "region", "feature",
]  # fmt: skip
# A business may rightly have several values of each of these kinds.
IDENTIFIER_KINDS: tuple[FactKind, ...] = ("phone", "email", "address", "company")
ContradictionRule = Literal[
    "conflicting_amounts", "conflicting_facts", "wrong_saving", "wrong_weekday", "expired_offer"
]
CONTRADICTION_RULES: tuple[str, ...] = get_args(ContradictionRule)
StatedIn = Literal["page", "head", "json_ld"]


class StatedValue(Struct, frozen=True, omit_defaults=True):
    value: Public[str]
    url: Public[str]
    quote: Public[str]
    conditions: Public[tuple[str, ...]] = ()
    source: StatedIn = "page"
    normal: Public[str] = ""  # It is the same for "two weeks" and "14 days".


class Fact(Struct, frozen=True, omit_defaults=True):
    """One subject, and everywhere that the site gives it a value."""

    subject: Public[str]
    kind: FactKind
    values: tuple[StatedValue, ...]
    is_disputed: bool = False


class ContradictionSide(Struct, frozen=True, omit_defaults=True):
    page: ListedPage
    passage: Passage
    quote: Public[str]  # the sentence or line of the passage
    value: Public[str] = ""  # the part of the quote that is disputed
    source: StatedIn = "page"


class Contradiction(Struct, frozen=True, omit_defaults=True):
    """Statements that cannot all be true. It is a finding only once the browser has shown them."""

    rule: ContradictionRule
    kind: FactKind
    about: Public[str]  # the plan, the feature or the subject
    title: Prose[str]
    sides: tuple[ContradictionSide, ...]
    reason: Prose[str] = ""  # a model's account of it


class SourceFlaw(Struct, frozen=True):
    """What a rule finds when it reads the sources of the pages that were not rendered too."""

    rule: Public[str]
    pages: Public[tuple[str, ...]]


class FactSheet(Struct, frozen=True, kw_only=True):
    facts: tuple[Fact, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    flaws: tuple[SourceFlaw, ...] = ()
    models: Public[tuple[str, ...]] = ()  # the embedder, if one helped to group the statements
    unnamed_prices: Private[tuple[Fact, ...]] = ()  # A later scan tells whether they changed.
    documents: Private[dict[str, str]] = {}  # a hash of each page's text, by the page's key
    # By the key of each remembered fact: where the site agrees with it, and where it does not.
    agreeing: Private[dict[str, tuple[StatedValue, ...]]] = {}
    differing: Private[dict[str, tuple[StatedValue, ...]]] = {}

    def abridge(self) -> tuple[Fact, ...]:
        """Returns the first facts, with one place for each of their first few values."""
        return tuple(
            replace(fact, values=tuple({v.value: v for v in fact.values}.values())[:_BRIEF_VALUES])
            for fact in self.facts[:_BRIEF_FACTS]
        )
