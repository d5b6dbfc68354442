"""Asking the site's saved tests whether a later run proves a fix."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evidence.finding import Finding
from evidence.fixes.recheck import Recheck, evidence_of
from evidence.memory import signature
from evidence.pages import page_key
from evidence.retest.approach import step_after
from evidence.retest.criteria import judge_criteria, judge_in_place
from evidence.retest.records import Criterion, SavedTest, Undecidable
from evidence.retest.subjects import relevance, subjects_of
from evidence.rules.site import Site
from evidence.run import Run


class SourcedTest(NamedTuple):
    test: SavedTest
    source: Run  # the run that it was saved from


def proving_tests(
    finding: Finding, recheck: Recheck, tests: Sequence[SourcedTest]
) -> tuple[str, ...]:
    """The ids of the finding's tests, if together they prove it fixed.

    A test that passed while the finding was open proves nothing. All the others must pass now, and
    no cited passage may have changed without a criterion for it.
    """
    own = [
        each
        for each in tests
        if _is_for(finding, recheck.before, each) and not all(_met(each, recheck.before))
    ]
    if not all(all(_met(each, recheck.now)) for each in own):
        return ()
    steps = recheck.before.steps
    covered = {(page_key(c.approach.url), c.was) for each in own for c in each.test.criteria}
    for citation in recheck.reworded(finding):
        only = replace(finding, citations=(citation,), pages=())
        changed = {(page_key(steps[s.step].url), s.was) for s in subjects_of(only, steps)}
        if changed and not changed & covered:
            return ()
    return tuple(each.test.test_id for each in own)


def _is_for(finding: Finding, site: Site, each: SourcedTest) -> bool:
    test, source = each
    if test.finding is None:
        return False
    saved_for = source.findings[test.finding]
    if not signature(saved_for, source.steps).matches(signature(finding, site.steps)):
        return False
    # Tests that an earlier release saved were never checked against their findings.
    met = [
        result.outcome == "passed" for result in judge_in_place(test.criteria, evidence_of(source))
    ]
    return relevance(test.criteria, met, saved_for, source.steps) == "finding"


def _met(each: SourcedTest, site: Site) -> list[bool]:
    criteria = each.test.criteria
    reached = [_step_of(criterion, site) for criterion in criteria]
    results = judge_criteria(criteria, each.source.steps, reached, site)
    return [result.outcome == "passed" for result in results]


def _step_of(criterion: Criterion, site: Site) -> int | str:
    try:
        return step_after(criterion.approach, site.steps)
    except Undecidable as reason:
        return str(reason)
