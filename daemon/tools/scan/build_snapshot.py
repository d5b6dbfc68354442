"""Makes a scan's snapshot from the sources that it has read and the pages that it has rendered."""

from collections.abc import Sequence

import anyio

from evident.actors.store.messages import LoadDocuments, PageToSave, SavePages
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.tools.scan.crawl import Crawler
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import document_key, web_url
from evident.evidence.questions.language import detect_site_language
from evident.evidence.questions.standard import SiteProfile
from evident.evidence.run import now
from evident.evidence.snapshot.page_kinds import SIDE_PAGES
from evident.evidence.snapshot.records import Coverage, ListedPage, PageContent, Snapshot
from evident.evidence.snapshot.rendered import RenderedText, join_source_text

_PROFILED_PAGES = 30
_PROFILED_TEXT = 8000  # characters of each


class SnapshotBuilder:
    """A scan builds its snapshot many times, so this keeps what it has made of earlier steps."""

    def __init__(self, active_run: ActiveRun, crawler: Crawler) -> None:
        self._run, self._crawler = active_run, crawler
        self._rendered = RenderedText()
        self._contents: dict[str, PageContent] = {}  # by document
        self._source_texts: dict[str, str] = {}  # by document
        self._pages: tuple[ListedPage, ...] = ()
        self._listed_at: tuple[int, int] | None = None  # the steps and the requests until then

    async def build(self) -> Snapshot:
        run, crawler = self._run, self._crawler
        if self._listed_at != (progress := (len(run.steps), len(crawler.scouted))):
            await anyio.to_thread.run_sync(crawler.note_new_steps)
            rendered = await self._save_rendered_text()
            self._pages = await anyio.to_thread.run_sync(crawler.log.list_pages, rendered)
            self._listed_at = progress
        entry = run.steps[0]
        return Snapshot(
            entry=run.plan.url,
            run_id=run.plan.run_id,
            read_at=now(),
            language=detect_entry_language(entry),
            pages=self._pages,
            coverage=self.measure_coverage(),
        )

    def measure_coverage(self) -> Coverage:
        crawler, rendered = self._crawler, [s.url for s in self._run.steps if not s.fault]
        return crawler.log.measure_coverage(rendered, crawler.queue.repeats, crawler.stopped_by)

    async def load_contents(self, documents: Sequence[str]) -> list[PageContent]:
        """Returns what these documents say. Each is loaded from the store once."""
        new = tuple(set(documents) - self._contents.keys())
        loaded = await self._run.actors.store.ask(LoadDocuments(self._crawler.site, new))
        self._contents.update(zip(new, loaded, strict=True))
        return [self._contents[document] for document in documents]

    async def profile_site(self) -> SiteProfile:
        """Collects the text from which the kind of business is told."""
        own = [p.document for p in (await self.build()).pages if p.kind not in SIDE_PAGES]
        contents, entry = await self.load_contents(own[:_PROFILED_PAGES]), self._run.steps[0]
        labels = [
            entry.title,
            *(element.text for element in entry.elements if element.level),
            *(link.text for link in entry.links),
            *(control.text for control in entry.controls),
            *(control.text for control in entry.barred_controls),
        ]
        texts = (" ".join(p.in_context for p in c.passages)[:_PROFILED_TEXT] for c in contents)
        return SiteProfile("\n".join(labels), "\n".join(texts))

    async def _save_rendered_text(self) -> dict[str, str]:
        """Indexes the passages that only the browser showed, and returns each page's document."""
        run, sources = self._run, await self._load_source_texts()
        added = await anyio.to_thread.run_sync(self._rendered.list_added, run.steps, sources)
        pages = tuple(PageToSave(url, PageContent(passages=added[url])) for url in added)
        request = SavePages(self._crawler.site, run.plan.setup.locale, pages)
        return dict(zip(added, await run.actors.store.ask(request), strict=True))

    async def _load_source_texts(self) -> dict[str, str]:
        """Returns the text of the source of each page and frame that was rendered."""
        urls = {url for s in self._run.steps for url in (s.url, *(e.frame for e in s.elements))}
        documents = {
            document_key(url): document
            for url in filter(web_url, urls)
            if (document := self._crawler.log.get_document(url))
        }
        new = tuple(set(documents.values()) - self._source_texts.keys())
        for document, content in zip(new, await self.load_contents(new), strict=True):
            self._source_texts[document] = await anyio.to_thread.run_sync(join_source_text, content)
        return {key: self._source_texts[document] for key, document in documents.items()}


def detect_entry_language(entry: Step) -> str:
    return detect_site_language(entry.text[:20_000], entry.head.language)
