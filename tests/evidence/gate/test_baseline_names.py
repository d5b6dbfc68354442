"""The names of baselines. Users' folders already have these names, so they must not change."""

import pytest

from evident.evidence.capture.actions import Viewport
from evident.evidence.capture.urls import parse
from evident.evidence.gate.baseline_names import make_default_name, slugify


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Pricing Page", "pricing-page"),
        ("v1.2", "v1.2"),
        ("../plans/annual", "plans-annual"),
        ("?!", ""),
        ("plans " * 20, "plans-plans-plans-plans-plans-plans-plans-plans-pla-0458dcaa"),
    ],
)
def test_a_name_becomes_one_safe_file_name(name, expected):
    assert slugify(name) == expected


def test_long_names_stay_distinct_and_within_sixty_bytes():
    names = {slugify("料金" * 30 + ending) for ending in "ab"}
    assert [len(name.encode()) <= 60 for name in names] == [True, True]


def test_a_default_name_shows_the_site_page_and_viewport():
    name = make_default_name(parse("http://folder.localhost/"), "/srv/shop/dist", Viewport(), "")
    assert name == "dist-home-1280x800-58155b5e"


@pytest.mark.parametrize("origin", ["http://localhost:3000", "https://preview.test"])
def test_without_a_site_a_page_has_one_name_wherever_it_is_served(origin):
    name = make_default_name(parse(f"{origin}/pricing"), None, Viewport(), "#team", "Annual")
    assert name == "pricing-1280x800-dec693cf"


def test_folders_with_one_name_and_different_selectors_get_different_names():
    home = parse("http://folder.localhost/")
    gates = [("/shop/dist", ""), ("/blog/dist", ""), ("/shop/dist", "#team")]
    assert len({make_default_name(home, site, Viewport(), css) for site, css in gates}) == 3
