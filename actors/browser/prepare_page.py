"""Prepares a newly loaded page for reading, and keeps what was learned while doing so."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import anyio

from evident.actors import parse_documents
from evident.actors.browser.capture.screenshots import Screenshotter
from evident.actors.browser.dismiss_overlays import Overlays
from evident.actors.browser.interact.controls import learn_listbox_options
from evident.actors.browser.interact.first_input import give_first_input
from evident.actors.browser.network.shared import SharedResources
from evident.actors.browser.reveal_page import scroll_through_page, wait_until_revealed
from evident.actors.browser.settle_page import settle
from evident.actors.browser.tab import Tab
from evident.evidence.capture.html_source import ServedText
from evident.evidence.capture.step import Element, Link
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
    is_concealed: bool = False  # Most of its text is laid out but never drawn.
    is_unready: bool = False  # It was blank, covered or loading when it was last judged.
    scripted_links: list[Link] = field(default_factory=list)  # The controls that open a page.
    waited: float = 0  # The seconds by which the page's clock has been advanced.

    def __post_init__(self) -> None:
        self._identity = self.tab.main.documents, page_key(self.tab.url)

    def is_shown_in(self, tab: Tab) -> bool:
        """Tests whether the tab still shows this page. A client-side route is another page."""
        return tab is self.tab and self._identity == (tab.main.documents, page_key(tab.url))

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
        if tab.mode == "data":
            await self._give_first_input(is_for_gate=is_for_gate)
        await self.overlays.clear(tab, screenshotter, notes, may_hide=not is_for_gate)
        self.is_endless = not await scroll_through_page(tab)
        if self.is_endless:
            notes.append("The page keeps growing as it is scrolled, so only its start was read.")
        await self._reveal(notes)
        if not is_for_gate:
            # Scrolling makes some overlays appear.
            await self.overlays.clear(tab, screenshotter, notes, may_hide=True)
            self.source = await self._served_text(resources)
            if tab.mode == "data" and not self.overlays.blocker:
                await learn_listbox_options(tab)
        with suppress(Refusal):  # The source may be too large to parse.
            self.is_cut_short = await parse_documents.is_cut_short(self.response)

    def judge(
        self, requested_url: str, title: str, elements: Sequence[Element], signs: PageFeatures
    ) -> PageVerdict:
        url, status = without_secrets(self.tab.url), self.response.status
        load = self.tab.interceptor.load.failures
        verdict = judge_page(
            RenderedPage(requested_url, url, status, title, elements, signs),
            load._replace(is_cut_short=self.is_cut_short, is_concealed=self.is_concealed),
            self.overlays.blocker,
        )
        self.is_unready = verdict.is_unready
        return verdict

    async def _give_first_input(self, *, is_for_gate: bool) -> None:
        """Gives the page its first input. The gate needs to know whether that started anything."""
        tab = self.tab
        before = await tab.ask("measureContent", int) if is_for_gate else 0
        if await give_first_input(tab):
            await settle(tab)
            if is_for_gate and before != await tab.ask("measureContent", int):
                tab.interceptor.load.newly_loaded.add("first_input")

    async def _reveal(self, notes: list[str]) -> None:
        self.is_concealed = not await wait_until_revealed(self.tab)
        if self.is_concealed:
            notes.append(
                "Most of the page's text stays invisible, so its pictures are mostly blank."
            )
            if (load := self.tab.interceptor.load).has_refused_tag:
                load.suspect_refused_scripts()

    async def _served_text(self, resources: SharedResources) -> ServedText | None:
        """Returns the text that a crawler gets here. For a client-side route, it is fetched now."""
        response: Response | None = self.response
        url = web_url(self.tab.url)
        if url and page_key(url.document) != page_key(self.response.url.document):
            response = None
            with suppress(Problem):
                if not self.tab.interceptor.transfers.is_cut_off:
                    response = await resources.transport.fetch(
                        url,
                        "page",
                        kind="source",
                        headers={"user-agent": resources.policy.user_agent, "accept": "text/html"},
                        max_bytes=resources.max_bytes,
                    )
        if not (response and response.status == 200 and response.is_html):
            return None
        with suppress(Refusal):
            _, lines = await parse_documents.extract_text(response)
            return await anyio.to_thread.run_sync(ServedText, lines)
        return None
