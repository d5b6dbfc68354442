"""Whom stored runs have contacted, and what they have sent to models."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from evident.evidence.usage.run_usage import CallUsage, RunUsage

# Worst first.
_SENT_EVIDENCE = "was sent evidence for a model"
_RENDERED = "its browser was shown every page"
_SUGGESTED = "a model or an agent named it as a source or a competitor"
_LOADED = "a page loaded something from it"
_VISITED = "its pages were requested"
_WHYS = (_SENT_EVIDENCE, _RENDERED, _SUGGESTED, _LOADED, _VISITED)
_OF_A_VISIT = ("document", "source", "scout", "reference", "robots", "sitemap")


class ContactedHost(Struct, frozen=True):
    origin: str
    why: tuple[str, ...]
    kinds: tuple[str, ...]
    requests: int
    runs: int
    last_run: str
    last_at: str


class Disclosure(Struct, frozen=True):
    """What was sent to one model about one site."""

    model: str
    route: str
    server: str  # empty where the front end has the model
    site: str
    purposes: tuple[str, ...]
    calls: int
    characters: int
    pictures: int


def hosts(accounts: Sequence[RunUsage]) -> tuple[ContactedHost, ...]:
    seen: defaultdict[str, list[tuple[RunUsage, str, str, int]]] = defaultdict(list)
    for account in accounts:
        for origin, why, kind, times in _contacts(account):
            seen[origin].append((account, why, kind, times))

    def host(origin: str) -> ContactedHost:
        runs, whys, kinds, times = zip(*seen[origin], strict=True)
        last = max(runs, key=lambda account: account.started_at)
        why = tuple(sorted(set(whys), key=_WHYS.index))
        distinct = len({account.run_id for account in runs})
        return ContactedHost(
            origin,
            why,
            tuple(sorted(set(kinds))),
            sum(times),
            distinct,
            last.run_id,
            last.started_at,
        )

    return tuple(sorted(map(host, seen), key=lambda h: (_WHYS.index(h.why[0]), -h.requests)))


def disclosures(accounts: Sequence[RunUsage]) -> tuple[Disclosure, ...]:
    sent: defaultdict[tuple[str, str, str, str], list[CallUsage]] = defaultdict(list)
    for account in accounts:
        for call in (call for call in account.calls if call.was_sent):
            sent[call.model, call.route, call.server, account.site].append(call)
    listed = (
        Disclosure(
            *key,
            tuple(Counter(call.purpose for call in calls)),
            len(calls),
            sum(call.characters for call in calls),
            sum(call.pictures for call in calls),
        )
        for key, calls in sent.items()
    )
    return tuple(sorted(listed, key=lambda each: -each.characters))


def _contacts(account: RunUsage) -> Iterator[tuple[str, str, str, int]]:
    for contacts, why in ((account.contacts, _VISITED), (account.suggested_contacts, _SUGGESTED)):
        visited = {contact.origin for contact in contacts if contact.kind in _OF_A_VISIT}
        for origin, kind, times in contacts:
            yield origin, why if origin in visited else _LOADED, kind, times
    for call in account.calls:
        if call.server and call.was_sent:
            yield call.server, _SENT_EVIDENCE, "model", 1
    if account.browser_server:
        yield account.browser_server, _RENDERED, "browser", 1
