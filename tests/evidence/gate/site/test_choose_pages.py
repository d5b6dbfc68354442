"""Which pages of a site are rendered, and which a pattern matches."""

import pytest

from evident.evidence.capture.urls import parse
from evident.evidence.gate.site.choose_pages import FoundPage, choose_pages
from evident.evidence.gate.site.page_outline import outline_page
from evident.evidence.gate.site.records import PageSample
from evident.evidence.gate.site.roots import matches_pattern


def post(path, body="", footer="Call us", tag="article"):
    def outline(origin, words, footer):
        html = f"<title>{path}</title><{tag}><h1>{path}</h1><p>A post.</p><p>{words}</p></{tag}><hr><a href='{origin}/'>Home</a><footer>{footer}</footer>"
        return outline_page(html, origin + path, origin + path)

    return FoundPage(
        path,
        outline("http://localhost:1", body, footer),
        outline("http://localhost:2", "", "Call us"),
    )


def test_a_template_is_sampled_and_a_page_with_an_edit_or_a_layout_of_its_own_is_not():
    posts = [post(f"/blog/{number:02}", footer="Write to us") for number in range(30)]
    own = [
        post("/blog/edited", "Now $39.", "Write to us"),
        post("/blog/special", footer="Write to us", tag="main"),
    ]
    chosen, samples = choose_pages([*posts, *own], ["/blog/29"])
    assert sorted(chosen) == ["/blog/00", "/blog/01", "/blog/29", "/blog/edited", "/blog/special"]
    assert samples == [PageSample("/blog/", 30, 3)]


def test_pages_at_the_top_level_and_a_few_in_a_folder_are_all_rendered():
    pages = [*(post(f"/page-{n}") for n in range(40)), *(post(f"/services/{n}") for n in range(12))]
    chosen, samples = choose_pages(pages, [])
    assert (len(chosen), samples) == (52, [])


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("/*", "/", True),
        ("/blog/*", "/blog/2026/post.html", True),
        ("/blog/*", "/blogroll", False),
        ("/*/pricing", "/de/pricing.html", True),
        ("/*/pricing", "/pricing", False),
        ("/docs/**/api-*", "/docs/v1/api-keys/", True),
    ],
)
def test_a_star_stands_for_any_characters(pattern, path, matches):
    assert (
        matches_pattern(*(parse(each, "https://shop.test") for each in (pattern, path))) is matches
    )
