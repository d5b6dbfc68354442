"""Searches a snapshot: the store finds candidates, and the local models score them.

If the models are off, missing or failing, the search is by keyword, and `fallback` says why.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import anyio
from msgspec.structs import replace

from evident.actors.planner.local_models import messages as models
from evident.actors.planner.local_models.catalogue import (
    PAIRS,
    find_models_dir,
    list_missing,
    name_install_command,
)
from evident.actors.runtime.gather import both
from evident.actors.store import messages as store
from evident.actors.system import Actors
from evident.daemon.settings.schema import Settings
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.questions.judge import SearchResult
from evident.evidence.questions.language import choose_model_pair
from evident.evidence.questions.ranking import SearchQuery, split_passage
from evident.evidence.questions.records import BuyerQuestion, ModelPair
from evident.evidence.snapshot.records import ListedPage, Snapshot

_EMBEDDED_AT_ONCE = 128  # Other runs get their turn between batches.
# Later pages may displace these passages, so the choice is made again after this many.
_EMBEDDED_AHEAD, _SAVED_AHEAD = 192, 16
_FIRST_PAUSE = 0.05  # seconds
_READ_CLOSELY = 10
# The multilingual embedder misses more, so the reranker is given more to choose from.
_CANDIDATES: dict[ModelPair | None, int] = {"english": 24, "multilingual": 36, None: 48}
_BY_KEYWORD = "The questions were searched for by keyword, so none is called answered or not found."


class Meanings(NamedTuple):
    vectors: Mapping[str, bytes] = {}
    models: tuple[str, ...] = ()

    def compare(self, one: str, other: str) -> float:
        """Returns the cosine between two texts' vectors, or 0 if either has none."""
        if not (one in self.vectors and other in self.vectors):
            return 0
        import numpy as np  # It is slow to import, and only a search by meaning needs it.

        ours, theirs = (np.frombuffer(self.vectors[text], np.float16) for text in (one, other))
        return float(ours.astype(np.float32) @ theirs)


