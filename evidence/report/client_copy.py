"""The copy of a run that a client may see: no costs, no local paths and no private memory."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.answers.questions import LONGEST_CONCERN
from evident.evidence.answers.records import Competitor
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.request_log import Traffic
from evident.evidence.compare.finding_ids import pin_finding_ids
from evident.evidence.findings.merge import list_scan_findings
from evident.evidence.findings.records import CheckOutcome, Finding, Review
from evident.evidence.history.records import History
from evident.evidence.history.site_memory import Memory, signature
from evident.evidence.report.client_opinions import anonymous, renumbered
from evident.evidence.report.client_redaction import WITHHELD, redacted
from evident.evidence.run import Plan, Receipt, Run
from evident.evidence.run_specs import (
    ReplaySpec,
    ScanSpec,
)
from evident.evidence.text.normalize import clip

_SHORTEST_VIEW = 12  # a view of a finding that is only "wrong" gives nothing away


def for_client(run: Run, memory: Memory) -> Run:
    """`memory` is the site's as it is now, so a finding dismissed since the run is left out too."""
    return discreet(_without_findings(pin_finding_ids(run), _dismissed(run, memory)), memory)


def discreet(run: Run, memory: Memory) -> Run:
    """With every finding in its place, for a run that another one cites."""
    run = _without_chosen_competitors(redacted(pin_finding_ids(run), _secrets(run, memory)))
    if _follows_memory(run.plan) and run.review:
        run = replace(run, review=replace(run.review, matches=()))
    if modelled := run.model_review:
        journeys = tuple(journey for journey in modelled.journeys if journey.task != WITHHELD)
        run = replace(run, model_review=replace(modelled, journeys=journeys))
    if survey := run.survey:
        handoffs = tuple(replace(handoff, grant_command="") for handoff in survey.handoffs)
        run = replace(run, survey=replace(survey, handoffs=handoffs))
    return replace(
        run,
        plan=_plan(run.plan),
        receipt=run.receipt and _receipt(run.receipt),
        history=run.history and _history(run.history),
        second_opinion=run.second_opinion and anonymous(run.second_opinion),
        host_opinion=run.host_opinion and anonymous(run.host_opinion),
        plannings=(),
        model_calls=(),
    )


def _follows_memory(plan: Plan) -> bool:
    """A replay takes over its baseline's goal, with no word of where that came from."""
    return plan.goal_is_remembered or isinstance(plan.spec, ReplaySpec)


def _secrets(run: Run, memory: Memory) -> Iterator[str]:
    plan, history = run.plan, run.history or History()
    goals = [item.value for item in memory.of_kind("goal") if item.value != plan.objective]
    if plan.objective and _follows_memory(plan):
        goals.append(plan.objective)
    for goal in goals:
        yield from (goal, goal.rstrip(".?!"), clip(goal, LONGEST_CONCERN))
    yield plan.audience or ""
    yield from (item.value for item in memory.items if item.kind in ("audience", "fact"))
    yield from (fact.value for fact in history.facts)
    views = [view.value for view in history.feedback]
    views += [item.value for item in memory.of_kind("finding_disposition")]
    yield from (view for view in views if len(view) >= _SHORTEST_VIEW)


def _plan(plan: Plan) -> Plan:
    spec = plan.spec
    if _follows_memory(plan):
        spec = replace(spec, objective=None, goal_is_remembered=False)
    if isinstance(spec, ReplaySpec):
        spec = replace(spec, script=None)
    if isinstance(spec, ScanSpec):
        spec = replace(spec, audience=None)
    return replace(
        plan,
        folder=plan.folder and plan.folder.rpartition("/")[2],
        moved_from=None,
        spec=spec,
        limits=replace(plan.limits, model_calls=0, tokens=0),
        brand=replace(plan.brand, trouble=""),
    )


def _receipt(receipt: Receipt) -> Receipt:
    isolation = receipt.isolation and replace(receipt.isolation, server="")
    return replace(receipt, spent=Amounts(), isolation=isolation)


def _history(history: History) -> History:
    # The competitors that came and went include those that the owner chose or ruled out.
    drift = history.drift and replace(history.drift, new_competitors=(), gone_competitors=())
    return replace(history, facts=(), feedback=(), unsettled=(), drift=drift)


def _without_chosen_competitors(run: Run) -> Run:
    """One that the answers named as well stays, as their suggestion."""
    if not (context := run.context):
        return run
    kept = [
        n for n, rival in enumerate(context.competitors) if rival.named_in or not rival.by_owner
    ]

    def suggested(competitors: Sequence[Competitor]) -> tuple[Competitor, ...]:
        return tuple(replace(competitors[number], by_owner=False) for number in kept)

    if len(kept) < len(context.competitors):  # these would still give the others away
        context = replace(context, traffic=Traffic(), dropped=())
    analysis = run.analysis
    return replace(
        run,
        context=replace(context, competitors=suggested(context.competitors)),
        analysis=analysis
        and replace(analysis, competitors=suggested(analysis.competitors), dropped=()),
    )


def _dismissed(run: Run, memory: Memory) -> set[int]:
    """By the owner's latest word on each."""
    views = {view.finding: view.dismissed for view in (run.history or History()).feedback}
    said = sorted(memory.of_kind("finding_disposition"), key=lambda item: item.recorded_at)
    for place, finding in enumerate(run.findings):
        for item in said:
            if item.about and item.about.matches(signature(finding, run.steps)):
                views[place] = item.dismisses
    return {place for place, is_dismissed in views.items() if is_dismissed}


def _without_findings(run: Run, gone: Collection[int]) -> Run:
    """The rest keep their order, and whatever points at them by place is renumbered."""
    if not (gone and (judged := run.judged)):
        return run
    kept = [place for place in range(len(judged.findings)) if place not in gone]

    # The rules' part is cut out by index, because an agent's finding may have replaced one of it.
    rules_start = len(run.model_review.findings) if run.model_review else 0
    host_start = len(list_scan_findings(run.review or Review(), run.model_review))

    def between(start: int, end: int) -> tuple[Finding, ...]:
        return tuple(judged.findings[n] for n in kept if start <= n < end)

    def rejudged(result: CheckOutcome) -> CheckOutcome:
        left = [place for place in result.findings if place not in gone]
        if len(left) == len(result.findings):
            return result
        if left:
            return CheckOutcome(result.check, "issue", judged.findings[left[0]].title)
        return CheckOutcome(result.check, "inconclusive", "No finding is reported.")

    modelled, hosted, history = run.model_review, run.host_review, run.history
    progress = tuple(
        entry if entry.finding is None else replace(entry, finding=kept.index(entry.finding))
        for entry in (history.progress if history else ())
        if entry.finding not in gone
    )
    return replace(
        run,
        review=replace(
            judged,
            findings=between(rules_start, host_start),
            checks=tuple(map(rejudged, judged.checks)),
        ),
        model_review=modelled
        and replace(modelled, findings=between(0, rules_start), checks=(), absorbed=()),
        host_review=hosted
        and replace(hosted, findings=between(host_start, len(judged.findings)), replaces={}),
        second_opinion=run.second_opinion and renumbered(run.second_opinion, kept),
        host_opinion=run.host_opinion and renumbered(run.host_opinion, kept),
        history=history and replace(history, progress=progress),
    )
