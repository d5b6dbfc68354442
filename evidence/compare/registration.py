"""Turns a scan into entries of its site's register, and puts the operator's edits into a run."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.answers.site_identity import find_business_name
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key, parse
from evident.evidence.compare.finding_ids import assign_finding_ids
from evident.evidence.findings.highlights import move_to_pictured_step
from evident.evidence.findings.proposal import ProposedQuote
from evident.evidence.findings.quotes import UnboundQuote, bind_quote
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.history.records import History, ProgressStatus
from evident.evidence.history.site_memory import build_signature
from evident.evidence.register.records import (
    CitedPlace,
    EvidenceStatus,
    FindingScope,
    Recheck,
    RegisteredFinding,
    ReviewEntries,
)
from evident.evidence.register.statuses import CurrentFinding
from evident.evidence.run import Run
from evident.evidence.verify.page_state import derive_page_state

_PROVED: dict[ProgressStatus, EvidenceStatus] = {"fixed": "fixed", "changed": "changed"}


def find_scope(url: str, folder: str | None, locale: str) -> FindingScope:
    path = parse(url).path
    return FindingScope(locale, path if folder and path != "/" else "")


def list_entries(run: Run) -> ReviewEntries:
    plan, loaded = run.plan, [step for step in run.steps if not step.fault]
    numbered = zip(run.findings, assign_finding_ids(run), strict=True)
    progress = run.history.progress if run.history else ()
    return ReviewEntries(
        run_id=plan.run_id,
        created_at=plan.created_at,
        scope=find_scope(plan.url, plan.folder, plan.setup.locale),
        business=find_business_name(loaded[0], loaded) if loaded else "",
        raised=tuple(build_entry(run, f, each) for f, each in numbered if f.kind != "strength"),
        rechecks=tuple(
            Recheck(each.id, _PROVED.get(each.status), each.detail)
            for each in progress
            # Evident 0.1.0 gave no ids, and called a reworded finding fixed.
            if each.finding is None and each.id
        ),
        answered=sum(outcome.status == "answered" for outcome in run.buyer_questions),
        questions=len(run.buyer_questions),
    )


def build_entry(run: Run, finding: Finding, finding_id: str) -> RegisteredFinding:
    plan, steps = run.plan, run.steps
    places = (
        CitedPlace(derive_page_state(steps, c.step, c.element), c.quote, steps[c.step].pdf_page)
        for c in finding.citations
    )
    return RegisteredFinding(
        id=finding_id,
        scope=find_scope(plan.url, plan.folder, plan.setup.locale),
        finding=replace(finding, exhibit=None, id=finding_id),
        signature=build_signature(finding, steps, finding_id),
        places=tuple(places),
        source_run=plan.run_id,
        first_seen=plan.created_at,
        last_seen=plan.created_at,
        is_about_goal=finding.question == plan.saved_goal,
    )


def apply_register(run: Run, current: Sequence[CurrentFinding]) -> Run:
    """Returns the scan with the operator's edits, and with their findings whose quotes it shows."""
    scope = find_scope(run.plan.url, run.plan.folder, run.plan.setup.locale)
    in_scope = [each for each in current if each.entry.scope == scope]
    history = run.history or History()
    own = {finding.id: finding for finding in history.own_findings}
    for entry in (each.entry for each in in_scope if each.is_open and each.entry.id not in own):
        if entry.finding.author == "operator" and entry.first_seen <= run.plan.created_at:
            citations = [cite_place(place, run.steps) for place in entry.places]
            if all(citations):
                own[entry.id] = replace(entry.finding, citations=tuple(filter(None, citations)))
    wordings = tuple(each.entry.wording for each in in_scope if each.entry.edits)
    if not (run.review and (own or wordings)):
        return run
    return replace(
        run, history=replace(history, own_findings=tuple(own.values()), wordings=wordings)
    )


def cite_place(place: CitedPlace, steps: Sequence[Step]) -> Citation | None:
    return find_citation(place.quote, steps, place.state.url)


def find_citation(quote: str, steps: Sequence[Step], url: str | None) -> Citation | None:
    """Returns the first place that has the quote, on that page if one is given."""
    for number, step in enumerate(steps):
        if url is None or page_key(step.url) == page_key(url):
            bound = bind_quote(steps, ProposedQuote(number, quote), saw_indexes=False)
            if not isinstance(bound, UnboundQuote):
                return move_to_pictured_step(bound.citations[0], steps)
    return None
