"""A scan's work on buyers' questions: it searches the snapshot, and renders what it finds."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import anyio

from evident.actors.runtime.actor import retry_after_crash
from evident.actors.store.messages import SaveSnapshot
from evident.daemon.tools.questions.search import SnapshotSearcher
from evident.daemon.tools.questions.standard_questions import load_standard_questions
from evident.daemon.tools.scan.build_snapshot import detect_entry_language
from evident.daemon.tools.scan.facts import ScanFacts
from evident.daemon.tools.scan.navigator import Navigator
from evident.daemon.tools.scan.render_passages import look_for_passages, render_passages
from evident.evidence.errors import EVIDENT, Problem
from evident.evidence.questions.judge import SearchResult, count_rendered_passages, judge_questions
from evident.evidence.questions.language import choose_model_pair
from evident.evidence.questions.outcomes import build_outcomes, list_shown_candidates
from evident.evidence.questions.records import (
    SHOWN_PASSAGES,
    AnswerVerdict,
    BuyerQuestion,
    Candidate,
    QuestionOutcome,
    SearchedQuestion,
    SiteSearch,
)
from evident.evidence.questions.standard import choose_standard_questions
from evident.evidence.report.summary import page_count
from evident.evidence.snapshot.records import Snapshot

_ROUNDS = 2  # Rendering shows new text, such as an annual price, which may then rank first.
_SMALL_SITE = 16  # pages
_POLL_SECONDS = 0.1
_NOT_SEARCHED = "The scan stopped before this question was searched for."


class ScanQuestions:
    def __init__(
        self,
        navigator: Navigator,
        searcher: SnapshotSearcher,
        facts: ScanFacts,
        *,
        given: Sequence[BuyerQuestion],
        asks_standard: bool = False,
        repeated: SiteSearch | None = None,
    ) -> None:
        self._navigator, self._facts, self._asks_standard = navigator, facts, asks_standard
        self._run, self._repeated = navigator.active_run, repeated
        self._crawler = navigator.crawler
        self._searcher = searcher
        self._questions = list(given)
        self._business = ""
        self._snapshot: Snapshot | None = None
        self._results: list[SearchResult] = []

    async def embed_during_crawl(self) -> None:
        """Prepares the search while the site is being read. It runs until it is cancelled."""
        if not (self._questions or self._asks_standard):
            return
        # A small site may get no standard questions, and gains little from starting early.
        while not self._questions and len(self._crawler.new_pages) < _SMALL_SITE:
            await anyio.sleep(_POLL_SECONDS)
        first = next((question.text for question in self._questions), "")
        pair = choose_model_pair(detect_entry_language(self._run.steps[0]), first)
        await self._searcher.embed_ahead(pair, self._crawler.new_pages)

    async def steer_navigation(self) -> None:
        """Puts first the pages that hold the best passages for the questions that were given."""
        if self._questions:
            wanted = _list_wanted(await self._search())
            self._navigator.frontier.put_first([c for c in wanted if not c.passage.pdf_page])
            look_for_passages(self._navigator, wanted)

    async def add_standard_questions(self) -> None:
        if self._asks_standard:
            self._business, standard = await self._choose_standard_questions()
            given = {question.text for question in self._questions}
            self._questions += [question for question in standard if question.text not in given]

    async def render_evidence(self) -> None:
        for _ in range(_ROUNDS):
            await render_passages(self._navigator, await self.list_wanted())

    async def list_wanted(self) -> list[Candidate]:
        return _list_wanted(await self._search()) if self._questions else []

    async def list_outcomes(self) -> tuple[QuestionOutcome, ...]:
        return build_outcomes(await self._judge(with_steps=True), self._run.steps)

    def list_chosen(self, verdicts: Sequence[AnswerVerdict]) -> list[Candidate]:
        """Returns the passages that the model chose, which may not be among the best."""
        search = self._run.stored.search
        searched = {each.question.text: each for each in (search.questions if search else ())}
        return [
            candidate
            for verdict in verdicts
            for candidate in list_shown_candidates(searched[verdict.question], verdict)[:2]
            if verdict.candidates
        ]

    async def search_for(self, texts: Sequence[str]) -> tuple[SearchedQuestion, ...]:
        """Searches the snapshot for something other than the run's questions."""
        if not (self._snapshot and texts):
            return ()
        results = await self._searcher.search(self._snapshot, [BuyerQuestion(t) for t in texts])
        return judge_questions(results, self._snapshot, ())

    async def store(self) -> None:
        """Stores what was found with the run."""
        if not page_count(self._run.stored):
            return
        with suppress(Problem):  # The run's own record matters more.
            self._snapshot = await retry_after_crash(self._navigator.snapshots.build)
        judged = await self._judge(with_steps=True)
        unsearched = (
            SearchedQuestion(question, "possible", note=_NOT_SEARCHED)
            for question in self._questions[len(judged) :]
        )
        await self._run.put(
            SiteSearch(
                self._navigator.snapshots.measure_coverage(),
                (*judged, *unsearched),
                self._business,
                tuple(self._crawler.log.cut_short),
                self._searcher.fallback.replace(EVIDENT, self._run.command),
            )
        )

    async def save_snapshot(self, *, is_interrupted: bool) -> None:
        """Stores the snapshot for `ask` and for later runs."""
        if self._snapshot:
            request = SaveSnapshot(self._crawler.site, self._snapshot, is_interrupted)
            with suppress(Problem):  # The run's own record matters more.
                await retry_after_crash(partial(self._run.actors.store.ask, request))

    async def _choose_standard_questions(self) -> tuple[str, Sequence[BuyerQuestion]]:
        """Chooses the questions. A repeated scan keeps them, as a small edit could change them."""
        if earlier := self._repeated:
            return earlier.business, [q.question for q in earlier.questions if q.question.name]
        profile = await self._navigator.snapshots.profile_site()
        language = detect_entry_language(self._run.steps[0])
        return await anyio.to_thread.run_sync(
            choose_standard_questions, profile, *load_standard_questions(language)
        )

    async def _search(self) -> tuple[SearchedQuestion, ...]:
        """Searches again if there are new pages or questions, with the run's clock stopped."""
        with self._run.clock.stopped():
            earlier, snapshot = self._snapshot, await self._navigator.snapshots.build()
            is_same = earlier and earlier.pages == snapshot.pages
            if not (is_same and len(self._results) == len(self._questions)):
                self._results = await self._searcher.search(snapshot, self._questions)
            self._snapshot = snapshot
            return await self._judge(with_steps=False)

    async def _judge(self, *, with_steps: bool) -> tuple[SearchedQuestion, ...]:
        if not self._snapshot:
            return ()
        steps = self._run.steps if with_steps else ()
        return await anyio.to_thread.run_sync(
            judge_questions, self._results, self._snapshot, steps, self._facts.contradictions
        )


def _list_wanted(questions: Sequence[SearchedQuestion]) -> list[Candidate]:
    """Returns every question's best passage first, and then their others."""

    def count_wanted(searched: SearchedQuestion) -> int:
        if searched.status == "not_found":
            return 1
        least = 2 if searched.status == "conflicting" else 1
        return max(least, count_rendered_passages(searched.question))

    by_need = sorted(questions, key=lambda searched: searched.status == "not_found")
    return [
        candidate
        for rank in range(SHOWN_PASSAGES)
        for searched in by_need
        for candidate in searched.candidates[: count_wanted(searched)][rank : rank + 1]
    ]
