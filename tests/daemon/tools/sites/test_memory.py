"""What is remembered of a site, and what scans make of it. The model is scripted."""

from pathlib import Path

import pytest

from evident.evidence.history.site_memory import MemoryItem
from tests.support import competitor_sites
from tests.support.scripted_reviewer import (
    SHOP,
    SMALL_SHOP,
    asked,
    given_in,
    led_by,
    script_reviewer,
)
from tests.support.web import Reply, page


@pytest.fixture
def site(serve):
    return serve(dict(SHOP))


@pytest.fixture
def memory(evident, site):
    def call(action, url=None, **arguments):
        arguments = {"action": action, "url": url or site.url(), **arguments}
        return evident.call("evident_memory", arguments, operator=False)

    return call


def statuses(record):
    return sorted((entry["status"], entry["title"][:24]) for entry in record["progress"])


def test_a_correction_is_a_revision_with_its_provenance_and_www_is_the_same_site(memory):
    memory("remember", "https://www.memo.example/a", kind="fact", key="Pro price", value="$29")
    memory("remember", "memo.example", key="pro price", value="$24", confirm=True)
    recalled = memory("recall", "http://WWW.memo.example")
    told = [
        (i["key"], i["value"], i["revision"], i["provenance"])
        for i in recalled["items"] + recalled["revisions"]
    ]
    assert told == [("Pro price", "$24", 2, "user"), ("Pro price", "$29", 1, "agent")]
    assert memory("recall", "shop.memo.example")["items"] == []


@pytest.mark.parametrize(
    ("action", "arguments", "code"),
    [
        ("remember", {"kind": "goal"}, "bad_arguments"),
        ("remember", {"kind": "competitor", "key": "Bolt", "value": "include"}, "bad_arguments"),
        (
            "remember",
            {"kind": "finding_disposition", "key": 3, "value": "dismissed"},
            "unknown_finding",
        ),
        ("remember", {"kind": "fact", "value": "x", "source_run": "ffffffff"}, "unknown_run"),
        ("forget", {"key": "nothing", "confirm": True}, "unknown_key"),
        ("forget", {"kind": "goal", "confirm": True}, "unknown_key"),
        ("forget", {}, "not_confirmed"),
    ],
)
def test_a_bad_request_changes_nothing(memory, action, arguments, code):
    memory("remember", kind="audience", value="Gardeners")
    assert (memory(action, **arguments)["code"], len(memory("recall")["items"])) == (code, 1)


def test_a_scan_follows_the_saved_goal_says_so_and_never_overwrites_it(evident, site, memory):
    site.routes = SMALL_SHOP
    memory("remember", kind="goal", value="What does Pro cost?")
    memory("remember", kind="fact", key="Pro price", value="Pro costs $35 a month")
    saved = evident.scan(site.url())
    assert (saved["objective"], "saved goal" in saved["suggestions"][0]) == (
        "What does Pro cost?",
        True,
    )
    assert [(fact["match"]["quote"], fact["differs"]) for fact in saved["history"]["facts"]] == [
        ("$29 / month", True)
    ]
    assert evident.scan(site.url(), general=True, max_pages=1)["objective"] is None
    assert evident.scan(site.url(), "Is there a trial?", max_pages=1)["suggestions"] == []
    assert (memory("recall")["goal"], len(memory("recall")["reviews"])) == (
        "What does Pro cost?",
        3,
    )


def test_what_is_forgotten_is_in_no_retrieval_and_not_in_the_database(evident, site):
    def memory(*words):
        return evident.json("memory", *words)

    memory("remember", site.url(), "goal", "Zanzibar first")
    memory("remember", site.url(), "goal", "Zanzibar again")
    memory("remember", site.url(), "audience", "Gardeners")
    led = evident.scan(site.url(), max_pages=1)
    assert led["objective"] == "Zanzibar again"
    memory("remember", site.url(), "fact", "Quetzal is our code name", "--key", "secret")
    for key in ("goal", "secret"):
        assert memory("forget", site.url(), key, "--yes")["forgotten"] == 1
    assert evident.call("evident_inspect", {"url": site.url()})["code"] == "unknown_run"
    replay = evident.call("evident_verify", {"run_id": led["run_id"], "change_context": "None"})
    assert (replay["outcome"], replay["objective"]) == ("passed", None)
    later = evident.scan(site.url(), max_pages=1)
    assert (later["objective"], later["history"]["earlier_run"]) == (None, None)
    assert "Zanzibar" not in str([later, memory(site.url()), evident.json("sites")])
    stores = (*evident.home.glob("evident.db*"), *evident.home.glob("sites/*"))
    assert not any(b"Quetzal" in file.read_bytes() for file in stores)
    assert memory(site.url())["audience"] == "Gardeners"

    memory("forget", site.url(), "--yes")
    assert (memory(site.url())["items"], memory(site.url())["reviews"]) == ([], [])
    assert f"127.0.0.1:{site.port}" not in str(evident.json("sites")["sites"])


