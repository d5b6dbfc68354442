"""Cookies and a page's own headers reach the site that they are for, and no other."""

from tests.support.product import follow, outcomes, use
from tests.support.web import Reply, page, redirect

CORS = {"Access-Control-Allow-Origin": "*"}


def priced(controls):
    """Returns a route whose price depends on the cookie `cur`."""

    def answer(seen):
        price = "€27" if "cur=EUR" in seen.headers.get("cookie", "") else "$29"
        return page(f"<p>Pro costs {price}</p>{controls}<a href=/next>Next</a>")

    return answer


def cookies_at(site, path):
    return [seen.headers.get("cookie") for seen in site.seen if seen.path == path]


def test_a_page_that_sets_a_cookie_and_redirects_is_read_by_the_browser_and_the_crawler(
    evident, serve
):
    def guarded(markup):
        def answer(seen):
            if "region=s3cr3tvalue" in seen.headers.get("cookie", ""):
                return markup
            given = {"Location": seen.path, "Set-Cookie": "region=s3cr3tvalue; Path=/; HttpOnly"}
            return Reply(status=302, headers=given)

        return answer

    home = page("<h1>Plans</h1><p>Studio costs $47.</p><a href=/terms>Terms</a>")
    site = serve({"/": guarded(home), "/terms": guarded(page("<h1>Terms</h1>", "Terms"))})
    record = evident.scan(site.url())
    assert [step["text"][:5] for step in record["steps"]] == ["Plans", "Terms"]
    assert [seen.headers.get("cookie") for seen in site.seen if seen.by_scout][-1]
    stored = (file.read_bytes() for file in evident.home.rglob("*") if file.is_file())
    assert not any(b"s3cr3tvalue" in content for content in stored)
    # The next run starts with no cookie, and a strict one keeps none.
    site.seen.clear()
    assert evident.browse(site.url())["code"] == "too_many_redirects"
    assert cookies_at(site, "/") == [None] * 4


def test_a_currency_choice_reloads_the_page_and_lasts_through_a_plan(evident, serve):
    choose = "document.cookie = 'cur=EUR'; location.reload()"
    controls = (
        f'<select aria-label=Currency onchange="{choose}"><option>USD<option>EUR</select>'
        f"<button onclick=\"{choose}; fetch('/new')\">Euros</button>"
    )
    site = serve({"/": priced(controls), "/next": priced("")})
    first = evident.look(site.url(), network="data")
    for label in ("EUR", "Euros"):
        steps = (use(first, label), follow("/next", "€27"))
        _, chosen, following = evident.browse(site.url(), *steps, network="data")["steps"]
        assert (chosen["change"]["outcome"], chosen["altered"]) == ("changed", True)
        assert ("€27" in chosen["text"], outcomes(following)) == (True, [True])
    assert "/new" not in site.paths
    assert "$29" in evident.browse(site.url(), use(first, "EUR"))["steps"][1]["text"]


def test_a_scan_keeps_a_visitors_cookies_but_not_those_of_its_own_choices(evident, serve):
    choice = """<fieldset><label><input type=radio name=b checked>Monthly</label><label><input
      type=radio name=b onchange="document.cookie = 'cur=EUR'">Annual</label></fieldset>"""
    home = Reply(page(f"{choice}<a href=/next>Next</a>"), headers={"Set-Cookie": "visit=1"})
    site = serve({"/": home, "/next": priced("")})
    steps = evident.scan(site.url())["steps"]
    assert steps[1]["change"]["control"]["text"] == "Annual"
    assert "$29" in steps[2]["text"]
    assert cookies_at(site, "/next")[-1] == "visit=1"


def test_each_check_starts_with_no_cookies(evident, serve):
    euros = Reply(page("<p>Prices in euros</p>"), headers={"Set-Cookie": "cur=EUR"})
    site = serve({"/eu": euros, "/": priced("")})
    checks = [
        {"name": name, "page": site.url(path), "says": [name]}
        for path, name in (("/eu", "euros"), ("/", "$29"))
    ]
    assert evident.call("check", {"url": site.url(), "checks": checks})["outcome"] == "passed"


def test_a_pages_own_headers_go_only_where_it_sent_them_and_cookies_stay_with_their_port(
    evident, serve
):
    api = serve({"/prices": Reply("$29", headers=CORS), "/moved": Reply("$5", headers=CORS)})
    script = f"""document.cookie = 'script=1'; const own = {{apikey: 'k', Authorization: 'Bearer t'}};
      for (const url of ['{api.url("/prices")}', '/bounce', '/own'])
        fetch(url, {{headers: own}}).then(r => r.text()).then(t => document.body.append(t + ' '));
      fetch('/delete', {{headers: {{'X-HTTP-Method-Override': 'DELETE'}}}})"""
    markup = page(f'<img src="{api.url("/pixel")}"><script>{script}</script>')
    home = Reply(markup, headers={"Set-Cookie": "server=1"})
    site = serve({"/": home, "/own": "$1", "/bounce": redirect(api.url("/moved"))})
    settings = {"local_origins": [api.origin]}
    text = evident.look(site.url(), network="data", settings=settings)["text"]
    assert sorted(text.split()) == ["$1", "$29", "$5"]
    seen = {each.path: each.headers for each in (*site.seen, *api.seen)}
    sent = {
        path: (headers.get("apikey"), headers.get("authorization"), headers.get("cookie"))
        for path, headers in seen.items()
    }
    assert sent == {
        "/": (None, None, None),
        "/own": ("k", "Bearer t", "server=1; script=1"),
        "/bounce": ("k", "Bearer t", "server=1; script=1"),
        "/prices": ("k", "Bearer t", None),
        "/moved": (None, None, None),
        "/pixel": (None, None, None),
    }
    metadata = {
        path: " ".join(seen[path][f"sec-fetch-{part}"] for part in ("site", "mode", "dest"))
        for path in ("/", "/own", "/prices", "/pixel")
    }
    assert metadata == {
        "/": "none navigate document",
        "/own": "same-origin cors empty",
        "/prices": "same-site cors empty",
        "/pixel": "same-site no-cors image",
    }


def test_ten_redirects_and_large_headers_are_accepted(evident, serve):
    hops = {f"/{n}": redirect(f"/{n + 1}") for n in range(10)}
    large = {f"X-Large-{n}": "x" * 50_000 for n in range(5)}
    site = serve({**hops, "/10": Reply(page("<p>Arrived</p>"), headers=large)})
    assert evident.look(site.url("/0"), network="data")["text"] == "Arrived"


def test_the_locale_and_the_colour_scheme_reach_the_page_and_the_crawler(evident, serve):
    said = "[navigator.language, matchMedia('(prefers-color-scheme: dark)').matches, innerWidth]"
    site = serve(page(f"<script>document.body.append({said})</script>"))
    record = evident.record(
        evident.json("scan", site.url(), "--locale", "de_de", "--color-scheme", "Dark")
    )
    assert record["steps"][0]["text"] == "de-DE,true,1280"
    assert {seen.headers["accept-language"] for seen in site.seen} == {"de-DE,de;q=0.9"}
    wide = evident.look(site.url(), viewport={"width": 2560, "height": 1440})
    assert wide["text"] == "en-US,false,2560"
