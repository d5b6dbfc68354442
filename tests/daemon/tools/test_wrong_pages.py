"""No tool passes, or stores a baseline, on a page other than the one that was asked for."""

import gzip

import pytest

from tests.support.checks import outcomes_of, run_checks
from tests.support.web import Reply, page, redirect

PRICING = "<main><h1>Pricing</h1><p>Pro is $29 per month, with support for all.</p></main>"
CHROME = (
    "<nav><a href=/>Acme</a> <a href=/pricing>Pricing</a></nav>{}<footer>© Acme Ltd, Leeds</footer>"
)
SCREEN = '<div style="position:fixed;inset:0;background:{}" {}>{}</div>'
WHOLE = page(PRICING + "<p>More</p>" * 2000)


def cut_off(head, body):
    def send(_):
        yield b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n" + head + b"\r\n\r\n" + body

    return send


# Each page, and what the result says first about it.
WRONG = {
    "/to-sign-in": (redirect("/login?next=/pricing"), "sign-in or password page"),
    "/to-password": (redirect("/password", 301), "sign-in or password page"),
    "/to-home": (redirect("/", 301), "redirects to the home page"),
    "/locked": (page("<h1>Members</h1><form><label>Code <input type=password></label></form>"), "sign-in or password page"),
    "/routed-to-sign-in": (page("<h1>Hello again</h1><input><input type=password><script>history.replaceState(0, '', '/enter')</script>"), "sign-in or password page"),
    "/challenge": (page("<h1>Making sure you're not a bot!</h1><p>Calculating...</p>"), "a bot challenge"),
    "/gone": (page(CHROME.format("<main><h1>Page not found</h1><p>Try the menu above.</p></main>")), "“not found” page"),
    "/route": (page("<div id=root></div><script>root.innerHTML = '<h2>404</h2><p>Nothing lives at this address.</p>'</script>"), "“not found” page"),
    "/waiting": (page("<h1>Pricing</h1><p>Plans for teams of all sizes.</p><p>Loading…</p><script>fetch('/api').then(r => r.json())</script>"), "data request for /api answered HTTP 500"),
    "/spinning": (page("<style>@keyframes s{to{transform:rotate(1turn)}}</style><h1>Pricing</h1><div style='width:30px;height:30px;border:3px solid;animation:s 1s infinite'></div>"), "never finishes loading"),
    "/crashed": (page(CHROME.format("<main></main><script>plans.map(draw)</script>")), "ReferenceError: plans is not defined"),
    "/loader": (page(PRICING + SCREEN.format("#fff", "id=preloader", "")), "loading screen"),
    "/error-dialog": (page(PRICING + SCREEN.format("#0008", "role=alertdialog", "<h2>Something went wrong</h2><button>Close</button>")), "covered by an error"),
    "/walled": (page(PRICING + SCREEN.format("#222", "", "<a href=/join>Subscribe</a>")), "cannot close"),
    "/fails-late": (page(PRICING + "<script>setTimeout(() => document.body.innerHTML = '<h1>Application error</h1>', 5000)</script>"), "after the page had loaded"),
    "/leaves-late": (page(PRICING + "<script>setTimeout(() => location = '/login', 4000)</script>"), "soon redirects its visitors"),
    "/cut": (WHOLE[: WHOLE.index("support")], "breaks off"),
    "/hung-up": (cut_off(b"Connection: close", WHOLE[: WHOLE.index("<p>More")].encode()), "breaks off"),
    "/cut-gzip": (Reply(gzip.compress(WHOLE.encode())[:-30], headers={"Content-Encoding": "gzip"}), "broke off"),
}  # fmt: skip
RIGHT = {
    "/slash": redirect("/slash/", 301),
    "/prices": redirect("/en-gb/prices"),
    "/slow": page(PRICING + SCREEN.format("#fff", "id=loader", "") + "<script>setTimeout(() => loader.remove(), 8000)</script>"),
    "/blurred-for-consent": page("<style>main{filter:blur(5px)}</style>" + PRICING + SCREEN.format("#0003", "role=dialog", "We use cookies. <button>Accept</button>")),
    "/age-check": page(PRICING + SCREEN.format("#222", "", "<button>I am over 18</button>")),
    "/anonymous": page(PRICING + "<p>Billed monthly, and you may cancel at any time.</p>" * 6 + "<script>fetch('/me')</script>"),
}  # fmt: skip


