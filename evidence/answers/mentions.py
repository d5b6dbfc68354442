"""Decides whether an answer names this business, and which competitors the answers recommend."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from evident.evidence.answers.brands import to_name_key
from evident.evidence.answers.records import (
    CATEGORY_ROLES,
    Answer,
    Competitor,
    QuestionSet,
    Recommendation,
)
from evident.evidence.capture.urls import site_of, web_url
from evident.evidence.text.normalize import as_read, fold, has_phrase

MOST_COMPETITORS = 3
_LEGAL_FORMS = frozenset({"inc", "ltd", "llc", "gmbh", "corp", "co", "ag", "sa", "plc", "i"})
_BEFORE = re.compile(r"[a-z,] ([A-Z][\w&]*) \Z")  # A capitalized word that starts no sentence.
_AFTER = re.compile(r" ([A-Z][\w&]*)")
_WHOLE = r"(?<![A-Za-z0-9@.-]){}(?![A-Za-z0-9]|[.-][A-Za-z0-9])"
_DOMAIN = re.compile(r"(?<![\w.-])(?:www\.)?((?:[a-z0-9-]+\.)+[a-z]{2,})(?![\w-])")


def names_business(questions: QuestionSet, answer: Answer, site_text: str) -> bool | None:
    """Returns whether the answer names the business, or None if the question already did."""
    if not answer.text or has_phrase(questions.name, answer.question):
        return None
    text, domain = "\n".join(map(as_read, answer.text.splitlines())), _domain(questions)
    if any(_is_within(named, domain) for named in _DOMAIN.findall(text.lower())):
        return True
    for other in (other for other in answer.recommended if has_phrase(other.name, text)):
        if _is_within(_site(other.url), domain):
            return True
        if domain and _is_a_namesake(other, questions.name):
            return False
    # "Plausible Analytics" at plausible.io is also just "Plausible".
    first = as_read(questions.name).partition(" ")[0]
    names = {as_read(questions.name), *([first] if fold(first) == domain.partition(".")[0] else [])}
    return any(
        _means_this_business(found, name, f"{questions.name}\n{site_text}")
        for name in names
        for found in re.finditer(_WHOLE.format(re.escape(name)), text, re.IGNORECASE)
    )


def rank_competitors(
    questions: QuestionSet, site: str, answers: Iterable[Answer]
) -> list[Competitor]:
    """Ranks other businesses by how many answers recommend them.

    They come only from the answers, so a page of the site cannot choose its own competitors.
    """
    first: dict[str, Recommendation] = {}
    named: Counter[str] = Counter()
    for answer in answers:
        others = {
            fold(other.name): other
            for other in (answer.recommended if answer.role in CATEGORY_ROLES else ())
            if has_phrase(other.name, answer.text) and not is_own_business(questions, site, other)
        }
        named.update(list(others))
        first |= {key: other for key, other in others.items() if other.url and key not in first}
    ranked = [key for key, _ in named.most_common() if key in first]
    return [Competitor(name=first[k].name, url=first[k].url, named_in=named[k]) for k in ranked]


def choose_competitors(
    suggested: Sequence[Competitor],
    wanted: Sequence[Recommendation],
    barred: Sequence[Recommendation],
) -> list[Competitor]:
    """Picks the competitors to visit: the owner's choices first, and none that the owner barred."""

    def times(other: Recommendation) -> int:
        return max((c.named_in for c in suggested if is_same_competitor(c, other)), default=0)

    own = [Competitor(name=o.name, url=o.url, named_in=times(o), by_owner=True) for o in wanted]
    rest = (
        c
        for c in suggested
        if not any(is_same_competitor(c, other) for other in (*wanted, *barred))
    )
    return [*own, *rest][:MOST_COMPETITORS]


def is_same_competitor(competitor: Competitor, other: Recommendation) -> bool:
    site = _site(other.url)
    return fold(competitor.name) == fold(other.name) or bool(site and site == _site(competitor.url))


def _site(typed: str) -> str:
    url = web_url(typed if "://" in typed else f"https://{typed}")
    return site_of(url) if url else ""


def is_own_business(questions: QuestionSet, site: str, other: Recommendation) -> bool:
    """Returns whether a recommendation is the reviewed business itself."""
    theirs = _site(other.url)
    return (
        fold(other.name) == fold(questions.name)
        or theirs == site
        or _is_within(theirs, _domain(questions))
    )


def _means_this_business(found: re.Match[str], name: str, site_text: str) -> bool:
    """Returns whether a match means this business.

    "A notion" is not Notion, and "Acme Bank" is not Acme unless Acme's own pages use that name.
    """
    if found[0].islower() and not name.islower():
        return False
    before = _BEFORE.search(found.string[: found.start()])
    after = _AFTER.match(found.string, found.end())
    own_words = {*_LEGAL_FORMS, *map(fold, site_text.splitlines())}  # A plan's name is a line.
    longer = [
        *([f"{before[1]} {name}"] if before else []),
        *([f"{name} {after[1]}"] if after and fold(after[1]) not in own_words else []),
    ]
    return all(has_phrase(phrase, site_text) for phrase in longer)


def _is_a_namesake(other: Recommendation, name: str) -> bool:
    """Returns whether `other` has the same name at a domain of its own.

    A page about the business on another site, such as GitHub, does not count.
    """
    return fold(other.name) == fold(name) and to_name_key(name) in to_name_key(_site(other.url))


def _domain(questions: QuestionSet) -> str:
    """Returns the business's part of the host: gitlab.com for GitLab at about.gitlab.com."""
    labels, name = questions.host.split("."), to_name_key(questions.name)
    own = (
        at
        for at, label in enumerate(labels[:-1])
        if len(label) > 2 and name.startswith(to_name_key(label))
    )
    return ".".join(labels[next(own, 0) :])


def _is_within(host: str, domain: str) -> bool:
    return bool(domain) and f".{host}".endswith(f".{domain}")
