"""A run's full record, for `evident inspect --full`."""

from pathlib import Path

from msgspec.structs import asdict, replace

from evident.actors.store.paths import run_dir
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.results import RunResult, run_result
from evident.daemon.tools.stored.inspect import RunArguments, checks_of
from evident.evidence.answers.counts import Tally, caveats, tallies
from evident.evidence.answers.records import AiAnswers, Analysis
from evident.evidence.capture import request_log
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.capture.step import Step
from evident.evidence.findings.records import ModelReview
from evident.evidence.history.records import History
from evident.evidence.llm.calls import ModelCall, Usage, usage
from evident.evidence.navigation.model_choices import Planning
from evident.evidence.run import Isolation, Plan, Run
from evident.evidence.second_opinion.records import SecondOpinion


class ContextRecord(AiAnswers, frozen=True, kw_only=True):
    tallies: tuple[Tally, ...]
    caveats: tuple[str, ...]
    analysis: Analysis | None


class FullRecord(RunResult, frozen=True, kw_only=True):
    steps: tuple[Step, ...]  # type: ignore[assignment]
    run_dir: str
    plan: Plan
    isolation: Isolation | None
    spent: Amounts
    requests: tuple[request_log.LoggedRequest, ...]
    request_counts: dict[request_log.RequestState, int]
    requests_omitted: int
    history: History | None
    survey: Survey | None
    context: ContextRecord  # type: ignore[assignment]
    usage: Usage
    model_calls: tuple[ModelCall, ...]
    plannings: tuple[Planning, ...]
    model_review: ModelReview | None
    hearings: tuple[SecondOpinion, ...]


async def record(caller: Caller, arguments: RunArguments) -> FullRecord:
    return record_of(await caller.daemon.runs.load(arguments.run_id), caller.daemon.home)


def record_of(run: Run, home: Path) -> FullRecord:
    folder = run_dir(home, run.plan.run_id)
    context = run.context or AiAnswers()
    traffic = request_log.RequestLog.merged(
        [*([run.receipt.traffic] if run.receipt else []), context.traffic]
    )

    def located(step: Step) -> Step:
        images = tuple(replace(image, path=str(folder / image.path)) for image in step.images)
        return replace(step, images=images)

    competitors = tuple(replace(c, page=c.page and located(c.page)) for c in run.competitors)
    result = asdict(run_result(run, home))
    del result["steps"], result["context"], result["checks"]
    return FullRecord(
        **result,
        steps=tuple(map(located, run.steps)),
        run_dir=str(folder),
        plan=run.plan,
        isolation=run.receipt.isolation if run.receipt else None,
        spent=run.receipt.spent if run.receipt else Amounts(),
        requests=traffic.requests,
        request_counts=traffic.counts,
        requests_omitted=traffic.omitted,
        checks=checks_of(run),
        history=run.history,
        survey=run.survey,
        usage=usage(run.model_calls),
        model_calls=tuple(map(_without_pixels, run.model_calls)),
        plannings=run.plannings,
        model_review=run.model_review,
        hearings=run.hearings,
        context=ContextRecord(
            **asdict(replace(context, competitors=competitors)),
            tallies=tallies(context),
            caveats=caveats(context) if context.is_answered else (),
            analysis=run.analysis,
        ),
    )


def _without_pixels(call: ModelCall) -> ModelCall:
    """The pictures that were sent stay in the stored request."""
    prompt = call.request.prompt
    images = tuple(replace(image, data=b"") for image in prompt.images)
    return replace(call, request=replace(call.request, prompt=replace(prompt, images=images)))
