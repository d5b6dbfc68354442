"""`evident_explain`, which has a model explain a stored run. It changes no evidence or verdict."""

from typing import Annotated

from msgspec import Meta, Struct

from evident.daemon.results.explain import Explained, Observation
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.model.prompts import Prompter, PromptSpec
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.tools.arguments import RunId
from evident.daemon.tools.stored.load_run import load_finished_run
from evident.evidence.capture.actions import Strict
from evident.evidence.capture.budget import Amounts, Budget
from evident.evidence.errors import Exhausted, Unavailable
from evident.evidence.llm.records import ModelCall, Prompt, read_reply, sum_usage
from evident.evidence.report.page_digest import find_new_text
from evident.evidence.run import Run
from evident.evidence.text.normalize import clip

PURPOSE = "explanation"
TEXT_PER_STEP = 4000


class ExplainArguments(Strict, frozen=True):
    run_id: RunId
    consent: Annotated[bool, Meta(description="True once the user agrees to the model call.")]


class Explanation(Struct, frozen=True):
    summary: str
    observations: tuple[Observation, ...] = ()
    assumptions: tuple[str, ...] = ()
    limitations: tuple[str, ...] = ()


EXPLAIN = PromptSpec("explain", Explanation, max_tokens=900, seconds=30)


async def explain(caller: Caller, arguments: ExplainArguments) -> Explained:
    run = await load_finished_run(caller, arguments.run_id)
    if not arguments.consent:
        raise Unavailable(
            "no_consent",
            "This sends the run's page text to a model, which may cost money; ask the user, then "
            "pass consent: true (on the command line, --consent).",
        )
    replied = (call for call in run.model_calls if call.completion.text is not None)
    saved = next((call for call in replied if call.request.prompt.purpose == PURPOSE), None)
    call = saved or await _ask_model(caller, run)
    explanation = _parse_explanation(call)
    valid = tuple(o for o in explanation.observations if 0 <= o.step < len(run.steps))
    return Explained(
        run_id=run.plan.run_id,
        summary=explanation.summary,
        observations=valid,
        assumptions=explanation.assumptions,
        limitations=explanation.limitations,
        dropped_observations=len(explanation.observations) - len(valid),
        route=call.request.route,
        model=call.completion.model,
        usage=sum_usage((call,)),
        was_saved=saved is not None,
    )


async def _ask_model(caller: Caller, run: Run) -> ModelCall:
    if not any(step.text for step in run.steps):
        raise Unavailable("nothing_to_explain", "That run captured no text; explain one that did.")
    settings, route = caller.settings, caller.model_consent.require_route("explanation")
    budget = Budget(Amounts(model_calls=1, tokens=settings.max_model_tokens))
    session = ModelSession(run.plan.run_id, caller.actors.planner, route, settings, budget)
    caller.report_progress("Asking the model")
    return await caller.unless_cancelled(session.ask(_build_prompt(run, session.prompter)))


def _build_prompt(run: Run, prompter: Prompter) -> Prompt:
    matches = run.review.matches if run.review else ()

    def build_step_text(number: int) -> str:
        """Puts the passages that match the objective first, so that they are not cut off."""
        matched = [match.quote for match in matches if match.step == number]
        return "\n".join([*matched, find_new_text(run.steps, number)])[:TEXT_PER_STEP]

    steps = [
        {
            "step": number,
            "action": step.action,
            "url": step.url,
            "title": step.title,
            "text": build_step_text(number),
            "assertions": step.assertions,
            "caveats": [*step.degraded, *([step.fault.detail] if step.fault else [])],
        }
        for number, step in enumerate(run.steps)
    ]
    evidence = {"objective": run.plan.subject or "A general review", "steps": steps}
    return prompter.prompt(EXPLAIN, PURPOSE, evidence)


def _parse_explanation(call: ModelCall) -> Explanation:
    reply = call.completion.text or ""
    if explanation := read_reply(reply, Explanation):
        return explanation
    raise Exhausted(
        "model_reply_invalid",
        f"The model's reply was not the JSON asked for (“{clip(reply, 120)}”).",
        "it is stored with the run and is not paid for again, so use another model on a new run.",
    )
