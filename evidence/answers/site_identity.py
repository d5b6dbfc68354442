"""Reads a business's name and its category from its entry page and its titles."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse
from evident.evidence.text.amounts import find_amounts
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import fold, fold_without_spaces, has_phrase

_SEPARATOR = re.compile(r"\s[|–—·•:-]+\s|:\s|[|｜]")
_STOCK = re.compile(
    r"\b(?:welcome to|home ?page|home|official (?:web)?site|startseite|accueil|inicio)\b",
    re.IGNORECASE,
)
_DECLARED = re.compile(
    r'"@type":\s*"(?:Organization|WebSite|Corporation)"[^{}]*?"name":\s*"([^"\\]{2,60})"'
)
_CLAUSE_END = re.compile(
    r"[,.;:!?(]\s|[.!?]$| [–—-] | (?:that|which|who|where|so|built|made|with) "
)
_SALES_WORDS = re.compile(
    r"^(?:(?:the|an?|your|our|best|leading|only|ultimate|#1|most \w+|world's) )+", re.IGNORECASE
)
ADDRESS = re.compile(r"://|@|\bwww\.|\blocalhost\b|\w-*\.(?!js\b)[a-z]{2,}\b|\d\.\d+\.\d")
FIGURE = re.compile(r"(?<![A-Za-z\d])\d+(?![A-Za-z\d])|(?<=[$€£])\d+")  # Skips B2B and 3D.
MOST_NAME_WORDS = 5
MOST_CATEGORY_WORDS = 5


def find_business_name(entry: Step, steps: Sequence[Step] = ()) -> str:
    """Returns the business's name, or the site's host if the page gives none.

    `steps` are the site's pages, if any others have been captured.
    """
    declared = [
        entry.head.social.get("og:site_name", ""),
        *_DECLARED.findall(" ".join(entry.head.json_ld)),
    ]
    parts = [part for part in _title_parts(entry) if len(part.split()) <= MOST_NAME_WORDS]
    shared = _count_shared_parts(entry, steps)
    host = parse(entry.url).host.removeprefix("www.")
    as_in_host = (part for part in parts if fold_without_spaces(part) in host.replace("-", ""))
    # On an inner page the site's name comes last, and on the home page first.
    by_place = _put_proper_nouns_first(parts if _is_home(entry) else parts[::-1], entry)
    as_shared = (part for part in by_place if part in shared)
    # The entry page's title may lack the name that ends all the others.
    elsewhere = (part for part, titles in shared.items() if titles > 1)
    headings = (e.text for e in entry.elements if e.level == 1 and len(e.text.split()) <= 3)
    signed = [e.text for e in entry.elements if "©" in e.text]
    signed += [link.text for link in entry.links if link.href == f"{parse(entry.url).origin}/"]
    as_signed = (part for part in parts if any(has_phrase(part, text) for text in signed))
    names = (
        *declared,
        *as_in_host,
        *sorted(as_signed, key=len),
        *as_shared,
        *elsewhere,
        *by_place,
        *headings,
    )
    return next((name.strip() for name in names if is_a_name(name.strip(), host)), host)


def _count_shared_parts(entry: Step, steps: Sequence[Step]) -> dict[str, int]:
    """Returns the parts that most of the other pages' titles have, and how many have each."""
    titles = {s.title: _title_parts(s) for s in steps if not s.fault and s.title != entry.title}
    counts = Counter(
        part for parts in titles.values() if len(parts) > 1 for part in dict.fromkeys(parts[::-1])
    )
    return {part: n for part, n in counts.most_common() if 2 * n > len(titles)}


def _put_proper_nouns_first(parts: list[str], entry: Step) -> list[str]:
    """Reorders a title such as "Invoicing | Acme", if the page also writes "invoicing"."""
    text = " ".join(word for word in entry.text.split() if not ADDRESS.search(word[:200].lower()))

    def is_written(words: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text))

    def is_common(part: str) -> bool:
        return part != part.lower() and is_written(part.lower())

    if not (parts and is_common(parts[0])):
        return parts
    # A slogan has words in lower case, and a name usually has none.
    names = [p for p in parts if is_written(p) and not is_common(p) and _is_capitalized(p)]
    return list(dict.fromkeys([*names, *parts]))


def _is_capitalized(text: str) -> bool:
    return not any(word.islower() for word in text.split())


def is_a_name(text: str, host: str) -> bool:
    """Rejects a slogan, an offer or an address, which an answering model must not be told."""
    bare = fold(text).replace(host, "") if host else fold(text)
    return (
        1 < len(text) <= 60
        and len(text.split()) <= MOST_NAME_WORDS
        and not (find_amounts(text) or ADDRESS.search(bare))
    )


def find_category(entry: Step, name: str) -> str:
    """Returns a few words for what the business offers, or nothing if the page does not say."""
    for phrase in _descriptions(entry, name):
        words = _SALES_WORDS.sub("", _CLAUSE_END.split(phrase)[0]).split()[:MOST_CATEGORY_WORDS]
        while words and fold(words[-1]) in STOP_WORDS:
            words.pop()
        category = " ".join(words)
        if (
            len(words) >= 2
            and not has_phrase(name, category)
            and not (FIGURE.search(category) or ADDRESS.search(fold(category)))
        ):
            return category
    return ""


def _descriptions(entry: Step, name: str) -> Iterator[str]:
    is_a = re.compile(rf"{re.escape(name)} (?:is|are) (?=an? |the )(.+)", re.IGNORECASE)
    for text in (entry.head.description, *(element.text for element in entry.elements[:200])):
        if said := is_a.search(text):
            yield said[1]
    if _is_home(entry):
        yield from _title_parts(entry)


def _is_home(entry: Step) -> bool:
    return parse(entry.url).path.rstrip("/") in ("", "/index.html")


def _title_parts(entry: Step) -> list[str]:
    return [
        bare for part in _SEPARATOR.split(entry.title) if (bare := _STOCK.sub("", part).strip())
    ]
