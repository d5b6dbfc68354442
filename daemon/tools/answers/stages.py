"""The stages of a scan's context. It runs beside the walk, and its failures are its own alone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import anyio
from msgspec.structs import replace

from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.clock import Clock
from evident.daemon.runs.model_session import ModelSession
from evident.daemon.runs.run_task import internal_error
from evident.daemon.settings.schema import Settings
from evident.daemon.tools.answers import ask, check_claims
from evident.daemon.tools.answers import compare as comparing
from evident.daemon.tools.answers.read_sources import SourceReader
from evident.evidence.answers.claims import classed
from evident.evidence.answers.mentions import candidates, chosen
from evident.evidence.answers.questions import brief
from evident.evidence.answers.records import (
    AiAnswers,
    Answer,
    Competitor,
    FollowUp,
    QuestionSet,
    Stage,
)
from evident.evidence.answers.sources import batches, in_turns, most_sources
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


async def freeze_questions(active_run: ActiveRun, earlier: QuestionSet | None) -> None:
    """With no model, for the calling agent to put to others."""
    entry = active_run.steps[0]
    questions = earlier or brief(entry, _public_host(entry), active_run.plan.objective)
    await active_run.put(AiAnswers(brief=questions), stage="questions")


class AnswerPipeline:
    def __init__(
        self,
        active_run: ActiveRun,
        counsel: ModelSession,
        library: SourceReader,
        settings: Settings,
    ) -> None:
        self.walked = anyio.Event()
        self._active_run = active_run
        self._counsel = counsel
        self._library = library
        self._settings = settings
        self._clock = Clock(SECONDS)
        self._brief: QuestionSet | None = None
        self._answers: list[Answer] = []
        self._follow_ups: list[FollowUp] = []
        self._competitors: list[Competitor] = []
        self._drops: list[Drop] = []
        self._failures: list[str] = []
        active_run.attendance.clocks.append(self._clock)

    async def conduct(self, earlier: QuestionSet | None) -> None:
        """Waiting for the walk to end is not on its clock."""
        is_whole = False
        try:
            with self._clock.running() as first:
                self._brief = frozen = earlier or await self._word()
                await self._ask(frozen)
                async with anyio.create_task_group() as beside:
                    beside.start_soon(self._visit_competitors, frozen)
                    await self._check()
            await self.walked.wait()
            self._count_mentions()
            with self._clock.running() as second:
                if not first.cancelled_caught:
                    await self._compare(frozen)
            if first.cancelled_caught or second.cancelled_caught:
                self._failures.append(f"Its {SECONDS} s ran out.")
            is_whole = True
        except Exception as error:
            self._failures.append((first_problem(error) or internal_error(error)).detail)
        finally:
            with anyio.CancelScope(shield=True), suppress(Problem):
                await self._end(is_whole)

    async def _word(self) -> QuestionSet:
        entry, plan = self._active_run.steps[0], self._active_run.plan
        host = _public_host(entry)
        with self._failing("The questions are in Evident's own words."):
            return await ask.worded_brief(self._counsel, entry, host, plan.objective, plan.audience)
        return brief(entry, host, plan.objective)

    async def _ask(self, frozen: QuestionSet) -> None:
        await self._keep("questions")
        self._answers = ask.unanswered(frozen, self._counsel, self._settings)
        self._active_run.say(f"Asking for {count(len(self._answers), 'independent answer')}")

        async def answer(number: int) -> None:
            self._answers[number] = await ask.answered(self._counsel, number, self._answers[number])

        async with anyio.create_task_group() as asks:
            for number in range(len(self._answers)):
                asks.start_soon(answer, number)
        await self._keep("answers")

    async def _check(self) -> None:
        self._answers = await self._library.read_sources(
            self._answers, most_sources(len(self._answers))
        )
        await self._keep("sources")
        wanted: dict[int, list[FollowUp]] = {}

        async def check(number: int, answer: Answer) -> None:
            with self._failing("Some claims were not checked."):
                own = self._library.own(answer)
                self._answers[number], wanted[number] = await check_claims.checked(
                    self._counsel, number, answer, own, self._drops
                )

        async with anyio.create_task_group() as checks:
            for number, answer in enumerate(self._answers):
                if answer.text:
                    checks.start_soon(check, number, answer)
        await self._keep("claims")
        await self._follow([wanted[number] for number in sorted(wanted)])
        await self._keep("followups")

    async def _follow(self, wanted: list[list[FollowUp]]) -> None:
        self._follow_ups = await self._library.follow(in_turns(wanted))
        for follow in self._follow_ups:
            answer = self._answers[follow.answer]
            if follow.source is not None and follow.source not in self._library.own(answer):
                followed = (*answer.followed, follow.source)
                self._answers[follow.answer] = replace(answer, followed=followed)

    async def _visit_competitors(self, frozen: QuestionSet) -> None:
        site = site_of(parse(self._active_run.steps[0].url))
        choices = self._active_run.memory.of_kind("competitor")
        suggested = chosen(
            candidates(frozen, site, self._answers),
            [choice.competitor for choice in choices if not choice.excludes],
            [choice.competitor for choice in choices if choice.excludes],
        )
        self._competitors = await self._library.visit(suggested)

    async def _compare(self, frozen: QuestionSet) -> None:
        """Together, beside the review, which takes longer than any of them."""
        steps, window = tuple(self._active_run.steps), self._counsel.prompter.window

        async def recheck(batch: dict[int, Answer]) -> None:
            with self._failing("Some followed links were not weighed."):
                done = await check_claims.rechecked(
                    self._counsel, batch, self._library.own, self._drops
                )
                for n, spans in done.items():
                    self._answers[n] = replace(self._answers[n], spans=spans)

        async def compare(batch: dict[int, Answer]) -> None:
            with self._failing("Some answers were not compared with the site."):
                done = await comparing.beside_the_site(
                    self._counsel, frozen, batch, steps, self._drops
                )
                for n, answer in done.items():
                    self._answers[n] = replace(answer, spans=self._answers[n].spans)

        async def contrast() -> None:
            with self._failing("The competitors were not compared."):
                self._competitors[:] = await comparing.beside_the_competitors(
                    self._counsel,
                    "competitors",
                    frozen,
                    self._competitors,
                    steps,
                    _CONTRASTS,
                    self._drops,
                )

        async with anyio.create_task_group() as comparisons:
            if any(competitor.page for competitor in self._competitors):
                comparisons.start_soon(contrast)
            for batch in batches(self._answers, window // 6, lambda answer: bool(answer.text)):
                comparisons.start_soon(compare, batch)
            for batch in batches(self._answers, window // 8, self._has_news):
                comparisons.start_soon(recheck, batch)
        await self._keep("claims-followup")

    def _has_news(self, answer: Answer) -> bool:
        return any(self._library.sources[number].state == "read" for number in answer.followed)

    def _count_mentions(self) -> None:
        if self._brief:
            self._answers = ask.with_mentions(self._brief, self._answers, self._active_run.steps)

    async def _end(self, is_whole: bool) -> None:
        self._answers = [
            answer if answer.spans else replace(answer, spans=classed("", answer.text, (), {}, []))
            for answer in self._answers
        ]
        await self._keep("end", " ".join(self._shortfalls(is_whole)))

    def _shortfalls(self, is_whole: bool) -> Iterator[str]:
        if errors := [answer.error for answer in self._answers if answer.error]:
            yield f"{len(errors)} of {len(self._answers)} answers are missing. {errors[0]}"
        yield from dict.fromkeys(self._failures)
        if self._drops:
            yield f"{count(len(self._drops), 'piece')} of the checks could not be used."
        if not (is_whole or self._failures):
            yield _UNFINISHED

    async def _keep(self, stage: Stage, detail: str = _UNFINISHED) -> None:
        wants_more = self._settings.answer_models or self._settings.answer_samples > 1
        unheeded = (
            "answer_samples and answer_models need model_url, so each question was asked once."
        )
        context = AiAnswers(
            state="incomplete" if detail else "complete",
            detail=detail,
            brief=self._brief,
            answers=tuple(self._answers),
            sources=tuple(self._library.sources),
            follow_ups=tuple(self._follow_ups),
            competitors=tuple(self._competitors),
            dropped=tuple(self._drops),
            notes=(unheeded,) if wants_more and self._counsel.route.kind != "endpoint" else (),
            traffic=self._library.traffic,
        )
        await self._active_run.put(context, stage=stage)

    @contextmanager
    def _failing(self, loss: str) -> Iterator[None]:
        try:
            yield
        except Problem as problem:
            self._failures.append(f"{loss} {problem.detail}")
