"""A site's memory items, and the signatures by which a finding is recognised in another run."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from evident.evidence.answers.records import Recommendation
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, page_key, site_of
from evident.evidence.facts.records import CONTRADICTION_RULES
from evident.evidence.findings.records import Finding
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import fold, split_words

ItemKind = Literal["goal", "audience", "fact", "competitor", "finding_disposition"]
_CHOICE = re.compile(
    r"\b(?:(include|add|compare)|exclu\w*|not?|don'?t|never|ignore|remove|reject\w*|drop|skip)\b"
)
_DISMISSES = re.compile(
    r"\W*(?:dismiss\w*|reject\w*|ignore\w*|not (?:an? )?(?:issue|problem|relevant)|wrong|incorrect"
    r"|false|won'?t ?_?fix|intended|intentional|by design|disagree\w*|irrelevant)",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"https?://\S+|\b(?:[\w-]{1,63}\.){1,8}[a-z]{2,}(?:/\S*)?", re.IGNORECASE)


def site_key(url: Url, folder: str | None) -> str:
    """Returns the name under which a site is remembered: its folder, or else its host."""
    return folder or site_of(url)


class Signature(Struct, frozen=True):
    """What is compared to tell whether a finding in another run is the same one."""

    title: str
    rule: str = ""
    check: str = ""
    passages: tuple[tuple[str, str], ...] = ()  # each with its page
    headings: tuple[tuple[str, str], ...] = ()  # those of the passages that are headings
    id: str = ""  # the finding's, if it is known
    question: str = ""
    is_by_operator: bool = False

    def matches(self, other: "Signature") -> bool:
        if self.question and other.question:
            return (self.rule, fold(self.question)) == (other.rule, fold(other.question))
        if "unanswered_question" in (self.rule, other.rule):  # It cites only what is nearest.
            return self.title in (other.title, other.rule)
        if self.rule == other.rule == "broken_link":  # One page can have several.
            return self.title == other.title or bool(set(self.passages) & set(other.passages))
        if self.title == other.title or (self.title and self.title == other.rule):
            return True
        if self.check == other.check and self._shares_a_subject(other):
            return True
        pages = {page for page, _ in self.passages} & {page for page, _ in other.passages}
        # One page can have several conflicts, so for those rules a shared page is not enough.
        return (
            bool(pages) and self.rule == other.rule and self.rule not in ("", *CONTRADICTION_RULES)
        )

    def _shares_a_subject(self, other: "Signature") -> bool:
        """Tells whether the two cite the same passage.

        Many findings cite a heading only to show where they are, so a shared heading counts only
        if the titles are alike too.
        """
        shared = set(self.passages) & set(other.passages)
        if shared - {*self.headings, *other.headings}:
            return True
        if not shared or (self.rule and other.rule):
            return False
        context_words = {
            word for passage in shared for text in passage for word in split_words(text)
        }
        ours, theirs = (
            set(split_words(each.title)) - STOP_WORDS - context_words for each in (self, other)
        )
        return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def build_signature(finding: Finding, steps: Sequence[Step], finding_id: str = "") -> Signature:
    """Returns what a later run needs in order to recognise this finding."""
    passages, headings = [], []
    for citation in finding.citations:
        step = steps[citation.step]
        element = None if citation.element is None else step.elements[citation.element]
        passages.append((page_key(step.url), element.text[:300] if element else citation.quote))
        if element and element.level:
            headings.append(passages[-1])
    return Signature(
        finding.title,
        finding.rule,
        finding.check,
        tuple(passages),
        tuple(headings),
        finding_id,
        finding.question,
        finding.author == "operator",
    )


class MemoryItem(Struct, frozen=True, kw_only=True):
    key: str
    kind: ItemKind
    value: str
    provenance: Literal["user", "agent"]  # whether a person confirmed it
    source_run: str | None = None
    source_available: bool | None = None
    recorded_at: str
    revision: int = 1
    about: Signature | None = None  # the finding that a disposition is about

    @property
    def excludes(self) -> bool:
        """Whether a competitor is excluded, going by the first word that states a choice.

        Addresses are skipped, so that dropbox.com is not read as "drop".
        """
        choice = _CHOICE.search(_ADDRESS.sub(" ", fold(self.value)))
        return bool(choice and not choice[1])

    @property
    def dismisses(self) -> bool:
        return bool(_DISMISSES.match(self.value))

    def is_about(self, finding: Signature) -> bool:
        """A contradiction that has gained another value is not the one that was dismissed."""
        if not (about := self.about):
            return False
        if about.id and finding.id and (about.is_by_operator or finding.is_by_operator):
            return about.id == finding.id  # An operator's findings may share a quote with others.
        is_other = about.title != finding.title and set(finding.passages) - set(about.passages)
        if is_other and about.passages and about.rule == finding.rule in CONTRADICTION_RULES:
            return False
        return bool(finding.id and about.id == finding.id) or about.matches(finding)

    @property
    def competitor(self) -> Recommendation:
        address = _ADDRESS.search(self.value) or _ADDRESS.search(self.key)
        return Recommendation(self.key, address[0].rstrip(".,;)") if address else "")


class Memory(Struct, frozen=True):
    """Each item's latest revision."""

    items: tuple[MemoryItem, ...] = ()

    def of_kind(self, kind: ItemKind) -> list[MemoryItem]:
        return [item for item in self.items if item.kind == kind]

    def latest(self, kind: ItemKind) -> str | None:
        items = self.of_kind(kind)
        return max(items, key=lambda item: item.recorded_at).value if items else None

    def find_disposition(self, finding: Signature) -> MemoryItem | None:
        """Returns the latest thing that was said of a finding."""
        said = (item for item in self.of_kind("finding_disposition") if item.is_about(finding))
        return max(said, key=lambda item: item.recorded_at, default=None)

    def describe_for_reviewer(self) -> list[str]:
        """Returns the lines that a reviewing model is given, most important first."""
        audience = self.latest("audience")
        return [
            *([f"Audience: {audience}"] if audience else []),
            *(f"Fact, {item.key}: {item.value}" for item in self.of_kind("fact")),
            *(f"Of the finding “{i.key}”: {i.value}" for i in self.of_kind("finding_disposition")),
        ]

    @property
    def premises(self) -> str:
        """A hash of the goal, audience and facts, which changes when any of them does."""
        facts = sorted((item.key, item.value) for item in self.of_kind("fact"))
        premises = (self.latest("goal"), self.latest("audience"), facts)
        return hashlib.sha256(msgspec.json.encode(premises)).hexdigest()


def build_memory(revisions: Iterable[MemoryItem]) -> Memory:
    """Returns the memory that has the latest revision of each item."""
    ordered = sorted(revisions, key=lambda item: item.revision)
    return Memory(tuple({item.key: item for item in ordered}.values()))
