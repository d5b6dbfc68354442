"""Makes a second, fuller comparison with the competitors' pages that a run already captured."""

from msgspec.structs import replace

from evident.daemon.results.run.kinds import RunResult
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.model.session import ModelSession
from evident.daemon.runs.results import run_result
from evident.daemon.runs.run_task import RunTask
from evident.daemon.tools.answers.compare import compare_with_competitors
from evident.evidence.answers.records import CompetitorAnalysis
from evident.evidence.capture.budget import Amounts, Budget
from evident.evidence.errors import Unavailable
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.run import Run

_CONTRASTS = 6


async def analyse_competitors(caller: Caller, run: Run) -> RunResult:
    """Adds the analysis to the run. If the run already has one, no model is asked."""
    if run.analysis:
        return run_result(run, caller.daemon.home)
    context = run.context
    if not (context and (questions := context.brief) and any(c.page for c in context.competitors)):
        raise Unavailable(
            "no_competitors",
            "That run has no competitor's page to analyse; scan with a model and `context`, or add "
            "competitors with evident_report.",
        )
    route = caller.model_consent.require_route("run")
    settings = caller.settings

    async def analyse(work: RunTask) -> None:
        work.report_progress("Comparing the competitors' pages")
        drops: list[Drop] = []
        budget = Budget(Amounts(model_calls=1, tokens=settings.max_model_tokens))
        session = ModelSession.for_task(work, route, settings, budget)
        competitors = await compare_with_competitors(
            session,
            "competitors-analysis",
            questions,
            context.competitors,
            run.steps,
            _CONTRASTS,
            drops,
        )
        analysis = CompetitorAnalysis(
            tuple(replace(c, page=None) for c in competitors), tuple(drops)
        )
        await work.put(analysis)

    return await caller.follow(caller.daemon.runs.start_addition(run, analyse, route.kind))
