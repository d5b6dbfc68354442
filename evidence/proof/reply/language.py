"""Finds the prose in a reply that is not English, which the checker cannot read.

Words are looked up in an English word list. A language classifier was tried instead, and it was
unreliable on replies of one to four words.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from spellchecker import SpellChecker

from evident.evidence.proof.records import RecordedToolCall
from evident.evidence.proof.reply.lines import find_prose_lines

_QUOTED = re.compile(
    r"`[^`]*`|\"[^\"]*\"|[“„][^“”]{0,1000}[“”]|«[^»]{0,1000}»|»[^«]{0,1000}«"
    r"|[「『][^」』]{0,1000}[」』]|‘[^']{0,1000}'|~~[^~]*~~"
    r"|(?<!\w)'[^']{1,200}'(?!\w)|\[[^\]]{0,1000}\]\([^)]{0,1000}\)|<[^<>]*>"
    r"|\*[^*]*\*|https?://\S+|(?:(?<=\breads)|(?<=\bsays))\b.*?(?=[.!?](?:\s|$)|$)"
)
# An address, a path, an option or an identifier.
_NOT_A_WORD = re.compile(
    r"(?<![!-~])--?[a-z][!-~]*|(?<![!-~])[!-~]*?(?:[\d_/\\@=#$]|\w[.:]\w|[a-z][A-Z]|\(\))[!-~]*"
    r"(?<![.,;:!?|])"
)
_SENTENCE = re.compile(r"[^.!?。！？]+[.!?。！？]*")
_PHRASE_END = re.compile(r",(?! [A-Z])|[;:|()—–，、；：→]| - ")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
# The word list was made from subtitles, so it has "de", "la" and "que", and lacks technical words.
_SHORT_WORDS = (
    "a i am an as at be by do go he hi if in is it me my no of oh ok on or so to up us we"
)
_TECHNICAL_WORDS = """
    api app args async auth backend biome blog changelog cli config cron css csv db dedupe deps dev
    docker docs env eslint etc faq favicon frontend git html http https js json lgtm lint linter
    localhost login meta mypy nav nginx npm param pdf plugin pnpm prod px py pytest readme redis
    regex repo seo sql src svg todo tsc ui url utils vite vitest vs webhook webpack www yaml
    café résumé naïve hmm ms ns typo lorem ipsum dolor amet
"""
_COMMON = 1000  # A word of up to four letters must occur this often in the list's sources.
_LONGEST_ACRONYM = _LONGEST_NAME = 4  # The limit for names applies to Chinese and Japanese.
_AFFIX = re.compile(r"^(?:re|un|pre|sub)(?=...)|(?:'s|s|ed|ing)$")
_BRITISH = ((r"is(?=e|ing|ation)", "iz"), ("our", "or"), (r"tre(?=s?$)", "ter"), ("ogue", "og"))


def find_non_english(reply: str, calls: Sequence[RecordedToolCall]) -> list[str]:
    """Returns the sentences that are not English, with their quotations removed."""
    typed = {word for call in calls for word in _WORD.findall(call.target.lower())}
    seen = " ".join(_WORD.findall(" ".join(c.arguments + c.result for c in calls).lower()))
    counted = [
        (
            sentence,
            [(phrase, *_count_words(phrase, typed)) for phrase in _PHRASE_END.split(sentence)],
        )
        for sentence in _split_sentences(reply)
    ]
    english = sum(known for _, phrases in counted for _, known, _ in phrases)
    found, uncertain, other = [], [], 0
    for sentence, phrases in counted:
        is_finished = sentence[-1] in ".!。！"
        may_be_names = english and sentence.istitle() and not is_finished
        if may_be_names and "|" not in sentence:
            continue
        # In an English reply, words that a tool wrote or returned are quoted page text.
        own = [
            (k, u) for phrase, k, u in phrases if u and not (english and _was_seen(phrase, seen))
        ]
        known, unknown = sum(k for _, k, _ in phrases), sum(u for _, u in own)
        is_mostly_unknown = unknown >= max(known, 1) if is_finished else unknown > 1 > known
        if not may_be_names and (is_mostly_unknown or any(u > 1 and 2 * u > k for k, u in own)):
            found.append(sentence)
        elif unknown:
            uncertain.append(sentence)
            other += unknown
    return found or (uncertain if 3 * other >= english else [])


def _split_sentences(reply: str) -> Iterator[str]:
    for line in find_prose_lines(unicodedata.normalize("NFC", reply)):
        prose = _NOT_A_WORD.sub("", _QUOTED.sub("", line))
        yield from filter(None, map(str.strip, _SENTENCE.findall(prose)))


def _was_seen(phrase: str, seen: str) -> bool:
    words = _WORD.findall(phrase.lower())
    return (len(words) > 1 or not phrase.islower()) and " ".join(words) in seen


def _count_words(phrase: str, typed: set[str]) -> tuple[int, int]:
    """Returns the number of English words and of other words. Names count as neither."""
    known = unknown = 0
    words = _WORD.findall(phrase)
    has_english = any(_is_english(word.lower()) for word in words)
    for place, word in enumerate(words):
        if word.isupper():
            is_name = has_english or len(word) <= _LONGEST_ACRONYM
        else:
            is_name = word[0].isupper() and (place > 0 or (has_english and len(words) > 2))
        if _is_english(word.lower()):
            known += 1
        elif unspaced := len(_UNSPACED.findall(word)):
            unknown += 1 if has_english and unspaced <= _LONGEST_NAME else (unspaced + 1) // 2
        elif not (is_name or word.lower() in typed or (word.isascii() and len(word) == 1)):
            unknown += 1
    return known, unknown


def _is_english(word: str) -> bool:
    forms = (word, _AFFIX.sub("", word), *(re.sub(old, new, word) for old, new in _BRITISH))
    halves = ((word[:cut], word[cut:]) for cut in range(3, min(len(word), 20) - 3))
    words = _load_english_words()
    return any(form in words for form in forms if form == word or len(form) > 2) or any(
        first in words and second in words for first, second in halves
    )


@cache
def _load_english_words() -> frozenset[str]:
    """Loads the word list on first use, which saves memory in a daemon that checks no reply."""
    uses = SpellChecker(language="en").word_frequency
    listed = (w for w, n in uses.items() if len(w) > 4 or (len(w) > 2 and n >= _COMMON))
    return frozenset((*listed, *_SHORT_WORDS.split(), *_TECHNICAL_WORDS.split()))
