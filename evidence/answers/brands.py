"""Finds the brands that prose answers name, from their capitals, their layout and their links."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from evident.evidence.answers.records import Recommendation
from evident.evidence.capture.urls import parse, web_url
from evident.evidence.facts.locales import load_calendar, load_countries
from evident.evidence.llm.records import WebPage
from evident.evidence.text.lexicon import STOP_WORDS
from evident.evidence.text.normalize import fold, split_words

_MOST_BRANDS = 200
_WORD = r"(?:[A-Z]|\d+[a-z]{3}|[a-z]{1,2}[A-Z])[^\W_]*(?:[.&-][^\W_]+)*"
_NAME = re.compile(rf"(?<![\w./@$€£-]){_WORD}(?: (?:& )?{_WORD}){{0,3}}")
_DOMAIN_NAME = re.compile(r"(?<![\w./@\[-])[a-z]{3,}\.(?:com|io|ai)\b(?![/.]\w|[/\]])")
# The name with which a heading, a list item or a table's row starts.
_HEAD = re.compile(
    rf"(?P<marker>[ \t]*(?:#+ )?\**(?:\d+[.)] |[*•|-] )?)[*_\[ ]*(?P<name>{_NAME.pattern})"
    r"(?=[*_]*(?:\]\(|:| [–—|(-]| *$)|\*\*)"
)
_STARTS_SENTENCE = re.compile(r"(?:^[\s#>|*_•-]*(?:\d+[.)] )?|[.!?:|>–—(\"“-])[*_\[ ]*\Z")
_IS_SUBJECT = re.compile(
    r"[*_]*(?:['’]s\b| (?:is|are|has|offers?|costs?|charges|starts|provides|suits|works|includes)\b"
    r"|(?:(?<!ly), [*_]*[A-Z]\S*?)?(?:(?<=\w),)? (?:and|or) [*_]*[A-Z]|(?<!ly), [A-Z]\w*, [A-Z])"
)
_ENDS_LIST = re.compile(r"[A-Z]\w*,? (?:and|or) \Z")
_A_PLACE = re.compile(r"\b(?:in|near|around|across) (?:the )?\Z")
_A_PLAN = re.compile(r"[*_]* (?:plan|tier|package|edition)s?\b")
_A_SOURCE = re.compile(
    r"\b(?:[Aa]ccording to|(?:[Rr]eview\w*|rat\w+|[Uu]sers|threads?) (?:on|at|from|by)|"
    r"[Ss]ources?:) [*_\[]*\Z"
)
_ABSTRACT = re.compile(r"\w{3}(?:ing|ity|ions?|ments?|ness|[ae]nce|ics)$")
# Answers write these with a capital, and they are no brands.
_COMMON = STOP_WORDS | set(
    split_words(
        """
        best top good great popular free paid pro plus basic starter standard premium business team
        enterprise price prices pricing cost costs plan plans pros cons features feature overview
        summary conclusion recommendation recommendations option options note notes tip tips key why
        bottom line verdict overall ideal strengths weaknesses limitations source sources support
        ease use budget value small large however also yes no choose try consider check many most
        some both each others other alternatives alternative trial refund refunds monthly annual
        english european american british android ios windows mac linux internet drawbacks benefits
        final thoughts api pos gps sms pto crm erp vat faq pdf csv sso gdpr usd eur gbp usa smb seo
        """
    )
)


# Answers cite these as sources, and a buyer cannot choose one of them instead of the business.
_PUBLISHERS = split_words(
    "capterra g2 getapp trustpilot trustradius reddit quora wikipedia forbes pcmag techradar yelp "
    "tripadvisor youtube gartner nerdwallet"
)


def find_brands(
    texts: Sequence[str], cited: Sequence[WebPage], known: Collection[str], others: Collection[str]
) -> list[str]:
    """Returns the `known` brands, and then the rest. The words in `others` are no brands."""
    prose = re.sub(r"\S*(?:://|\w\.\w)\S*", " ", "\n".join(texts))
    calendar, written = load_calendar("en"), Counter(re.findall(r"\w+", prose))
    never = {*_COMMON, *_PUBLISHERS, *others, *calendar.months, *calendar.weekdays}
    # "Square" stays a name although one answer speaks of a square.
    common = never | {w for w, n in written.items() if w.islower() and n >= written[w.title()]}
    domains = {_find_owner_key(page.url) for page in cited} - never
    brands = {to_name_key(name): name for name in reversed(list(known))}
    found = [name for text in texts for name in _list_names_in_prose(text, common, domains)]
    sure = {*brands, *domains, *map(to_name_key, found)}
    found += [name for text in texts for name in _list_heads(text, never, common, sure)]
    named = {*brands, *map(to_name_key, found), *_PUBLISHERS}
    hosts = (host for text in texts for host in _DOMAIN_NAME.findall(text))
    found += [host for host in hosts if host.partition(".")[0] not in named]
    for name in sorted(dict.fromkeys(found), key=lambda name: len(name.split())):
        # "Acme Pro" is Acme, if Acme is a brand.
        starts = (to_name_key(" ".join(name.split()[:n])) for n in range(1, len(name.split()) + 1))
        if not any(start in brands for start in starts) and len(brands) < _MOST_BRANDS:
            brands[to_name_key(name)] = name
    return list(brands.values())


def find_mentions(brand: str, text: str) -> list[int]:
    """Returns where the text names the brand. In lower case it is a word, and not the name."""
    pattern = rf"(?<![A-Za-z0-9/@.]){re.escape(brand)}(?![A-Za-z0-9])"
    found = re.finditer(pattern, text, re.IGNORECASE)
    return [each.start() for each in found if brand.islower() or not each[0].islower()]


def list_recommended(text: str, cited: Sequence[WebPage]) -> tuple[Recommendation, ...]:
    """Returns the brands in one answer, each with its own site if the answer cites that."""
    sites = {_find_owner_key(page.url): f"{parse(page.url).origin}/" for page in cited}
    brands = find_brands([text], cited, (), ())
    return tuple(Recommendation(name, sites.get(to_name_key(name), "")) for name in brands)


def _list_names_in_prose(text: str, common: set[str], domains: set[str]) -> Iterator[str]:
    """At the start of a sentence, a capital marks a name only if that is the sentence's subject."""
    for line in text.splitlines():
        for found in _NAME.finditer(line):
            before, words = line[max(0, found.start() - 30) : found.start()], found[0].split()
            if _A_SOURCE.search(before):
                continue
            if to_name_key(found[0]) in domains and not found[0].isupper():
                yield found[0]
                continue
            if line.startswith("#"):
                break  # A heading has a capital on every word.
            is_first, is_marked = _STARTS_SENTENCE.search(before), before.endswith(("*", "["))
            if is_first and not is_marked and words[1:] and fold(words[0]) in _COMMON:  # "Try Acme"
                words, is_first = words[1:], None
            name = " ".join(words)
            is_subject = _IS_SUBJECT.match(line, found.end()) or _ENDS_LIST.search(before)
            is_abbreviation = name.rstrip("s").isupper() and len(name) < 6
            is_other = _A_PLACE.search(before) or (
                _A_PLAN.match(line, found.end()) and not words[1:]
            )
            is_named = is_subject or not (is_first or is_abbreviation)
            if is_named and not is_other and _is_a_name(name, common):
                yield name


