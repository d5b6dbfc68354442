"""Builds the `ReportView` of a run. Every format reads that view instead of judging the run."""

from collections.abc import Iterator, Sequence

from evident.evidence.answers.counts import list_caveats, summarize_answers
from evident.evidence.capture.actions import DEFAULT_LOCALE
from evident.evidence.findings.records import CHECKS, Review
from evident.evidence.report.file_names import name_site
from evident.evidence.report.gate.outcome import get_gate_verdict, get_only_gate, list_gate_reasons
from evident.evidence.report.limit_notes import list_notes
from evident.evidence.report.page_errors import list_page_errors
from evident.evidence.report.rows.facts import build_fact_row
from evident.evidence.report.rows.matrix import build_matrix
from evident.evidence.report.rows.questions import build_question_row, build_unread_row
from evident.evidence.report.rows.visibility import summarize_visibility
from evident.evidence.report.run_kinds import KINDS, KindPresentation, get_view_kind
from evident.evidence.report.second_opinion import describe_finding_opinions, list_opinion_statuses
from evident.evidence.report.summary import conclude_run, page_count
from evident.evidence.report.view import (
    AiAnswersSummary,
    Badge,
    IncompleteNotice,
    LabelledText,
    QuestionRow,
    ReportItem,
    ReportSection,
    ReportView,
    RetestAdvice,
    WrittenReview,
)
from evident.evidence.report.view_items import list_items
from evident.evidence.report.what_was_read import describe_what_was_read
from evident.evidence.run import Run
from evident.evidence.run_plan import Plan
from evident.evidence.snapshot.coverage import describe_site_coverage
from evident.evidence.text.normalize import clip, count

# With these faults the pages were captured, and only the model's part of the review is missing.
_MODEL_FAULTS = frozenset({
    "daily_ceiling", "model_calls_exhausted", "model_failed", "model_gone", "model_key_unset",
    "model_not_allowed", "model_reply_invalid", "model_timeout", "planning_failed",
    "review_partial", "tokens_exhausted",
})  # fmt: skip


def build_view(run: Run) -> ReportView:
    plan, review, kind = run.plan, run.merged_review, get_view_kind(run.plan)
    presentation, conclusion = KINDS[kind], conclude_run(run)
    items, incomplete = list_items(run), _explain_incomplete(run)
    unsettled = tuple(_list_unsettled(review)) if review and page_count(run) else ()
    return ReportView(
        run_id=plan.run_id,
        kind=kind,
        kind_label=presentation.label,
        created_at=plan.created_at,
        site=name_site(plan, keep_www=True),
        url=plan.url,
        folder=plan.folder,
        compared=plan.compared,
        goal=_describe_goal(plan, presentation),
        change=plan.change_context,
        prepared_by=plan.brand.name,
        is_for_client=plan.is_for_client,
        headline=conclusion.headline,
        lead=conclusion.lead,
        summary=conclusion.summary if run.receipt or run.steps else "No step has finished yet.",
        outcome=run.outcome,
        verdict=get_gate_verdict(run),
        reasons=list_gate_reasons(run),
        errors=tuple(LabelledText(error.page, error.message) for error in list_page_errors(run)),
        badges=tuple(_list_badges(run, review, presentation)),
        incomplete=incomplete,
        reviews=tuple(_list_written_reviews(run)),
        second_opinion=describe_finding_opinions(run) if run.receipt else "",
        opinion_coverage=_describe_opinion_coverage(run),
        model_coverage=_describe_model_coverage(run),
        coverage=describe_site_coverage(run.search.coverage) if run.search else "",
        what_was_read=tuple(describe_what_was_read(run)) if plan.is_for_client else (),
        questions=_list_questions(run),
        facts=tuple(map(build_fact_row, run.facts.facts if run.facts else ())),
        matrix=build_matrix(run),
        questions_intro=_introduce_questions(run),
        items=items,
        no_items=_explain_no_items(run, items, is_partial=bool(incomplete or unsettled)),
        unsettled=unsettled,
        tasks=tuple(_list_tasks(run)),
        changes=tuple(each.describe() for each in run.history.changes) if run.history else (),
        progress=tuple(_list_progress(run)),
        matches=tuple(_list_matches(run, review)) if review and not run.search else (),
        ai_answers=_summarize_ai_answers(run),
        visibility=summarize_visibility(run.visibility) if run.visibility else None,
        notes=list_notes(run),
        brand_warning=plan.brand.trouble,
        retest=_advise_retest(run, presentation),
        step_count=len(run.steps),
        page_count=page_count(run),
        quotes_site=bool(run.steps or any(each.url for each in run.gates)),
        sections=_choose_sections(run, review, presentation),
    )


def _is_site_review(run: Run) -> bool:
    """Tells whether the run is a scan whose pages the rules have judged."""
    return bool(run.plan.kind == "scan" and run.review and page_count(run))


