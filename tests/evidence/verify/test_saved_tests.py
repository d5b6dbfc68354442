"""Judges saved tests of JSON-LD and links, and exports tests as entries of a checks file."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.verify.records import Click, FileCheck, PageState
from evident.evidence.verify.saved_tests import judge_criteria, to_file_check
from evident.evidence.verify.text_checks import judge_text_check
from tests.support.criteria import ORIGIN, build_criterion, product, shop
from tests.support.layouts import nested
from tests.support.runs import reviewed
from tests.support.steps import step


def judge_later(run, criterion, steps, **answers):
    later = to_site_evidence(reviewed(steps, **answers))
    return judge_criteria([criterion], run.steps, [0], later)[0].outcome


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([product("29")], "passed"),
        ([{"@graph": [{"@type": "Organization"}, product(29.0)]}], "passed"),
        ([product("39")], "failed"),
        ([product("290")], "failed"),
        ([], "failed"),
        ([product("29"), product("39")], "failed"),
        ([product("39", isRelatedTo=product("29"))], "failed"),
        ([product("29"), '{"price": 39,}'], "failed"),
    ],
)
def test_a_json_ld_value_must_be_right_wherever_it_is_declared(blocks, expected):
    run = reviewed(shop(product("39")))
    for typed in ("29", "$29", '"price": "29.00"'):
        assert (
            judge_later(run, build_criterion(run, typed, kind="json_ld"), shop(*blocks)) == expected
        )


def test_one_of_several_products_is_found_again_by_its_name():
    run = reviewed(shop(product("39"), product("29", "Lid")))
    criterion = build_criterion(run, "29", kind="json_ld", field="price")
    assert criterion.field == "Product[Kettle].offers.price"
    assert judge_later(run, criterion, shop(product("29", "Lid"), product("39"))) == "failed"
    assert judge_later(run, criterion, shop(product("5", "Lid"), product("29"))) == "passed"


def test_a_link_passes_only_once_a_page_is_at_its_address():
    run = reviewed(shop(links=[("Our guide", "/guide")]), guide=404)
    restored, moved = (build_criterion(run, to, kind="link") for to in ("/guide", f"{ORIGIN}/help"))
    to_help = [("Our guide", "/help")]
    assert [
        judge_later(run, restored, run.steps, guide=404),
        judge_later(run, restored, run.steps, guide=429),
        judge_later(run, restored, run.steps, guide=200),
        judge_later(run, moved, run.steps, guide=200, help=200),
        judge_later(run, moved, shop(links=to_help), help=404),
        judge_later(run, moved, shop(links=[*to_help, ("Manual", "/guide")]), help=200),
        judge_later(run, moved, shop(), help=200),
        judge_later(run, moved, shop(links=to_help), help=200),
    ] == [
        "failed",
        "inconclusive",
        "passed",
        "failed",
        "failed",
        "failed",
        "inconclusive",
        "passed",
    ]


def test_a_title_is_inconclusive_on_another_page_or_on_none():
    run = reviewed(shop(title="Untitled"))
    criteria = [build_criterion(run, "Kettle", kind="title")] * 3
    later = to_site_evidence(
        reviewed([step("/", "# A", title="Kettle"), step("/b", "# B", title="Kettle")])
    )
    verdicts = judge_criteria(criteria, run.steps, [0, 1, "It was not reached."], later)
    assert [verdict.outcome for verdict in verdicts] == ["passed", "inconclusive", "inconclusive"]


def plans(pro, team):
    return nested(["# Plans", [["## Pro", *pro], ["## Team", team]]])


def export_text(before):
    return to_file_check("Price", build_criterion(reviewed([before]), "$24", element=2), before)


def test_an_exported_text_check_is_limited_to_its_section():
    check = export_text(plans(["$29"], "$79"))
    assert check == FileCheck(
        name="Price", page="/", within="Pro", says=("$24",), never_says=("$29",)
    )
    assert judge_text_check(check, (0, plans(["$24"], "$29"))).outcome == "passed"
    assert judge_text_check(check, (0, plans(["$19"], "$24"))).outcome == "failed"


def test_an_exported_check_does_not_forbid_old_text_that_stays_in_its_section():
    assert export_text(plans(["$29", "Setup costs $29."], "$79")).never_says == ()


@pytest.mark.parametrize(
    ("selector", "labels"),
    [("#other", ("Details [2]",)), ("#faq > details > summary", ("Why?", "Details [2]"))],
)
def test_an_exported_check_opens_an_unneeded_answer_only_if_a_control_is_in_it(selector, labels):
    run = reviewed(shop())
    answer = Click(ControlIdentity("details", "#faq > summary", "Why?"), 0, 1, needed=False)
    state = PageState(
        ORIGIN, (answer, Click(ControlIdentity("details", selector, "Details"), 1, 2))
    )
    criterion = replace(build_criterion(run, "Pot", kind="title"), approach=state)
    assert to_file_check("Title", criterion, run.steps[0]).open == labels