def test_a_repeat_report_says_what_is_new_fixed_and_still_open(evident, site, memory, viewer):
    site.routes["/blog"] = SHOP["/blog"].replace("News from the team.", "Lorem ipsum dolor sit.")
    site.routes["/pricing"] = SHOP["/pricing"].replace("</h1>", "</h1><p>Email hi@acme.example</p>")
    first = evident.scan(site.url())
    filler = next(n for n, f in enumerate(first["findings"]) if f["rule"] == "placeholder_copy")
    memory(
        "remember",
        kind="finding_disposition",
        key=filler,
        source_run=first["run_id"],
        value="Dismissed: a draft",
    )
    site.routes["/faq"] = SHOP["/faq"].replace("30-day", "14-day")
    site.routes["/"] = SHOP["/"].replace("</h1>", "</h1><p><a href='/blog'>Click here</a></p>")

    second = evident.scan(site.url())
    assert [status for status, _ in statuses(second)] == ["fixed", "new", "still_open"]
    assert "1 new, 1 fixed, 1 still open" in second["summary"]
    viewer.goto(Path(second["report_path"]).as_uri())
    assert viewer.locator("#findings + section h2").inner_text().startswith("Since the review of")
    assert viewer.locator("#progress blockquote").all_inner_texts() == [
        "Start a 30-day free trial.",
        "Start a 14-day free trial.",
    ]
    assert "Dismissed: a draft" in viewer.locator(".finding").last.inner_text()

    # The dismissed finding is not revisited, and a scan that misses it says nothing about it.
    unseen = evident.scan(site.url(), max_pages=1)
    assert statuses(unseen) == [("still_open", "1 link says only “Click ")]


def test_a_blank_page_or_a_rate_limit_fixes_nothing(evident, serve):
    home = page("<h1>Shop</h1><a href='/guide'>Our guide</a> <a href='/news'>Our news</a>")
    site = serve({"/": home, "/news": page("<h1>News</h1><p>Lorem ipsum dolor sit.</p>")})
    evident.scan(site.url())
    site.routes.update({"/guide": Reply("Slow down", 429), "/news": page("")})
    later = {title: status for status, title in statuses(evident.scan(site.url()))}
    assert later["/news shows placeholder "] == later["The link “Our guide” lea"] == "not_rechecked"


@pytest.mark.parametrize(
    ("value", "excludes"),
    [
        ("dropbox.com", False),
        ("include no-code.example, not the old one", False),
        ("please exclude monday.com", True),
        ("Don\u2019t include", True),
    ],
)
def test_a_competitor_choice_is_read_from_its_words_and_not_its_address(value, excludes):
    item = MemoryItem(
        key="Rival", kind="competitor", value=value, provenance="user", recorded_at=""
    )
    assert item.excludes == excludes


def test_a_model_gets_the_memory_and_the_same_questions_again(evident, serve, site, memory):
    site.routes = SMALL_SHOP
    web, bolt, dune = (
        serve(competitor_sites.WEB),
        serve(competitor_sites.RIVAL),
        serve(page("<h1>Dune</h1>")),
    )
    model = serve(
        script_reviewer(
            **competitor_sites.scripts(web.origin, bolt.origin)
            | {"competitors": {"competitors": []}}
        )
    )
    settings = led_by(model, local_origins=[web.origin, bolt.origin, dune.origin])
    memory("remember", kind="fact", key="Trial", value="The trial is a fortnight")
    first = evident.scan(site.url(), None, settings)
    assert given_in(asked(model, "review")[0])["owner_says"] == [
        "Fact, Trial: The trial is a fortnight"
    ]

    memory("remember", kind="competitor", key="bolt", value="exclude")
    memory("remember", kind="competitor", key="Dune", value=f"include {dune.url()}")
    second = evident.scan(site.url(), None, settings)
    assert (len(asked(model, "questions")), second["context"]["brief"]) == (
        1,
        first["context"]["brief"],
    )
    assert "fortnight" not in str(asked(model, "answer"))
    drift = second["history"]["drift"]
    assert (drift["new_competitors"], drift["gone_competitors"]) == (["Dune"], ["Bolt"])
    assert [
        (each["before"]["contradicted"], each["after"]["contradicted"]) for each in drift["answers"]
    ] == [(1, 1), (1, 1), (0, 0), (0, 0)]
    assert "4 of 4 comparable" in Path(second["report_path"]).read_text()

    other = evident.scan(site.url(), None, settings | {"model": "another"})
    assert all(
        "another-served" in each["incomparable"] for each in other["history"]["drift"]["answers"]
    )
