"""Verifiers read a scan's findings. The model is scripted, behind a real endpoint."""

import base64
import csv
import io
import json
import threading
from pathlib import Path

import pytest

from tests.support.scripted_reviewer import (
    asked,
    cite,
    finding,
    given_in,
    led_by,
    proposal,
    said,
    script_reviewer,
)
from tests.support.web import Reply, page

SITE = page(
    "<h1>Pricing</h1><p>Teams get a 14-day free trial.</p><p>Schools get a 30-day free trial.</p>"
    "<p>Lorem ipsum dolor sit amet, consectetur adipiscing elit.</p>",
    "Acme pricing",
)
VERIFIERS = """
- name: Pricing desk
  brief: Our margin on schools is thin, so guard it.
- name: Counsel
  model: other
"""
OBJECTION = "The lengths are for <b>different</b> buyers."
BLOCKER = {
    "objection": "blocker",
    "reason": f"{OBJECTION} Also our margin on schools is thin.",
    "quote": "Schools get a 30-day",
}


def review(given):
    short, long = cite(given, "14-day free trial"), cite(given, "30-day free trial")
    vague = finding(short, title="No next step", check="next_step", priority="low")
    return proposal(short, finding(short, long), vague)


def block_the_conflict(given):
    return BLOCKER if "two lengths" in given["finding"]["title"] else {"objection": "none"}


@pytest.fixture
def daemon(evident):
    """The shared daemon. The verifiers that a test gives it are removed afterwards."""
    yield evident
    for file in evident.home.glob("VERIFIER.*"):
        file.unlink()


@pytest.fixture
def scan(daemon, serve):
    def run(opinion=block_the_conflict, verifiers="", priorities="", arguments=(), **settings):
        (daemon.home / "VERIFIER.yml").write_text(verifiers)
        (daemon.home / "VERIFIER.md").write_text(priorities)
        run.site, run.model = serve(SITE), serve(script_reviewer(review=review, opinion=opinion))
        run.settings = led_by(run.model, **{"second_opinion": True, "scout_pages": 0, **settings})
        arguments = {"url": run.site.url(), "context": False, **dict(arguments)}
        return daemon.call("evident_scan", arguments, run.settings)

    return run


def exported(daemon, result, format, **options):
    export = daemon.call("export", {"run_id": result["run_id"], "format": format, **options})
    return base64.b64decode(export["content"]).decode("utf-8-sig")


def statuses(result):
    return [finding["second_opinion"] for finding in result["findings"]]


def test_a_blocked_finding_leaves_the_top_actions_but_is_still_shown(daemon, scan, viewer):
    result = scan(verifiers=VERIFIERS, priorities="Refund terms matter most.")

    assert result["state"] == "complete", result["detail"]
    conflict, *others = result["findings"]
    assert {f["author"] for f in others} == {"model", "rule"}
    assert statuses(result) == ["blocked", *["no_objection"] * len(others)]
    assert [o["verifier"] for o in conflict["objections"]] == ["Pricing desk", "Counsel"]
    assert result["second_opinion"]["blocked"] == [0]
    record = daemon.record(result)
    assert record["model_review"]["findings"][0].items() <= conflict.items()
    assert len(record["hearings"][0]["opinions"]) == 2 * len(result["findings"])
    assert record["plan"]["limits"]["model_calls"] == 480

    requests = asked(scan.model, "opinion")
    assert len(requests) == 2 * len(result["findings"])
    for request in requests:
        system, text = said(request)
        assert "Refund terms matter most." in system
        assert ("guard it" in system) == (request["model"] == "scripted")
        assert sum(f["title"] in text for f in result["findings"]) == 1
        assert not any(word in text for word in ("Settle the trial", OBJECTION))

    viewer.goto(Path(result["report_path"]).as_uri())
    assert "two lengths" not in viewer.inner_text(".first")
    shown = viewer.inner_text(".objected")
    assert conflict["title"] in shown
    assert OBJECTION in shown
    to_fix, blocked = exported(daemon, result, "md").split("## Blocked by a second opinion")
    assert "two lengths" not in to_fix
    assert "The lengths are for" in blocked
    *_, row = csv.DictReader(io.StringIO(exported(daemon, result, "csv")))
    assert (row["status"], OBJECTION in row["objections"]) == ("blocked", True)
    assert f"Blocker from Counsel: {OBJECTION}" in daemon.cli("inspect", result["run_id"]).stdout

    for format in ("html", "md", "csv", "json"):
        copy = exported(daemon, result, format, for_client=True)
        assert "The lengths are for" in copy
        for private in ("margin on schools", "Refund terms", "Pricing desk", "other-served"):
            assert private not in copy, format
    deletion = {"run_id": result["run_id"], "confirm_delete": True}
    assert daemon.call("evident_delete", deletion)["state"] == "complete"


