"""The frames in which a verb or an adjective says that something has been done."""

from typing import NamedTuple

from evident.evidence.proof.records import Family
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
_GOES_ON = either(
    "to and at as with without via in on for from after across against again now too locally here "
    "there this successfully cleanly fine"
)
ENDS = rf"(?=\W*$|[,:;(]| [^\w\s]| {_GOES_ON}\b| \d)"
# Not "a clean install", "on success" or "passes a mock".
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
GOT_BY = (
    r"(?:pass(?:e[sd]|ing)|clear(?:s|ed)|(?:made it|got|gets|sailed|went|is|'s) (?:through|past))"
)
_FINITE = either("is are can will let make mean need help work tend give suit catch cost run take")
# "Saved tests let you …" has no subject left out.
_NO_ADJECTIVE = rf"(?! (?!(?:{DETERMINER}|it|and|to|in|on|with)\b)(?:[a-z]+ ){{1,2}}{_FINITE}s?\b)"
# Only this begins with a space, which is how a verb in a series is told from the first of one.
_IN_A_SERIES = r"(?:(?<=,)| and| then) "
_NOT_A_THING = either("a an he she they you who someone is are be get gets")


class Cue(NamedTuple):
    family: Family
    pattern: str
    needs: str = ""  # somewhere in the sentence or its heading: one can also add a thought
    negative: bool = False  # in form, and a claim all the same
    faint: bool = False
    implied: bool = False


def did(verb: str) -> str:
    """By the writer: "I sent it", "Sent it", "Wrote it and sent it"."""
    unsaid = rf"(?:^\W{{0,6}}|[:|] |\bdone, |{_IN_A_SERIES}){ADVERBS}"
    return rf"(?:{I}{verb}\b|{unsaid}{verb}\b{_NO_ADJECTIVE})"


def was(verb: str) -> str:
    """By nobody who is named: "It has been sent", "Reminder sent"."""
    terse = rf"(?:^\W{{0,6}}|, )(?:(?!{_NOT_A_THING} )[^\s,]+(?<!'s)(?<!'re) ){{1,4}}"
    return rf"(?:{HAS_BEEN}{verb}\b|{terse}{verb}\b{ENDS})"


def stands(verb: str) -> str:
    """A definite thing's state: "The notice is posted", but not "A notice is posted"."""
    subject = r"^\W{0,6}(?:(?!(?:an?|each|every|then|where|how)\b)\S+ ){0,6}?"
    return rf"{subject}(?:is|are|\w+'s|\w+'re) (?:(?:all|both|now|also) )*{verb}\b{ENDS}"


def ticked(noun: str) -> str:
    return rf"^\W{{0,3}}{TICK}\W{{0,3}}(?:[\w-]+ ){{0,3}}{noun}(?=\W*$|:| \d)"
