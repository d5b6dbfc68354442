"""Gates of whole sites: against a base, and against baselines that are approved in bulk."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.gate import FAINT, STYLE
from tests.support.web import Reply, page

PHONE = "<footer><p>Call 020 7946 0100</p></footer>"


def build(folder, pages, footer=PHONE):
    for name, body in pages.items():
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page(f"<main><h1>{name}</h1>{body}</main>{FAINT}{footer}", head=STYLE))
    return folder


def verdicts(result):
    assert "verdict" in result, result
    return {each["page"]: each["verdict"] for each in result["pages"]}


@pytest.fixture(scope="module")
def pull_request(evident, tmp_path_factory):
    root = tmp_path_factory.mktemp("pull")
    pricing = "<p id=note style='color: {}'>Billed monthly.</p><h2>Pro</h2><p>{}</p>".format
    both = {"index.html": "<p>Welcome to the shop.</p>", "team.html": "<p>We are three.</p>"}
    base = build(
        root / "base",
        {**both, "pricing.html": pricing("#000", "$29 | *each*"), "old.html": "<p>Old.</p>"},
    )
    pages = {
        **both,
        "pricing.html": pricing("oklch(0.4 0.15 29)", "$39 | *each*"),
        "new.html": "<p>New.</p>",
    }
    head = build(root / "head", pages, PHONE.replace("0100", "0199"))
    files = ("--markdown", root / "summary.md", "--junit", root / "junit.xml")
    return root, evident.json("gate", head, "--all-pages", "--against", base, *files)


def test_a_change_is_reported_once_with_its_pages_and_amounts_come_before_colours(pull_request):
    _, result = pull_request
    assert [each["description"] for each in result["changes"]] == [
        "/old.html was removed.",
        "The footer's phone number changed on 3 pages: “Call 020 7946 0100” became “Call 020 7946 0199”.",
        "The price under “Pro” changed on /pricing.html: “$29 | *each*” became “$39 | *each*”.",
        "“Billed monthly.” changed on /pricing.html: color from #000000 to #86130d.",
    ]
    assert (result["verdict"], result["added"], result["removed"]) == (
        "FAIL",
        ["/new.html"],
        ["/old.html"],
    )
    assert verdicts(result)["/new.html"] == "PASS"  # The base has its faint print on other pages.
    assert result["pages"][0]["viewport"] == "1280x800"


def test_the_summary_and_junit_list_each_page_and_keep_its_words_as_text(evident, pull_request):
    root, result = pull_request
    summary = (root / "summary.md").read_text()
    assert summary.startswith("## Evident gate: FAIL")
    assert "“$39 `|` `*each*`”" in summary
    assert {
        row.replace(r"\|", "").count("|") for row in summary.splitlines() if row.startswith("|")
    } == {5}
    cases = ElementTree.parse(root / "junit.xml").findall(".//testcase")
    assert [case.get("name") for case in cases if case.find("failure") is None] == [
        "/new.html at 1280x800"
    ]
    assert len(cases) == 5
    assert evident.json("baselines", "approve", result["run_id"])["code"] == "nothing_to_approve"
    for_client = evident.cli(
        "view", result["run_id"], "--format", "md", "--for-client", "-o", "-"
    ).stdout
    assert "phone number changed on 3 pages" in for_client
    assert str(root) not in for_client


def test_the_report_has_a_crop_of_each_change_and_a_slider_that_moves(pull_request, viewer):
    viewer.goto(Path(pull_request[1]["report_path"]).as_uri())
    assert [card.locator(".shot").count() for card in viewer.locator("#changes .card").all()] == [
        0,
        2,
        2,
        2,
    ]
    slider = viewer.locator(".slider").first
    slider.locator("input").fill("80")
    assert "80%" in slider.locator(".after").evaluate("at => getComputedStyle(at).clipPath")


def test_only_pages_whose_bytes_or_links_changed_fail_between_two_servers(evident, serve):
    def start(script, price, **more):
        posts = {
            f"/blog/{n}": page(f"<h1>Post {n}</h1><p>{price if n == 9 else '$5'} a month.</p>")
            for n in range(15)
        }
        menu = "".join(
            f"<p><a href={path}>Read {path}</a></p>" for path in (*posts, "/app", "/files")
        )
        app = page("<h1>App</h1><script src=/app.js></script>")
        files = page("<h1>Files</h1><p><a href=/terms.pdf>Terms</a></p>")
        closed = Reply("User-agent: *\nDisallow: /", type="text/plain")
        return serve(
            {
                "/": page(f"<h1>Shop</h1>{menu}"),
                **posts,
                "/app": app,
                "/files": files,
                "/app.js": Reply(script, type="text/javascript"),
                "/robots.txt": closed,
                **more,
            }
        )

    base, head = (
        start("", "$5", **{"/terms.pdf": Reply("%PDF", type="application/pdf")}),
        start("null.x", "$6"),
    )
    result = evident.json("gate", head.url(), "--all-pages", "--against", base.url())
    assert {path for path, verdict in verdicts(result).items() if verdict != "PASS"} == {
        "/app",
        "/files",
        "/blog/9",
    }
    assert result["samples"] == [{"section": "/blog/", "pages": 14, "rendered": 3}]
    assert (
        "The base serves the same bytes for 4 pages, so nothing more was checked there."
        in result["reasons"]
    )

    base.close()
    assert (
        "The base could not be read"
        in evident.json("gate", head.url(), "--against", base.url())["detail"]
    )


def test_each_view_of_each_page_has_a_baseline_and_a_run_is_approved_at_once(evident, tmp_path):
    site = build(
        tmp_path / "site",
        {"index.html": "<p>Welcome.</p>", "wide.html": "<div style='width: 900px'>Table</div>"},
    )
    shelf = ("--baselines", tmp_path / "baselines")

    def gate(*flags, **options):
        return evident.json(
            "gate",
            site,
            "--all-pages",
            "--checks",
            "health",
            "--viewport",
            "1280x800",
            *flags,
            *shelf,
            **options,
        )

    first = gate("--viewport", "390x844", "--checks", "a11y,health")
    assert (
        "The page scrolls 518 px sideways, at the box around “Table” (on /wide.html at 390x844)."
        in first["reasons"]
    )
    approved = evident.json("baselines", "approve", first["run_id"], *shelf)
    assert (len(approved["names"]), len(approved["accepted_problems"])) == (4, 1)
    assert gate("--viewport", "390x844", "--checks", "a11y,health")["verdict"] == "PASS"

    limited = gate(environment={"EVIDENT_MAX_GATE_PAGES": "1"})
    assert (limited["verdict"], limited["reasons"][0]) == (
        "INCONCLUSIVE",
        "1 page was left out by max_gate_pages.",
    )
    (site / "wide.html").unlink()
    assert gate()["removed"] == ["/wide.html"]


def test_a_lost_file_of_an_unsampled_page_and_a_new_link_to_no_route_fail(evident, serve):
    def start(files, *routes):
        posts = {f"/blog/{n}": page(f"<h1>Post</h1><a href=/{n}.pdf>Notes</a>") for n in range(13)}
        paths = (*posts, "/logout", *routes)
        menu = "".join(f"<p><a href={path}>Read {path}</a></p>" for path in paths)
        app = page(
            "<h1></h1><script>document.querySelector('h1').append('Page not ' + 'found')</script>"
        )
        pdfs = {
            f"/{n}.pdf": Reply("%PDF", type="application/pdf")
            for n in range(files)
            if n != 9 or files == 13
        }
        return serve(
            {"/": page(f"<h1>Shop</h1>{menu}"), **posts, **pdfs, "/old": app, "/blgo": app}
        )

    head, base = start(14, "/old", "/blgo"), start(13, "/old")
    result = evident.json(
        "gate", head.url(), "--all-pages", "--against", base.url(), "--checks", "health"
    )
    failed = {path for path, verdict in verdicts(result).items() if verdict != "PASS"}
    assert failed == {"/blog/9", "/blgo"}, result["reasons"]
    assert any(reason.startswith("/logout was not gated.") for reason in result["reasons"])
    assert "/logout" not in head.paths


def test_a_page_of_a_preview_is_compared_with_the_same_page_of_the_base(evident, serve):
    def start(root, **headers):
        body = f"""<h1>Pricing</h1><p><a href="{root or "/"}">Home</a></p><img src={root}/gone.png alt=Logo>
        <script>new Worker('/price.js')</script>"""
        pricing = Reply(page(body), headers=headers)
        return serve({root or "/": page("<h1>Home</h1>"), f"{root}/pricing/": pricing})

    base, head = start(""), start("/pr-12")
    same = evident.json("gate", head.url("/pr-12/pricing/"), "--against", base.url())
    assert same["verdict"] == "PASS", same["reasons"]
    assert "Evident runs no web worker, so what one shows was not checked." in same["reasons"]

    strict = start("/pr-13", **{"Content-Security-Policy": "script-src 'self'"})
    blocked = evident.json(
        "gate", strict.url("/pr-13/pricing/"), "--against", base.url("/pricing/")
    )
    assert [each["message"] for each in blocked["problems"] if not each.get("accepted")] == [
        "The page's own content-security policy blocks a script: inline"
    ]
