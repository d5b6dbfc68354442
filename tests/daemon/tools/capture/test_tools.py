"""The low-level tools, called as an agent would call them."""

import base64
import io
import json

import pytest
from PIL import Image

from evident.daemon.ipc.protocol import MODEL_RESULT_LIMIT
from evident.daemon.tools import catalogue
from tests.support.product import outcomes
from tests.support.web import Reply, page, redirect

HOURS = page(
    "<h1>Example Domain</h1><p hidden>Staff only</p><script>// Not text</script><textarea>Typed</textarea>"
)


def as_agent(evident, tool, arguments, **settings):
    return evident.call(tool, arguments, settings, operator=False, result_limit=MODEL_RESULT_LIMIT)


def contains(text):
    return {"kind": "text_contains", "expected": text}


def status(code):
    return {"kind": "http_status", "expected": code}


def observe(evident, url, *assertions, **limits):
    plan = {
        "objective": "Check",
        "steps": [{"url": url, "assertions": assertions}],
        "limits": limits,
    }
    return evident.record(evident.call("evident_observe", {"plan": plan}))


def test_plans_with_every_documented_field_are_accepted(evident, serve):
    site = serve(HOURS)
    granted = {"browser_enabled": True, "fixture_origin": site.origin}
    rendered = {
        "mode": "browser",
        "objective": "Find the heading",
        "viewport": {"width": 1000, "height": 700},
        "limits": {"seconds": 30, "resources": 40, "bytes_per_resource": 524288},
        "steps": [
            {
                "action": "open",
                "url": site.url(),
                "purpose": "Arrive",
                "expected": "A heading",
                "assertions": [
                    {"kind": "visible_text", "expected": "Example Domain"},
                    {"kind": "visible_text", "expected": "Staff only"},
                ],
            },
            {"action": "scroll", "offset": 1200, "assertions": []},
        ],
    }
    result = as_agent(evident, "evident_browse", {"plan": rendered}, **granted)
    assert (result["state"], outcomes(result["steps"][0])) == ("complete", [True, False])
    assert evident.record(result)["steps"][0]["images"][0]["width"] == 1000

    assertions = [
        contains("Staff only"),
        contains("Not text"),
        contains("Typed"),
        contains("example domain"),
        status(200),
    ]
    source = {
        "objective": "Find the text",
        "steps": [{"url": site.url(), "assertions": assertions}],
        "limits": {"seconds": 10, "bytes_per_page": 65536},
    }
    result = as_agent(evident, "evident_observe", {"plan": source}, fixture_origin=site.origin)
    assert (result["state"], outcomes(result["steps"][0])) == (
        "complete",
        [True, False, False, False, True],
    )


@pytest.mark.parametrize(
    ("reply", "assertions", "code", "expected"),
    [
        (Reply("x" * 999), [contains("y"), status(200)], "response_too_large", [None, None]),
        (
            Reply(b"%PDF", type="application/pdf"),
            [contains("y"), status(200)],
            "unsupported_type",
            [None, True],
        ),
        (redirect("/next"), [contains("y")], "redirect_not_followed", [None]),
        (redirect("/next", 301), [status(301)], None, [True]),
        (Reply("Gone", 404), [contains("y"), status(200)], "http_error", [None, False]),
        (Reply("Gone", 404), [contains("Gone"), status(404)], None, [True, True]),
        (Reply("No", 403), [contains("y")], "bot_wall", [None]),
    ],
)
def test_a_source_that_was_not_read_gives_no_verdict_on_its_text(
    evident, serve, reply, assertions, code, expected
):
    site = serve({"/": reply})
    record = observe(evident, site.url(), *assertions, bytes_per_page=512)
    assert (record.get("code"), outcomes(record["steps"][0])) == (code, expected)
    assert site.paths == ["/"]


def test_a_source_check_that_outlasts_its_seconds_times_out(evident, serve):
    assert (
        observe(evident, serve({"/": Reply(hangs=True)}).url(), status(200), seconds=1)["state"]
        == "timeout"
    )


def test_a_tool_gets_only_what_the_settings_grant(evident, serve):
    site = serve(HOURS)
    disabled = as_agent(evident, "evident_scan", {"url": site.url()}, local_origins=[site.origin])
    assert "browser_enabled" in disabled["detail"]
    ungranted = as_agent(evident, "evident_scan", {"url": site.url()}, browser_enabled=True)
    assert f"evident authorize {site.origin}" in ungranted["detail"]
    folder = evident.call(
        "evident_scan",
        {"url": "http://folder.localhost/"},
        {"browser_enabled": True},
        operator=False,
        folder="/etc",
    )
    assert {r["state"] for r in (disabled, ungranted, folder)} == {"unavailable"}
    assert as_agent(evident, "runs", {})["code"] == "unknown_tool"
    assert site.seen == []


