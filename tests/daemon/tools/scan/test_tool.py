"""The model-free scan, end to end."""

import json
import time
from pathlib import Path

import pytest

from tests.support.pixels import MARKED, TARGET, assert_lands
from tests.support.web import Reply, page, redirect

QUESTION = "What does phone support cost?"


def plain(name, body="", nav=""):
    return page(f"<nav>{nav}</nav><main><h1>{name}</h1>{body}</main>", f"{name} | Acme")


def links(*names):
    return " ".join(f'<a href="/{name.lower()}">{name}</a>' for name in names)


def shop(**changes):
    names = ("About", "Blog", "Careers", "Services")
    routes = {
        f"/{name.lower()}": plain(name, "<p>Some words.</p>", links(*names)) for name in names
    }
    return {
        **routes,
        "/": plain("Acme", "<p>Anvils for all.</p>", links(*names)),
        "/services": plain("Services", f"<p>{links('Care')}</p>"),
        "/care": plain("Care", f"<details><summary>Calling us</summary><p>{MARKED}</p></details>"),
        **{f"/{path.replace('_', '.')}": reply for path, reply in changes.items()},
    }


def small_shop():
    """Returns a site of three pages, for the tests that walk a whole site to reach the answer."""
    return {**shop(), "/": plain("Acme", "<p>Anvils for all.</p>", links("Services"))}


def walked(record, site):
    return [(step["action"], step["url"].removeprefix(site.origin)) for step in record["steps"]]


def test_the_answer_two_clicks_and_a_control_away_leads_the_report(evident, serve):
    site = serve(shop())
    record = evident.scan(site.url(), QUESTION, max_pages=3)
    assert walked(record, site) == [
        ("open", "/"),
        ("follow_href", "/services"),
        ("follow_href", "/care"),
        ("activate_control", "/care"),
    ]
    assert record["matches"][0] | {"score": 0, "context": ""} == {
        "step": 3,
        "element": 2,
        "quote": TARGET,
        "score": 0,
        "context": "",
    }
    assert_lands(record["steps"][3])
    assert (record["state"], record["limits_reached"], record["findings"]) == (
        "complete",
        ["pages"],
        [],
    )
    assert site.url("/about") in record["survey"]["unvisited"]

    # The plan that the scan stores takes the same steps when it is run on its own.
    plan = json.loads((Path(record["run_dir"]) / "execution-plan.json").read_text())
    replay = evident.record(evident.call("evident_browse", {"plan": plan}))
    assert walked(replay, site) == walked(record, site)
    assert [a["outcome"] for step in replay["steps"] for a in step["assertions"]] == [True] * 4


def test_with_no_objective_the_navigation_sets_the_order(evident, serve):
    body = f"<main>{links('Care')}</main><nav>{links('Login', 'Careers', 'About')}</nav><footer>{links('Blog')}</footer>"
    site = serve({**shop(), "/": page(body), "/login": plain("Login")})
    record = evident.scan(site.url(), max_pages=3)
    assert [path for _, path in walked(record, site)] == ["/", "/careers", "/about"]


def test_hidden_text_steers_but_is_never_cited_as_visible(evident, serve):
    site = serve(shop(care=plain("Care", f"<p hidden>{TARGET}</p>")))
    record = evident.scan(site.url(), QUESTION, max_pages=3)
    assert ("follow_href", "/care") in walked(record, site)
    assert "$42" not in json.dumps(record["matches"])
    [outcome] = record["buyer_questions"]
    assert (outcome["status"], outcome["passages"][0]["step"]) == ("possible", None)
    assert "read in source" in Path(record["report_path"]).read_text()


def test_a_page_that_only_the_sitemap_lists_is_found(evident, serve):
    index = (
        "<sitemapindex><sitemap><loc>https://acme.example/pages.xml</loc></sitemap></sitemapindex>"
    )
    pages = "<urlset><url><loc>https://acme.example/orphan</loc></url></urlset>"
    routes = shop(
        sitemap_xml=Reply(index),
        pages_xml=Reply(pages),
        orphan=plain("Orphan", MARKED),
        care=plain("Care"),
    )
    site = serve(routes)
    assert walked(evident.scan(site.url(), QUESTION, max_pages=2), site)[1] == ("open", "/orphan")


