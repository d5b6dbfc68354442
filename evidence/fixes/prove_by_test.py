"""Checking whether the site's saved tests prove a fix in a later run."""

from collections.abc import Sequence
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.fixes.locate_finding import Recheck, evidence_of
from evident.evidence.history.site_memory import signature
from evident.evidence.rules.site_evidence import Site
from evident.evidence.run import Run
from evident.evidence.verify.finding_subjects import FindingSubject, relevance, subjects_of
from evident.evidence.verify.json_ld_paths import values_at
from evident.evidence.verify.link_targets import address_name
from evident.evidence.verify.page_state import step_after
from evident.evidence.verify.records import Criterion, SavedTest, Undecidable
from evident.evidence.verify.saved_tests import judge_criteria, judge_in_place


class SourcedTest(NamedTuple):
    test: SavedTest
    source: Run  # the run that it was saved from


def find_proving_tests(
    index: int, earlier: Run, recheck: Recheck, tests: Sequence[SourcedTest]
) -> tuple[str, ...]:
    """Returns the ids of an earlier finding's tests, if together they prove it fixed.

    A test that passed while the finding was open proves nothing. All the others must pass now, and
    nothing that the finding cites may have changed without a criterion for it.
    """
    finding = earlier.findings[index]
    own = [
        t
        for t in tests
        if _is_for(index, earlier, t) and not all(_check_criteria(t, recheck.before))
    ]
    if not (own and all(all(_check_criteria(each, recheck.now)) for each in own)):
        return ()
    covered = {(c.kind, page_key(c.approach.url), c.was) for t in own for c in t.test.criteria}
    for subject in subjects_of(finding, earlier.steps):
        page = page_key(earlier.steps[subject.step].url)
        is_incidental = subject.kind == "link" and finding.rule != "broken_link"
        is_covered = (subject.kind, page, subject.was) in covered
        if not (is_covered or is_incidental or _is_unchanged(subject, page, recheck.now)):
            return ()
    return tuple(each.test.test_id for each in own)


def _is_for(index: int, earlier: Run, each: SourcedTest) -> bool:
    test, source = each
    if test.finding is None:
        return False
    saved_for = source.findings[test.finding]
    ours = signature(earlier.findings[index], earlier.steps)
    theirs = signature(saved_for, source.steps)
    if source.plan.run_id == earlier.plan.run_id:
        is_same = test.finding == index
    else:  # A model words the same finding differently in each run.
        is_alike = (ours.check, set(ours.passages)) == (theirs.check, set(theirs.passages))
        is_same = ours.rule == theirs.rule and (ours.title == theirs.title or is_alike)
    if not is_same:
        return False
    # Tests that an earlier release saved were never checked against their findings.
    met = [r.outcome == "passed" for r in judge_in_place(test.criteria, evidence_of(source))]
    return relevance(test.criteria, met, saved_for, source.steps) == "finding"


def _is_unchanged(subject: FindingSubject, page: str, site: Site) -> bool:
    steps = (state.step for state in site.states if state.key == page)
    return any(subject.was in _values_like(subject, step) for step in steps)


def _values_like(subject: FindingSubject, step: Step) -> list[str]:
    match subject.kind:
        case "text":
            return [element.text for element in step.elements]
        case "title":
            return [step.title]
        case "description":
            return [step.head.description]
        case "json_ld":
            return [", ".join(values) for values in values_at(step, subject.field)]
        case "link":
            return [address_name(link.href, step.url) for link in step.links]


def _check_criteria(each: SourcedTest, site: Site) -> list[bool]:
    criteria = each.test.criteria
    reached = [_step_of(criterion, site) for criterion in criteria]
    results = judge_criteria(criteria, each.source.steps, reached, site, each.source.plan.collector)
    return [result.outcome == "passed" for result in results]


def _step_of(criterion: Criterion, site: Site) -> int | str:
    try:
        return step_after(criterion.approach, site.steps)
    except Undecidable as reason:
        return str(reason)
