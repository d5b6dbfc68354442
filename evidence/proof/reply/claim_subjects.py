"""Finds what a claim says was fixed or verified, and scores how well a topic matches that."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evident.evidence.proof.records import Claim, RunTopic
from evident.evidence.proof.reply import word_patterns as w
from evident.evidence.proof.reply.named_locations import remove_locations
from evident.evidence.proof.reply.phrase_patterns import GOT_THROUGH
from evident.evidence.proof.synonyms import (
    COMMON_TERMS,
    KIND_TERMS,
    PROPERTY_TERMS,
    extract_terms,
    extract_terms_and_kinds,
)

_AND = re.compile(r"(?<!\d),(?: and)? |(?<!terms)(?<!\d) (?:and|&|plus|as well as) ", re.I)
_BETWEEN = re.compile(r"(\bbetween [^,]{1,60}?) and ", re.IGNORECASE)
_QUOTATION = re.compile(r"\"[^\"]*\"|“[^”]*”")
_OPENING = rf"^\W{{0,6}}(?:(?:I|we)(?:'ve| have| had)? )?{w.ADVERBS}"
_REPORTS_A_FIX = re.compile(rf"{_OPENING}(?:{w.FIXED}|{w.VERIFIED}|checked|made sure)\b", re.I)
_REPORTS_AN_EDIT = re.compile(rf"{_OPENING}(?:{w.WROTE})\b", re.IGNORECASE)
_REPORTS_AN_ACTION = re.compile(
    rf"{_OPENING}(?:{w.PAST} (?:{w.DETERMINER}\b|it\b|\W)|(?:{w.SENT}|{w.RAN}|{w.TOLD})\b)", re.I
)
_ONLY_A_REVIEW = re.compile(rf"{_OPENING}(?:{w.REVIEWED})(?: (?:the|your) \w*site)?\W*", re.I)
_A_PORT_AND = re.compile(r"(:\d{4,5}) and ")
_REPORTS_A_JOB = re.compile(rf"\b(?:{w.JOB}|unit tests) (?:succeeded|passe[sd]|{w.WORKED})\b", re.I)
_REPORTS_THE_GATE = re.compile(rf"\b{GOT_THROUGH} the gate|\bgate passe[sd]", re.IGNORECASE)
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
    """The thing that a claim is about, as terms to match against a topic."""

    words: str
    head: tuple[str, ...] = ()  # The terms for the thing itself, such as "Pro price".
    # The terms that qualify it, as in "in the annual table".
    qualifiers: tuple[str, ...] = ()
    names: tuple[str, ...] = ()

    def without(self, terms: set[str]) -> "ClaimSubject":
        head, qualifiers, names = (tuple(t for t in part if t not in terms) for part in self[1:])
        return ClaimSubject(self.words, head or qualifiers, qualifiers if head else (), names)


def find_subjects(clause: str) -> list[ClaimSubject]:
    """Returns each thing that the clause calls fixed or verified, or none if it names none."""
    found, is_after_the_verb = [], False
    for part in _split_list(clause):
        is_an_action = _REPORTS_AN_EDIT.match(part) or _REPORTS_AN_ACTION.match(part)
        if _REPORTS_A_JOB.search(part) or _REPORTS_THE_GATE.search(part):
            continue
        if _ONLY_A_REVIEW.fullmatch(remove_locations(part)):  # That is a claim of its own.
            continue
        is_a_remark = is_after_the_verb and not _A_NOUN_PHRASE.match(part)  # "fixed and shipped"
        if _REPORTS_A_FIX.match(part) or not (is_an_action or is_a_remark):
            found.append(_parse_subject(part))
            is_after_the_verb = bool(_HAS_A_VERB.search(part.replace("I have", "")))
        else:
            is_after_the_verb = True
    return [subject for subject in found if subject.head]


def rejoin_subject_list(claim: Claim) -> str:
    """Rejoins "I fixed the price, the title and the footer", which is read as two clauses."""
    before, _, after = claim.sentence.partition(claim.words)
    first = before if before.endswith((", ", " and ")) and _is_a_list(before) else ""
    return first + claim.words + (after if after.startswith(", ") and _is_a_list(after) else "")


def _is_a_list(words: str) -> bool:
    has_a_verb = _HAS_A_VERB.search(words) or re.search(
        rf"(?<![Tt]he )\b(?:{w.PAST}|passes|works|fails|still|not)\b", words
    )
    return words.lstrip(", ").lower().startswith("the ") and not has_a_verb


def find_edited_subjects(clause: str) -> list[ClaimSubject]:
    """Returns each thing that the clause says was edited, which a later "it" may refer to."""
    edits = ((part, _REPORTS_AN_EDIT.match(part)) for part in _split_list(clause))
    found = (_parse_subject(part[verb.end() :]) for part, verb in edits if verb)
    return [subject for subject in found if subject.head]


def _parse_subject(words: str) -> ClaimSubject:
    text = _MANNER.sub("", remove_locations(words))
    head, *rest = [terms for part in _QUALIFIER.split(text) if (terms := extract_terms(part))] or [
        []
    ]
    head = [*head, "404"] if _A_DEAD_LINK.search(text) else head
    names = extract_terms(" ".join(_A_NAME.findall(_QUOTATION.sub("", text))))
    return ClaimSubject(
        words.strip(),
        tuple(head),
        tuple(term for terms in rest for term in terms if term not in head),
        tuple(name for name in names if name not in COMMON_TERMS),
    )


@lru_cache(maxsize=2048)  # Every claim of a reply is matched against the same topics.
def extract_topic_terms(topic: RunTopic) -> set[str]:
    """Returns the topic's terms.

    URLs are left out, or every test of /pricing would match "price".
    """
    return {
        term for text in topic.about for term in extract_terms_and_kinds(remove_locations(text))
    }


def score_match(subject: ClaimSubject, terms: set[str]) -> int:
    """Counts the terms that match, and returns 0 if the subject is something else."""
    head = set(subject.head)
    if not (head & KIND_TERMS | set(subject.names)) <= terms or _is_another_property(head, terms):
        return 0
    if exact := [term for term in subject.head if term not in (*COMMON_TERMS, *subject.names)]:
        shared = [term for term in exact if term in terms]
        # In "refund window", the first word distinguishes it from other windows.
        shares_key_term = exact[0] in shared or not KIND_TERMS.isdisjoint(shared)
        is_same = 2 * len(shared) + shares_key_term > len(exact)
    elif exact := [term for term in subject.qualifiers if term not in COMMON_TERMS]:
        is_same = not terms.isdisjoint(exact)
    else:
        is_same = not terms.isdisjoint(head)
    return len(terms & {*head, *subject.qualifiers}) if is_same else 0


def _is_another_property(claimed: set[str], tested: set[str]) -> bool:
    """Tells whether both name properties of a thing, such as a time or a price, and share none."""
    ours, theirs = (
        {each for each in PROPERTY_TERMS if each & terms} for terms in (claimed, tested)
    )
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _split_list(clause: str) -> Iterator[str]:
    kept = _QUOTATION.sub(lambda found: _AND.sub(" ", found[0]), _BETWEEN.sub(r"\1 ", clause))
    yield from _AND.split(_A_PORT_AND.sub(r"\1/ and ", kept))
