"""What a claim about a website says was fixed or verified, and how well a topic matches that."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evident.evidence.proof.records import Claim, RunTopic
from evident.evidence.proof.reply import word_patterns as w
from evident.evidence.proof.reply.named_locations import without_places
from evident.evidence.proof.reply.phrase_patterns import GOT_BY
from evident.evidence.proof.synonyms import COMMON, KINDS, PROPERTIES, terms_in, terms_shown_by

_AND = re.compile(r"(?<!\d),(?: and)? |(?<!terms)(?<!\d) (?:and|&|plus|as well as) ", re.I)
_BETWEEN = re.compile(r"(\bbetween [^,]{1,60}?) and ", re.IGNORECASE)
_QUOTATION = re.compile(r"\"[^\"]*\"|“[^”]*”")
_OPENING = rf"^\W{{0,6}}(?:(?:I|we)(?:'ve| have| had)? )?{w.ADVERBS}"
_TELLS_OF_A_FIX = re.compile(rf"{_OPENING}(?:{w.FIXED}|{w.VERIFIED}|checked|made sure)\b", re.I)
_TELLS_OF_AN_EDIT = re.compile(rf"{_OPENING}(?:{w.WROTE})\b", re.IGNORECASE)
_TELLS_OF_A_DEED = re.compile(
    rf"{_OPENING}(?:{w.PAST} (?:{w.DETERMINER}\b|it\b|\W)|(?:{w.SENT}|{w.RAN}|{w.TOLD})\b)", re.I
)
_TELLS_OF_A_JOB = re.compile(
    rf"\b(?:{w.JOB}|unit tests) (?:succeeded|passe[sd]|{w.WORKED})\b", re.I
)
_TELLS_OF_THE_GATE = re.compile(rf"\b{GOT_BY} the gate|\bgate passe[sd]", re.IGNORECASE)
_HAS_A_VERB = re.compile(r"\b(?:is|are|was|were|has|have|now|no longer)\b", re.IGNORECASE)
_A_NOUN_PHRASE = re.compile(rf"{w.DETERMINER}\b", re.IGNORECASE)
# What follows these says how or when the work was done.
_MANNER = re.compile(
    r"\b(?:by|using|via|after|before|according|since|against|per|as you"
    r"|(?<!issue )(?<!problem )(?<!bug )(?<!issues )(?<!problems )with)\b.*",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(
    r"\b(?:on|in|at|for|from|to|of|with|about|between|under|across|that|which|where|when"
    r"|is|are|was|were|has|have|now|no longer)\b|[:|(]",
    re.IGNORECASE,
)
_A_DEAD_LINK = re.compile(r"\b(?:broken|dead)[\w ]{0,30}link", re.IGNORECASE)
_A_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+")


class ClaimSubject(NamedTuple):
    words: str
    head: tuple[str, ...] = ()  # the terms of the thing itself: "Pro price"
    qualifiers: tuple[str, ...] = ()  # those that say more of it: "in the annual table"
    names: tuple[str, ...] = ()

    def without(self, terms: set[str]) -> "ClaimSubject":
        head, qualifiers, names = (tuple(t for t in part if t not in terms) for part in self[1:])
        return ClaimSubject(self.words, head or qualifiers, qualifiers if head else (), names)


def subjects_of(clause: str) -> list[ClaimSubject]:
    """Returns each thing that the clause calls fixed or verified, or none if it names none."""
    found, is_after_the_verb = [], False
    for part in _parts(clause):
        is_a_deed = _TELLS_OF_AN_EDIT.match(part) or _TELLS_OF_A_DEED.match(part)
        if _TELLS_OF_A_JOB.search(part) or _TELLS_OF_THE_GATE.search(part):
            continue
        is_a_remark = is_after_the_verb and not _A_NOUN_PHRASE.match(part)  # "fixed and shipped"
        if _TELLS_OF_A_FIX.match(part) or not (is_a_deed or is_a_remark):
            found.append(subject_in(part))
            is_after_the_verb = bool(_HAS_A_VERB.search(part.replace("I have", "")))
        else:
            is_after_the_verb = True
    return [subject for subject in found if subject.head]


def with_its_list(claim: Claim) -> str:
    """Rejoins "I fixed the price, the title and the footer", which is read as two clauses."""
    before, _, after = claim.sentence.partition(claim.words)
    first = before if before.endswith((", ", " and ")) and _is_a_list(before) else ""
    return first + claim.words + (after if after.startswith(", ") and _is_a_list(after) else "")


def _is_a_list(words: str) -> bool:
    is_told = _HAS_A_VERB.search(words) or re.search(
        rf"(?<![Tt]he )\b(?:{w.PAST}|passes|works|fails|still|not)\b", words
    )
    return words.lstrip(", ").lower().startswith("the ") and not is_told


def edited_in(clause: str) -> list[ClaimSubject]:
    """Returns each thing that the clause says was edited, which a later "it" may stand for."""
    edits = ((part, _TELLS_OF_AN_EDIT.match(part)) for part in _parts(clause))
    found = (subject_in(part[verb.end() :]) for part, verb in edits if verb)
    return [subject for subject in found if subject.head]


def subject_in(words: str) -> ClaimSubject:
    text = _MANNER.sub("", without_places(words))
    head, *rest = [terms for part in _QUALIFIER.split(text) if (terms := terms_in(part))] or [[]]
    head = [*head, "404"] if _A_DEAD_LINK.search(text) else head
    names = terms_in(" ".join(_A_NAME.findall(_QUOTATION.sub("", text))))
    return ClaimSubject(
        words.strip(),
        tuple(head),
        tuple(term for terms in rest for term in terms if term not in head),
        tuple(name for name in names if name not in COMMON),
    )


@lru_cache(maxsize=2048)  # each claim of a reply is matched against the same topics
def terms_of(topic: RunTopic) -> set[str]:
    """A page's address is left out, or every test of /pricing would be about a price."""
    return {term for text in topic.about for term in terms_shown_by(without_places(text))}


def score(subject: ClaimSubject, terms: set[str]) -> int:
    """Counts the terms that match, and returns 0 if the subject is something else."""
    head = set(subject.head)
    if not (head & KINDS | set(subject.names)) <= terms or _is_another_property(head, terms):
        return 0
    if exact := [term for term in subject.head if term not in (*COMMON, *subject.names)]:
        shared = [term for term in exact if term in terms]
        # In "refund window", the first word is the one that tells it from other windows.
        is_led = exact[0] in shared or not KINDS.isdisjoint(shared)
        is_same = 2 * len(shared) + is_led > len(exact)
    elif exact := [term for term in subject.qualifiers if term not in COMMON]:
        is_same = not terms.isdisjoint(exact)
    else:
        is_same = not terms.isdisjoint(head)
    return len(terms & {*head, *subject.qualifiers}) if is_same else 0


def _is_another_property(claimed: set[str], tested: set[str]) -> bool:
    """Tells whether both name properties of a thing, such as a time or a price, and share none."""
    ours, theirs = ({each for each in PROPERTIES if each & terms} for terms in (claimed, tested))
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _parts(clause: str) -> Iterator[str]:
    kept = _QUOTATION.sub(lambda found: _AND.sub(" ", found[0]), _BETWEEN.sub(r"\1 ", clause))
    yield from _AND.split(kept)
