"""A scan's audit of the whole site: it makes the fact sheet, and renders what is disputed."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import anyio
from msgspec.structs import replace

from evident.daemon.tools.questions.search import SnapshotSearcher
from evident.daemon.tools.scan.navigator import Navigator
from evident.daemon.tools.scan.render_passages import (
    render_briefly,
    render_pages,
    render_passages,
    try_other_billing,
)
from evident.evidence.capture.urls import page_key
from evident.evidence.errors import Problem
from evident.evidence.facts.audit import SiteStatements
from evident.evidence.facts.records import Contradiction, FactSheet, SourceFlaw
from evident.evidence.facts.sentences import KnownSentences, read_values_ahead
from evident.evidence.facts.sheet import check_remembered, list_facts, list_unnamed_prices
from evident.evidence.questions.records import Candidate
from evident.evidence.report.summary import page_count
from evident.evidence.rules.source_flaws import choose_pages_to_render, find_source_flaws
from evident.evidence.snapshot.records import PageWithContent, Snapshot

_MOST_PAGES = 2000
_ROUNDS = 2  # Rendering shows new text, such as an annual price, which may disagree too.
_MOST_FOR_RULES = 8  # pages


class ScanFacts:
    def __init__(self, navigator: Navigator, searcher: SnapshotSearcher) -> None:
        self._navigator, self._searcher, self._run = navigator, searcher, navigator.active_run
        self.pages: list[PageWithContent] = []
        self._snapshot: Snapshot | None = None
        self.stated: SiteStatements | None = None
        self._sentences: KnownSentences = {}
        self._sheet = FactSheet()
        self._full_sheet: FactSheet | None = None  # It is kept until the site has new text.
        self._flaws: list[SourceFlaw] = []

    @property
    def contradictions(self) -> tuple[Contradiction, ...]:
        return self._sheet.contradictions

    async def read_ahead(self, snapshot: Snapshot) -> None:
        """Reads the values on these pages, so that the audit has less to do."""
        with suppress(Problem):  # The audit loads them again, and reports a failure.
            pages = await self._load_pages(snapshot)
            await anyio.to_thread.run_sync(
                read_values_ahead, pages, snapshot.language, self._sentences
            )

    async def audit(self) -> tuple[Contradiction, ...]:
        """Reads the site's statements again if it has new text, with the run's clock stopped."""
        with self._run.clock.stopped():
            snapshot = await self._navigator.snapshots.build()
            if not (self._snapshot and self._snapshot.pages == snapshot.pages):
                await self._compare_statements(snapshot)
                self._snapshot = snapshot
        return self.contradictions

    async def show_other_billing(self) -> None:
        await self.audit()
        assert self.stated
        for url in self.stated.list_billing_pages()[:1]:
            await try_other_billing(self._navigator, url)

    async def render_evidence(self) -> None:
        await self.show_other_billing()
        for _ in range(_ROUNDS):
            await self.render_sides(await self.audit())

    async def render_sides(self, contradictions: Sequence[Contradiction]) -> None:
        sides = [side for contradiction in contradictions for side in contradiction.sides]
        await render_passages(self._navigator, list_wanted_sides(contradictions), is_brief=True)
        declared = [side.page.url for side in sides if side.source != "page"]
        await render_pages(self._navigator, declared, "It declares a disputed fact")

    async def render_flawed_pages(self) -> None:
        """Renders the pages whose sources break a rule."""
        survey = self._navigator.build_survey([page.url for page, _ in self.pages])
        with self._run.clock.stopped():
            self._flaws, quotes = await anyio.to_thread.run_sync(
                find_source_flaws, self._run.steps, self.pages, survey
            )
        flawed = list(choose_pages_to_render(self._flaws, self._run.steps))[:_MOST_FOR_RULES]
        for url in flawed:
            cited = quotes.get(page_key(url), [])
            await render_briefly(self._navigator, url, cited, "Its source breaks a rule")

    async def build_sheet(self) -> FactSheet:
        await self.audit()
        return await self._list_facts()

    async def store(self) -> None:
        if not page_count(self._run.stored):
            return
        with suppress(Problem):  # The run's own record matters more.
            await self.audit()
        if not (stated := self.stated):
            return
        checked = {
            fact.key: check_remembered(stated, f"{fact.key.replace('_', ' ')}: {fact.value}")
            for fact in self._run.memory.of_kind("fact")
        }
        await self._run.put(
            replace(
                await self._list_facts(),
                flaws=tuple(self._flaws),
                agreeing={
                    key: tuple(s.to_stated() for s in same) for key, (same, _) in checked.items()
                },
                differing={
                    key: tuple(s.to_stated() for s in other) for key, (_, other) in checked.items()
                },
            )
        )

    async def _list_facts(self) -> FactSheet:
        assert self.stated
        if self._full_sheet:
            return self._full_sheet
        facts = await anyio.to_thread.run_sync(
            list_facts, self.stated, self.pages, self.contradictions
        )
        # What the browser added to a page is listed after its source.
        documents = {page_key(page.url): page.document for page, _ in reversed(self.pages)}
        unnamed = await anyio.to_thread.run_sync(list_unnamed_prices, self.stated)
        self._full_sheet = replace(
            self._sheet, facts=facts, unnamed_prices=unnamed, documents=documents
        )
        return self._full_sheet

    async def _load_pages(self, snapshot: Snapshot) -> list[PageWithContent]:
        listed = snapshot.pages[:_MOST_PAGES]
        contents = await self._navigator.snapshots.load_contents([p.document for p in listed])
        return list(map(PageWithContent, listed, contents))

    async def _compare_statements(self, snapshot: Snapshot) -> None:
        self.pages, self._full_sheet = await self._load_pages(snapshot), None
        stated = await anyio.to_thread.run_sync(
            SiteStatements, self.pages, snapshot.language, self._sentences
        )
        texts = await anyio.to_thread.run_sync(stated.list_texts_to_embed)
        meanings = await self._searcher.embed(snapshot.language, texts)
        found = await anyio.to_thread.run_sync(
            stated.find_contradictions, meanings.compare, datetime.now(UTC).date()
        )
        self.stated, self._full_sheet = stated, None
        self._sheet = FactSheet(contradictions=tuple(found), models=meanings.models)


def list_wanted_sides(contradictions: Sequence[Contradiction]) -> list[Candidate]:
    sides = (side for contradiction in contradictions for side in contradiction.sides)
    return [Candidate(side.page, side.passage) for side in sides if side.source == "page"]
