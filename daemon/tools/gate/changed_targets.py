"""Finds which of a page's assets and link targets have changed since the base, without a browser.

A page whose own source is the same can still be broken by a change to what it loads or links to.
"""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import compress

from evident.actors.runtime.gather import together
from evident.daemon.tools.gate.builds import Builds
from evident.daemon.tools.gate.site_addresses import is_gone, was_stopped
from evident.evidence.capture.urls import Url, web_url
from evident.evidence.gate.site.choose_pages import FoundPage
from evident.evidence.gate.site.page_outline import has_place
from evident.evidence.gate.site.records import ProbedAddress
from evident.sandbox.urls import is_file_to_download, upgrade_to_https

# These limit the assets that a run compares, and separately the linked files.
_MOST_LOCAL_FILES, _MOST_PUBLIC_FILES = 2000, 50


async def find_lost_places(builds: Builds, links: Iterable[str]) -> list[str]:
    """Returns the head's links to a place that only the base's copy of the linked page has.

    A place that neither source has may be made by a script. Only probed pages are looked at.
    """

    async def is_lost(url: Url) -> bool:
        head = builds.head.addresses.get_answer(url)
        if not (builds.base and isinstance(head, ProbedAddress) and head.outline):
            return False
        if has_place(head.outline, url):
            return False
        base = await builds.base.addresses.probe(builds.find_in_base(url))
        outline = base.outline if isinstance(base, ProbedAddress) else None
        return bool(outline and has_place(outline, url))

    urls = {link: upgrade_to_https(url) for link in links if "#" in link and (url := web_url(link))}
    return [link for link, url in urls.items() if await is_lost(url)]


class ChangedTargets:
    """Compares what the pages that would not be rendered load and link to, once for each."""

    def __init__(self, builds: Builds) -> None:
        assert builds.base
        self._builds = builds
        self._head, self._base = builds.head.addresses, builds.base.addresses
        self._compared_pages: set[str] = set()
        self._compared_assets: set[Url] = set()
        self._compared_files: set[Url] = set()
        self._changed: set[str] = set()

    async def mark(self, pages: Sequence[FoundPage], chosen: Collection[str]) -> list[FoundPage]:
        """Returns the pages with their `changed_targets`, after comparing those not `chosen`."""
        left_out = {page.path for page in pages} - {*chosen} - self._compared_pages
        self._compared_pages |= left_out
        outlines = [page.head for page in pages if page.head and page.path in left_out]
        links = list(dict.fromkeys(link for each in outlines for link in each.links))
        self._changed.update(await find_lost_places(self._builds, links))

        linked = filter(is_file_to_download, filter(None, map(web_url, links)))
        files = filter(self._head.may_follow, linked)
        await self._compare(files, self._compared_files, self._is_lost_file)

        loaded = dict.fromkeys(asset for each in outlines for asset in each.assets)
        may_load = partial(self._head.may_follow, is_asset=True)
        assets = filter(may_load, filter(None, map(web_url, loaded)))
        await self._compare(assets, self._compared_assets, self._is_changed_asset)
        return [self._mark_page(page) for page in pages]

    def _mark_page(self, page: FoundPage) -> FoundPage:
        targets = (*page.head.links, *page.head.assets) if page.head else ()
        return page._replace(changed_targets=frozenset(self._changed.intersection(targets)))

    async def _compare(
        self, urls: Iterable[Url], compared: set[Url], differs: Callable[[Url], Awaitable[bool]]
    ) -> None:
        most = _MOST_LOCAL_FILES if self._head.access.grant.local else _MOST_PUBLIC_FILES
        new = [url for url in urls if url not in compared][: most - len(compared)]
        compared.update(new)
        answers = await together(partial(differs, url) for url in new)
        self._changed.update(url.href for url in compress(new, answers))

    async def _is_lost_file(self, url: Url) -> bool:
        if not is_gone(await self._head.probe(url)):
            return False
        return not is_gone(await self._base.probe(self._builds.find_in_base(url)))

    async def _is_changed_asset(self, url: Url) -> bool:
        """Bodies are compared where they can be, since two servers may send other headers."""
        in_base = self._builds.find_in_base(url)
        head, base = await self._head.probe(url), await self._base.probe(in_base)
        if isinstance(head, ProbedAddress) and isinstance(base, ProbedAddress):
            return head.status != base.status or (head.status < 400 and head.sha256 != base.sha256)
        if was_stopped(head) or was_stopped(base):
            return False
        # A probe does not read a large file to its end.
        ours = await self._head.fingerprint(url, "*/*")
        return ours != await self._base.fingerprint(in_base, "*/*")