def test_pages_that_are_asked_for_are_visited(evident, serve):
    site = serve(shop(unlinked=plain("Unlinked")))
    record = evident.scan(
        site.url(), QUESTION, max_pages=3, visit=["/careers", site.url("/unlinked")]
    )
    assert walked(record, site)[1:] == [("follow_href", "/careers"), ("open", "/unlinked")]


def test_a_page_that_was_asked_for_and_not_read_is_named_and_left_out_of_the_replay(evident, serve):
    site = serve(shop())
    assert (
        evident.call("evident_scan", {"url": site.url(), "max_pages": 1, "visit": ["/blog"]})[
            "code"
        ]
        == "too_many_pages"
    )
    record = evident.scan(site.url(), max_pages=3, visit=["/nope"])
    assert record["suggestions"][0].startswith("/nope was asked for and not read.")
    plan = json.loads((Path(record["run_dir"]) / "execution-plan.json").read_text())
    assert evident.call("evident_browse", {"plan": plan})["state"] == "complete"


def test_a_menu_that_draws_its_links_only_when_opened_is_explored_on_a_phone(evident, serve):
    menu = f"""<header><button aria-label=Menu onclick='m.innerHTML = `{links("Care")}`'>☰</button><nav id=m></nav></header>"""
    record = evident.scan(serve({**shop(), "/": page(menu)}).url(), QUESTION, mobile=True)
    assert record["matches"][0]["quote"] == TARGET
    assert record["steps"][0]["images"][0]["width"] == 390


@pytest.mark.parametrize("scout_pages", [0, 2])
def test_scouting_keeps_to_its_ceiling(evident, serve, scout_pages):
    site = serve(small_shop())
    record = evident.scan(site.url(), QUESTION, {"scout_pages": scout_pages})
    scouted = [seen.path for seen in site.seen if seen.by_scout]
    assert len([path for path in scouted if "." not in path]) == scout_pages
    assert bool(scouted) == bool(scout_pages)
    assert record["matches"][0]["quote"] == TARGET
    assert all("Evident/" in seen.headers["user-agent"] for seen in site.seen)


def test_robots_txt_is_honoured_and_its_bars_on_ai_crawlers_reported(evident, serve):
    rules = "User-agent: Evident\nDisallow: /blog\n\nUser-agent: OAI-SearchBot\nDisallow: /\n"
    site = serve(shop(robots_txt=Reply(rules, type="text/plain")))
    record = evident.scan(site.url())
    assert "/blog" not in site.paths
    assert [finding["rule"] for finding in record["findings"]] == ["barred_crawlers"]


@pytest.mark.parametrize(
    "turned_away",
    [
        Reply(status=403),
        Reply(status=429, headers={"Retry-After": "3600"}),
        Reply("User-agent: Evident\nDisallow: /", type="text/plain"),
    ],
)
def test_a_blocked_scout_gives_up_and_the_walk_goes_on(evident, serve, turned_away):
    routes = {**small_shop(), "/robots.txt": None}
    site = serve(
        {
            path: lambda seen, real=real: turned_away if seen.by_scout else real
            for path, real in routes.items()
        }
    )
    record = evident.scan(site.url(), QUESTION)
    assert (record["state"], record["matches"][0]["quote"], record["findings"]) == (
        "complete",
        TARGET,
        [],
    )
    assert sum(seen.by_scout for seen in site.seen) <= (8 if turned_away.status == 403 else 1)


def test_a_short_retry_after_is_waited_out(evident, serve):
    asked = []

    def busy_once(seen):
        asked.append(time.monotonic())
        return (
            Reply(status=503, headers={"Retry-After": "1"}) if len(asked) == 1 else plain("About")
        )

    site = serve(shop(about=busy_once))
    record = evident.scan(site.url(), max_pages=1)
    assert asked[1] - asked[0] >= 1
    assert (site.url("/about"), 200) in [
        (s["url"], s["status"]) for s in record["survey"]["scouted"]
    ]


