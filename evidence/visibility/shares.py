"""Counts the brands that answers name, and the sites that they cite."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.answers.brands import find_brands, find_mentions
from evident.evidence.answers.mentions import is_own_business, names_business
from evident.evidence.answers.prose import strip_markdown
from evident.evidence.answers.records import Answer, QuestionSet, Recommendation
from evident.evidence.capture.urls import parse, site_of
from evident.evidence.text.normalize import has_phrase
from evident.evidence.visibility.records import (
    AnsweredPrompt,
    BrandShare,
    CitedDomain,
    CitedPage,
    SampledAnswer,
)

_Z = 1.96
_MOST_DOMAINS, _MOST_PAGES = 100, 20


class Business(NamedTuple):
    name: str
    host: str = ""  # It is empty for a local site.
    sites: Collection[str] = ()  # the hosts, with any ports, that are its own
    text: str = ""  # of its entry page
    item_words: Collection[str] = ()  # the words of its plans' and products' names

    def owns(self, url: str) -> bool:
        return any(f".{site_of(parse(url))}".endswith(f".{site}") for site in self.sites)

    def is_named_in(self, text: str) -> bool:
        answer = Answer(question="", role="category_options", text=strip_markdown(text))
        site_text = "\n".join((self.text, *self.item_words))
        return bool(names_business(self._questions, answer, site_text))

    def is_called(self, brand: str) -> bool:
        is_short_name = has_phrase(brand, self.name) and self.is_named_in(brand)
        return is_short_name or is_own_business(self._questions, "-", Recommendation(brand))

    @property
    def _questions(self) -> QuestionSet:
        return QuestionSet(self.name, self.host, "", ())


def mark_brands(
    prompts: Sequence[AnsweredPrompt], business: Business, known: Sequence[str]
) -> tuple[AnsweredPrompt, ...]:
    """Returns the prompts, with the brands that each answer names."""
    answers = [answer for prompt in prompts for answer in prompt.answers]
    cited = [page for answer in answers for page in answer.citations]
    texts = [answer.text for answer in answers]
    typed = {word for prompt in prompts for word in prompt.prompt.split() if word.islower()}
    found = find_brands(texts, cited, [business.name, *known], {*business.item_words, *typed})
    others = [brand for brand in found if not business.is_called(brand)]

    def mark(answer: SampledAnswer) -> SampledAnswer:
        own = [business.name] * business.is_named_in(answer.text)
        return replace(answer, brands=(*own, *(b for b in others if find_mentions(b, answer.text))))

    return tuple(replace(prompt, answers=tuple(map(mark, prompt.answers))) for prompt in prompts)


def count_shares(prompts: Sequence[AnsweredPrompt], own: str) -> tuple[BrandShare, ...]:
    """Counts the answers that name each brand. The business is listed even if none does."""
    given = [(each.prompt, answer) for each in prompts for answer in each.answers if answer.text]
    mentions = Counter({own: 0})
    mentions.update(brand for _, answer in given for brand in answer.brands)
    shares = []
    for name, times in mentions.most_common() if given else ():
        neutral = {each.prompt for each in prompts if not has_phrase(name, each.prompt)}
        unprompted = [name in answer.brands for prompt, answer in given if prompt in neutral]
        interval = estimate_interval(times, len(given))
        counts = sum(unprompted), len(unprompted)
        shares.append(BrandShare(name, times, len(given), *interval, name == own, *counts))
    return tuple(shares)


def estimate_interval(some: int, every: int) -> tuple[float, float]:
    """Returns Wilson's 95% interval for a share."""
    middle = (some + _Z**2 / 2) / (every + _Z**2)
    margin = _Z * math.sqrt(some * (every - some) / every + _Z**2 / 4) / (every + _Z**2)
    return round(max(0, middle - margin), 3), round(min(1, middle + margin), 3)


def count_citations(
    answers: Sequence[SampledAnswer], business: Business
) -> tuple[CitedDomain, ...]:
    domains = Counter[str]()
    pages: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        cited = {page.url: site_of(parse(page.url)) for page in answer.citations}
        domains.update(list(dict.fromkeys(cited.values())))
        for url, domain in cited.items():
            pages[domain][url] += 1
    return tuple(
        CitedDomain(
            domain,
            times,
            business.owns(next(iter(pages[domain]))),
            tuple(CitedPage(*page) for page in pages[domain].most_common(_MOST_PAGES)),
        )
        for domain, times in domains.most_common(_MOST_DOMAINS)
    )
