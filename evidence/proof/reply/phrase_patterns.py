"""Patterns for the phrases in which a verb or an adjective says that something is done."""

from typing import NamedTuple

from evident.evidence.proof.records import ClaimFamily
from evident.evidence.proof.reply.word_patterns import (
    ADVERBS,
    CODE,
    DETERMINER,
    TICK,
    TROUBLE,
    either,
)

I = rf"\b(?:I|we)(?:'ve| have| had)? {ADVERBS}"  # noqa: E741
IS = rf"(?:\b(?:is|are|was|were|has|have|got)|'s|'re) {ADVERBS}"
HAS_BEEN = (
    rf"(?:\b(?:ha(?:s|ve) {ADVERBS}been|(?:is|are) now|was|were|got)|'s (?:been|now)) {ADVERBS}"
)
IT = r"\b(?:it|they|which|both|and|everything)(?:'s|'re| is| are)? (?:all |now |still |both )*"
_TO = r"(?<!back )(?<!continue )(?<!continues )to"
GAP = rf"(?:(?!fail|inconclusive|(?:and|that|{_TO}|which)\b)\S+ ){{0,7}}?"
FEW = r"(?:(?!(?:to|and|a)\b)\S+ ){0,4}?"
NO = r"\b(?:no|zero|0|without(?: any| a single)?|not a single|free of) (?:new |more |remaining )?"
_CONTINUATION = either(
    "to and at as with without via in on for from after across against again now too locally here "
    "there this successfully cleanly fine"
)
ENDS = rf"(?=\W*$|[,:;(]| [^\w\s]| {_CONTINUATION}\b| \d)"
# It must not match "a clean install", "on success" or "passes a mock".
PASSES = (
    r"(?:(?<!\ba )(?<!first )(?<!second )\bpass(?:e[sd]|ing)?\b(?![,/] ?fail| or fail"
    rf"| (?:an?|to|into|as(?! well| expected| before)|none|null)\b| {CODE}"
    r"| (?:the|its?|that|this) (?:\w+ ){0,2}(?:to|into|as)\b)"
    r"|\ba pass(?=\W*$)|\bsucce(?:eded|eds|ssfully)\b|\bcleanly\b"
    rf"|(?<!\bon )\b(?:green|clean|ok|okay|happy|success(?:ful)?)\b{ENDS}|{TICK}"
    r"|\b(?:with|had|has|found|reported|reports|shows|showed) (?:no|zero|0) (?:\w+ )?"
    rf"{TROUBLE}"
    r"|\bwithout (?:\w+ ){0,2}(?:error|fail|issue|warning|a hitch))"
)
GOT_THROUGH = (
    r"(?:pass(?:e[sd]|ing)|clear(?:s|ed)|(?:made it|got|gets|sailed|went|is|'s) (?:through|past))"
)
_FINITE = either("is are can will let make mean need help work tend give suit catch cost run take")
# In "Saved tests let you …", "saved" is an adjective and not a verb with its subject left out.
_NO_ADJECTIVE = rf"(?! (?!(?:{DETERMINER}|it|and|to|in|on|with)\b)(?:[a-z]+ ){{1,2}}{_FINITE}s?\b)"
# This is the only pattern that begins with a space. That is how the caller tells a later verb in a
# series from the first one.
_IN_A_SERIES = r"(?:(?<=,)| and| then) "
_NOT_A_THING = either("a an he she they you who someone is are be get gets")


class ClaimPattern(NamedTuple):
    """One way of wording a claim. `ambiguous` and `implied` are explained in `Claim`."""

    family: ClaimFamily
    pattern: str
    # The sentence or its heading must also match this. "I added" is a claim only near a file's
    # name, for example.
    required_context: str = ""
    # The wording is negative, as in "no failures", but it is still a claim.
    negative: bool = False
    ambiguous: bool = False
    implied: bool = False


def active(verb: str) -> str:
    """Matches the writer's own action: "I sent it", "Sent it" or "Wrote it and sent it"."""
    no_subject = rf"(?:^\W{{0,6}}|[:|] |\bdone, |{_IN_A_SERIES}){ADVERBS}"
    return rf"(?:{I}{verb}\b|{no_subject}{verb}\b{_NO_ADJECTIVE})"


def passive(verb: str) -> str:
    """Matches an action with no named actor: "It has been sent" or "Reminder sent"."""
    terse = rf"(?:^\W{{0,6}}|, )(?:(?!{_NOT_A_THING} )[^\s,]+(?<!'s)(?<!'re) ){{1,4}}"
    return rf"(?:{HAS_BEEN}{verb}\b|{terse}{verb}\b{ENDS})"


def stative(verb: str) -> str:
    """Matches a definite thing's state: "The notice is posted", but not "A notice is posted"."""
    subject = r"^\W{0,6}(?:(?!(?:an?|each|every|then|where|how)\b)\S+ ){0,6}?"
    return rf"{subject}(?:is|are|\w+'s|\w+'re) (?:(?:all|both|now|also) )*{verb}\b{ENDS}"


def ticked(noun: str) -> str:
    """Matches the noun after a tick at the start of a clause."""
    return rf"^\W{{0,3}}{TICK}\W{{0,3}}(?:[\w-]+ ){{0,3}}{noun}(?=\W*$|:| \d)"
