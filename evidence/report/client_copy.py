"""The copy of a run that a client may see: no costs, no local paths and no private memory.

`client_redaction.py` handles each field as its declaration says. This module makes the edits that
depend on other fields, such as leaving out a dismissed finding.
"""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.answers.questions import LONGEST_CONCERN
from evident.evidence.answers.records import Answer, Competitor
from evident.evidence.capture.request_log import Traffic
from evident.evidence.compare.finding_ids import pin_finding_ids
from evident.evidence.findings.merge import list_scan_findings
from evident.evidence.findings.records import CheckOutcome, Finding, Review
from evident.evidence.history.records import History
from evident.evidence.history.site_memory import Memory, build_signature
from evident.evidence.nested_records import replace_nested
from evident.evidence.report.client_opinions import anonymize_opinions, renumber_opinions
from evident.evidence.report.client_redaction import WITHHELD, Redactor
from evident.evidence.run import Run
from evident.evidence.run_plan import Plan
from evident.evidence.run_specs import ReplaySpec
from evident.evidence.second_opinion.records import SecondOpinion
from evident.evidence.text.normalize import capitalize_first, clip

_NEEDS_A_MODEL = "needs a model or an agent", "was not part of this review"
_SHORTEST_FEEDBACK = 12  # Feedback as short as "wrong" gives nothing away.


def for_client(run: Run, memory: Memory) -> Run:
    """Returns the client's copy of the run.

    `memory` is the site's as it is now, so a finding dismissed since the run is left out too.
    """
    run = _without_remembered_sites(run)
    about_goal = {n for n, f in enumerate(run.findings) if f.question == run.plan.saved_goal}
    gone = _find_dismissed(run, memory) | about_goal
    unasked = {
        run.findings[n].question
        for n in gone - about_goal
        if run.findings[n].rule == "unanswered_question"
    }
    copy = redact_run(_without_findings(_without_dismissed_progress(run, memory), gone), memory)
    return _without_questions(copy, unasked)


def redact_run(run: Run, memory: Memory) -> Run:
    """Returns a client's copy that keeps every finding, for a run that another one cites."""
    redactor = Redactor(run, _list_secrets(run, memory))
    copy = redactor.redact(
        _without_chosen_competitors(pin_finding_ids(_without_remembered_sites(run)))
    )
    copy = replace_nested(replace_nested(copy, Answer, _realign_spans), CheckOutcome, _reword_check)
    receipt = copy.receipt and replace(copy.receipt, isolation=None)
    copy = replace(copy, plan=replace(copy.plan, is_for_client=True), receipt=receipt)
    if _may_follow_saved_goal(run.plan):
        plan = replace(copy.plan, spec=replace(copy.plan.spec, objective=None))
        copy = replace(copy, plan=plan, review=copy.review and replace(copy.review, matches=()))
        if copy.search and run.plan.objective:
            copy = replace(copy, search=replace(copy.search, questions=copy.search.questions[1:]))
    if history := copy.history:
        copy = replace(copy, history=_select_history(history))
    if model_review := copy.model_review:
        journeys = tuple(journey for journey in model_review.journeys if journey.task != WITHHELD)
        asked = {each.question.text for each in (copy.search.questions if copy.search else ())}
        answers = tuple(verdict for verdict in model_review.answers if verdict.question in asked)
        copy = replace(copy, model_review=replace(model_review, journeys=journeys, answers=answers))

    def anonymize(shown: SecondOpinion | None, whole: SecondOpinion | None) -> SecondOpinion | None:
        return shown and whole and anonymize_opinions(shown, whole.roster)

    return replace(
        copy,
        second_opinion=anonymize(copy.second_opinion, run.second_opinion),
        host_opinion=anonymize(copy.host_opinion, run.host_opinion),
    )


def _without_questions(run: Run, questions: Collection[str]) -> Run:
    """A question whose missing answer was dismissed is not shown as a gap."""
    if not (run.search and questions):
        return run
    kept = tuple(each for each in run.search.questions if each.question.text not in questions)
    return replace(run, search=replace(run.search, questions=kept))


def _select_history(history: History) -> History:
    """Leaves out the saved goal and the competitors, and gives the operator's titles."""
    titles = {wording.id: wording.title for wording in history.wordings if wording.title}
    return replace(
        history,
        progress=tuple(
            replace(entry, title=titles.get(entry.id, entry.title))
            for entry in history.progress
            if not entry.is_about_goal
        ),
        changes=tuple(c for c in history.changes if not (c.competitor or c.is_about_goal)),
    )


def _reword_check(result: CheckOutcome) -> CheckOutcome:
    detail = result.detail.removeprefix("Not checked: ").replace(*_NEEDS_A_MODEL)
    return replace(result, detail=capitalize_first(detail))


def _without_dismissed_progress(run: Run, memory: Memory) -> Run:
    """Leaves out the earlier findings that were dismissed after the run."""
    if not (history := (run := pin_finding_ids(run)).history):
        return run
    said = (memory.find_disposition(signature) for signature in history.unsettled)
    gone = {
        s.id for s, item in zip(history.unsettled, said, strict=True) if item and item.dismisses
    }
    progress = tuple(e for e in history.progress if e.finding is not None or e.id not in gone)
    return replace(run, history=replace(history, progress=progress))


