"""Prepares a newly loaded page for reading, and keeps what was learned while doing so."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import anyio

from evident.actors import parse_html
from evident.actors.browser.capture.screenshots import Screenshotter
from evident.actors.browser.dismiss_overlays import Overlays
from evident.actors.browser.interceptor import SharedResources
from evident.actors.browser.settle_page import scroll_through_page
from evident.actors.browser.tab import Tab
from evident.evidence.capture.html_source import ServedText
from evident.evidence.capture.step import Element
from evident.evidence.capture.urls import page_key, web_url
from evident.evidence.errors import Problem, Refusal
from evident.evidence.wrong_page.records import PageFeatures, PageVerdict, RenderedPage
from evident.evidence.wrong_page.verdict import judge_page
from evident.sandbox.response import Response
from evident.sandbox.urls import without_secrets


@dataclass
class Document:
    """The page that a tab shows."""

    tab: Tab
    response: Response
    overlays: Overlays = field(default_factory=Overlays)
    source: ServedText | None = None
    is_endless: bool = False
    is_cut_short: bool = False
    waited: float = 0  # The seconds by which the page's clock has been advanced.

    def __post_init__(self) -> None:
        self._identity = self.tab.documents, page_key(self.tab.url)

    def is_shown_in(self, tab: Tab) -> bool:
        """Tests whether the tab still shows this page. A client-side route is another page."""
        return tab is self.tab and self._identity == (tab.documents, page_key(tab.url))

    async def prepare(
        self,
        screenshotter: Screenshotter,
        resources: SharedResources,
        notes: list[str],
        *,
        is_for_gate: bool,
    ) -> None:
        """Hides overlays and scrolls through the page. For the gate, overlays stay visible."""
        tab = self.tab
        await self.overlays.clear(tab, screenshotter, notes, may_hide=not is_for_gate)
        self.is_endless = not await scroll_through_page(tab)
        if self.is_endless:
            notes.append("The page keeps growing as it is scrolled, so only its start was read.")
        if not is_for_gate:
            # Scrolling makes some overlays appear.
            await self.overlays.clear(tab, screenshotter, notes, may_hide=True)
            self.source = await self._served_text(resources)
        with suppress(Refusal):  # The source may be too large to parse.
            self.is_cut_short = await parse_html.is_cut_short(self.response)

    def judge(
        self, requested_url: str, title: str, elements: Sequence[Element], signs: PageFeatures
    ) -> PageVerdict:
        url, status = without_secrets(self.tab.url), self.response.status
        return judge_page(
            RenderedPage(requested_url, url, status, title, elements, signs),
            self.tab.interceptor.load._replace(is_cut_short=self.is_cut_short),
            self.overlays.blocker,
        )

    async def _served_text(self, resources: SharedResources) -> ServedText | None:
        """Returns the text that a crawler gets here. For a client-side route, it is fetched now."""
        response: Response | None = self.response
        url = web_url(self.tab.url)
        if url and page_key(url.document) != page_key(self.response.url.document):
            response = None
            with suppress(Problem):
                if not self.tab.interceptor.is_cut_off:
                    response = await resources.transport.fetch(
                        url,
                        "page",
                        kind="source",
                        headers={"user-agent": resources.user_agent, "accept": "text/html"},
                        max_bytes=resources.max_bytes,
                    )
        if not (response and response.status == 200 and response.is_html):
            return None
        with suppress(Refusal):
            _, lines = await parse_html.extract_text(response)
            return await anyio.to_thread.run_sync(ServedText, lines)
        return None