def _choose_sections(
    run: Run, review: Review | None, presentation: KindPresentation
) -> tuple[ReportSection, ...]:
    history, verification, model_review = run.history, run.verification, run.model_review
    has_matches = _is_site_review(run) and run.plan.objective and not run.search
    # Findings that someone wrote for this site matter more than a keyword match. Rules' do not.
    has_written_findings = run.host_review or (model_review and model_review.findings)
    # A client gets the steps only where they are the result.
    shows_steps = presentation.lists_assertions or not run.plan.is_for_client
    scope: ReportSection = "what_was_read" if run.plan.is_for_client else "scope_and_method"
    has_many_pages = run.plan.is_site_gate and not get_only_gate(run)
    conditions: list[tuple[ReportSection, object]] = [
        ("page_errors", list_page_errors(run)),
        ("visibility", run.visibility and run.visibility.answers),
        ("questions", run.buyer_questions),
        ("check_results", verification and verification.checks),
        ("replayed_assertions", verification and verification.assertions),
        ("assertions", presentation.lists_assertions and any(s.assertions for s in run.steps)),
        ("gates", run.gates and not has_many_pages),
        ("site_gate", run.gates and has_many_pages),
        ("best_matches", has_matches and not has_written_findings),
        ("findings", review and page_count(run)),
        ("best_matches", has_matches and has_written_findings),
        ("since_last_review", history and history.earlier_run and history.has_news),
        ("comparison", run.site_comparison and run.search),
        ("fact_sheet", run.facts and run.facts.facts),
        ("buyer_tasks", model_review and model_review.journeys),
        ("turn_opinions", run.plan.kind == "turn"),
        ("steps", (presentation.reads_pages or run.visibility) and run.steps and shows_steps),
        ("review_checks", _is_site_review(run)),
        ("ai_answers", run.context and run.context.is_answered),
        ("competitors", run.competitors),
        ("remembered_facts", history and history.facts),
        (scope, presentation.reads_pages or (run.steps and not has_many_pages)),
    ]
    return tuple(section for section, is_shown in conditions if is_shown)


def _describe_goal(plan: Plan, presentation: KindPresentation) -> LabelledText | None:
    text = plan.subject or presentation.default_goal
    if not (text and presentation.goal_label):
        return None
    # A saved test has the title of its finding, which may no longer be true.
    return LabelledText("What had been found" if plan.test_id else presentation.goal_label, text)


def _list_badges(
    run: Run, review: Review | None, presentation: KindPresentation
) -> Iterator[Badge]:
    if run.outcome:
        yield Badge(run.outcome.capitalize(), run.outcome)
    if (receipt := run.receipt) and (receipt.fault or not run.outcome):
        state = receipt.state.replace("_", " ").capitalize()
        yield Badge(state, "inconclusive" if receipt.fault else "passed")
    if run.search:
        coverage = run.search.coverage
        yield Badge(f"{coverage.read:,} of {count(coverage.found, 'page')} read")
        yield Badge(f"{coverage.rendered:,} {'pictured' if run.plan.is_for_client else 'rendered'}")
    elif presentation.reads_pages:
        yield Badge(f"{count(page_count(run), 'page')} read")
    if review:
        yield Badge(count(len(review.findings), "finding"))
    if review and not run.plan.is_for_client:
        if _is_site_review(run) and review.unsettled:
            settled = len(review.checks) - len(review.unsettled)
            yield Badge(f"{settled} of {len(review.checks)} checks settled")
        if run.model_review:
            yield Badge(f"Reviewed by {clip(run.model_review.model, 60) or 'a model'}")
        if run.host_review:
            yield Badge("Reviewed by the calling agent")
        if not (run.model_review or run.host_review):
            yield Badge(
                "Judged by rules alone" if run.plan.route else "By rules alone, with no model"
            )
    if run.plan.setup.mobile:
        yield Badge("At phone size")
    if run.plan.against:
        yield Badge(f"Against {clip(run.plan.against, 80)}")
    if run.plan.setup.color_scheme == "dark" and not run.plan.is_site_gate:
        yield Badge("In the dark colour scheme")
    if run.plan.setup.locale != DEFAULT_LOCALE:
        yield Badge(f"In the locale {run.plan.setup.locale}")


def _explain_incomplete(run: Run) -> IncompleteNotice | None:
    if not run.receipt:
        return IncompleteNotice("running", "This run is still going.", "")
    if not (fault := run.receipt.fault):
        return None
    if run.plan.kind == "visibility":
        return IncompleteNotice(fault.state, "This run is incomplete.", fault.detail)
    if fault.code in _MODEL_FAULTS:
        return IncompleteNotice(fault.state, "This review is incomplete.", fault.detail)
    consequence = "This report covers only the steps that finished." if page_count(run) else ""
    return IncompleteNotice(fault.state, "This run did not finish.", fault.detail, consequence)


