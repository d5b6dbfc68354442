"""Asks one build of a site what it answers at its addresses. Each is asked for once in a run."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice

import anyio

from evident.actors.fetcher.messages import FingerprintAddress, ListDeclaredPages, ProbeAddress
from evident.actors.runtime.gather import together
from evident.daemon.runs.active_run import ActiveRun, SiteAccess
from evident.daemon.runs.fetcher_session import FetcherSession, open_reader
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, parse, web_url
from evident.evidence.errors import Fault
from evident.evidence.gate.site.records import ProbedAddress
from evident.evidence.wrong_page.records import GONE_STATUSES
from evident.sandbox.urls import has_side_effects, upgrade_to_https, why_not_followed

_AT_A_TIME = 4
# These limit the links of one page that are followed for the first time in the run. A public site
# is asked slowly.
_MOST_LOCAL_LINKS, _MOST_PUBLIC_LINKS = 300, 50
_BUSY_STATUSES = (429, 503)
_STOPPED = ("robots_txt", "scout_blocked", "requests_exhausted", "body_bytes_exhausted")


class SiteAddresses:
    def __init__(self, reader: FetcherSession, access: SiteAccess) -> None:
        self.access = access
        self.most_links = _MOST_LOCAL_LINKS if access.grant.local else _MOST_PUBLIC_LINKS
        self._reader = reader
        self._answers: dict[str, ProbedAddress | Fault] = {}
        self._fingerprints: dict[str, str | None] = {}
        self._asking = defaultdict[str, anyio.Lock](anyio.Lock)
        self._slots = anyio.Semaphore(_AT_A_TIME)

    async def probe(self, url: Url) -> ProbedAddress | Fault:
        async with self._asking[address := url.document]:
            if address not in self._answers:
                async with self._slots:
                    reply = await self._reader.read(ProbeAddress(self._reader.id, address))
                answer = reply.value or reply.fault
                assert answer
                self._answers[address] = answer
        return self._answers[address]

    async def fingerprint(self, url: Url, accept: str) -> str | None:
        async with self._asking[key := f"{accept} {url.document}"]:
            if key not in self._fingerprints:
                async with self._slots:
                    reply = await self._reader.read(
                        FingerprintAddress(self._reader.id, url.document, accept)
                    )
                self._fingerprints[key] = reply.value
        return self._fingerprints[key]

    async def list_declared_pages(self) -> list[str]:
        reply = await self._reader.read(ListDeclaredPages(self._reader.id, self.access.url.href))
        return reply.value or []

    def get_answer(self, url: Url) -> ProbedAddress | Fault | None:
        """Returns None if the address has not been probed."""
        return self._answers.get(url.document)

    def may_follow(self, url: Url, *, is_asset: bool = False) -> bool:
        """Tells whether an address is the site's own, and requesting it can change nothing."""
        grant = self.access.grant
        is_own = url.host.removeprefix("www.") == self.access.url.host.removeprefix("www.")
        refusal = why_not_followed(url, follow_query_links=is_asset or grant.follow_query_links)
        return is_own and grant.covers(url) and not (refusal or has_side_effects(url))

    async def find_dead_ends(self, links: Iterable[str], page: Step) -> tuple[dict[str, str], int]:
        """Returns what is wrong at each link that leads nowhere, and how many were not followed."""
        opened = {link.href: link.opens for link in page.links if link.opens}
        here = parse(page.url).document
        targets = {
            link: url
            for link in links
            if (url := web_url(opened.get(link, link)))
            and (url := upgrade_to_https(url)).document != here
            and self.may_follow(url)
        }
        new = {url.document: url for url in targets.values() if url.document not in self._answers}
        await together(partial(self.probe, url) for url in islice(new.values(), self.most_links))
        answers = {link: self.get_answer(url) for link, url in targets.items()}
        own_source = page.transfer.sha256 if page.transfer else ""
        faults = {link: _explain_dead_end(answer, own_source) for link, answer in answers.items()}
        unchecked = sum(fault is None for fault in faults.values())
        return {link: fault for link, fault in faults.items() if fault}, unchecked


@asynccontextmanager
async def open_site_addresses(
    active_run: ActiveRun, access: SiteAccess
) -> AsyncIterator[SiteAddresses]:
    """Reserves a quarter of what the run may read, and leaves the rest to the browser."""
    budget = active_run.budget
    share = Amounts(
        requests=budget.left("requests") // 4, body_bytes=budget.left("body_bytes") // 4
    )
    max_bytes = active_run.settings.max_source_bytes
    name = "" if access is active_run.access else "base"
    async with open_reader(active_run, access.grant, share, max_bytes, name=name) as reader:
        yield SiteAddresses(reader, access)


def was_stopped(answer: ProbedAddress | Fault) -> bool:
    """Tells whether the site or a limit kept Evident from learning what is at an address."""
    if isinstance(answer, Fault):
        return answer.code in _STOPPED or answer.state == "timeout"
    return answer.status in _BUSY_STATUSES


def is_gone(answer: ProbedAddress | Fault) -> bool:
    return isinstance(answer, ProbedAddress) and answer.status in GONE_STATUSES


def _explain_dead_end(answer: ProbedAddress | Fault | None, own_source: str) -> str | None:
    """Returns an empty string for a link that works, and None if that is not known."""
    if answer is None or was_stopped(answer):
        return None
    if isinstance(answer, Fault):
        return "never stops redirecting" * (answer.code == "too_many_redirects")
    if answer.status in GONE_STATUSES or answer.status >= 500:
        return f"answers HTTP {answer.status}"
    # An app serves the same source for every route, and may have its “not found” view in it.
    says_not_found = answer.outline and answer.outline.says_not_found
    return "is a “not found” page" if says_not_found and answer.sha256 != own_source else ""
