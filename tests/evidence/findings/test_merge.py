"""An agent's finding that restates a rule's takes its index, and any other goes last."""

import pytest
from msgspec.structs import replace

from evident.evidence.compare.finding_ids import assign_finding_ids
from evident.evidence.findings.merge import build_host_review
from evident.evidence.findings.records import Citation
from tests.support.runs import finding, reviewed
from tests.support.steps import step

RUN = reviewed([step("/", "# Shop", "Lorem ipsum dolor", "Ask us", title="Tea", head={"description": ""})])  # fmt: skip
FILLER, TITLE = Citation(0, 1, "Lorem ipsum"), Citation(0, None, "Tea", "head")


def said(title, *citations, **fields):
    return finding(title, author="host", citations=citations, priority="low", **fields)


def with_agent(*findings, frozen=()):
    review = build_host_review(RUN.steps, "", findings, RUN.findings, frozen)
    return replace(RUN, host_review=review)


def test_a_restated_finding_has_the_agents_words_and_the_rules_index_id_and_priority():
    run = with_agent(said("Vague", Citation(0, 2, "Ask us")), said("Filler", FILLER), said("Latin", FILLER))  # fmt: skip
    assert [(f.title, f.rule, f.priority) for f in run.findings] == [
        ("Filler", "placeholder_copy", "high"),
        ("The home page has no description", "missing_description", "low"),
        ("Vague", "", "low"),
        ("Latin", "", "low"),
    ]
    assert run.findings[0].restates == ("The home page shows placeholder copy",)
    assert assign_finding_ids(run)[:2] == assign_finding_ids(RUN)


@pytest.mark.parametrize(
    ("proposed", "is_merged"),
    [
        (said("No meta description", TITLE, check="page_labels"), True),
        (said("The title is too short", TITLE, check="page_labels"), False),
        (said("Filler", FILLER, check="next_step"), False),
        (said("Filler", FILLER, kind="strength"), False),
        (said("Filler", FILLER, kind="hypothesis"), False),
        (said("Filler and more", FILLER, Citation(0, 2, "Ask us")), False),
    ],
)
def test_only_the_same_fault_on_the_same_passages_is_merged(proposed, is_merged):
    assert len(with_agent(proposed).findings) == (2 if is_merged else 3)


def test_a_restated_finding_keeps_the_wording_that_the_rule_proposed():
    by_rule = replace(RUN.findings[0], wording="Tea from Assam")
    review = build_host_review(RUN.steps, "", [said("Filler", FILLER, wording="")], [by_rule])
    assert (review.replaces, review.findings[0].wording) == ({0: 0}, "Tea from Assam")


def test_a_finding_that_verifiers_have_read_keeps_its_words():
    assert with_agent(said("Filler", FILLER), frozen={0}).findings[:2] == RUN.findings
