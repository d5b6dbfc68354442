"""Links are reached and clicked as a visitor would, and every hop is on record."""

import pytest

from tests.support.product import follow, outcomes
from tests.support.web import Reply, page, redirect

LINK = '<a href="/next">Next</a>'
NEXT = page("<p>Arrived</p>")
TOGGLE = "m.hidden = !m.hidden"

WAYS = {
    "plain": LINK,
    "below the fold": f'<div style="height:4000px"></div>{LINK}',
    "new tab": '<a href="/next" target="_blank">Next</a>',
    "base": '<base href="/deep/" target="_blank"><a href="../next">Next</a>',
    "image only": '<a href="/next"><img alt="Next" width=50 height=50 src="data:,"></a>',
    "hidden twin first": f'<a href="/next" style="opacity:0">Next</a><p>{LINK}</p>',
    "shadow root": '<div><template shadowrootmode="open"><a href="/next"><slot></slot></a></template>Next</div>',
    "display: contents": '<a href="/next" style="display:contents"><p>Next</p></a>',
    "hover menu": f"<style>li ul{{display:none}}li:hover>ul{{display:block}}</style><nav><ul><li><a href=/p>Products</a><ul><li><span>More</span><ul><li>{LINK}</ul></ul></ul></nav>",
    "click menu": f'<nav><button aria-expanded=false aria-controls=m onclick="{TOGGLE}">Products</button><div id=m hidden>{LINK}</div></nav>',
    "plain menu": f'<nav><button onclick="{TOGGLE}">Products</button><div id=m hidden>{LINK}</div></nav>',
    "menu drawn on opening": f"<nav><button aria-expanded=false onclick='m.innerHTML = `{LINK}`'>Products</button><div id=m></div></nav>",
    "closed details": f"<details><summary>More</summary>{LINK}</details>",
    "beforeunload and alert": f"{LINK}<script>alert(1); confirm(2); onbeforeunload = e => e.preventDefault()</script>",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_link_is_reached(evident, serve, way):
    site = serve({"/": page(WAYS[way]), "/next": NEXT})
    record = evident.browse(site.url(), follow("/next", "Arrived"), network="data")
    assert record["state"] == "complete", record["detail"]
    assert (record["steps"][1]["url"], outcomes(record["steps"][1])) == (site.url("/next"), [True])


def test_a_phones_menu_is_opened_by_touch(evident, serve):
    body = f"""<style>@media (max-width:600px){{nav:not(.open){{display:none}}}}</style>
    <header><button aria-label="Menu" ontouchend="m.className='open'">☰</button></header><nav id=m>{LINK}</nav>"""
    site = serve({"/": page(body), "/next": NEXT})
    first, second = evident.browse(site.url(), follow("/next", "Arrived"), mobile=True)["steps"]
    assert (first["links"][0]["visible"], outcomes(second)) == (False, [True])
    assert "Mobile" in site.seen[0].headers["user-agent"]


def test_the_click_is_a_real_one(evident, serve):
    site = serve(
        {
            "/": page(
                '<a id=go href="/next" onclick="sessionStorage.real = event.isTrusted">Next</a>'
            ),
            "/next": page("<script>document.write('Real: ' + sessionStorage.real)</script>"),
        }
    )
    record = evident.browse(site.url(), {"action": "follow_link", "selector": "#go"})
    assert record["steps"][1]["text"] == "Real: true"


@pytest.mark.parametrize(
    ("selector", "state", "code"),
    [
        ("#none", "error", "link_missing"),
        ("a", "error", "link_ambiguous"),
        ("p", "error", "link_not_a_link"),
        ("#unseen", "error", "link_hidden"),
        ("#dead", "error", "link_did_nothing"),
        ("#file", "policy_stop", "link_download"),
        ("#attachment", "policy_stop", "not_a_page"),
        ("#mail", "policy_stop", "unsupported_scheme"),
        ("#away", "policy_stop", "offline"),
        ("#acts", "policy_stop", "link_not_followed"),
    ],
)
def test_a_link_that_cannot_be_followed_ends_the_run_and_keeps_earlier_steps(
    evident, serve, selector, state, code
):
    body = """<p>Links</p><a id=unseen href=/next hidden>a</a> <a id=dead href=/next onclick="return false">b</a>
    <a id=file href=/next download>c</a> <a id=attachment href=/zip>d</a> <a id=mail href="mailto:a@b.test">e</a>
    <a id=away href="https://elsewhere.example/">f</a> <a id=acts href="/next?add=1">g</a>"""
    site = serve({"/": page(body), "/next": NEXT, "/zip": Reply(b"PK", type="application/zip")})
    record = evident.browse(
        site.url(), {"action": "follow_link", "selector": selector}, follow("/next")
    )
    assert (record["state"], record["code"]) == (state, code)
    assert [bool(step["images"]) for step in record["steps"]] == [True, False]
    assert not any(path.startswith("/next") for path in site.paths)


def test_every_kind_of_redirect_is_followed_and_recorded(evident, serve):
    site = serve(
        {
            "/": redirect("/a", 301),
            "/a": redirect("/b", 307),
            "/b": page("", head='<meta http-equiv="refresh" content="3; url=/c">'),
            "/c": page("<script>setTimeout(() => location.replace('/next'), 400)</script>"),
            "/next": NEXT,
        }
    )
    step = evident.look(site.url())
    assert (step["requested_url"], step["url"], step["text"]) == (
        site.url(),
        site.url("/next"),
        "Arrived",
    )
    hops = [
        (hop["to"].removeprefix(site.origin), hop["by"], hop["status"]) for hop in step["redirects"]
    ]
    assert hops == [
        ("/a", "http", 301),
        ("/b", "http", 307),
        ("/c", "page", None),
        ("/next", "page", None),
    ]


@pytest.mark.parametrize("loop", [redirect("/"), page("<script>location.reload()</script>")])
def test_a_redirect_loop_is_cut(evident, serve, loop):
    site = serve({"/": loop})
    assert evident.browse(site.url())["code"] == "too_many_redirects"
    assert len(site.seen) == 4


@pytest.mark.parametrize("by", ["http", "script", "meta"])
def test_a_redirect_out_of_the_grant_is_refused(evident, serve, by):
    other = serve(NEXT)
    leaves = {
        "http": redirect(other.url()),
        "script": page(f"<script>location = '{other.url()}'</script>"),
        "meta": page("", head=f'<meta http-equiv="refresh" content="0;url={other.url()}">'),
    }
    record = evident.browse(serve({"/": leaves[by]}).url())
    assert (record["state"], record["code"]) == ("policy_stop", "origin_not_granted")
    assert other.connections == 0


APP = page(
    """<a href="/pricing" onclick="history.pushState(0, '', href); draw(); return false">Pricing</a>
    <a href="/#/faq">FAQ</a> <a href="#top">Top</a> <a href="/?page_id=7">Seven</a><h1 id=top></h1>
    <script>(onhashchange = draw = () => document.querySelector('h1').textContent =
    'At ' + location.href.slice(location.origin.length).replace('#top', ''))()</script>"""
)


def test_routes_are_pages_and_a_plain_fragment_is_not(evident, serve):
    site = serve({"/": APP, "/pricing": APP})
    record = evident.scan(site.url())
    headings = {step["text"].splitlines()[-1] for step in record["steps"]}
    assert headings == {"At /", "At /pricing", "At /#/faq", "At /?page_id=7"}
    assert record["spent"]["pages"] == 4


def test_return_to_goes_only_where_the_run_has_been(evident, serve):
    site = serve({"/": page(LINK), "/next": NEXT, "/new": NEXT})
    back = {
        "action": "return_to",
        "url": site.url(),
        "assertions": [{"kind": "url_equals", "expected": site.url()}],
    }
    record = evident.browse(
        site.url(), follow("/next"), back, {"action": "return_to", "url": site.url("/new")}
    )
    assert outcomes(record["steps"][2]) == [True]
    assert (record["code"], len(record["steps"])) == ("not_visited", 3)


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        (
            Reply(page("<h1>Just a moment...</h1><p>Verify you are human</p>", "Just a moment...")),
            "blocked",
        ),
        (Reply(page("<h1>Lorem ipsum dolor</h1>", ""), 403), "blocked"),
        (Reply("", 429, type=None), "blocked"),
        (Reply(page("<h1>Lorem ipsum dolor</h1>", ""), 500), "error"),
        (Reply('{"error": 1}', 404, type="application/json"), "error"),
    ],
)
def test_walls_and_error_pages_give_no_findings(evident, serve, reply, state):
    record = evident.scan(serve({"/": reply}).url(), "Are you human?")
    assert (record["state"], record["findings"], record["matches"]) == (state, [], [])
    assert record["steps"][0]["http_status"] == reply.status
    assert ("Evident/" in record["detail"]) == (state == "blocked")


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Contact</h1><label>Confirm you are human: 2+2</label>",
        "<h1>Access denied? Reset your key card</h1>",
    ],
)
def test_a_page_that_only_uses_a_walls_words_is_content(evident, serve, body):
    assert evident.look(serve(page(body)).url())["fault"] is None