def _list_heads(text: str, never: set[str], common: set[str], sure: set[str]) -> Iterator[str]:
    """The items of a list are of one kind. If half of them start with brands, they all do."""
    lists, section = defaultdict[tuple[str, int], list[str]](list), 0
    for line in text.splitlines():
        if head := _HEAD.match(line):
            marker = re.sub(r"\d+", "1", head["marker"])
            is_section = marker.startswith("#") or "1" in marker
            section += is_section
            lists[marker, 0 if is_section else section].append(head["name"])

    def is_brand(name: str) -> bool:
        return to_name_key(name) in sure or (
            _is_a_name(name, common) and not _ABSTRACT.search(name)
        )

    for names in lists.values():
        if 2 * sum(map(is_brand, names)) >= len(names):
            yield from (name for name in names if _is_a_name(name, never))


def _is_a_name(name: str, common: set[str]) -> bool:
    is_ordinary = all({part, part.removesuffix("s")} & common for part in split_words(name))
    return not (is_ordinary or len(name) < 3 or fold(name) in load_countries("en"))


def _find_owner_key(address: str) -> str:
    """Returns the part of a host that names its owner: "acme" for www.acme.co.uk."""
    labels = url.host.split(".")[:-1] if (url := web_url(address)) else []
    return to_name_key(next((each for each in reversed(labels) if len(each) > 3), ""))


def to_name_key(name: str) -> str:
    """Returns a key that is equal for “Acme Cloud” and the acme-cloud of a host."""
    return re.sub(r"\W", "", fold(name))
