"""What the gate reads of a page's assets and places, and how that orders the pages."""

import pytest

from evident.evidence.capture.urls import parse
from evident.evidence.gate.site.choose_pages import FoundPage, choose_pages
from evident.evidence.gate.site.page_outline import has_place, outline_page

SITE = "https://shop.example/"


def outline(html):
    return outline_page(html, SITE, SITE)


def test_assets_are_read_from_attributes_and_inline_styles():
    html = """<link rel=stylesheet href=a.css><link rel=canonical href=/><script src=b.js></script>
    <style>p { background: url( "c.png" ) }</style><p style="background: url(d.png)">
    <img src="data:image/gif,x" srcset="e,1.png 1x,f.png 2x, g.png, h.png"><video poster=i.png>
    </video><svg><use href="j.svg#cart"/><use href="#own"/></svg><img src>"""
    names = sorted(asset.removeprefix(SITE) for asset in outline(html).assets)
    assert " ".join(names) == "a.css b.js c.png d.png e,1.png f.png g.png h.png i.png j.svg"


@pytest.mark.parametrize(
    ("fragment", "is_there"),
    [("café", True), ("old", True), ("top", True), ("old:~:text=a", True), ("field", False)],
)
def test_a_place_is_an_id_or_the_name_of_an_anchor(fragment, is_there):
    page = outline('<h2 id="café">Café</h2><a name="old"></a><input name="field">')
    assert has_place(page, parse(f"{SITE}#{fragment}")) == is_there


def test_a_page_with_a_changed_asset_of_its_own_comes_before_those_that_share_one():
    changed = {"/a": [], "/b": ["site.css"], "/c": ["site.css"], "/d": ["site.css", "d.png"]}
    source = outline("<h1>Shop</h1>")
    pages = [FoundPage(path, source, source, False, frozenset(changed[path])) for path in changed]
    assert choose_pages(pages, []) == (["/d", "/b", "/c", "/a"], [])
