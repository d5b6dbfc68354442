"""Every result of a run in one shape, whatever the kind of run, for lists and tables."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from evident.evidence.capture.assertions import OUTCOME_IN_WORDS
from evident.evidence.capture.step import Step
from evident.evidence.findings.records import CHECKS, Citation
from evident.evidence.gate.records import OUTCOMES, Gate
from evident.evidence.gate.verdict import failures
from evident.evidence.report.order import number_findings
from evident.evidence.report.quote_source import source_of
from evident.evidence.report.second_opinion import turn_in_brief
from evident.evidence.run import Run
from evident.evidence.second_opinion.records import standing
from evident.evidence.verify.records import Checked, Replayed

RowType = Literal[
    "finding", "earlier_finding", "check", "assertion", "gate", "region", "violation",
    "unverified", "turn", "run",
]  # fmt: skip
_MET = {True: "passed", False: "failed", None: "inconclusive"}
_NEEDING_NO_WORK = (
    *("strength", "dismissed", "passed", "unchanged", "accepted"),
    *("blocked", "no_objection"),
)


class RowLocation(NamedTuple):
    page: str
    selector: str = ""
    quote: str = ""
    source: str = ""  # in words, unless it is visible text
    after: str = ""  # the control that was used to show it


class ReportRow(NamedTuple):
    type: RowType
    status: str  # a finding's kind, or how something came out
    title: str
    places: Sequence[RowLocation]
    detail: str = ""
    author: str = "rule"
    priority: str = ""
    check: str = ""
    change: str = ""
    wording: str = ""
    acceptance: str = ""
    second_opinion: str = ""
    objections: Sequence[str] = ()
    pages: Sequence[str] = ()
    targets: Sequence[str] = ()
    number: int = 0

    @property
    def needs_work(self) -> bool:
        return self.status not in _NEEDING_NO_WORK


def rows(run: Run) -> list[ReportRow]:
    """Findings go first, so that each keeps the number that it has in the report."""
    verification = run.verification
    found = (
        *_findings(run),
        *(_check(run, n, c) for n, c in enumerate(verification.checks if verification else ())),
        *(_replayed(run, each) for each in (verification.assertions if verification else ())),
        *(_assertions(run.steps) if run.plan.kind in ("browse", "observe") else ()),
        *(row for gate in run.gates for row in _gate(gate, run.plan.compared)),
        *([_turn(run)] if run.plan.kind == "turn" else ()),
        *_changed_findings(run),
    )
    return [row._replace(number=number) for number, row in enumerate(found, 1)]


def _findings(run: Run) -> Iterator[ReportRow]:
    for entry in number_findings(run):
        finding = entry.finding
        yield ReportRow(
            "finding",
            "dismissed" if entry.is_dismissed else "blocked" if entry.is_blocked else finding.kind,
            finding.title,
            list(dict.fromkeys(_place(run.steps, cited) for cited in finding.citations)),
            finding.why,
            author=finding.author,
            priority=finding.priority,
            check=CHECKS[finding.check].name,
            change=finding.change,
            wording=finding.wording,
            acceptance=finding.acceptance,
            second_opinion=entry.opinion_in_words,
            objections=_objections(run, entry.index),
            pages=finding.pages,
            targets=finding.targets,
        )


def _changed_findings(run: Run) -> Iterator[ReportRow]:
    """These were not raised again, but nothing proves them fixed, so they stay on the list."""
    for entry in run.history.with_status("changed") if run.history else ():
        places = [_place(run.steps, entry.after)] if entry.after else []
        had_said = f" It had cited “{entry.before.quote}”." if entry.before else ""
        yield ReportRow("earlier_finding", "changed", entry.title, places, entry.detail + had_said)


def _turn(run: Run) -> ReportRow:
    status, objections = standing(run.opinions_on(None)), _objections(run, None)
    return ReportRow("turn", status, turn_in_brief(run), [], author="model", objections=objections)


def _objections(run: Run, place: int | None) -> list[str]:
    return [
        f"{o.severity} from {o.verifier}: {o.reason}" + (o.quote and f" (“{o.quote}”)")
        for o in run.objections_to(place)
    ]


def _place(steps: Sequence[Step], citation: Citation) -> RowLocation:
    step, selector = steps[citation.step], ""
    if citation.link is not None:
        selector = step.links[citation.link].selector
    elif citation.element is not None:
        selector = step.elements[citation.element].selector
    after = step.change.control.text if step.change and citation.source == "page" else ""
    return RowLocation(step.url, selector, citation.quote, source_of(citation, step), after)


def _check(run: Run, number: int, check: Checked) -> ReportRow:
    if check.after:
        place = _place(run.steps, check.after)
    elif run.plan.checks:
        asked = run.plan.checks[number]
        place = RowLocation(asked.page, asked.selector, check.found, after=", ".join(asked.open))
    else:
        place = RowLocation("", quote=check.found)  # a saved test's check has its page in its name
    places = [place] if place.page or place.quote else []
    is_named_for_a_finding = run.plan.is_demo and check.finding is not None
    title = (
        f"Fixed: {check.name}"
        if is_named_for_a_finding and check.outcome == "passed"
        else check.name
    )
    return ReportRow("check", check.outcome, title, places, check.detail, wording=check.expected)


def _replayed(run: Run, each: Replayed) -> ReportRow:
    status = "inconclusive" if each.result == "incomparable" else _MET[each.after]
    if each.result == "unchanged" and status == "failed" and run.outcome != "failed":
        status = "unchanged"  # a scan noted it, and nobody wanted it met
    if each.shown_after:
        places = [_place(run.steps, each.shown_after)]
    else:
        places = [] if each.after_step is None else [RowLocation(run.steps[each.after_step].url)]
    before, after = OUTCOME_IN_WORDS[each.before], OUTCOME_IN_WORDS[each.after]
    detail = f"Before: {before}. After: {after}. {each.detail}".strip()
    return ReportRow(
        "assertion", status, _asserted(each.step, each.kind, each.expected), places, detail
    )


def _assertions(steps: Sequence[Step]) -> Iterator[ReportRow]:
    for number, step in enumerate(steps):
        for each in step.assertions:
            title, why = _asserted(number, each.kind, each.expected), step.fault
            detail = why.detail if why else ""
            yield ReportRow("assertion", _MET[each.outcome], title, [RowLocation(step.url)], detail)


def _asserted(step: int, kind: str, expected: str | bool | int) -> str:
    return f"Step {step}, {kind.replace('_', ' ')}: {expected}"


def _gate(gate: Gate, compared: Sequence[str]) -> Iterator[ReportRow]:
    """The verdict goes last, so that each region keeps the number that it has in the report."""

    def at(*selectors: str) -> list[RowLocation]:
        return [RowLocation(gate.url, selector) for selector in selectors or ("",) if gate.url]

    def wcag(criteria: Sequence[str]) -> str:
        return f"WCAG {', '.join(criteria)}" if criteria else ""

    for region in gate.difference.regions:
        where = f"At {region.x}, {region.y} ({region.width} × {region.height} px)."
        yield ReportRow("region", "changed", region.description, at(*region.elements), where)
    for flaw in gate.audit.violations if gate.audit else ():
        yield ReportRow(
            "violation",
            "failed" if flaw.blocks else "accepted" if flaw.accepted else "advisory",
            flaw.rule,
            at(flaw.selector),
            flaw.message,
            priority=flaw.impact,
            check=wcag(flaw.criteria),
        )
    for doubt in gate.audit.unverified if gate.audit else ():
        places, check = at(doubt.selector), wcag(doubt.criteria)
        yield ReportRow("unverified", "inconclusive", doubt.rule, places, doubt.reason, check=check)
    title = f"{' and '.join(compared)}, compared" if compared else f"Gate “{gate.spec.name}”"
    unlisted = gate.reasons[len(failures(gate.difference, gate.audit)) :]
    yield ReportRow(
        "gate", OUTCOMES[gate.verdict], title, at(gate.spec.selector), " ".join(unlisted)
    )