@pytest.fixture
def site(serve):
    links = '<a href="/pricing">Pricing</a> <a href="/gone">Offers</a> <a href="/route">Jobs</a>'
    return serve(
        {
            "/": page(f"<h1>Acme</h1><p>Tools for small teams.</p>{links}"),
            **dict.fromkeys(("/pricing", "/slash/", "/en-gb/prices"), page(PRICING)),
            "/login": page("<h1>Sign in</h1><p>Use your work address.</p><input><input type=password>"),
            "/password": page("<h1>Opening soon</h1><label>Store password <input type=password></label>"),
            "/api": Reply("", 500),
            "/me": Reply("", 401),
            "/old": redirect("/pricing", 301),
            **{path: route for path, (route, _) in WRONG.items()},
            **RIGHT,
        }
    )  # fmt: skip


def test_a_check_is_inconclusive_on_a_wrong_page_and_names_the_cause(evident, site):
    checks = {path: {"page": path, "never_says": ["$49"]} for path in WRONG}
    results = run_checks(evident, site, checks | {"says": {"page": "/loader", "says": ["$29"]}})
    assert set(outcomes_of(results).values()) == {"inconclusive"}, results
    assert {p: results[p][1] for p, (_, cause) in WRONG.items() if cause not in results[p][1]} == {}


def test_harmless_redirects_and_slow_starts_still_pass(evident, site):
    checks = {path: {"page": path, "never_says": ["$49"]} for path in [*RIGHT, "/login"]}
    results = run_checks(evident, site, checks | {"moved": {"page": "/old", "says": ["$29"]}})
    assert set(outcomes_of(results).values()) == {"passed"}, results


def test_a_file_that_omits_its_closing_tags_is_whole_and_one_that_breaks_off_is_not(
    evident, tmp_path
):
    start = "<html><head><title>Plans</title></head><body><h1>Plans</h1><p>Pro is $29.</p>"
    (tmp_path / "index.html").write_text(f"{start}\n")
    (tmp_path / "cut.html").write_text(f"{start}<section><a href=/bu")
    gated = (
        evident.json("gate", tmp_path / name, "--checks", "health") for name in ("", "cut.html")
    )
    assert [result["outcome"] == "passed" for result in gated] == [True, False]


@pytest.mark.parametrize("path", ["/to-password", "/to-home", "/crashed", "/loader", "/cut"])
def test_a_gate_stores_no_baseline_of_a_wrong_page(evident, site, tmp_path, path):
    settings = {"baselines_dir": str(tmp_path)}
    result = evident.call("evident_gate", {"url": site.url(path), "checks": ["visual"]}, settings)
    assert result.get("verdict") in (None, "INCONCLUSIVE")
    assert WRONG[path][1] in (result.get("detail") or result["reasons"][0])
    assert not list(tmp_path.rglob("*.png"))


def test_a_scan_of_a_blank_page_says_why_and_has_no_green_check(evident, site):
    record = evident.scan(site.url("/crashed"))
    assert (record["state"], record["code"]) == ("error", "blank_page")
    assert "plans is not defined" in record["detail"]
    assert not [check for check in record["checks"] if check["outcome"] == "none_in_scope"]


def test_a_link_to_a_soft_404_is_broken(evident, site):
    titles = {
        f["title"] for f in evident.scan(site.url())["findings"] if f["rule"] == "broken_link"
    }
    assert titles == {f"The link “{t}” leads to a “not found” page" for t in ("Offers", "Jobs")}


@pytest.mark.parametrize("path", ["/gone", "/cut"])
def test_a_source_check_cannot_tell_on_a_wrong_page(evident, site, path):
    step = {"url": site.url(path), "assertions": [{"kind": "text_contains", "expected": "Pricing"}]}
    plan = {"mode": "http", "objective": "Look", "steps": [step]}
    [observed] = evident.call("evident_observe", {"plan": plan})["steps"]
    assert observed["assertions"][0]["outcome"] is None


def test_a_loading_screen_that_waits_for_a_refused_script_is_read_but_passes_nothing(
    evident, serve
):
    script = (
        '<script src="https://cdn.example/jquery.js"></script><script>$("#loader").hide()</script>'
    )
    site = serve(page(PRICING + SCREEN.format("#fff", "id=loader", "") + script))
    step = evident.look(site.url(), expect=["$29"])
    assert "$29" in step["text"]
    assert step["assertions"][0]["outcome"] is None
    assert "Evident did not load" in step["doubt"]
    assert step["script_errors"] == ["ReferenceError: $ is not defined"]
