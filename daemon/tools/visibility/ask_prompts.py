"""Puts each prompt to each model, and reuses what an interrupted run has paid for."""

import hashlib
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import anyio
from msgspec.structs import replace

from evident.actors.planner.messages import ClientModel, Endpoint
from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.tools.answers.ask_as_buyer import ask_as_buyer
from evident.evidence.answers.prose import ProseAnswer, read_prose
from evident.evidence.errors import Exhausted, Fault, Problem
from evident.evidence.llm.records import ModelCall
from evident.evidence.run_specs import VisibilitySpec
from evident.evidence.visibility.records import AnsweredPrompt, SampledAnswer
from evident.sandbox.urls import without_secrets

_MOST_FAILURES = 5  # in a row, for one model
_LAST_CALLS_SECONDS = 15
_NOT_ASKED = "The run ended before it was asked."


class PlannedAsk(NamedTuple):
    text: str
    model: str
    sample: int

    @property
    def purpose(self) -> str:
        """It is the same in a later run, so that run can reuse the answer."""
        digest = hashlib.sha256(f"{self.model}\n{self.text}".encode()).hexdigest()[:16]
        return f"answer-{digest}-{self.sample}"


def list_asks(spec: VisibilitySpec) -> list[PlannedAsk]:
    """Every prompt is asked once before any is asked twice."""
    return [
        PlannedAsk(text, model, sample)
        for sample in range(spec.samples)
        for text in spec.prompts
        for model in spec.models
    ]


class PromptAsker:
    """Asks the prompts. It stops at a ceiling, and gives up on a model that keeps failing."""

    def __init__(
        self,
        active_run: ActiveRun,
        spec: VisibilitySpec,
        route: Endpoint | ClientModel,
        paid_for: Mapping[str, ModelCall],
    ) -> None:
        self._run, self._spec = active_run, spec
        self._session = ModelSession.for_task(
            active_run, route, active_run.settings, active_run.budget
        )
        self._asks = list_asks(spec)
        self._answers = {
            ask: _record(ask, read_prose(paid_for[ask.purpose]))
            for ask in self._asks
            if ask.purpose in paid_for
        }
        self.reused = len(self._answers)
        self._waiting = deque(ask for ask in self._asks if ask not in self._answers)
        self._failures = dict.fromkeys(spec.models, 0)
        self._problems: list[Problem] = []

    async def ask_all(self) -> None:
        asking, has_ended = anyio.CancelScope(shield=True), anyio.Event()

        async def run_workers() -> None:
            with asking:
                async with anyio.create_task_group() as workers:
                    for _ in range(self._run.settings.model_concurrency):
                        workers.start_soon(self._work)
            has_ended.set()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(run_workers)
            try:
                await has_ended.wait()
            finally:  # After an interruption, the calls in progress are paid for and worth keeping.
                self._waiting.clear()
                asking.deadline = anyio.current_time() + _LAST_CALLS_SECONDS
        if self._problems:
            problem = next(
                (p for p in self._problems if isinstance(p, Exhausted)), self._problems[0]
            )
            missing = len(self._asks) - sum(bool(each.text) for each in self._answers.values())
            detail = (
                f"{missing} of {len(self._asks)} answers are missing. {problem.detail} The same "
                "command asks only for those."
            )
            self._run.mark_incomplete(Fault.of("incomplete", problem.code, detail))

    def collect(self) -> list[AnsweredPrompt]:
        by_prompt: dict[str, list[SampledAnswer]] = {text: [] for text in self._spec.prompts}
        for ask in self._asks:
            blank = SampledAnswer(model=ask.model, sample=ask.sample, error=_NOT_ASKED)
            by_prompt[ask.text].append(self._answers.get(ask, blank))
        return [AnsweredPrompt(text, tuple(answers)) for text, answers in by_prompt.items()]

    async def _work(self) -> None:
        while self._waiting:
            ask = self._waiting.popleft()
            if any(isinstance(problem, Exhausted) for problem in self._problems):
                return
            if self._failures[ask.model] < _MOST_FAILURES:
                self._answers[ask] = await self._ask(ask)
                self._run.report_progress(
                    f"Asking the models ({len(self._answers)} of {len(self._asks)})"
                )

    async def _ask(self, ask: PlannedAsk) -> SampledAnswer:
        try:
            answer = await ask_as_buyer(
                self._session, self._run.settings, ask.purpose, ask.text, ask.model
            )
        except Problem as problem:
            self._problems.append(problem)
            self._failures[ask.model] += 1
            error = problem.fault.with_command(self._run.command).detail
            return SampledAnswer(model=ask.model, sample=ask.sample, error=error)
        self._failures[ask.model] = 0
        return _record(ask, answer)


def _record(ask: PlannedAsk, answer: ProseAnswer) -> SampledAnswer:
    return SampledAnswer(
        model=answer.model or ask.model,
        sample=ask.sample,
        searched=answer.searched,
        text=answer.text,
        citations=tuple(replace(page, url=without_secrets(page.url)) for page in answer.citations),
        note=answer.note,
    )
