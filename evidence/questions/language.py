"""Tells which language a site or a question is in, and so which models can read it."""

from collections import Counter

from evident.evidence.questions.records import ModelPair
from evident.evidence.text.normalize import split_words

_COMMON_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "the and you your with for this that are what how does can my our it of from much"
        " to add we by or at all more now",
        "de": "der die das und ist nicht mit fur wie ich wir kann gibt eine ein auf sie kostet",
        "fr": "le les des et est une pour vous nous avec dans quel quelle combien je du peut il",
        "es": "el los las una para con por es cuanto puedo como hay del y usted cual tienen",
        "it": "il gli che per della sono posso quanto quali di e nel dove ci una",
        "pt": "os uma nao com voce posso quanto qual sao dos em para tem seu",
        "nl": "het een van en niet voor wat hoe ik zijn kan uw wij bij hoeveel",
    }.items()
}
_LEAST_SHARE = 0.05  # of a text's words that are common in its language
_LEAST_WORDS = 150


def detect_site_language(text: str, declared: str) -> str:
    """Returns a two-letter code, or "" if it is unknown. Many templates wrongly declare English."""
    words, declared = split_words(text), declared[:2].lower()
    [(likeliest, hits)] = _count_common_words(words).most_common(1)
    is_clear = hits >= max(3, _LEAST_SHARE * len(words))
    if declared not in ("", "en") and not (is_clear and likeliest == "en"):
        return declared
    if is_clear:
        return likeliest
    return "en" if len(words) < _LEAST_WORDS and _is_mostly_ascii(words) else ""


def choose_model_pair(site_language: str, question: str) -> ModelPair:
    first, *later = question.split() or [""]
    # A name such as "Los Angeles" says nothing about the language, so names are left out.
    words = split_words(" ".join([first, *(w for w in later if not w.istitle())]))
    counts = _count_common_words(words)
    is_english = _is_mostly_ascii(words) and max(counts.values()) <= max(1, counts["en"])
    return "english" if site_language == "en" and is_english else "multilingual"


def _count_common_words(words: list[str]) -> Counter[str]:
    return Counter(
        {name: sum(w in common for w in words) for name, common in _COMMON_WORDS.items()}
    )


def _is_mostly_ascii(words: list[str]) -> bool:
    return 2 * sum(map(str.isascii, words)) >= len(words)
