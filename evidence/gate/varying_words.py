"""Finds the words of a text that vary between loads, and finds them again in a later text."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.gate.records import VaryingWords
from evident.evidence.text.amounts import find_prices

_NAMED_DAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? "
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = (
    rf"(?:{_NAMED_DAY})?"
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|(?:{_MONTH} \d\d?|\d\d? {_MONTH})(?:,? \d{{4}})?)"
)
_TIME = r"\d\d?(?::\d\d){1,2}(?:\.\d{1,9})?(?:\s?[ap]m)?"
_PERIOD = r"\d{1,4} ?(?:days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[dhms])\b"
_FIGURE = r"\d++(?:[.,:'\u00a0\u202f]\d++)*+[a-z]{0,2}"
# This leaves out the scripts that have no spaces, so that each of their letters is a token.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"
# A date with its time is one number, and so is a countdown, as their larger parts change too.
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
# These keys cannot equal a real token, because none has a space beside a letter.
_ANY_NUMBER, _ANY_WORDS = "any number", "any words"
_SHORTEST_PHRASE = 3


class _Token(NamedTuple):
    key: str
    start: int
    end: int
    varying: VaryingWords | None = None


def tokenize_without_numbers(text: str) -> tuple[str, ...]:
    """Returns the text's tokens, with the same placeholder for every number."""
    return tuple(token.key for token in _tokenize(text))


def find_varying_words(text: str, other: str) -> tuple[VaryingWords, ...] | None:
    """Returns the parts of `text` that differ in `other`, or None if the texts are unrelated."""
    ours, theirs = _tokenize(text), _tokenize(other)
    found = []
    for is_equal, our_slice, their_slice in _align_tokens(ours, theirs):
        if not is_equal:
            found.append(VaryingWords(*_find_span(ours, our_slice), is_number=False))
            continue
        for our_token, their_token in zip(ours[our_slice], theirs[their_slice], strict=True):
            if text[our_token.start : our_token.end] != other[their_token.start : their_token.end]:
                found.append(VaryingWords(our_token.start, our_token.end, is_number=True))
    joined = _join_phrases(text, found)
    is_whole_text = joined == [VaryingWords(0, len(text), is_number=False)]
    return None if is_whole_text else tuple(joined)


def locate_varying_words(
    known: str, varying: Sequence[VaryingWords], text: str
) -> Iterator[tuple[VaryingWords, VaryingWords]]:
    """Pairs the varying words of `known` with the corresponding words of `text`.

    A number corresponds only to a number, so a counter that shows “NaN” has changed.
    """
    ours, position = [], 0
    for words in varying:
        key = _ANY_NUMBER if words.is_number else _ANY_WORDS
        ours += [
            *_tokenize(known, position, words.start),
            _Token(key, words.start, words.end, words),
        ]
        position = words.end
    ours += _tokenize(known, position)
    theirs = _tokenize(text)
    for is_equal, our_slice, their_slice in _align_tokens(ours, theirs):
        if is_equal:
            for our_token, their_token in zip(ours[our_slice], theirs[their_slice], strict=True):
                if our_token.varying:
                    yield (
                        our_token.varying,
                        replace(our_token.varying, start=their_token.start, end=their_token.end),
                    )
        elif [token.key for token in ours[our_slice]] == [_ANY_WORDS]:
            (start, end), slot = _find_span(theirs, their_slice), ours[our_slice][0].varying
            if slot and _is_plausible_substitute(known[slot.start : slot.end], text[start:end]):
                yield slot, replace(slot, start=start, end=end)


def substitute_varying_words(
    known: str, varying: Sequence[VaryingWords], text: str
) -> tuple[str, tuple[VaryingWords, ...]]:
    """Returns `text` with the varying words of `known` in place of its own, and their new spans."""
    result, spans, position = "", [], 0
    for theirs, ours in locate_varying_words(known, varying, text):
        result += text[position : ours.start]
        words, position = known[theirs.start : theirs.end], ours.end
        spans.append(replace(theirs, start=len(result), end=len(result) + len(words)))
        result += words
    return result + text[position:], tuple(spans)


def _is_plausible_substitute(known_words: str, new_words: str) -> bool:
    """Tells whether the new words could be just another value of the varying ones.

    A script's error is not. Nor are words added beside a random code, or a price beside one word.
    """
    if _SCRIPT_ERROR.search(new_words):
        return False
    if len(known_words.split()) != 1 or len(new_words.split()) <= 1:
        return True
    return not (_CODE.fullmatch(known_words.strip()) or find_prices(new_words))


def _tokenize(text: str, start: int = 0, end: int | None = None) -> list[_Token]:
    found = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [_Token(_ANY_NUMBER if each["number"] else each[0], *each.span()) for each in found]


def _align_tokens(ours: list[_Token], theirs: list[_Token]) -> Iterator[tuple[bool, slice, slice]]:
    """Yields corresponding slices of the two lists, and whether each pair of slices is equal.

    The common start and end are matched first, so that words in between cannot be taken for them.
    """
    old, new = ([token.key for token in tokens] for tokens in (ours, theirs))
    start = _count_common_prefix(old, new)
    end = _count_common_prefix(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - end, len(new) - end
    yield True, slice(start), slice(start)
    for tag, a, b, c, d in SequenceMatcher(
        None, old[start:old_end], new[start:new_end]
    ).get_opcodes():
        yield tag == "equal", slice(start + a, start + b), slice(start + c, start + d)
    yield True, slice(old_end, None), slice(new_end, None)


def _count_common_prefix(old: list[str], new: list[str]) -> int:
    unequal = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(unequal, min(len(old), len(new)))


def _find_span(tokens: list[_Token], part: slice) -> tuple[int, int]:
    start = tokens[part.start - 1].end if part.start else 0
    return start, tokens[part.stop - 1].end if part.stop else 0


def _join_phrases(text: str, found: list[VaryingWords]) -> list[VaryingWords]:
    """Joins varying parts that are separated only by a few shared words.

    Two unrelated phrases often share a word by chance, which a third phrase will not have.
    """
    joined: list[VaryingWords] = []
    for words in found:
        last = joined[-1] if joined else None
        both_are_words = last and not (last.is_number or words.is_number)
        if last and both_are_words and _is_coincidence(text[last.end : words.start]):
            joined[-1] = replace(last, end=words.end)
        else:
            joined.append(words)

    def widen_to_sentence(words: VaryingWords) -> VaryingWords:
        is_phrase = len(_WORD.findall(text[words.start : words.end])) >= _SHORTEST_PHRASE
        if words.is_number or not is_phrase:
            return words
        before = max((m.end() for m in _END_OF_SENTENCE.finditer(text, 0, words.start)), default=0)
        after = next((m.start() + 1 for m in _END_OF_SENTENCE.finditer(text, words.end)), len(text))
        reaches_start = words is joined[0] and _is_coincidence(text[before : words.start])
        reaches_end = words is joined[-1] and _is_coincidence(text[words.end : after].rstrip(".!?"))
        start, end = before if reaches_start else words.start, after if reaches_end else words.end
        return replace(words, start=start, end=end)

    return list(map(widen_to_sentence, joined))


def _is_coincidence(shared: str) -> bool:
    """Tells whether two texts could share these words by chance."""
    has_figure = any(map(str.isdigit, shared))
    is_phrase = len(_WORD.findall(shared)) >= _SHORTEST_PHRASE or _END_OF_CLAUSE.search(shared)
    return not (has_figure or is_phrase)