def _may_follow_saved_goal(plan: Plan) -> bool:
    """A replay takes over its baseline's goal, and may not have recorded where that came from."""
    return plan.goal_is_remembered or isinstance(plan.spec, ReplaySpec)


def _list_secrets(run: Run, memory: Memory) -> Iterator[str]:
    plan, history = run.plan, run.history or History()
    goals = [item.value for item in memory.of_kind("goal") if item.value != plan.objective]
    if plan.objective and _may_follow_saved_goal(plan):
        goals.append(plan.objective)
    for goal in goals:
        yield from (goal, goal.rstrip(".?!"), clip(goal, LONGEST_CONCERN))
    yield plan.audience or ""
    yield from (item.value for item in memory.items if item.kind in ("audience", "fact"))
    yield from (fact.value for fact in history.facts)
    feedback = [each.value for each in history.feedback]
    feedback += [item.value for item in memory.of_kind("finding_disposition")]
    yield from (text for text in feedback if len(text) >= _SHORTEST_FEEDBACK)


def _realign_spans(answer: Answer) -> Answer:
    """Corrects where each span starts, in an answer whose length redaction may have changed."""
    if WITHHELD not in answer.text:
        return answer
    spans, at = [], 0
    for span in answer.spans:
        if (start := answer.text.find(span.text, at)) >= 0:
            spans.append(replace(span, start=start))
            at = start + len(span.text)
    return replace(answer, spans=tuple(spans))


def _without_chosen_competitors(run: Run) -> Run:
    """Leaves out the competitors that the owner named and no AI answer did."""
    if not (context := run.context):
        return run
    kept = [n for n, each in enumerate(context.competitors) if each.named_in or not each.by_owner]

    def select(competitors: Sequence[Competitor]) -> tuple[Competitor, ...]:
        return tuple(competitors[index] for index in kept)

    if len(kept) < len(context.competitors):  # These fields would still give the others away.
        context = replace(context, traffic=Traffic(), dropped=())
    analysis = run.analysis
    return replace(
        run,
        context=replace(context, competitors=select(context.competitors)),
        analysis=analysis
        and replace(analysis, competitors=select(analysis.competitors), dropped=()),
    )


def _without_remembered_sites(run: Run) -> Run:
    """Leaves the same competitors out of the matrix, and every answer to a saved goal."""
    if not (comparison := run.site_comparison):
        return run
    suggested = {each.name for each in run.competitors if each.named_in}
    sites = tuple(
        replace(site, answers=tuple(a for a in site.answers if a.question != run.plan.saved_goal))
        for site in comparison.sites
        if site.chosen_by != "memory" or site.name in suggested
    )
    traffic = comparison.traffic if len(sites) == len(comparison.sites) else Traffic()
    drafts = tuple(draft for draft in comparison.drafts if draft.question != run.plan.saved_goal)
    kept = replace(comparison, sites=sites, drafts=drafts, traffic=traffic)
    return replace(run, site_comparison=kept if sites else None)


def _find_dismissed(run: Run, memory: Memory) -> set[int]:
    """Returns the indexes of the findings that the owner's latest feedback dismisses."""
    dismissed = {each.finding: each.dismissed for each in (run.history or History()).feedback}
    items = sorted(memory.of_kind("finding_disposition"), key=lambda item: item.recorded_at)
    for index, finding in enumerate(run.findings):
        signature = build_signature(finding, run.steps)
        for item in items:
            if item.is_about(signature):
                dismissed[index] = item.dismisses
    return {index for index, is_dismissed in dismissed.items() if is_dismissed}


def _without_findings(run: Run, gone: Collection[int]) -> Run:
    """Removes findings. The rest keep their order, and references to them are renumbered."""
    if not (gone and (merged := run.merged_review)):
        return run
    kept = [index for index in range(len(merged.findings)) if index not in gone]

    # The rules' part is cut out by index, because an agent's finding may have replaced one of it.
    rules_start = len(run.model_review.findings) if run.model_review else 0
    host_start = len(list_scan_findings(run.review or Review(), run.model_review))
    own_start = len(merged.findings) - len(run.history.own_findings if run.history else ())

    def between(start: int, end: int) -> tuple[Finding, ...]:
        return tuple(merged.findings[n] for n in kept if start <= n < end)

    def update_check(result: CheckOutcome) -> CheckOutcome:
        left = [index for index in result.findings if index not in gone]
        if len(left) == len(result.findings):
            return result
        if left:
            return CheckOutcome(result.check, "issue", merged.findings[left[0]].title)
        return CheckOutcome(result.check, "inconclusive", "No finding is reported.")

    model_review, host_review, history = run.model_review, run.host_review, run.history
    progress = tuple(
        entry if entry.finding is None else replace(entry, finding=kept.index(entry.finding))
        for entry in (history.progress if history else ())
        if entry.finding not in gone
    )
    return replace(
        run,
        review=replace(
            merged,
            findings=between(rules_start, host_start),
            checks=tuple(map(update_check, merged.checks)),
        ),
        model_review=model_review
        and replace(model_review, findings=between(0, rules_start), checks=(), absorbed=()),
        host_review=host_review
        and replace(host_review, findings=between(host_start, own_start), replaces={}),
        second_opinion=run.second_opinion and renumber_opinions(run.second_opinion, kept),
        host_opinion=run.host_opinion and renumber_opinions(run.host_opinion, kept),
        history=history
        and replace(
            history, progress=progress, own_findings=between(own_start, len(merged.findings))
        ),
    )
