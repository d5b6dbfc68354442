"""Parsing only: no address here is ever requested."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evident.evidence.capture.urls import page_key, parse, short_name, web_url
from evident.evidence.errors import Unavailable
from evident.sandbox.addresses import is_loopback
from evident.sandbox.urls import requested_url, secret_parameter, why_not_followed, without_secrets


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("example.com", "https://example.com/"),
        ("HTTP://Example.com/", "https://example.com/"),
        ("  <https://example.com/a b>\n", "https://example.com/a%20b"),
        ("“example.com/pricing”", "https://example.com/pricing"),
        ("'//example.com'", "https://example.com/"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("example.com:443", "https://example.com/"),
        ("localhost:3000", "http://localhost:3000/"),
        ("127.0.0.1:8080/docs", "http://127.0.0.1:8080/docs"),
        ("[::1]:5173", "http://[::1]:5173/"),
        ("https://localhost:8443", "https://localhost:8443/"),
        ("example.com/?utm_source=x&page_id=7&fbclid=1#/a", "https://example.com/?page_id=7#/a"),
        ("example.com/?keyword=a%2Bb&author=c", "https://example.com/?keyword=a%2Bb&author=c"),
    ],
)
def test_a_typed_url_is_completed_and_cleaned(typed, meant):
    assert requested_url(typed).href == meant


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("", "malformed_url"),
        ("not a url", "malformed_url"),
        ("pricing", "malformed_url"),
        ("https://", "malformed_url"),
        ("http://[::1", "malformed_url"),
        ("example.com:99999", "malformed_url"),
        ("example..com", "malformed_url"),
        ("ftp://example.com", "unsupported_scheme"),
        ("javascript:alert(1)", "unsupported_scheme"),
        ("file:///etc/hosts", "unsupported_scheme"),
        ("https://ann:hunter2@example.com", "credentials_in_url"),
        ("example.com/?accessToken=hunter2", "secret_in_url"),
        ("example.com/?X-Amz-Signature=hunter2", "secret_in_url"),
        ("example.com/#access_token=hunter2", "secret_in_url"),
    ],
)
def test_a_bad_url_is_refused_without_repeating_a_secret(typed, code):
    with pytest.raises(Unavailable) as refusal:
        requested_url(typed)
    assert refusal.value.code == code
    assert "hunter2" not in refusal.value.detail


@pytest.mark.parametrize(
    ("query", "by_default", "by_setting"),
    [
        ("?utm_campaign=a&page=2&lang=de&page_id=7", True, True),
        ("?add-to-cart=5", False, True),
        ("?api_key=1", False, False),
    ],
)
def test_a_link_is_followed_only_if_its_parameters_just_name_a_page(query, by_default, by_setting):
    url = parse(f"https://example.com/{query}")
    assert [why_not_followed(url, follow_query_links=on) is None for on in (False, True)] == [
        by_default,
        by_setting,
    ]


def test_secrets_are_redacted_for_storage():
    assert (
        without_secrets("https://a:b@example.com/?q=1&token=x#sig=y")
        == "https://example.com/?q=1&token=redacted#sig=redacted"
    )


def part(*usual):
    odd = st.lists(st.sampled_from([*"%@:/?#[]\\. \t\0`'。\ud800", "xn--", "%2e"]), max_size=3)
    return st.one_of(*[st.sampled_from(usual)] * 4, odd.map("".join), st.text(max_size=3))


TYPED = st.tuples(
    part("", "http://", "HTTPS://", "//", " <https://", "http:", "blob:https://", "ftp://"),
    part("", "", "", "ann:hunter2@"),
    part("a.example", "BÜCHER.example.", "localhost", "[::1]", "0x7f.1", "192.0.2.1"),
    part("", ":80", ":443", ":3000", ":65536"),
    part("", "/", "/a/../b", "//c", "/index.html"),
    part("", "?page=2", "?utm_source=a&&b", "?a&token=hunter2", "?%74oken=hunter2"),
    part("", "#/route", "#!a#b", "#a?sig=hunter2"),
).map("".join)


@settings(max_examples=600)
@given(TYPED)
def test_whatever_is_typed_is_a_web_page_without_secrets_or_is_refused_by_name(typed):
    try:
        url = requested_url(typed)
    except Unavailable as refusal:
        codes = ("malformed_url", "unsupported_scheme", "credentials_in_url", "secret_in_url")
        assert refusal.code in codes
        assert refusal.detail.encode()
        return
    assert url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
    assert not (url.has_credentials or secret_parameter(url))
    assert url.href.isascii()
    assert parse(url.href) == url == url.without_tracking()
    assert requested_url(url.href).origin == url.origin


@settings(max_examples=400)
@given(TYPED)
def test_whatever_a_page_links_to_can_be_named_and_stored_without_its_secrets(href):
    if url := web_url(href, "https://a.example/docs/"):
        assert page_key(url.href) == page_key(url.without_tracking().href)
        assert short_name(url.href).startswith("/")
        stored = parse(without_secrets(url.href))
        assert (stored.origin, stored.has_credentials) == (url.origin, False)
        assert without_secrets(stored.href) == stored.href
        assert "token=hunter2" not in stored.parameters


def test_parsing_agrees_with_the_web_platform_tests_or_refuses(shared_data):
    cases = [
        c for c in json.loads((shared_data / "urltestdata.json").read_text()) if isinstance(c, dict)
    ]
    agreed = 0
    for case in cases:
        if url := web_url(case["input"], case["base"]):
            assert not case.get("failure"), case
            assert (url.href, url.host, url.port) == (case["href"], case["hostname"], case["port"])
            agreed += 1
    is_web = [c for c in cases if c.get("protocol") in ("http:", "https:")]
    assert agreed >= 0.95 * len(is_web) > 0


def test_a_typed_url_never_gains_a_host_that_a_browser_would_not_see(shared_data):
    cases = [
        c for c in json.loads((shared_data / "urltestdata.json").read_text()) if isinstance(c, dict)
    ]
    for case in (c for c in cases if c["base"] is None and c["input"].lower().startswith("http")):
        try:
            url = requested_url(case["input"])
        except Unavailable:
            continue
        assert url.host == case.get("hostname"), case
