"""Checks over patterns of pages, in several views, with budgets, and as an agent runs them."""

from tests.support.web import Reply, page

PHONE_ONLY = (
    "<style>@media (min-width: 500px) { #call { display: none } }</style><p id=call>Tap to call</p>"
)


def outcomes(result):
    assert "checks" in result, result
    return {check["name"]: check["outcome"] for check in result["checks"]}


def test_an_agent_runs_patterns_and_views_and_is_told_the_pages_errors_first(evident, serve):
    site = serve({
        "/": page(f"<h1>Shop</h1>{PHONE_ONLY}<a href=/plans/pro>Pro</a> <a href=/plans/team>Team</a>"),
        "/plans/pro": page("<h1>Pro</h1><p>Cancel any time.</p><script>null.price</script>"),
        "/plans/team": page("<h1>Team</h1><p>Billed yearly.</p>"),
    })  # fmt: skip
    checks = """site = "./dist"
    [[check]]\npage = "/plans/*"\nsays = "Cancel"
    [[check]]\npage = "/blog/*"\nnever_says = "beta"
    [[check]]\nviewport = ["390x844", "1280x800"]\nsays = "Tap to call" """

    def call(granted, **arguments):
        settings = {"local_origins": granted, "browser_enabled": True}
        return evident.call(
            "evident_check", {"checks": checks, **arguments}, settings, operator=False
        )

    assert call([site.origin])["code"] == "bad_arguments"
    assert call([], site=site.url())["code"] == "origin_not_granted"
    result = call([site.origin], site=site.url())
    assert outcomes(result) == {
        "/plans/pro says “Cancel”": "passed",
        "/plans/team says “Cancel”": "failed",
        "/blog/* never says “beta”": "inconclusive",
        "/ says “Tap to call” (390x844)": "passed",
        "/ says “Tap to call” (1280x800)": "failed",
    }
    [error] = result["errors"]
    assert (error["page"], "reading 'price'" in error["message"]) == ("/plans/pro", True)
    assert list(result).index("errors") < list(result).index("checks")


def test_budgets_are_measured_and_compared_with_the_base(evident, serve, tmp_path):
    late = "<script>requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(() => { document.body.style.paddingTop = '400px' })))</script>"
    body = "<h1>Shop</h1><div style='height: 300px; background: teal'></div>"
    script = Reply("//" + "x" * 50_000, type="text/javascript")
    base, head = (
        serve(page(body)),
        serve({"/": page(f"{body}<script src=/a.js></script>{late}"), "/a.js": script}),
    )
    (file := tmp_path / "checks.toml").write_text(
        "[[check]]\nmax_bytes = '40 kB'\nmax_requests = 2\nmax_layout_shift = 0.05"
    )
    [check] = evident.json("check", file, "--site", head.url(), "--against", base.url())["checks"]
    size, shift, requests = check["detail"].split(". ")
    assert check["outcome"] == "failed"
    assert size.endswith("(50.2 kB more than before), over its budget of 40.0 kB")
    assert shift.endswith("more than before), over its budget of 0.05")
    assert (
        requests
        == "The page's number of requests is 2 (1 more than before), within its budget of 2."
    )