def _explain_no_items(run: Run, items: Sequence[ReportItem], *, is_partial: bool) -> str:
    if is_partial or run.outcome == "inconclusive" or any(item.is_blocked for item in items):
        return "Nothing is listed, but this is not a pass."
    return "This run found nothing in what it looked at."


def _list_written_reviews(run: Run) -> Iterator[WrittenReview]:
    checked = "Code checked that each quote is on its page, but not the conclusions drawn from it."
    if (model := run.model_review) and (model.headline or model.standfirst or model.summary):
        dropped = " They may mention something that was dropped." if model.dropped else ""
        caveat = f"The headline and summary are the model's words.{dropped} {checked}"
        yield WrittenReview(model.headline, model.standfirst, model.summary, caveat)
    if run.host_review:
        author = "an AI reviewer's" if run.plan.is_for_client else "the agent's"
        caveat = f"The summary is in {author} words. {checked}"
        yield WrittenReview("", run.host_review.summary, "", caveat)


def _describe_opinion_coverage(run: Run) -> str:
    if not (run.second_opinions and (statuses := list_opinion_statuses(run))):
        return ""
    return (
        f"{len(statuses) - statuses.count('unread')} of {count(len(statuses), 'finding')} had a "
        "second opinion from a model that saw only the finding and its evidence."
    )


def _describe_model_coverage(run: Run) -> str:
    if not (run.model_review and (fit := run.model_review.fit).left_out):
        return ""
    read = fit.passages - sum(fit.left_out.values())
    return f"The model read {read:,} of {count(fit.passages, 'passage')}, chosen by relevance."


def _list_unsettled(review: Review) -> Iterator[LabelledText]:
    for result in review.unsettled:
        outcome = "not judged" if result.outcome == "unavailable" else result.outcome
        yield LabelledText(outcome, CHECKS[result.check].name, result.detail)


def _list_questions(run: Run) -> tuple[QuestionRow, ...]:
    if run.receipt and not page_count(run):
        return tuple(map(build_unread_row, run.plan.questions))
    return tuple(
        build_question_row(o.question, o.status, o.passages, o.note) for o in run.buyer_questions
    )


def _introduce_questions(run: Run) -> str:
    if not (run.search and run.buyer_questions):
        return ""
    judges = {outcome.judged_by for outcome in run.buyer_questions}
    business = run.search.business.replace("_", " ")
    kind = "a business" if business == "business" else f"this kind of business ({business})"
    sentences = (
        business and f"Evident asked the standard questions for {kind}.",
        "Small search models judged them, and can be wrong." * ("local_models" in judges),
        "The reviewing model judged them from the best passages." * ("model" in judges),
    )
    return " ".join(filter(None, sentences))


def _list_tasks(run: Run) -> Iterator[LabelledText]:
    for task in run.model_review.journeys if run.model_review else ():
        yield LabelledText(task.outcome.replace("_", " "), task.task)


def _list_progress(run: Run) -> Iterator[LabelledText]:
    for entry in run.history.progress if run.history else ():
        if entry.status != "still_open":
            status = "changed, needs review" if entry.status == "changed" else entry.status
            yield LabelledText(status.replace("_", " "), entry.title, entry.detail)


def _list_matches(run: Run, review: Review) -> Iterator[LabelledText]:
    for match in review.matches:
        where = filter(None, [match.context, clip(run.steps[match.step].url, 500)])
        yield LabelledText(" · ".join(where), match.quote)


def _summarize_ai_answers(run: Run) -> AiAnswersSummary:
    if not (run.receipt and (answers := run.context)):
        return AiAnswersSummary()
    why_incomplete = answers.detail if answers.state == "incomplete" else ""
    if not answers.is_answered:
        return AiAnswersSummary(why_incomplete=why_incomplete)
    names = ", ".join(competitor.name for competitor in answers.competitors if competitor.page)
    return AiAnswersSummary(
        summarize_answers(answers), names, list_caveats(answers)[0], why_incomplete
    )


def _advise_retest(run: Run, presentation: KindPresentation) -> RetestAdvice | None:
    plan, instruction, command = run.plan, presentation.retest, ""
    if not instruction:
        return None
    if presentation.retests_by_replay:
        target = (plan.test_id or plan.baseline or plan.run_id)[:8]
        saved = " --saved" if plan.test_id else ""
        command = f'evident verify {target}{saved} --change "what you changed"'
    elif plan.kind == "gate" and any(gate.difference.regions for gate in run.gates):
        approval = (run.site_coverage or run.gates[0]).approve_command
        command = approval and f"{approval} --only visual"
        instruction += " If you intended the changes, make this run's picture the baseline:" * bool(
            approval
        )
    test = "it meets the item's “Done when”" if plan.kind == "scan" else "the problem is gone"
    for_client = (
        f"After each edit, open the page in a browser and check that {test}. Then ask for this "
        "run to be repeated."
    )
    return RetestAdvice(instruction, command, for_client)