class SnapshotSearcher:
    def __init__(
        self,
        actors: Actors,
        settings: Settings,
        site: str,
        report_progress: Callable[[str], None],
        *,
        may_download: bool,
    ) -> None:
        self.fallback = ""
        self._planner, self._store = actors.planner, actors.store
        self._settings, self._site, self._report_progress = settings, site, report_progress
        self._may_download = may_download and not settings.offline

    async def search(
        self, snapshot: Snapshot, questions: Sequence[BuyerQuestion]
    ) -> list[SearchResult]:
        by_pair: dict[ModelPair, list[BuyerQuestion]] = {}
        for question in questions:
            by_pair.setdefault(choose_model_pair(snapshot.language, question.text), []).append(
                question
            )
        self.fallback, results = "", []
        for pair, group in by_pair.items():
            try:
                results += await self._search_by_meaning(snapshot, group, await self._prepare(pair))
            except Problem as problem:
                self.fallback = f"{_BY_KEYWORD} {problem.detail}"
                results += await self._find(snapshot, [SearchQuery(each, None) for each in group])
        return sorted(results, key=lambda result: questions.index(result.query.question))

    async def embed(self, language: str, texts: Sequence[str]) -> Meanings:
        """Embeds the texts. It returns no vectors if the models are off, missing or failing."""
        if not texts:
            return Meanings()
        try:
            choice = await self._prepare(choose_model_pair(language, ""))
            vectors = await self._planner.ask(models.EmbedTexts(choice, tuple(texts)))
        except Problem:
            return Meanings()
        return Meanings(dict(zip(texts, vectors, strict=True)), (PAIRS[choice.pair].embedder.id,))

    async def embed_ahead(self, pair: ModelPair, pages: Sequence[ListedPage]) -> None:
        """Embeds the best passages of a growing list of pages, until it is cancelled.

        It only saves time for the search, which does what is left and reports any failure.
        """
        with suppress(Problem):
            choice, pause = await self._prepare(pair, may_download=False), _FIRST_PAUSE
            await self._planner.ask(models.LoadModels(choice))
            while True:
                texts = (await self._list_unembedded(tuple(pages), choice))[:_EMBEDDED_AHEAD]
                for start in range(0, len(texts), _SAVED_AHEAD):
                    batch = texts[start : start + _SAVED_AHEAD]
                    await self._embed_and_save(models.EmbedTexts(choice, batch, on_one_core=True))
                if not texts:
                    await anyio.sleep(pause := 2 * pause)

    async def _prepare(self, pair: ModelPair, *, may_download: bool = True) -> models.ModelChoice:
        if not self._settings.local_models:
            raise Unavailable("models_off", "The local_models setting is off.")
        folder = find_models_dir(self._settings.local_models_dir)
        choice = models.ModelChoice(pair, str(folder))
        if missing := await anyio.to_thread.run_sync(list_missing, pair, folder):
            if not (may_download and self._may_download):
                cause = f"The {pair} search models are not installed."
                raise Unavailable("models_missing", cause, f"run `{name_install_command(pair)}`.")
            size = sum(model.megabytes for model in missing)
            self._report_progress(f"Downloading the {pair} search models, once ({size} MB)")
            await self._planner.ask(models.InstallModels(choice))
        return choice

    async def _search_by_meaning(
        self, snapshot: Snapshot, questions: Sequence[BuyerQuestion], choice: models.ModelChoice
    ) -> list[SearchResult]:
        embedder = PAIRS[choice.pair].embedder.id
        queries = [SearchQuery(question, choice.pair) for question in questions]
        _, vectors = await both(
            partial(self._embed_passages, snapshot, choice),
            partial(self._planner.ask, models.EmbedTexts(choice, tuple(q.text for q in queries))),
        )
        self._report_progress("Searching the site for answers")
        found = await self._find(snapshot, queries, embedder, vectors)
        return [await self._score(result, choice) for result in found]

    async def _embed_passages(self, snapshot: Snapshot, choice: models.ModelChoice) -> None:
        texts = await self._list_unembedded(snapshot.pages, choice)
        for start in range(0, len(texts), _EMBEDDED_AT_ONCE):
            if start % (4 * _EMBEDDED_AT_ONCE) == 0:
                self._report_progress(f"Indexing the site ({start:,} of {len(texts):,} passages)")
            batch = texts[start : start + _EMBEDDED_AT_ONCE]
            await self._embed_and_save(models.EmbedTexts(choice, batch))

    async def _list_unembedded(
        self, pages: tuple[ListedPage, ...], choice: models.ModelChoice
    ) -> tuple[str, ...]:
        model = PAIRS[choice.pair].embedder.id
        return await self._store.ask(store.ListUnembedded(self._site, pages, model))

    async def _embed_and_save(self, request: models.EmbedTexts) -> None:
        by_text = dict(zip(request.texts, await self._planner.ask(request), strict=True))
        model = PAIRS[request.models.pair].embedder.id
        await self._store.ask(store.SaveEmbeddings(self._site, model, by_text))

    async def _find(
        self,
        snapshot: Snapshot,
        queries: Sequence[SearchQuery],
        model: str = "",
        vectors: Sequence[bytes] = (),
    ) -> list[SearchResult]:
        asked = tuple(
            store.IndexQuery(query.question, _CANDIDATES[query.pair], *vectors[number : number + 1])
            for number, query in enumerate(queries)
        )
        hits = await self._store.ask(store.SearchIndex(self._site, snapshot.pages, model, asked))
        return [
            SearchResult(query, each.candidates, each.frequencies, each.passages)
            for query, each in zip(queries, hits, strict=True)
        ]

    async def _score(self, result: SearchResult, choice: models.ModelChoice) -> SearchResult:
        """Reranks every candidate, and then reads the best of them more closely."""
        question, candidates = result.query.text, result.candidates
        compare = partial(models.CompareTexts, choice, question)
        texts = tuple(candidate.passage.in_context for candidate in candidates)
        unembedded = tuple(c.passage.in_context for c in candidates if not c.similarity)
        logits, cosines = await self._run_models(
            models.RerankTexts(choice, question, texts), compare(unembedded)
        )
        reranked = [
            replace(candidate, logit=logit, similarity=cosines.get(text, candidate.similarity))
            for candidate, text, logit in zip(candidates, texts, logits, strict=True)
        ]
        ranked = result._replace(candidates=reranked).rank()
        best, rest = ranked[:_READ_CLOSELY], ranked[_READ_CLOSELY:]
        sentences = tuple(sentence for c in best for sentence in split_passage(c.passage))
        alone = tuple(replace(c.passage, headings=()).in_context for c in best)
        logits, cosines = await self._run_models(
            models.RerankTexts(choice, result.query.question.text, alone, closely=True),
            compare(sentences),
        )
        closest = [max(cosines[each] for each in split_passage(c.passage)) for c in best]
        # The rest get the lowest of these scores, so they stay behind and remain comparable.
        read = [
            replace(candidate, close_logit=logit, closest_sentence=cosine)
            for candidate, logit, cosine in zip(
                ranked,
                [*logits, *(min(logits) for _ in rest)],
                [*closest, *(min(closest) for _ in rest)],
                strict=True,
            )
        ]
        ids = tuple(dict.fromkeys(model.id for model in PAIRS[choice.pair]))
        return result._replace(candidates=read, models=ids)

    async def _run_models(
        self, rerank: models.RerankTexts, compare: models.CompareTexts
    ) -> tuple[Sequence[float], Mapping[str, float]]:
        """Sends both at once, so that no core waits for the last text of the first."""
        return await both(partial(self._planner.ask, rerank), partial(self._planner.ask, compare))
