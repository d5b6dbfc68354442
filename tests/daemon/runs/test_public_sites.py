"""A public site through the whole product. DNS and dialling are scripted; TLS and all else is real."""

import time

import pytest
import trustme

from evident.actors.fetcher.rate_limit import PUBLIC_GAP
from tests.support.web import Reply, page, redirect

APEX, WWW, CDN = "93.184.216.34", "93.184.216.35", "93.184.216.36"


@pytest.fixture
def host(internet, serve):
    def start(name, address, routes, **options):
        site = serve(routes, tls=internet.tls(name, **options))
        internet.name(name, [address], ["10.0.0.1"])  # a second lookup would be led astray
        internet.route(address, site.port)
        return site

    return start


def test_a_name_is_pinned_verified_and_followed_through_its_redirects(online, internet, host):
    home = """<link rel=stylesheet href="https://cdn.example/site.css?v=2"><h1>Acme</h1><p class=styled>Unstyled</p>
    <a href="http://www.acme.example/pricing">Pricing</a> <a href="https://docs.acme.example/start">Docs</a>
    <a href="https://social.example/acme">Follow us</a>"""
    host(
        "acme.example",
        APEX,
        {"/": redirect("/en"), "/en": redirect("http://www.acme.example/en", 301)},
    )
    www = host(
        "www.acme.example",
        WWW,
        {"/en": page(home), "/pricing": page("<p>Phone support costs $42.</p>")},
    )
    host("cdn.example", CDN, {"/site.css": Reply(".styled{display:none}", type="text/css")})

    arguments = {"url": "HTTP://Acme.example", "objective": "What does phone support cost?"}
    result = online.call("evident_scan", arguments, {"browser_enabled": True}, operator=False)
    record = online.record(result)

    entry = record["steps"][0]
    assert (entry["requested_url"], entry["url"]) == (
        "https://acme.example/",
        "https://www.acme.example/en",
    )
    assert [hop["by"] for hop in entry["redirects"]] == ["http", "http", "upgrade"]
    assert "Unstyled" not in entry["text"]
    assert record["matches"][0]["quote"] == "Phone support costs $42."
    assert sorted(internet.lookups) == ["acme.example", "cdn.example", "www.acme.example"]
    assert set(internet.dials) == {f"{address}:443" for address in (APEX, WWW, CDN)}
    assert {seen.headers["host"] for seen in www.seen} == {"www.acme.example"}
    assert [h["grant_command"] for h in record["survey"]["handoffs"]] == [
        "evident authorize https://docs.acme.example",
        "",
    ]
    assert "evident authorize https://docs.acme.example" in result["suggestions"][0]


def test_an_authorized_origin_is_walked_into(online, host):
    host("acme.example", APEX, page('<a href="https://docs.acme.example/">Docs</a>'))
    host("docs.acme.example", WWW, page("<p>Refunds take a week.</p>"))
    record = online.scan(
        "acme.example", "refunds", {"authorized_origins": ["https://docs.acme.example"]}
    )
    assert record["matches"][0]["quote"] == "Refunds take a week."


def test_a_public_page_never_reaches_a_local_origin_even_a_granted_one(
    online, internet, host, serve
):
    local = serve("Secret")
    internet.name("inside.example", ["192.168.1.1"])
    internet.route("127.0.0.1", local.port)
    body = f"""<img src="{local.url()}"><img src="https://inside.example/"><img src="/bounce"><script src="{local.url()}"></script>
    <script>fetch("{local.url()}"); fetch("/bounce")</script><a href="{local.url()}">Admin</a> <a href="/bounce">On</a>"""
    host("acme.example", APEX, {"/": page(body), "/bounce": redirect(local.url())})
    record = online.scan("acme.example", settings={"local_origins": [local.origin]})
    assert (record["state"], local.connections, set(internet.dials)) == (
        "complete",
        0,
        {f"{APEX}:443"},
    )
    assert {r["outcome"] for r in record["requests"] if "acme.example" not in r["url"]} == {
        "refused"
    }


@pytest.mark.parametrize(
    "to",
    [
        "https://10.0.0.1/",
        "https://[::ffff:a9fe:a9fe]/",
        "https://0x7f.1/",
        "https://www.acme.example/",
        "https://other.example/",
    ],
)
def test_a_redirect_to_where_we_may_not_go_stops_the_run(online, internet, host, to):
    host("acme.example", APEX, {"/": redirect(to)})
    internet.name("www.acme.example", [WWW, "169.254.169.254"])
    assert online.scan("acme.example")["state"] == "policy_stop"
    assert set(internet.dials) == {f"{APEX}:443"}


@pytest.mark.parametrize(
    ("name", "code", "fix"),
    [
        ("nowhere.example", "unknown_host", "spelling"),
        ("forged.example", "bad_certificate", "trust store"),
        ("closed.example", "connection_refused", "running"),
    ],
)
def test_a_site_that_cannot_be_reached_gets_its_cause_and_fix(
    online, internet, host, name, code, fix
):
    host("forged.example", APEX, page("Hello"), authority=trustme.CA())
    internet.name("closed.example", [WWW])
    record = online.scan(name)
    assert (record["state"], record["code"], record["steps"]) == ("error", code, [])
    assert name in record["detail"] and fix in record["detail"]


def test_offline_refuses_a_public_site_and_a_local_pages_cdn_before_any_lookup(
    online, internet, serve
):
    refused = online.call("evident_scan", {"url": "acme.example"}, {"offline": True})
    assert (refused["state"], refused["code"]) == ("unavailable", "offline")
    site = serve(page('<script src="https://cdn.example/app.js"></script><p>Hello</p>'))
    internet.route("127.0.0.1", site.port)
    step = online.look(site.url(), settings={"offline": True})
    assert step["degraded"] == ["script from https://cdn.example (offline)"]
    assert internet.lookups == []


def test_cross_origin_modules_keep_their_cors_headers(online, host):
    module = Reply(
        "document.body.append('From the CDN')",
        type="text/javascript",
        headers={"Access-Control-Allow-Origin": "https://acme.example"},
    )
    cdn = host("cdn.example", CDN, {"/app.js": module})
    host(
        "acme.example", APEX, page('<script type=module src="https://cdn.example/app.js"></script>')
    )
    assert online.look("acme.example")["text"] == "From the CDN"
    assert cdn.seen[0].headers["origin"] == "https://acme.example"


def test_a_public_host_is_scouted_gently(online, host):
    arrivals = []

    def timed(seen):
        arrivals.append(time.monotonic())
        return page("Words")

    links = "".join(f'<a href="/{n}">Page {n}</a> ' for n in range(12))
    host("acme.example", APEX, {"/": page(links), **{f"/{n}": timed for n in range(12)}})
    online.scan("acme.example", max_pages=1)
    assert len(arrivals) == 12
    assert arrivals[-1] - arrivals[0] >= 6 * PUBLIC_GAP  # a slow machine only lengthens this
