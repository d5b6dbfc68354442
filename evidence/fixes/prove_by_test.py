"""Checks whether the site's saved tests prove a fix in a later run."""

from collections.abc import Sequence
from typing import NamedTuple

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.fixes.locate_finding import RunPair, to_site_evidence
from evident.evidence.history.site_memory import build_signature
from evident.evidence.rules.site_evidence import Site
from evident.evidence.run import Run
from evident.evidence.verify.finding_subjects import FindingSubject, judge_relevance, list_subjects
from evident.evidence.verify.json_ld_paths import find_values
from evident.evidence.verify.link_targets import shorten_address
from evident.evidence.verify.page_state import find_step_in_state
from evident.evidence.verify.records import Criterion, SavedTest, Undecidable
from evident.evidence.verify.saved_tests import judge_criteria, judge_on_baseline


class SavedTestWithRun(NamedTuple):
    test: SavedTest
    source: Run  # The run that the test was saved from.


def find_proving_tests(
    index: int, earlier: Run, runs: RunPair, tests: Sequence[SavedTestWithRun]
) -> tuple[str, ...]:
    """Returns the ids of an earlier finding's tests, if together they prove it fixed.

    A test that passed while the finding was open proves nothing. All the others must pass now, and
    nothing that the finding cites may have changed without a criterion for it.
    """
    finding = earlier.findings[index]
    own = [
        t
        for t in tests
        if _is_test_of_finding(index, earlier, t) and not all(_check_criteria(t, runs.before))
    ]
    if not (own and all(all(_check_criteria(each, runs.now)) for each in own)):
        return ()
    covered = {(c.kind, page_key(c.approach.url), c.was) for t in own for c in t.test.criteria}
    for subject in list_subjects(finding, earlier.steps):
        page = page_key(earlier.steps[subject.step].url)
        is_incidental = subject.kind == "link" and finding.rule != "broken_link"
        is_covered = (subject.kind, page, subject.was) in covered
        if not (is_covered or is_incidental or _is_unchanged(subject, page, runs.now)):
            return ()
    return tuple(each.test.test_id for each in own)


def _is_test_of_finding(index: int, earlier: Run, each: SavedTestWithRun) -> bool:
    test, source = each
    if test.finding is None:
        return False
    saved_for = source.findings[test.finding]
    current = build_signature(earlier.findings[index], earlier.steps)
    original = build_signature(saved_for, source.steps)
    if source.plan.run_id == earlier.plan.run_id:
        is_same = test.finding == index
    else:  # A model words the same finding differently in each run.
        is_alike = (current.check, set(current.passages)) == (
            original.check,
            set(original.passages),
        )
        is_same = current.rule == original.rule and (current.title == original.title or is_alike)
    if not is_same:
        return False
    # Tests that an earlier release saved were never checked against their findings.
    met = [
        r.outcome == "passed" for r in judge_on_baseline(test.criteria, to_site_evidence(source))
    ]
    return judge_relevance(test.criteria, met, saved_for, source.steps) == "finding"


def _is_unchanged(subject: FindingSubject, page: str, site: Site) -> bool:
    steps = (state.step for state in site.states if state.key == page)
    return any(subject.was in _list_values_of_kind(subject, step) for step in steps)


def _list_values_of_kind(subject: FindingSubject, step: Step) -> list[str]:
    match subject.kind:
        case "text":
            return [element.text for element in step.elements]
        case "title":
            return [step.title]
        case "description":
            return [step.head.description]
        case "json_ld":
            return [", ".join(values) for values in find_values(step, subject.field)]
        case "link":
            return [shorten_address(link.href, step.url) for link in step.links]


def _check_criteria(each: SavedTestWithRun, site: Site) -> list[bool]:
    """Returns whether each of the test's criteria passes on the run's steps."""
    criteria = each.test.criteria
    reached = [_find_step(criterion, site) for criterion in criteria]
    results = judge_criteria(criteria, each.source.steps, reached, site, each.source.plan.collector)
    return [result.outcome == "passed" for result in results]


def _find_step(criterion: Criterion, site: Site) -> int | str:
    try:
        return find_step_in_state(criterion.approach, site.steps)
    except Undecidable as reason:
        return str(reason)
