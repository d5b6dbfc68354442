"""How a crawl counts its pages and their clicks."""

import pytest

from evident.evidence.snapshot.coverage import count_coverage, describe_site_coverage, is_thorough
from evident.evidence.snapshot.crawl_log import CrawlLog
from evident.evidence.snapshot.crawl_queue import CrawlQueue
from evident.evidence.snapshot.records import PageContent, PageLink, PageVersion, Passage, SitePage
from tests.support.passages import ORIGIN


def log_of(*paths):
    queue = CrawlQueue(f"{ORIGIN}/", ())
    queue.add_sitemap(ORIGIN + path for path in paths)
    return CrawlLog(f"{ORIGIN}/", queue.pages)


def read(log, path, body, to=None, has_scripts=False):
    content = PageContent(passages=(Passage("Words. " * 20),), has_scripts=has_scripts)
    log.add_page(ORIGIN + path, SitePage(PageVersion(ORIGIN + (to or path), body), content), body)


def test_redirects_and_second_names_count_once_and_the_rest_is_accounted_for():
    log = log_of("/terms", "/terms.html", "/old", "/gone", "/later")
    read(log, "/", "home")
    read(log, "/terms", "terms", has_scripts=True)
    read(log, "/terms.html", "terms", has_scripts=True)
    read(log, "/old", "terms", to="/terms")
    log.leave_out(f"{ORIGIN}/gone", "error")
    assert describe_site_coverage(log.measure_coverage([f"{ORIGIN}/"], (), "page_limit")) == (
        "Read 2 of the 4 pages found, and rendered 1. Left out: 1 that did not load; 1 over the "
        "limit of pages to read."
    )


def test_an_apps_routes_count_as_read_only_once_they_are_rendered():
    log = log_of("/plans", "/#/help")
    read(log, "/", "shell", has_scripts=True)
    read(log, "/plans", "shell", has_scripts=True)
    assert log.list_script_pages() == [f"{ORIGIN}/plans", f"{ORIGIN}/#/help"]
    coverage = log.measure_coverage([f"{ORIGIN}/", f"{ORIGIN}/plans"], (), "page_limit")
    assert (coverage.read, [(each.reason, each.count) for each in coverage.left_out]) == (
        2,
        [("needs_scripts", 1)],
    )


def test_clicks_follow_the_shortest_way_and_a_frame_costs_none():
    log = log_of()
    for path in ("/", "/a", "/b", "/frame", "/orphan"):
        read(log, path, path)
    log.add_links(f"{ORIGIN}/", [PageLink(f"{ORIGIN}/a")])
    log.add_links(
        f"{ORIGIN}/a", [PageLink(f"{ORIGIN}/b"), PageLink(f"{ORIGIN}/frame", "", "frame")]
    )
    assert {p.document: (p.clicks, p.shown_on) for p in log.list_pages({})} == {
        "/": (0, ""),
        "/a": (1, ""),
        "/b": (2, ""),
        "/frame": (1, f"{ORIGIN}/a"),
        "/orphan": (None, ""),
    }


@pytest.mark.parametrize(
    ("read", "left_out", "is_enough"),
    [
        (300, ["page_limit"] * 5000, True),
        (3, ["page_limit"] * 30, False),
        (8, ["blocked"] * 30, False),
        (4, ["needs_scripts"] * 9, False),
        (8, ["gone"] * 30, True),
        (8, ["error"] * 30, False),
        (0, [], False),
    ],
)
def test_only_a_thorough_reading_can_show_that_an_answer_is_absent(read, left_out, is_enough):
    assert is_thorough(count_coverage(read, 1, left_out)) == is_enough


def test_a_long_page_at_two_addresses_is_a_copy_and_not_an_app():
    log = log_of("/manual", "/handbook")
    content = PageContent(passages=(Passage("Words. " * 4000),), has_scripts=True)
    for url in (f"{ORIGIN}/manual", f"{ORIGIN}/handbook"):
        log.add_page(url, SitePage(PageVersion(url, "same"), content), "same")
    assert ([page.url for page in log.list_pages({})], log.list_script_pages()) == (
        [f"{ORIGIN}/manual"],
        [],
    )