def test_an_argument_cannot_raise_a_ceiling(evident, serve):
    record = evident.scan(serve(HOURS).url(), settings={"review_max_pages": 2}, max_pages=12)
    assert record["plan"]["limits"]["pages"] == 2


OPEN = {"action": "open", "url": "localhost:1"}


@pytest.mark.parametrize(
    ("steps", "names"),
    [
        ([], "steps"),
        ([{"action": "scroll", "offset": 1}], "first step"),
        ([OPEN, {"action": "type"}], "follow_href, focus_heading"),
        ([OPEN, {"action": "scroll"}], "`offset` or `position`"),
        ([{**OPEN, "script": "x"}], "script"),
        (
            [{**OPEN, "assertions": [{"kind": "control_active", "expected": "yes"}]}],
            "true or false",
        ),
        ([OPEN] * 49, "max_steps"),
        ([OPEN, {"action": "follow_href", "href": "/in?token=hunter2"}], "“token”"),
    ],
)
def test_a_bad_plan_is_refused_by_its_fault_and_nothing_is_stored(evident, steps, names):
    before = evident.call("runs")
    result = evident.call(
        "evident_browse", {"plan": {"mode": "browser", "objective": "Look", "steps": steps}}
    )
    assert result["state"] == "unavailable"
    assert names in result["detail"]
    assert evident.call("runs") == before


def test_a_long_run_is_read_in_pages_that_fit_and_lose_nothing(evident, serve):
    lines = [f"Line {n} “quoted” {'words ' * (900 if n == 7 else 9)}end" for n in range(300)]
    declared = json.dumps({"description": "long " * 900, "price": 9})
    site = serve(
        page(
            "".join(f"<p>{line}</p>" for line in lines),
            head=f"<script type=application/ld+json>{declared}</script>",
        )
    )
    run_id = evident.browse(site.url())["run_id"]
    site.seen.clear()

    def read_all(field, **arguments):
        cursor, items = None, []
        while True:
            result = as_agent(evident, "evident_inspect", {**arguments, "cursor": cursor})
            assert len(json.dumps(result, ensure_ascii=False)) < MODEL_RESULT_LIMIT
            assert result["run_id"] == run_id
            items += result[field]
            if not (cursor := result.get("cursor")):
                return "".join(item["text"] for item in items)

    assert read_all("text", url=f" {site.origin}#top") == "\n".join(lines)
    assert read_all("elements", run_id=run_id[:8], step=0) == "".join(lines)
    assert read_all("json_ld", run_id=run_id, step=0) == declared
    assert "cursor" not in as_agent(
        evident, "evident_inspect", {"run_id": run_id, "summary_only": True}
    )
    assert site.seen == []


def test_a_tall_screenshot_comes_in_pieces_that_a_model_accepts(evident, serve):
    run_id = evident.browse(serve(page('<body style="margin:0;height:4000px">Tall')).url())[
        "run_id"
    ]
    cursor, heights = None, []
    while not heights or cursor:
        result = as_agent(
            evident, "evident_screenshot", {"run_id": run_id, "step": 0, "cursor": cursor}
        )
        picture = Image.open(io.BytesIO(base64.b64decode(result["image"]["data"])))
        assert max(picture.size) < 2000
        heights.append(picture.height)
        cursor = result.get("cursor")
    assert sum(heights) == Image.open(result["path"]).height == 4000


def test_reading_what_is_not_there_names_the_cause(evident, serve):
    run_id = observe(evident, serve(HOURS).url(), status(200))["run_id"]
    calls = {
        "unknown_run": ("evident_inspect", {"run_id": "../../etc"}),
        "bad_arguments": ("evident_inspect", {}),
        "unknown_step": ("evident_inspect", {"run_id": run_id, "step": 1}),
        "bad_cursor": ("evident_inspect", {"run_id": run_id, "cursor": "x"}),
        "no_screenshot": ("evident_screenshot", {"run_id": run_id, "step": 0}),
        "not_confirmed": ("evident_delete", {"run_id": run_id, "confirm_delete": False}),
    }
    assert [as_agent(evident, *call)["code"] for call in calls.values()] == list(calls)
    assert as_agent(evident, "evident_delete", {"run_id": run_id, "confirm_delete": True})[
        "deleted"
    ]
    assert as_agent(evident, "evident_inspect", {"run_id": run_id})["code"] == "unknown_run"


def test_optional_arguments_left_blank_are_left_out(evident, serve):
    site = serve(HOURS)
    run_id = evident.scan(site.url(), "", visit=None, mobile=None)["run_id"]
    assert (
        as_agent(evident, "evident_inspect", {"run_id": "", "url": site.url(), "cursor": ""})[
            "run_id"
        ]
        == run_id
    )


def test_every_tool_declares_arguments_that_refuse_unknown_fields(evident):
    for name in catalogue.TOOLS:
        assert "unknown field `grant`" in as_agent(evident, name, {"grant": True})["detail"]
