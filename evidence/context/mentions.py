"""Whether an answer names this business, and which others it recommends."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from evidence.context.records import Answer, Brief, Competitor, Recommendation
from evidence.pages import site_of, web_url
from evidence.text import as_read, fold, has_phrase

MOST_COMPETITORS = 3
_LEGAL_FORMS = frozenset({"inc", "ltd", "llc", "gmbh", "corp", "co", "ag", "sa", "plc", "i"})
_BEFORE = re.compile(r"[a-z,] ([A-Z][\w&]*) $")  # a capital that does not just start a sentence
_AFTER = re.compile(r" ([A-Z][\w&]*)")
_DOMAIN = re.compile(r"(?<![\w.-])(?:www\.)?((?:[a-z0-9-]+\.)+[a-z]{2,})(?![\w-])")


def names_business(brief: Brief, answer: Answer, site_text: str) -> bool | None:
    """None if the question named it, and so the answer could hardly help it."""
    if not answer.text or has_phrase(brief.name, answer.question):
        return None
    text, host = as_read(answer.text), brief.host.removeprefix("www.")
    if host and any(_is_within(domain, host) for domain in _DOMAIN.findall(text.lower())):
        return True
    if host and any(_is_a_namesake(other, brief.name, host) for other in answer.recommended):
        return False
    name = as_read(brief.name)
    whole = re.finditer(
        rf"(?<![A-Za-z0-9@.-]){re.escape(name)}(?![A-Za-z0-9]|[.-][A-Za-z0-9])", text, re.IGNORECASE
    )
    return any(_is_this_one(found, name, site_text) for found in whole)


def candidates(brief: Brief, site: str, answers: Iterable[Answer]) -> list[Competitor]:
    """The most often recommended. They come from the answers alone, which no page can steer."""
    first: dict[str, Recommendation] = {}
    named: Counter[str] = Counter()
    for answer in answers:
        others = {
            fold(other.name): other
            for other in (answer.recommended if answer.role.startswith("category") else ())
            if has_phrase(other.name, answer.text) and not is_own(brief, site, other)
        }
        named.update(list(others))
        first |= {key: other for key, other in others.items() if other.url and key not in first}
    ranked: Sequence[str] = [key for key, _ in named.most_common() if key in first]
    return [Competitor(name=first[k].name, url=first[k].url, named_in=named[k]) for k in ranked]


def is_own(brief: Brief, site: str, other: Recommendation) -> bool:
    url = web_url(other.url if "://" in other.url else f"https://{other.url}")
    return fold(other.name) == fold(brief.name) or bool(url and site_of(url) == site)


def _is_this_one(found: re.Match[str], name: str, site_text: str) -> bool:
    """ "A notion" is not Notion, and "Acme Bank" is not Acme unless Acme's own pages say so."""
    if found[0].islower() and not name.islower():
        return False
    before, after = (
        _BEFORE.search(found.string[: found.start()]),
        _AFTER.match(found.string, found.end()),
    )
    longer = [
        *([f"{before[1]} {name}"] if before else []),
        *([f"{name} {after[1]}"] if after and after[1].lower() not in _LEGAL_FORMS else []),
    ]
    return all(has_phrase(phrase, site_text) for phrase in longer)


def _is_a_namesake(other: Recommendation, name: str, host: str) -> bool:
    """The same name at a domain of its own. A page about it on GitHub is no such thing."""
    url = web_url(other.url)
    return bool(
        url
        and fold(other.name) == fold(name)
        and not _is_within(url.host, host)
        and re.sub(r"\W", "", fold(name)) in url.host.replace("-", "")
    )


def _is_within(domain: str, host: str) -> bool:
    return f".{domain}".endswith(f".{host}")
