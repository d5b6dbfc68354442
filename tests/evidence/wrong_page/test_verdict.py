"""Whether a capture is the page that was asked for, judged on literals."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.html_source import ends_early
from evident.evidence.capture.step import Hop
from evident.evidence.wrong_page.overlays import find_blocking_overlay, find_closable_overlays
from evident.evidence.wrong_page.records import LoadFailures, Overlay, PageFeatures, RenderedPage
from evident.evidence.wrong_page.redirects import is_same_page, redirected_elsewhere
from evident.evidence.wrong_page.verdict import judge_page
from tests.support.steps import element, step

SITE = "https://shop.example"
ARTICLE = ["A paragraph that goes on about its subject, as an article does, at some length."] * 20
FORM = PageFeatures(password_field=True, other_fields=1)


def verdict(path, *lines, to=None, title="Shop", signs=None, **load):
    elements = [element(line) for line in lines]
    page = RenderedPage(
        SITE + path, SITE + (to or path), 200, title, elements, signs or PageFeatures()
    )
    return judge_page(page, LoadFailures(**load))


def code(*arguments, **options):
    fault = verdict(*arguments, **options).fault
    return fault and fault.code


@pytest.mark.parametrize(
    "heading",
    [
        *("404", "Error 404", "Not Found", "Oops! That page can’t be found.", "404 – Page not found"),
        *("This page could not be found.", "Sorry, we couldn’t find that page", "Product not found"),
        *("The page you’re looking for doesn’t exist", "Seite nicht gefunden", "Page introuvable"),
        *("Página no encontrada", "Страница не найдена", "ページが見つかりません"),
    ],
)  # fmt: skip
def test_a_not_found_page_is_recognised_by_its_heading(heading):
    assert code("/soft404", f"# {heading}", "Try the search box.") == "soft_404"


@pytest.mark.parametrize(
    ("expected", "path", "lines", "options"),
    [
        ("soft_404", "/a", ["# Whoops", "Go back."], {"title": "Page not found | Shop"}),
        ("soft_404", "/a", ["# Whoops", "Go back."], {"to": "/404.html"}),
        (None, "/404.html", ["# Page not found"], {}),
        (None, "/blog/fixes", ["# Page not found errors, and how to fix them", *ARTICLE], {}),
        (None, "/help/links", ["# Why is my page not found?", "Check the link."], {}),
        (None, "/rooms", ["# Room 404", "It has a view of the sea."], {}),
        (None, "/search", ["# Search", "No results found"], {}),
        ("error_page", "/a", ["Application error: a client-side exception has occurred"], {}),
        ("error_page", "/a", ["# We are down for maintenance", "Back soon."], {}),
        ("bot_wall", "/", ["# shop.example", "Performing security verification"], {}),
        ("bot_wall", "/", ["# One more step"], {"signs": PageFeatures(captcha=True)}),
        (
            None,
            "/contact",
            ["# Write to us"],
            {"signs": PageFeatures(captcha=True, other_fields=3)},
        ),
        ("sign_in_required", "/to-login", ["# Hello"], {"to": "/users/sign_in?next=/"}),
        ("sign_in_required", "/", ["# Hello"], {"to": "/login"}),
        ("sign_in_required", "/pricing", ["# Log in"], {"signs": FORM}),
        ("sign_in_required", "/pricing", ["# Protected: Pricing"], {"signs": FORM}),
        ("sign_in_required", "/pricing", ["# Sign in to continue"], {}),
        ("sign_in_required", "/pricing", ["# Sign in to your account", "Email me a link"], {}),
        ("sign_in_required", "/pricing", ["# This page is for members only"], {}),
        ("sign_in_required", "/", ["# Opening soon", "Enter using password"], {}),
        ("soft_404", "/a", ["# Hmm", "The link you followed may be broken.", "Code 7"], {}),
        ("error_page", "/a", ["# This account has been suspended."], {}),
        (None, "/a", ["# Visit us", "12 High Street", "Oops! Something went wrong."], {}),
        ("still_loading", "/a", ["# {{ name }}"], {"script_errors": ["Vue is not defined"]}),
        (None, "/signin", ["# Log in"], {"to": "/account/login", "signs": FORM}),
        (None, "/", ["# Log in"], {"signs": FORM}),
        (None, "/prihlaseni", ["# Přihlášení"], {"signs": PageFeatures(password_field=True)}),
        (None, "/field", ["Password"], {"signs": PageFeatures(password_field=True)}),
        (None, "/trial", ["# Start today"], {"signs": FORM}),
        (None, "/features/sso", ["# Single sign-on", "It is in every plan."], {}),
        ("still_loading", "/a", ["# Pricing", "Loading prices…"], {}),
        (None, "/a", ["# Deliveries", "Loading bay at the rear"], {}),
        (None, "/a", ["# News", *ARTICLE, "Loading…"], {}),
        ("blank_page", "/a", [], {}),
        (None, "/a", [], {"signs": PageFeatures(graphics=True)}),
    ],
)
def test_a_substitute_is_told_from_a_page_that_resembles_one(expected, path, lines, options):
    assert code(path, *lines, **options) == expected


def test_a_menu_alone_is_a_page_unless_it_is_an_empty_shell():
    menu = replace(element("Products"), landmark="navigation")
    assert code("/", menu) is None
    assert code("/", menu, replace(element("Ann, admin"), landmark="aside")) == "blank_page"
    assert code("/", menu, signs=PageFeatures(main_region=True)) == "blank_page"
    assert code("/", menu, script_errors=["TypeError: x"]) == "blank_page"


def test_our_own_refusal_is_never_the_sites_fault():
    judged = verdict("/", refused_scripts=True, script_errors=["ReferenceError: React"])
    assert judged.fault is None
    assert "is blank" in judged.gaps[0]
    assert "ReferenceError: React" in judged.gaps[0]


def test_failed_data_limits_a_full_page_only_if_there_is_a_sign_that_content_is_missing():
    failed = {"failed_data": ["data request for /api answered HTTP 404"]}
    assert verdict("/", *ARTICLE, **failed).gaps == ()
    assert verdict("/", *ARTICLE, "Loading…", **failed).gaps
    assert verdict("/", *ARTICLE, has_server_error=True, **failed).gaps


BACKDROP = Overlay(fills=True, conceals=True)
CONSENT = Overlay(("We use cookies",), ("Accept",), is_consent=True)


@pytest.mark.parametrize(
    ("expected", "overlays"),
    [
        ("page_covered", [BACKDROP]),
        (None, [BACKDROP, CONSENT]),
        ("still_loading", [replace(BACKDROP, is_loader=True), CONSENT]),
        (None, [BACKDROP, Overlay(("Join our list",), ("Subscribe", ""))]),
        ("page_covered", [BACKDROP, Overlay(("Members only",), ("Subscribe", "Log in"))]),
        ("error_page", [Overlay(fills=True), Overlay(("Unhandled Runtime Error",), ("",))]),
        (None, [Overlay(fills=True, is_loader=True)]),
    ],
)
def test_only_an_overlay_that_a_visitor_cannot_get_past_blocks_a_page(expected, overlays):
    fault = find_blocking_overlay(SITE, overlays)
    assert (fault and fault.code) == expected


def test_an_error_or_a_dialog_with_no_way_through_is_not_hidden():
    paywall, error = Overlay(("Read on",), ("Subscribe",)), Overlay(("Error",), ("Close",))
    assert find_closable_overlays(
        [paywall, CONSENT, error, Overlay(("Join",), ("Subscribe", ""))]
    ) == [1, 3]


@pytest.mark.parametrize(
    ("asked", "reached", "is_same"),
    [
        ("/pricing", "https://www.shop.example/pricing/", True),
        ("/Pricing.html", SITE + "/pricing", True),
        ("/pricing", SITE + "/de-CH/pricing?currency=chf", True),
        ("/en/pricing", SITE + "/fr/pricing", True),
        ("/en/pricing", SITE + "/pricing", True),
        ("/pricing", SITE + "/mx/es-419/pricing;jsessionid=A1", True),
        ("/", SITE + "/en/home", True),
        ("/en/", SITE + "/", True),
        ("/docs", SITE + "/docs/start", True),
        ("/p/7", SITE + "/p/7-kettle", True),
        ("/pricing", SITE + "/", False),
        ("/pricing", SITE + "/en/", False),
        ("/pricing", SITE + "/plans", False),
        ("/shop/kettle", SITE + "/shop", False),
        ("/?page_id=7", SITE + "/", False),
        ("/#/pricing", SITE + "/#/home", False),
        ("/", SITE + "/other", False),
    ],
)
def test_a_redirect_is_harmless_only_if_it_ends_on_the_same_page(asked, reached, is_same):
    assert is_same_page(SITE + asked, reached) == is_same


@pytest.mark.parametrize(
    ("to", "status", "is_accepted"),
    [
        ("/plans", 301, True),
        ("/plans", 302, False),
        ("/", 301, False),
        ("/pricing/teams", 302, True),
        ("/pricing/unavailable", 302, False),
    ],
)
def test_a_move_is_permanent_or_leads_beneath_the_page(to, status, is_accepted):
    hops = (Hop(SITE + "/pricing", SITE + to, "http", status),)
    moved = step(to, "# Plans", requested_url=SITE + "/pricing", redirects=hops)
    assert redirected_elsewhere(moved)
    assert (not redirected_elsewhere(moved, allow_moved=True)) == is_accepted


@pytest.mark.parametrize(
    ("html", "when_framed", "when_not"),
    [
        ("<h1>Pricing</h1><p>Pro is $29", False, False),
        ("<body><main><p>Pro</p></main>", False, False),
        ("<head></head><body><div><p>Pro</p>\n", False, True),
        ("<head></head><body><p>Pro</p><p>It is $2", True, True),
        ("<main><section><p>Pro</p>", True, True),
        ("<p>Pro</p><a href='/bu", True, True),
        ("<p>Pro</p><script>draw(", True, True),
    ],
)
def test_a_source_that_breaks_off_is_told_from_one_that_omits_its_end(html, when_framed, when_not):
    assert (ends_early(html, True), ends_early(html, False)) == (when_framed, when_not)
