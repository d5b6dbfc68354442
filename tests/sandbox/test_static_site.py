"""A folder is served as it would be hosted: under its base path, and at its published address."""

import pytest

from evident.evidence.capture.urls import parse
from evident.evidence.errors import Refusal
from evident.sandbox.folder.static_site import StaticSite
from evident.sandbox.grant import FOLDER_ORIGIN
from tests.support.web import page

BUILT = '<script src="/handbook/app.js"></script><a href="/handbook/pricing/">Pricing</a>'


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return StaticSite(root)


def ask(site, path, is_typed=True):
    try:
        response = site.serve(
            parse(FOLDER_ORIGIN + path), is_page=True, is_typed=is_typed, max_bytes=10_000
        )
    except Refusal as refusal:
        return refusal.code
    return response.redirect.path if response.redirect else response.status


def test_a_build_is_served_under_its_base_path(tmp_path):
    site = write(tmp_path, {"index.html": BUILT, "app.js": "", "pricing/index.html": "$47"})
    paths = ("/", "/pricing/", "/handbook/pricing/", "/handbook/gone", "/blog/")
    assert [ask(site, path) for path in paths] == [
        "/handbook/",
        "/handbook/pricing/",
        200,
        404,
        "outside_base_path",
    ]
    # A link that leaves the base path out would be broken where the build is published.
    assert [ask(site, path, is_typed=False) for path in ("/", "/pricing/")] == ["/handbook/", 404]


def test_stale_links_are_no_base_path(tmp_path):
    home = '<a href="/old/pricing.html">Old</a><a href="/old/about.html">About</a>'
    site = write(tmp_path, {"index.html": home, "pricing.html": "", "about.html": ""})
    assert [ask(site, path) for path in ("/", "/old/pricing.html")] == [200, 404]


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"index.html": "<div id=app></div><script></script>", "privacy.html": ""}, 200),
        ({"index.html": "<a href=/plans>Plans</a><script></script>", "200.html": ""}, 200),
        ({"index.html": "<a href=/plans>Plans</a><script></script>", "blog/a.html": ""}, 404),
    ],
)
def test_only_a_single_page_app_answers_every_path(tmp_path, files, status):
    assert ask(write(tmp_path, files), "/plans") == status


@pytest.mark.parametrize(
    "naming",
    [
        {"CNAME": "www.shop.example\n"},
        {"index.htm": '<link rel=canonical href="https://shop.example/">'},
        {"sitemap.xml": "<url><loc>https://shop.example/plans</loc></url>"},
    ],
)
def test_a_published_address_stands_for_the_folders_page_if_it_has_one(tmp_path, naming):
    site = write(tmp_path, {"index.htm": "", "plans.html": "", **naming})
    addresses = (
        "https://www.shop.example/plans#pro",
        "https://shop.example/app",
        "https://a.example/plans",
    )
    assert [url and url.href for url in map(site.localize, map(parse, addresses))] == [
        f"{FOLDER_ORIGIN}/plans#pro",
        None,
        None,
    ]


def test_a_scan_reads_a_build_through_links_to_its_published_address(evident, tmp_path):
    head = '<link rel=canonical href="https://shop.example/handbook/">'
    home = '<h1>Handbook</h1><a href="https://shop.example/handbook/pricing/">Pricing</a>'
    script = '<h1>Pricing</h1><script src="https://shop.example/handbook/app.js"></script>'
    files = {
        "index.html": page(home, "Handbook", head + '<link rel=stylesheet href="/handbook/a.css">'),
        "pricing/index.html": page(script, "Pricing"),
        "app.js": "document.body.append('Loaded')",
        "a.css": "",
    }
    write(tmp_path, files)
    record = evident.record(evident.json("scan", tmp_path))
    assert [(step["url"], step["text"], step["degraded"]) for step in record["steps"]] == [
        (f"{FOLDER_ORIGIN}/handbook/", "Handbook\nPricing", []),
        (f"{FOLDER_ORIGIN}/handbook/pricing/", "Pricing\nLoaded", []),
    ]
    assert (record["findings"], record["survey"]["handoffs"]) == ([], [])
    assert evident.json("gate", tmp_path, "--checks", "a11y")["verdict"] == "PASS"
