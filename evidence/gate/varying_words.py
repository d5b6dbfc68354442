"""Finds the words of a text that vary between loads, and finds them again in a later text."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.gate.records import VaryingWords
from evident.evidence.text.amounts import prices

_NAMED_DAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? "
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = (
    rf"(?:{_NAMED_DAY})?"
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|(?:{_MONTH} \d\d?|\d\d? {_MONTH})(?:,? \d{{4}})?)"
)
_TIME = r"\d\d?(?::\d\d){1,2}(?:\.\d{1,9})?(?:\s?[ap]m)?"
_PERIOD = r"\d{1,4} ?(?:days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[dhms])\b"
_FIGURE = r"\d++(?:[.,:'\u00a0\u202f]\d++)*+[a-z]{0,2}"
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"  # in scripts without spaces, each letter is a word
# A date with its time is one number, and so is a countdown: their larger parts will change too.
_TOKEN = re.compile(
    rf"(?P<number>(?:{_DATE}(?:,? (?:at )?|T))?{_TIME}Z?|{_PERIOD}(?:[ ,:]{{1,3}}{_PERIOD}){{1,3}}"
    rf"|{_FIGURE})(?!{_LETTER})|{_LETTER}+|\s+|.",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+")
_CODE = re.compile(r"(?=\D*\d)(?=[^a-z]*[a-z])[\w-]{6,}", re.IGNORECASE)
_END_OF_CLAUSE = re.compile(r"\w[.:!?]|[|·—]")
_END_OF_SENTENCE = re.compile(r"[.:!?] ")
_SCRIPT_ERROR = re.compile(r"\b(?:undefined|null|NaN)\b|\[object ")
_ANY_NUMBER, _ANY_WORDS = "any number", "any words"  # no token has a space beside a letter
_SHORTEST_PHRASE = 3


class _Token(NamedTuple):
    key: str
    start: int
    end: int
    varying: VaryingWords | None = None


def without_numbers(text: str) -> tuple[str, ...]:
    return tuple(token.key for token in _tokens(text))


def find_varying(text: str, other: str) -> tuple[VaryingWords, ...] | None:
    """Returns the parts of `text` that differ in `other`, or None if it is another text."""
    ours, theirs = _tokens(text), _tokens(other)
    found = []
    for is_equal, own, others in _aligned(ours, theirs):
        if not is_equal:
            found.append(VaryingWords(*_extent(ours, own), is_number=False))
            continue
        for one, two in zip(ours[own], theirs[others], strict=True):
            if text[one.start : one.end] != other[two.start : two.end]:
                found.append(VaryingWords(one.start, one.end, is_number=True))
    joined = _join_phrases(text, found)
    is_all = joined == [VaryingWords(0, len(text), is_number=False)]
    return None if is_all else tuple(joined)


def locate(
    known: str, varying: Sequence[VaryingWords], text: str
) -> Iterator[tuple[VaryingWords, VaryingWords]]:
    """Pairs the varying words of `known` with what stands in their place in `text`.

    Only a number can stand for a number, so a counter that shows “NaN” has changed.
    """
    ours, at = [], 0
    for words in varying:
        key = _ANY_NUMBER if words.is_number else _ANY_WORDS
        ours += [*_tokens(known, at, words.start), _Token(key, words.start, words.end, words)]
        at = words.end
    ours += _tokens(known, at)
    theirs = _tokens(text)
    for is_equal, own, others in _aligned(ours, theirs):
        if is_equal:
            for one, two in zip(ours[own], theirs[others], strict=True):
                if one.varying:
                    yield one.varying, replace(one.varying, start=two.start, end=two.end)
        elif [token.key for token in ours[own]] == [_ANY_WORDS]:
            (start, end), slot = _extent(theirs, others), ours[own][0].varying
            if slot and _can_stand_for(known[slot.start : slot.end], text[start:end]):
                yield slot, replace(slot, start=start, end=end)


def with_words_of(
    known: str, varying: Sequence[VaryingWords], text: str
) -> tuple[str, tuple[VaryingWords, ...]]:
    """Returns `text` with its varying words as they are in `known`, and where they then stand."""
    written, places, at = "", [], 0
    for theirs, ours in locate(known, varying, text):
        written += text[at : ours.start]
        words, at = known[theirs.start : theirs.end], ours.end
        places.append(replace(theirs, start=len(written), end=len(written) + len(words)))
        written += words
    return written + text[at:], tuple(places)


def _can_stand_for(was: str, now: str) -> bool:
    """Words that were added beside a random code, or a price beside one word, are a change."""
    if _SCRIPT_ERROR.search(now):
        return False
    if len(was.split()) != 1 or len(now.split()) <= 1:
        return True
    return not (_CODE.fullmatch(was.strip()) or prices(now))


def _tokens(text: str, start: int = 0, end: int | None = None) -> list[_Token]:
    found = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [_Token(_ANY_NUMBER if each["number"] else each[0], *each.span()) for each in found]


def _aligned(ours: list[_Token], theirs: list[_Token]) -> Iterator[tuple[bool, slice, slice]]:
    """A common start and end are matched first, so words in between cannot be taken for them."""
    old, new = ([token.key for token in tokens] for tokens in (ours, theirs))
    start = _common_length(old, new)
    end = _common_length(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - end, len(new) - end
    yield True, slice(start), slice(start)
    for tag, a, b, c, d in SequenceMatcher(
        None, old[start:old_end], new[start:new_end]
    ).get_opcodes():
        yield tag == "equal", slice(start + a, start + b), slice(start + c, start + d)
    yield True, slice(old_end, None), slice(new_end, None)


def _common_length(old: list[str], new: list[str]) -> int:
    unequal = (at for at, (one, two) in enumerate(zip(old, new, strict=False)) if one != two)
    return next(unequal, min(len(old), len(new)))


def _extent(tokens: list[_Token], part: slice) -> tuple[int, int]:
    start = tokens[part.start - 1].end if part.start else 0
    return start, tokens[part.stop - 1].end if part.stop else 0


def _join_phrases(text: str, found: list[VaryingWords]) -> list[VaryingWords]:
    """Two unrelated phrases share a word here and there, which a third one will not have."""
    joined: list[VaryingWords] = []
    for words in found:
        last = joined[-1] if joined else None
        both_are_words = last and not (last.is_number or words.is_number)
        if last and both_are_words and _is_coincidence(text[last.end : words.start]):
            joined[-1] = replace(last, end=words.end)
        else:
            joined.append(words)

    def widened(words: VaryingWords) -> VaryingWords:
        is_phrase = len(_WORD.findall(text[words.start : words.end])) >= _SHORTEST_PHRASE
        if words.is_number or not is_phrase:
            return words
        before = max((m.end() for m in _END_OF_SENTENCE.finditer(text, 0, words.start)), default=0)
        after = next((m.start() + 1 for m in _END_OF_SENTENCE.finditer(text, words.end)), len(text))
        reaches_start = words is joined[0] and _is_coincidence(text[before : words.start])
        reaches_end = words is joined[-1] and _is_coincidence(text[words.end : after].rstrip(".!?"))
        start, end = before if reaches_start else words.start, after if reaches_end else words.end
        return replace(words, start=start, end=end)

    return list(map(widened, joined))


def _is_coincidence(shared: str) -> bool:
    has_figure = any(map(str.isdigit, shared))
    is_phrase = len(_WORD.findall(shared)) >= _SHORTEST_PHRASE or _END_OF_CLAUSE.search(shared)
    return not (has_figure or is_phrase)
