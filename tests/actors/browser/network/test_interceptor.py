"""What a page may load in each network mode, and what the ledger says of it."""

import gzip
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support.product import follow, outcomes
from tests.support.web import Reply, page


def loads(url, options="{}"):
    return page(
        f"<h1>Plans</h1><p id=p></p><script>fetch('{url}', {options}).then(r => r.text()).then(t => p.append(t))</script>"
    )


def ledger(record):
    named = {(r["url"].rpartition("/")[2], r["outcome"]) for r in record["requests"]}
    return named - {("favicon.ico", "refused")}  # which only a full browser asks for


def test_same_origin_data_loads_in_a_scan_and_degrades_a_strict_step(evident, serve):
    site = serve({"/": loads("/prices"), "/prices": "$29"})
    assert evident.scan(site.url())["steps"][0]["text"] == "Plans\n$29"
    strict = evident.look(site.url(), expect=["$29"])
    assert (strict["degraded"], outcomes(strict)) == (
        [f"data from {site.origin} (strict_network)"],
        [None],
    )


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        pytest.param("::1", marks=pytest.mark.skipif(not has_ipv6(), reason="no IPv6 loopback")),
    ],
)
def test_a_dev_server_on_localhost_renders_with_its_api_on_a_second_granted_port(
    evident, serve, host
):
    api = serve({"/": Reply("$29", headers={"Access-Control-Allow-Origin": "*"})})
    reloads = "<script>new WebSocket(`ws://${location.host}/`)</script>"
    site = serve(
        loads(api.url(), "{headers: {'Content-Type': 'application/json'}}") + reloads, host=host
    )
    url = f"localhost:{site.port}"
    ungranted = evident.scan(url)["steps"][0]
    assert (ungranted["text"], api.seen, ungranted["degraded"]) == (
        "Plans",
        [],
        [f"data from {api.origin} (origin_not_granted)"],
    )
    record = evident.scan(url, settings={"local_origins": [api.origin]})
    assert (record["steps"][0]["text"], record["steps"][0]["degraded"]) == ("Plans\n$29", [])
    assert [r["outcome"] for r in record["requests"] if r["kind"] == "websocket"] == ["refused"]


@pytest.mark.parametrize(
    ("path", "query", "sent"),
    [
        ("/graphql", "query { price }", True),
        ("/graphql", "mutation { buy }", False),
        ("/orders", "query { price }", False),
    ],
)
def test_a_post_is_sent_only_as_a_read_that_the_operator_named(evident, serve, path, query, sent):
    site = serve(
        {
            "/": loads(path, f"{{method: 'POST', body: JSON.stringify({{query: '{query}'}})}}"),
            path: "$29",
        }
    )
    step = evident.scan(site.url(), settings={"read_posts": [site.url("/graphql")]})["steps"][0]
    assert [query in seen.body.decode() for seen in site.seen if seen.method == "POST"] == [
        True
    ] * sent
    assert ("$29" in step["text"]) == sent


def test_origin_headers_go_to_that_origin_alone_and_are_never_stored(evident, serve):
    other = serve({"/": Reply("", type="image/gif")})
    locked = page(f'<p>Preview</p><img src="{other.url()}"><img src="/bounce">')
    site = serve(
        {
            "/": lambda seen: (
                locked if seen.headers.get("x-bypass") == "s3cret" else Reply(status=401)
            ),
            "/bounce": Reply(status=302, headers={"Location": other.url("/?b")}),
        }
    )
    settings = {
        "origin_headers": {site.origin: {"X-Bypass": "PREVIEW_KEY"}},
        "local_origins": [other.origin],
    }
    record = evident.scan(site.url(), settings=settings, variables={"PREVIEW_KEY": "s3cret"})
    assert record["steps"][0]["text"] == "Preview"
    assert [seen.headers.get("x-bypass") for seen in other.seen] == [None, None]
    assert not any(
        b"s3cret" in file.read_bytes() for file in evident.home.rglob("*") if file.is_file()
    )
    assert "PREVIEW_KEY" in evident.call("evident_scan", {"url": site.url()}, settings)["detail"]


def test_the_budget_goes_to_what_is_shown(evident, serve):
    waste = "".join(
        f'<link rel=prefetch href="/next{n}"><video src="/film{n}"></video>' for n in range(60)
    )
    calls = "for (let n = 0; n < 60; n++) { navigator.sendBeacon('/b' + n); fetch('/rsc' + n, {headers: {'Next-Router-Prefetch': 1}}) }"
    pictures = "".join(f'<img src="/{n}.gif" width=1>' for n in range(70))
    tracker = '<script src="https://www.googletagmanager.com/gtm.js"></script>'
    site = serve(page(f"{waste}{tracker}<script>{calls}</script>{pictures}<p>Shown</p>"))
    record = evident.browse(site.url(), network="data", limits={"resources": 71})
    assert (record["state"], record["steps"][0]["degraded"], len(site.seen)) == ("complete", [], 71)
    assert record["request_counts"]["refused"] > 120


def test_the_ledger_tells_fetched_from_cached_from_refused(evident, serve):
    markup = page(
        '<link rel=stylesheet href="/a.css"><script src="/big.js"></script><a href="/next">Next</a>'
    )
    css = Reply(
        gzip.compress(b"a{color:red}"),
        type="text/css",
        headers={"Content-Encoding": "gzip"},
        chunked=True,
    )
    site = serve(
        {
            "/": markup,
            "/next": markup,
            "/a.css": css,
            "/big.js": Reply(" " * 9000, type="text/javascript"),
        }
    )
    record = evident.browse(site.url(), follow("/next"), limits={"bytes_per_resource": 4096})
    assert ledger(record) == {
        ("", "fetched"),
        ("next", "fetched"),
        ("a.css", "fetched"),
        ("a.css", "cached"),
        ("big.js", "refused"),
    }
    assert site.paths.count("/a.css") == 1
    [fetched] = [
        r for r in record["requests"] if r["url"].endswith("a.css") and r["outcome"] == "fetched"
    ]
    assert (fetched["status"], fetched["mime"], fetched["size"], fetched["peer"]) == (
        200,
        "text/css",
        12,
        "127.0.0.1",
    )


@pytest.mark.skipif(not shutil.which("fc-match"), reason="no fontconfig to find a font with")
def test_a_font_sent_with_the_wrong_type_still_loads(evident, serve):
    font = Path(
        subprocess.check_output(
            ["fc-match", "-f", "%{file}", "monospace:fontformat=TrueType"], text=True
        )
    )
    script = "new FontFace('f', 'url(/font)').load().then(f => f.status, () => 'failed').then(s => document.body.append(s))"
    site = serve(
        {
            "/": page(f"<script>{script}</script>"),
            "/font": Reply(font.read_bytes(), type="text/plain"),
        }
    )
    assert evident.look(site.url())["text"] == "loaded"
