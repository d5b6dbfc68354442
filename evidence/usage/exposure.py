"""Lists the hosts that stored runs contacted, and what those runs sent to models."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from evident.evidence.usage.records import ContactedHost, Disclosure
from evident.evidence.usage.run_usage import CallUsage, RunUsage

# The reasons for a contact. _REASONS orders them from the most revealing to the least.
_SENT_EVIDENCE = "was sent evidence for a model"
_RENDERED = "its browser was shown every page"
_SUGGESTED = "a model or an agent named it as a source or a competitor"
_LOADED = "a page loaded something from it"
_VISITED = "its pages were requested"
_REASONS = (_SENT_EVIDENCE, _RENDERED, _SUGGESTED, _LOADED, _VISITED)
_PAGE_REQUEST_KINDS = ("document", "source", "scout", "reference", "robots", "sitemap")


def list_contacted_hosts(usages: Sequence[RunUsage]) -> tuple[ContactedHost, ...]:
    """Lists each contacted origin, starting with those that learned the most."""
    seen: defaultdict[str, list[tuple[RunUsage, str, str, int]]] = defaultdict(list)
    for usage in usages:
        for origin, why, kind, times in _contacts(usage):
            seen[origin].append((usage, why, kind, times))

    def host(origin: str) -> ContactedHost:
        runs, reasons, kinds, times = zip(*seen[origin], strict=True)
        last = max(runs, key=lambda usage: usage.started_at)
        why = tuple(sorted(set(reasons), key=_REASONS.index))
        distinct = len({usage.run_id for usage in runs})
        return ContactedHost(
            origin,
            why,
            tuple(sorted(set(kinds))),
            sum(times),
            distinct,
            last.run_id,
            last.started_at,
        )

    return tuple(sorted(map(host, seen), key=lambda h: (_REASONS.index(h.why[0]), -h.requests)))


def list_disclosures(usages: Sequence[RunUsage]) -> tuple[Disclosure, ...]:
    """Totals what was sent to each model about each site, the largest first."""
    sent: defaultdict[tuple[str, str, str, str], list[CallUsage]] = defaultdict(list)
    for usage in usages:
        for call in (call for call in usage.calls if call.was_sent):
            sent[call.model, call.route, call.server, usage.site].append(call)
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


def _contacts(usage: RunUsage) -> Iterator[tuple[str, str, str, int]]:
    """Yields the origin, the reason, the kind of request and the count for a run's contacts."""
    for contacts, why in ((usage.contacts, _VISITED), (usage.suggested_contacts, _SUGGESTED)):
        visited = {contact.origin for contact in contacts if contact.kind in _PAGE_REQUEST_KINDS}
        for origin, kind, times in contacts:
            yield origin, why if origin in visited else _LOADED, kind, times
    for call in usage.calls:
        if call.server and call.was_sent:
            yield call.server, _SENT_EVIDENCE, "model", 1
    if usage.browser_server:
        yield usage.browser_server, _RENDERED, "browser", 1