def test_calls_overlap(scan):
    company = threading.Barrier(2, timeout=20)

    def wait_for_another(_):
        company.wait()
        return {"objection": "none"}

    assert set(statuses(scan(wait_for_another, VERIFIERS, model_concurrency=2))) == {"no_objection"}


@pytest.mark.parametrize(
    ("reply", "cause"), [("Block it!", "not the JSON"), (Reply("down", status=500), "no reply")]
)
def test_a_failed_opinion_blocks_nothing_and_approves_nothing(scan, reply, cause):
    result = scan(reply, model_concurrency=1)
    assert (result["state"], set(statuses(result))) == ("complete", {"unread"})
    assert cause in " ".join(result["suggestions"])
    report = Path(result["report_path"]).read_text()
    assert ("Second opinion: not read" in report, "no objection" in report) == (True, False)


def test_it_is_off_by_default_and_a_bad_verifier_file_spends_nothing(daemon, scan):
    result = scan(verifiers="- name: [", second_opinion=False)
    assert (result["state"], asked(scan.model, "opinion")) == ("complete", [])
    assert "second_opinion" not in {*result, *result["findings"][0]}
    assert daemon.record(result)["plan"]["limits"]["model_calls"] == 400

    assert scan(verifiers="- name: [")["code"] == "bad_roster"
    assert scan.model.seen == scan.site.seen == []


def test_an_agents_findings_are_read_once_with_the_tokens_that_the_run_has_left(daemon, scan):
    def report(result, **settings):
        cited = {"step": 0, "quote": "30-day free trial"}
        review = {"summary": "My own view", "findings": [finding(cited)]}
        arguments = {"run_id": result["run_id"], "review": review}
        return daemon.call("evident_report", arguments, scan.settings | settings, operator=False)

    result = scan(arguments={"no_model": True})
    assert set(statuses(result)) == {"unread"}
    assert "this run had none" in " ".join(result["suggestions"])
    assert (set(statuses(report(result))), scan.model.seen) == ({"unread"}, [])  # no consent

    for _ in range(2):
        reviewed = report(result, allow_model_interpretation=True)
    assert [f["second_opinion"] for f in reviewed["findings"] if f["author"] == "host"] == [
        "blocked"
    ]
    assert "The lengths are for" in Path(reviewed["report_path"]).read_text()
    [request] = asked(scan.model, "opinion")
    assert given_in(request)["finding"]["author"] == "host"
    assert "My own view" not in json.dumps(request)

    poor = report(
        scan(arguments={"no_model": True}), allow_model_interpretation=True, max_model_tokens=100
    )
    assert (set(statuses(poor)), scan.model.seen) == ({"unread"}, [])
    assert "budget of tokens" in " ".join(poor["suggestions"])


def test_a_turn_needs_both_settings_and_is_kept_as_a_run(daemon, serve):
    model = serve(script_reviewer(opinion={"objection": "caution", "reason": "Nothing was run."}))
    turn = {"turn": {"request": "Is it fixed?", "calls": [], "reply": "Yes."}}
    settings = led_by(model, review_turns=True)
    assert daemon.call("review_turn", turn, settings)["code"] == "model_not_allowed"

    result = daemon.call("review_turn", turn, settings | {"allow_model_interpretation": True})
    assert result["standing"] == "caution"
    assert daemon.record(result)["usage"]["model_calls"] == 1
    for format in ("html", "md", "csv", "json"):
        assert "Nothing was run" in exported(daemon, result, format)
    assert "Nothing was run" in daemon.cli("inspect", result["run_id"]).stdout
    assert "conversation" not in json.dumps(daemon.call("sites"))
    replay = daemon.call("evident_verify", {"run_id": result["run_id"], "change_context": "None"})
    assert replay["state"] == "unavailable"
