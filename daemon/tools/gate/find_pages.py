"""Finds a site's pages from its folder or its sitemaps, and from the links on them."""

from collections.abc import Iterable
from functools import partial

from evident.actors.runtime.gather import together
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.settings.schema import MOST_READ_PAGES
from evident.daemon.tools.gate.builds import Build, Builds
from evident.daemon.tools.gate.site_addresses import was_stopped
from evident.evidence.capture.urls import document_key, parse, site_of, web_url
from evident.evidence.errors import Fault
from evident.evidence.gate.site.choose_pages import FoundPage
from evident.evidence.gate.site.records import PageOutline, ProbedAddress
from evident.evidence.text.normalize import count
from evident.evidence.wrong_page.records import GONE_STATUSES
from evident.sandbox.urls import has_side_effects, is_file_to_download, upgrade_to_https

_BATCH = 40


class PageFinder:
    """Reads each path on both sides, so that a page which only lost its links is not removed."""

    def __init__(self, active_run: ActiveRun, builds: Builds) -> None:
        self.pages: list[FoundPage] = []
        self.skipped: dict[str, str] = {}  # Why each of these pages is not gated.
        self.linked_in_base: set[str | None] = set()
        self._active_run = active_run
        self._builds = builds
        self._head, self._base = builds
        is_local = active_run.access.grant.local  # The limit protects other people's servers.
        self._reads_left = MOST_READ_PAGES if is_local else active_run.settings.read_pages
        self._waiting: list[str] = []
        self._seen: set[str] = set()
        self._unread = 0
        self.entry = self._head.root.to_path(self._head.entry) or "/"

    async def crawl(self, required: Iterable[str] = ()) -> None:
        """The `required` paths are listed even if they are gone."""
        for path in (self.entry, *required):
            if self._is_new(path):
                await self._read(path, is_required=True)
        for build in filter(None, (self._head, self._base)):
            self.add_links(await build.addresses.list_declared_pages(), build)
        await self.read_waiting()

    def add_links(self, links: Iterable[str], build: Build, source: str | None = None) -> None:
        """`source` is the path of the page that has the links."""
        for url in map(upgrade_to_https, filter(None, map(web_url, links))):
            if is_file_to_download(url) or site_of(url) != site_of(build.entry):
                continue
            path, may_act = build.root.to_path(url), has_side_effects(url)
            # A folder's page is only a file, so reading it changes nothing.
            is_harmless = may_act and bool(build.addresses.access.grant.folder)
            if build is self._base:
                self.linked_in_base |= {path} - {source}
            elif path is None:
                self.skipped[url.path] = f"It is not under {build.root.url.path}, which was named."
            elif may_act and not is_harmless and path != self.entry:
                self.skipped[url.path] = "Opening it may change something, so name it to gate it."
            if path and (is_harmless or build.addresses.may_follow(url)) and self._is_new(path):
                self._waiting.append(path)

    async def read_waiting(self) -> None:
        while batch := self._waiting[: min(_BATCH, self._reads_left)]:
            del self._waiting[: len(batch)]
            self._reads_left -= len(batch)
            self._active_run.report_progress(f"Finding the pages ({len(self.pages):,} so far)")
            await together(partial(self._read, path) for path in batch)

    def describe_unread(self) -> list[str]:
        """Returns a sentence for each reason why the site may have pages that were not found."""
        waiting, unread = (
            count(n, "address", "addresses") for n in (len(self._waiting), self._unread)
        )
        return [
            *[f"The crawl reached read_pages, and left {waiting} unread."] * bool(self._waiting),
            *[f"The site's robots.txt, its replies or a limit kept {unread} from being read."]
            * bool(self._unread),
        ]

    def _is_new(self, path: str) -> bool:
        is_new = (key := document_key(self._head.root.to_url(path).href)) not in self._seen
        self._seen.add(key)
        return is_new

    async def _read(self, path: str, *, is_required: bool = False) -> None:
        builds = [self._head, *filter(None, [self._base])]
        answers = [await build.addresses.probe(build.root.to_url(path)) for build in builds]
        sides = [self._follow(*each, path) for each in zip(answers, builds, strict=True)]
        head, base = sides[0], sides[-1] if self._base else None
        is_failing = isinstance(answers[0], ProbedAddress) and answers[0].status >= 500
        if head or base or is_required or (is_failing and not self._base):
            is_on_one_side = bool(self._base) and not (head and base)
            self.pages.append(FoundPage(path, head, base, is_required or is_on_one_side))
        elif was_stopped(answers[0]) or _has_failed(answers[0]):
            self._unread += 1

    def _follow(self, answer: ProbedAddress | Fault, build: Build, path: str) -> PageOutline | None:
        """Queues what the answer leads to, and returns its outline if it is the page at `path`."""
        if isinstance(answer, Fault) or answer.status in GONE_STATUSES or not answer.outline:
            return None
        self.add_links([answer.url, *answer.outline.links], build, path)
        asked = parse(build.root.to_url(path).document)
        is_here = document_key(answer.url) == document_key(asked.href)
        return answer.outline if is_here and answer.outline.is_document else None


def _has_failed(answer: ProbedAddress | Fault) -> bool:
    """Tells whether a page could not be read. A redirect loop counts as a broken link instead."""
    return (
        isinstance(answer, Fault)
        and answer.state == "error"
        and answer.code != "too_many_redirects"
    )
