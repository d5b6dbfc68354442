"""The stages of a scan's AI answers: ask, read sources, check claims, follow links, compare.

They run while the scan browses. A failure here is recorded in the answers and never fails the scan.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import anyio
from msgspec.structs import replace

from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.clock import Clock
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.runs.run_task import internal_error
from evident.daemon.settings.schema import Settings
from evident.daemon.tools.answers import ask, check_claims
from evident.daemon.tools.answers.ask_as_buyer import choose_search
from evident.daemon.tools.answers.compare import compare_with_competitors, compare_with_site
from evident.daemon.tools.answers.read_sources import SourceReader
from evident.evidence.answers.claims import bind_claims
from evident.evidence.answers.mentions import choose_competitors, rank_competitors
from evident.evidence.answers.questions import build_questions
from evident.evidence.answers.records import (
    AiAnswers,
    Answer,
    Competitor,
    FollowUp,
    QuestionSet,
    Stage,
)
from evident.evidence.answers.sources import batch_answers, compute_source_limit, interleave
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import parse, site_of
from evident.evidence.errors import Problem, first_problem
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import count
from evident.sandbox.addresses import is_loopback

SECONDS = 360
_CONTRASTS = 2
_UNFINISHED = "The run ended before these checks did."


def _public_host(entry: Step) -> str:
    host = parse(entry.url).host
    return "" if is_loopback(host) else host.removeprefix("www.")


async def store_unasked_questions(active_run: ActiveRun, earlier: QuestionSet | None) -> None:
    """Stores the questions of a scan that has no model, for the calling agent to ask."""
    entry = active_run.steps[0]
    questions = earlier or build_questions(entry, _public_host(entry), active_run.plan.objective)
    await active_run.put(AiAnswers(brief=questions), stage="questions")


class AnswerPipeline:
    """Runs the stages for one scan, and stores the results after each stage."""

    def __init__(
        self,
        active_run: ActiveRun,
        session: ModelSession,
        reader: SourceReader,
        settings: Settings,
    ) -> None:
        self.browsing_ended = anyio.Event()
        self._active_run = active_run
        self._session = session
        self._reader = reader
        self._settings = settings
        self._clock = Clock(SECONDS)
        self._questions: QuestionSet | None = None
        self._answers: list[Answer] = []
        self._follow_ups: list[FollowUp] = []
        self._competitors: list[Competitor] = []
        self._suggested: list[Competitor] = []
        self._has_suggestions = anyio.Event()
        self._drops: list[Drop] = []
        self._failures: list[str] = []
        active_run.model_waiter.clocks.append(self._clock)

    async def run(self, earlier: QuestionSet | None) -> None:
        """Runs every stage. `earlier` is the previous scan's questions, if they can be reused.

        The comparisons need the site's pages, so they wait until the scan has finished browsing.
        That wait does not count against this pipeline's time limit.
        """
        is_finished = False
        try:
            with self._clock.running() as first:
                self._questions = questions = earlier or await self._write_questions()
                await self._collect_answers(questions)
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(self._visit_competitors, questions)
                    await self._check_claims()
            await self.browsing_ended.wait()
            self._count_mentions()
            with self._clock.running() as second:
                if not first.cancelled_caught:
                    await self._compare(questions)
            if first.cancelled_caught or second.cancelled_caught:
                self._failures.append(f"The {SECONDS} s allowed for AI answers ran out.")
            is_finished = True
        except Exception as error:
            self._failures.append((first_problem(error) or internal_error(error)).detail)
        finally:
            self._has_suggestions.set()
            with anyio.CancelScope(shield=True), suppress(Problem):
                await self._finish(is_finished)

    async def wait_for_suggestions(self) -> list[Competitor]:
        """Returns the competitors to compare, once the answers are in or have failed."""
        await self._has_suggestions.wait()
        return self._suggested

    async def _write_questions(self) -> QuestionSet:
        entry, plan = self._active_run.steps[0], self._active_run.plan
        host = _public_host(entry)
        with self._recording_failure("The questions are in Evident's own words."):
            return await ask.ask_for_questions(
                self._session, entry, host, plan.objective, plan.audience
            )
        return build_questions(entry, host, plan.objective)

    async def _collect_answers(self, questions: QuestionSet) -> None:
        await self._save("questions")
        self._answers = ask.plan_answers(questions, self._session, self._settings)
        self._active_run.report_progress(
            f"Asking for {count(len(self._answers), 'independent answer')}"
        )

        async def answer(number: int) -> None:
            session, settings, blank = self._session, self._settings, self._answers[number]
            if choose_search(settings, session.route.kind) == "off":
                self._answers[number] = await ask.ask_for_answer(session, number, blank)
            else:
                self._answers[number] = await ask.search_for_answer(
                    session, settings, number, blank
                )

        async with anyio.create_task_group() as asks:
            for number in range(len(self._answers)):
                asks.start_soon(answer, number)
        await self._save("answers")

    async def _check_claims(self) -> None:
        self._answers = await self._reader.read_sources(
            self._answers, compute_source_limit(len(self._answers))
        )
        await self._save("sources")
        wanted: dict[int, list[FollowUp]] = {}

        async def check(number: int, answer: Answer) -> None:
            with self._recording_failure("Some claims were not checked."):
                own = self._reader.list_own_sources(answer)
                self._answers[number], wanted[number] = await check_claims.check_answer(
                    self._session, number, answer, own, self._drops
                )

        async with anyio.create_task_group() as checks:
            for number, answer in enumerate(self._answers):
                if answer.text:
                    checks.start_soon(check, number, answer)
        await self._save("claims")
        await self._follow_links([wanted[number] for number in sorted(wanted)])
        await self._save("followups")

    async def _follow_links(self, wanted: list[list[FollowUp]]) -> None:
        self._follow_ups = await self._reader.follow(interleave(wanted))
        for follow in self._follow_ups:
            answer = self._answers[follow.answer]
            if follow.source is not None and follow.source not in self._reader.list_own_sources(
                answer
            ):
                followed = (*answer.followed, follow.source)
                self._answers[follow.answer] = replace(answer, followed=followed)

    async def _visit_competitors(self, questions: QuestionSet) -> None:
        site = site_of(parse(self._active_run.steps[0].url))
        choices = self._active_run.memory.of_kind("competitor")
        self._suggested = choose_competitors(
            rank_competitors(questions, site, self._answers),
            [choice.competitor for choice in choices if not choice.excludes],
            [choice.competitor for choice in choices if choice.excludes],
        )
        self._has_suggestions.set()
        self._competitors = await self._reader.visit(self._suggested)

    async def _compare(self, questions: QuestionSet) -> None:
        """Runs all the comparisons at once, while the slower review call is in progress."""
        steps, window = tuple(self._active_run.steps), self._session.prompter.window

        async def recheck(batch: dict[int, Answer]) -> None:
            with self._recording_failure(
                "Some claims were not checked against the links that were followed."
            ):
                done = await check_claims.recheck_answers(
                    self._session, batch, self._reader.list_own_sources, self._drops
                )
                for n, spans in done.items():
                    self._answers[n] = replace(self._answers[n], spans=spans)

        async def compare(batch: dict[int, Answer]) -> None:
            with self._recording_failure("Some answers were not compared with the site."):
                done = await compare_with_site(self._session, questions, batch, steps, self._drops)
                for n, answer in done.items():
                    self._answers[n] = replace(answer, spans=self._answers[n].spans)

        async def contrast() -> None:
            with self._recording_failure("The competitors were not compared."):
                self._competitors[:] = await compare_with_competitors(
                    self._session,
                    "competitors",
                    questions,
                    self._competitors,
                    steps,
                    _CONTRASTS,
                    self._drops,
                )

        async with anyio.create_task_group() as comparisons:
            if any(competitor.page for competitor in self._competitors):
                comparisons.start_soon(contrast)
            for batch in batch_answers(
                self._answers, window // 6, lambda answer: bool(answer.text)
            ):
                comparisons.start_soon(compare, batch)
            for batch in batch_answers(self._answers, window // 8, self._has_new_sources):
                comparisons.start_soon(recheck, batch)
        await self._save("claims-followup")

    def _has_new_sources(self, answer: Answer) -> bool:
        return any(self._reader.sources[number].state == "read" for number in answer.followed)

    def _count_mentions(self) -> None:
        if self._questions:
            self._answers = ask.mark_mentions(
                self._questions, self._answers, self._active_run.steps
            )

    async def _finish(self, is_finished: bool) -> None:
        self._answers = [
            answer
            if answer.spans
            else replace(answer, spans=bind_claims("", answer.text, (), {}, []))
            for answer in self._answers
        ]
        await self._save("end", " ".join(self._describe_gaps(is_finished)))

    def _describe_gaps(self, is_finished: bool) -> Iterator[str]:
        if errors := [answer.error for answer in self._answers if answer.error]:
            yield f"{len(errors)} of {len(self._answers)} answers are missing. {errors[0]}"
        yield from dict.fromkeys(self._failures)
        if self._reader.limit_note:
            yield self._reader.limit_note
        if lost := sum(not drop.is_correction for drop in self._drops):
            yield f"{count(lost, 'piece')} of the checks could not be used."
        if not (is_finished or self._failures):
            yield _UNFINISHED

    async def _save(self, stage: Stage, detail: str = _UNFINISHED) -> None:
        wants_more = self._settings.answer_models or self._settings.answer_samples > 1
        ignored_settings = (
            "answer_samples and answer_models need model_url, so each question was asked once."
        )
        context = AiAnswers(
            state="incomplete" if detail else "complete",
            detail=detail,
            brief=self._questions,
            answers=tuple(self._answers),
            sources=tuple(self._reader.sources),
            follow_ups=tuple(self._follow_ups),
            competitors=tuple(self._competitors),
            dropped=tuple(self._drops),
            notes=(ignored_settings,)
            if wants_more and self._session.route.kind != "endpoint"
            else (),
            traffic=self._reader.traffic,
        )
        await self._active_run.put(context, stage=stage)

    @contextmanager
    def _recording_failure(self, loss: str) -> Iterator[None]:
        """Records a Problem and carries on. `loss` says what the reader will be missing."""
        try:
            yield
        except Problem as problem:
            self._failures.append(f"{loss} {problem.detail}")