def test_a_busy_loop_ends_its_step_and_the_scan_goes_on(evident, serve):
    site = serve(
        {
            "/": page('<nav><a href="/loop">Loop</a> <a href="/next">Next</a></nav>'),
            "/loop": page("<script>for (;;);</script>"),
            "/next": NEXT,
        }
    )
    record = evident.scan(site.url())
    assert (record["state"], record["steps"][-1]["text"]) == ("complete", "Arrived")
    assert [miss["fault"]["code"] for miss in record["survey"]["misses"]] == ["page_unresponsive"]


def test_a_page_that_polls_or_streams_forever_is_still_read(evident, serve):
    script = "new EventSource('/stream'); fetch('/stream'); (function poll() { fetch('/poll'); setTimeout(poll, 100) })()"
    stream = Reply("data: 1\n\n", type="text/event-stream", hangs=True)
    site = serve(
        {"/": page(f"<p>Ready</p><script>{script}</script>"), "/stream": stream, "/poll": "ok"}
    )
    assert evident.look(site.url(), network="data")["text"] == "Ready"


def test_the_page_believes_it_is_online(evident, serve):
    assert (
        evident.look(serve(page("<script>document.write(navigator.onLine)</script>")).url())["text"]
        == "true"
    )


def test_a_link_that_moves_when_the_mouse_arrives_is_still_the_one_clicked(evident, serve):
    menu = """<style>a { display: block; height: 40px } nav:hover { padding-top: 40px }</style>
      <nav><a href="/first">First</a><a href="/second">Second</a></nav>"""
    site = serve({"/": page(menu), "/first": page("One"), "/second": page("Two")})
    assert evident.browse(site.url(), follow("/second"))["steps"][1]["text"] == "Two"
