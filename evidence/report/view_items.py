"""Turns a run's findings, checks, assertions and gate results into one list of numbered items."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evident.evidence.capture.assertions import OUTCOME_IN_WORDS
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import name_page
from evident.evidence.findings.records import CHECKS, Citation, Finding
from evident.evidence.report.gate.items import list_gate_items
from evident.evidence.report.order import number_findings
from evident.evidence.report.quote_source import describe_quote_source
from evident.evidence.report.rows.visibility import list_wrong_claims
from evident.evidence.report.run_kinds import KINDS, get_view_kind
from evident.evidence.report.second_opinion import describe_turn_opinion
from evident.evidence.report.view import ItemLocation, ReportItem
from evident.evidence.rules.site_evidence import join_names
from evident.evidence.run import Run
from evident.evidence.second_opinion.records import combine_opinions
from evident.evidence.verify.records import CheckVerdict, ReplayedAssertion

_ASSERTION_STATUS = {True: "passed", False: "failed", None: "inconclusive"}


def list_items(run: Run) -> tuple[ReportItem, ...]:
    """Returns the items in reading order. Findings come first, so that they keep their numbers."""
    kind, verification = get_view_kind(run.plan), run.verification
    checks = verification.checks if verification else ()
    replayed = verification.assertions if verification else ()
    items = (
        *_list_findings(run),
        *(_describe_check(run, index, check) for index, check in enumerate(checks)),
        *(_describe_replayed(run, assertion) for assertion in replayed),
        *(_list_assertions(run.steps) if KINDS[kind].lists_assertions else ()),
        *list_gate_items(run),
        *([_describe_turn(run)] if kind == "turn" else ()),
        *_list_earlier_findings(run),
        *(list_wrong_claims(run.visibility) if run.visibility else ()),
    )
    return tuple(replace(item, number=number) for number, item in enumerate(items, 1))


def _list_findings(run: Run) -> Iterator[ReportItem]:
    for each in number_findings(run):
        finding = each.finding
        yield ReportItem(
            "finding",
            "dismissed" if each.is_dismissed else "blocked" if each.is_blocked else finding.kind,
            finding.title,
            tuple(dict.fromkeys(_locate(run.steps, cited) for cited in finding.citations)),
            finding.why,
            id=each.id,
            index=each.index,
            author=finding.author,
            priority=finding.priority,
            check=CHECKS[finding.check].name,
            change=finding.change,
            wording=finding.wording,
            acceptance=finding.acceptance,
            second_opinion=each.opinion_label,
            objections=_describe_objections(run, each.index),
            pages=finding.pages,
            targets=finding.targets,
            where=_name_pages(finding, run),
            is_top=each.is_top,
            is_strength=finding.kind == "strength",
        )


def _name_pages(finding: Finding, run: Run) -> str:
    """An unanswered question cites only what was nearest, so it names where the answer belongs."""
    urls = finding.pages or [run.steps[c.step].url for c in finding.citations]
    if finding.rule == "unanswered_question" and run.search:
        asked = (each for each in run.search.questions if each.question.text == finding.question)
        urls = [each.belongs_at or run.plan.url for each in asked]
    if any(citation.source == "robots.txt" for citation in finding.citations):
        return "In /robots.txt"
    return f"On {join_names(map(name_page, urls), most=3)}" if urls else ""


def _list_earlier_findings(run: Run) -> Iterator[ReportItem]:
    """Lists the earlier findings that were neither raised again nor proved to be fixed."""
    listed = ("changed", "not_rechecked") if run.plan.kind == "scan" else ("changed",)
    for index, entry in enumerate(run.history.progress if run.history else ()):
        if entry.status in listed:
            had_cited = f" It had cited “{entry.before.quote}”." if entry.before else ""
            yield ReportItem(
                "earlier_finding",
                entry.status,
                entry.title,
                (_locate(run.steps, entry.after),) if entry.after else (),
                entry.detail + had_cited,
                id=entry.id,
                index=index,
                priority=entry.priority or "",
                change=entry.change,
            )


def _describe_turn(run: Run) -> ReportItem:
    return ReportItem(
        "turn",
        combine_opinions(run.opinions_on(None)),
        describe_turn_opinion(run),
        author="model",
        objections=_describe_objections(run, None),
    )


def _describe_objections(run: Run, index: int | None) -> tuple[str, ...]:
    return tuple(
        f"{o.severity} from {o.verifier}: {o.reason}" + (o.quote and f" (“{o.quote}”)")
        for o in run.objections_to(index)
    )


def _locate(steps: Sequence[Step], citation: Citation) -> ItemLocation:
    step, selector = steps[citation.step], ""
    if citation.link is not None:
        selector = step.links[citation.link].selector
    elif citation.element is not None:
        selector = step.elements[citation.element].selector
    after = step.change.control.text if step.change and citation.source == "page" else ""
    source = describe_quote_source(citation, step)
    return ItemLocation(step.url, selector, citation.quote, source, after)


def _describe_check(run: Run, index: int, check: CheckVerdict) -> ReportItem:
    if check.after:
        location = _locate(run.steps, check.after)
    elif run.file_checks and not run.file_checks[index].is_site_wide:
        asked = run.file_checks[index]
        location = ItemLocation(
            asked.page, asked.selector, check.found, after=", ".join(asked.open)
        )
    else:  # The name of a saved test's check already includes its page.
        location = ItemLocation("", quote=check.found)
    # The demo names a check after its finding, and that title is no longer true once it passes.
    is_fixed = run.plan.is_demo and check.finding is not None and check.outcome == "passed"
    has_budget = bool(run.file_checks and run.file_checks[index].budget)
    return ReportItem(
        "check",
        check.outcome,
        f"Fixed: {check.name}" if is_fixed else check.name,
        (location,) if location.page or location.quote else (),
        check.detail,
        index=index,
        wording=check.expected,
        is_routine=check.outcome == "passed"
        and check.baseline_state != "created"
        and not has_budget,
    )


def _describe_replayed(run: Run, each: ReplayedAssertion) -> ReportItem:
    status = "inconclusive" if each.result == "incomparable" else _ASSERTION_STATUS[each.after]
    if each.result == "unchanged" and status == "failed" and run.outcome != "failed":
        status = "unchanged"  # A scan only recorded this assertion, and did not require it.
    is_still_failing = each.result == "unchanged" and status == "failed"
    locations: tuple[ItemLocation, ...] = ()
    if each.shown_after:
        locations = (_locate(run.steps, each.shown_after),)
    elif each.after_step is not None:
        locations = (ItemLocation(run.steps[each.after_step].url),)
    before, after = OUTCOME_IN_WORDS[each.before], OUTCOME_IN_WORDS[each.after]
    return ReportItem(
        "assertion",
        status,
        _name_assertion(each.step, each.kind, each.expected),
        locations,
        f"Before: {before}. After: {after}. {each.detail}".strip(),
        expected=str(each.expected),
        difference="unchanged, and not met" if is_still_failing else each.result.replace("_", " "),
        is_routine=each.result == "unchanged" and not is_still_failing,
    )


def _list_assertions(steps: Sequence[Step]) -> Iterator[ReportItem]:
    for number, step in enumerate(steps):
        for each in step.assertions:
            yield ReportItem(
                "assertion",
                _ASSERTION_STATUS[each.outcome],
                _name_assertion(number, each.kind, each.expected),
                (ItemLocation(step.url),),
                step.fault.detail if step.fault else "",
                expected=str(each.expected),
            )


def _name_assertion(step: int, kind: str, expected: str | bool | int) -> str:
    return f"Step {step}, {kind.replace('_', ' ')}: {expected}"
