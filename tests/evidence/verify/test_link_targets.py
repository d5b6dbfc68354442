"""Finds links by their text, and judges what a run found at their addresses."""

import pytest

from evident.evidence.capture.scan_survey import CrawledPage, Survey
from evident.evidence.capture.step import Link
from evident.evidence.errors import Fault
from evident.evidence.rules.site_evidence import Site
from evident.evidence.verify.link_targets import (
    build_link_label,
    find_links,
    is_expected_address,
    judge_destination,
    shorten_address,
)
from evident.evidence.verify.records import Undecidable
from evident.evidence.wrong_page.records import NOT_FOUND
from tests.support.steps import step

ORIGIN = "https://shop.example"
PAGE, GUIDE = f"{ORIGIN}/kettle", f"{ORIGIN}/guide"
LINKS = [
    Link(f"{ORIGIN}/hidden", "Read more", visible=False),
    Link(f"{ORIGIN}/tea", "Read more", element=1),
    Link(f"{ORIGIN}/pots", "Read more", element=3),
    Link(GUIDE, "Guide"),
    Link(GUIDE, "", label="Guide"),
]
SHOP = step("/", "## Tea", "Read more", "## Pots", "Read more", links=LINKS)


@pytest.mark.parametrize(
    ("label", "within", "found"),
    [("read more", "", [1, 2]), ("Read more [2]", "", [2]), ("Read more", "Pots", [2]), ("Guide", "", [3, 4])],
)  # fmt: skip
def test_a_label_finds_every_visible_link_with_that_text(label, within, found):
    assert find_links(SHOP, label, within) == found


@pytest.mark.parametrize(
    ("label", "within"), [("Read", ""), ("Read more [3]", ""), ("Guide", "Tea")]
)
def test_a_missing_link_is_undecidable(label, within):
    with pytest.raises(Undecidable, match="no visible link"):
        find_links(SHOP, label, within)


def test_a_label_is_numbered_only_if_the_same_text_leads_elsewhere():
    labels = [build_link_label(SHOP, index) for index in (1, 2, 3, 4)]
    assert labels == ["Read more [1]", "Read more [2]", "Guide", "Guide"]


@pytest.mark.parametrize(
    ("expected", "href", "matches"),
    [
        ("/guide", GUIDE, True),
        ("guide", f"{GUIDE}/", True),
        ("/guide", f"{GUIDE}#setup", True),
        ("/guide#setup", f"{GUIDE}#care", False),
        ("/guide", "https://other.example/guide", False),
        ("mailto:Hi@shop.example", "mailto:hi@shop.example", True),
    ],
)
def test_an_address_is_resolved_against_its_page(expected, href, matches):
    assert is_expected_address(expected, href, PAGE) == matches


def test_only_an_address_on_the_pages_own_origin_is_shortened():
    assert shorten_address(f"{GUIDE}?a=1#b", PAGE) == "/guide?a=1#b"
    assert shorten_address("https://other.example/a", PAGE) == "https://other.example/a"


def judge(href=GUIDE, *, visits=(), crawled=()):
    return judge_destination(href, PAGE, Site(visits, Survey(scouted=crawled)))[0]


@pytest.mark.parametrize(
    ("href", "outcome"),
    [
        (f"{PAGE}#", "failed"),
        (f"{PAGE}#!", "failed"),
        ("javascript:void(0)", "failed"),
        ("mailto:", "failed"),
        ("mailto:hi@shop.example", "passed"),
        ("tel:123", "passed"),
        (GUIDE, "inconclusive"),
    ],
)
def test_with_no_request_only_placeholders_and_contact_links_are_decided(href, outcome):
    assert judge(href) == outcome


@pytest.mark.parametrize(
    ("status", "fields", "outcome"),
    [
        (200, {}, "passed"),
        (200, {"redirect": f"{ORIGIN}/help"}, "passed"),
        *((status, {}, "failed") for status in (404, 410, 500)),
        (200, {"is_soft_404": True}, "failed"),
        (200, {"redirect": f"{ORIGIN}/"}, "failed"),
        (200, {"redirect": f"{ORIGIN}/home"}, "failed"),
        *((status, {}, "inconclusive") for status in (None, 403, 429, 503)),
        (200, {"is_another_page": True}, "inconclusive"),
    ],
)
def test_the_crawlers_request_decides_a_link_only_if_the_response_is_clear(status, fields, outcome):
    assert judge(crawled=(CrawledPage(GUIDE, status, **fields),)) == outcome


def visit(path="/guide", code="", **fields):
    fault = Fault("error", code, "It did not load.") if code else None
    return step(path, "# Guide", requested_url=GUIDE, fault=fault, **fields)


@pytest.mark.parametrize(
    ("visits", "outcome"),
    [
        ([visit()], "passed"),
        ([visit(code="not_a_page")], "passed"),
        ([visit(code="http_error", http_status=404), visit()], "passed"),
        ([visit(code="http_error", http_status=404)], "failed"),
        ([visit(code=NOT_FOUND)], "failed"),
        ([visit("/")], "failed"),
        ([visit(code="http_error", http_status=503)], "inconclusive"),
        ([visit(doubt="It is still loading.")], "inconclusive"),
    ],
)
@pytest.mark.parametrize("crawled_status", [200, 404])
def test_a_browsers_visit_takes_precedence_over_the_crawler(visits, outcome, crawled_status):
    assert judge(visits=visits, crawled=(CrawledPage(GUIDE, crawled_status),)) == outcome