def test_faults_on_a_live_site_are_found_cited_and_pictured(evident, serve):
    head = '<script type="application/ld+json">{"@type": "Product", "name": "Pro", "offers": {"price": "19.00"}}</script>'
    late = "<p id=p></p><script>p.textContent = 'Every anvil ships with a lifetime of free sharpening.'</script>"
    routes = {
        "/": plain(
            "Acme",
            f"<p>{links('Gone')}</p>{late}<div style='height:30000px'></div><p>Lorem ipsum dolor sit.</p>",
            links("Pricing", "FAQ", "Moved"),
        ),
        "/pricing": page("<h1>Pricing</h1><h2>Pro</h2><p>$29 / month</p>", "Pricing | Acme", head),
        "/faq": plain("FAQ", "<p>The Pro plan costs $35 per month.</p><p>hi@acme.example</p>"),
        "/moved": redirect("/faq"),
    }
    record = evident.scan(serve(routes).url())
    findings = {finding["rule"]: finding for finding in record["findings"]}
    assert set(findings) == {
        "conflicting_amounts",
        "broken_link",
        "declared_price",
        "placeholder_copy",
        "missing_from_source",
    }
    for citation in (c for finding in findings.values() for c in finding["citations"]):
        step = record["steps"][citation["step"]]
        if citation["element"] is None:
            assert citation["quote"] in step["head"]["json_ld"][0]
        else:
            element = step["elements"][citation["element"]]
            assert citation["quote"] in element["text"]
            assert element["box"]


def test_every_control_is_accounted_for(evident, serve):
    faqs = "".join(f"<details><summary>Topic {n}</summary>Words</details>" for n in range(6))
    body = f"{faqs}<details open><summary>Open</summary>Shown</details><button>Buy now</button>"
    accounts = evident.scan(serve(plain("Acme", body)).url())["survey"]["controls"]
    assert sorted(account["outcome"] for account in accounts) == [
        "already_active",
        "barred",
        *["changed"] * 4,
        *["skipped"] * 2,
    ]


def test_links_that_act_or_carry_unknown_parameters_are_left_alone(evident, serve):
    hrefs = ["/logout", "/cart/add/1", "/file.zip", "/about?sort=price", "/blog?page=2"]
    site = serve(
        {
            **shop(blog=plain("Blog"), about=plain("About")),
            "/": page("".join(f'<a href="{href}">Go on {href}</a> ' for href in hrefs)),
        }
    )
    evident.scan(site.url())
    assert set(hrefs) & set(site.paths) == {"/blog?page=2"}
    evident.scan(site.url(), settings={"follow_query_links": True}, max_pages=3)
    assert set(hrefs) & set(site.paths) == {"/blog?page=2", "/about?sort=price"}


@pytest.mark.parametrize(
    ("settings", "state", "limit"),
    [
        ({"max_steps": 3}, "complete", "steps"),
        ({"max_local_requests": 8}, "incomplete", "requests"),
        ({"max_image_bytes": 2000}, "incomplete", "image_bytes"),
    ],
)
def test_a_spent_budget_gives_a_labelled_report(evident, serve, settings, state, limit):
    pictures = "".join(f'<img src="/{n}.png" alt="">' for n in range(9))
    site = serve({**shop(), "/": plain("Acme", pictures, links("About", "Blog", "Careers"))})
    record = evident.scan(site.url(), settings=settings)
    assert (record["state"], record["limits_reached"]) == (state, [limit])
    assert record["spent"][limit] <= next(iter(settings.values()))
    assert "Acme" in record["steps"][0]["text"]
    assert ("did not finish" in Path(record["report_path"]).read_text()) == (state != "complete")


def test_running_out_of_time_keeps_the_finished_steps(evident, serve):
    site = serve(shop(about=Reply(hangs=True)))
    record = evident.scan(site.url(), settings={"scout_pages": 0}, seconds=8)
    assert (record["state"], record["limits_reached"]) == ("timeout", ["seconds"])
    assert walked(record, site) == [("open", "/")]
