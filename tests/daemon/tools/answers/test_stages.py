"""AI answers, their sources and competitors, end to end. The model is scripted; all else is real."""

import json
import threading
from pathlib import Path

import pytest

from tests.support import competitor_sites
from tests.support.competitor_sites import CONDITIONS, OVERVIEW, CompetitorSites, fact
from tests.support.pixels import TARGET
from tests.support.scripted_reviewer import (
    QUESTIONS,
    SMALL_SHOP,
    asked,
    given_in,
    led_by,
    plan,
    said,
    script_reviewer,
)
from tests.support.web import Reply, page, redirect


@pytest.fixture
def world(evident, serve):
    return CompetitorSites(evident, serve, SMALL_SHOP)


def spans(answer):
    return [(span["class"], span["verdict"]) for span in answer["spans"]]


def report_text(record):
    return " ".join(Path(record["report_path"]).read_text().split())


def test_answers_get_each_verdict_and_a_followed_link_overturns_one(evident, world, viewer):
    record = world.scan()
    context = record["context"]
    assert (record["state"], context["state"], context["isolation"]) == (
        "complete",
        "complete",
        "isolated",
    ), context["detail"]
    overview, conditions = context["answers"][:2]
    assert [answer["question"] for answer in context["answers"]] == list(QUESTIONS.values())
    assert spans(overview) == [
        ("fact", "supported"), ("fact", "contradicted"), ("fact", "unknown"),
        ("advice", None), ("uncertainty", None), ("unknown", "unknown"),
    ]  # fmt: skip
    assert " ".join(span["text"] for span in overview["spans"]) == OVERVIEW

    trial = conditions["spans"][1]
    assert (trial["earlier_verdict"], trial["verdict"]) == ("supported", "contradicted")
    update = context["sources"][trial["passages"][0]["source"]]
    assert (update["url"], update["parent"], conditions["followed"]) == (
        world.web.url("/update"),
        0,
        [4],
    )
    assert [bool(follow["rejected"]) for follow in context["follow_ups"]] == [False, True]
    states = {
        source["url"].removeprefix(world.web.origin): source["state"]
        for source in context["sources"]
    }
    assert states == {
        "/review": "read",
        "/list": "read",
        "/invented": "dead",
        "/wall": "blocked",
        "/update": "read",
    }
    site_files = ("/robots.txt", "/sitemap")  # Crate's child run asks for these, and for its page.
    pages = sorted(path for path in world.web.paths if not path.startswith(site_files))
    assert pages == sorted([*states, "/crate", "/crate"])
    assert [link["text"] for link in context["sources"][0]["links"]] == [
        "Update on the trial",
        "All reviews",
    ]

    relations = [c["relation"] for answer in (overview, conditions) for c in answer["comparisons"]]
    assert relations == ["consistent", "unknown", "in_tension", "omitted"]
    assert [answer["names_business"] for answer in context["answers"]] == [None, None, True, False]

    bolt, crate = context["competitors"]
    assert (bolt["name"], bolt["named_in"], bolt["seen"], crate["seen"]) == (
        "Bolt",
        2,
        "rendered",
        "dead",
    )
    assert (bolt["contrasts"][0]["theirs"][0]["quote"], crate["contrasts"]) == (TARGET, [])
    assert Path(bolt["page"]["images"][0]["path"]).is_file()
    assert world.web.url("/update") in [request["url"] for request in record["requests"]]

    viewer.goto(Path(record["report_path"]).as_uri())
    assert viewer.locator("mark.contradicted").count() == 2
    assert viewer.locator("#competitors .highlight:visible").count() == 2
    assert "not a survey of AI search products" in viewer.locator("#answers").inner_text()
    assert "Wrong price in 1 of 1" in viewer.locator(".tallies").inner_text()

    stored = (Path(record["run_dir"]) / "SHA256SUMS").read_text()
    assert all(
        f"context-{stage}.json" in stored
        for stage in ("questions", "claims", "followups", "claims-followup")
    )
    view = evident.call("evident_inspect", {"run_id": record["run_id"]})
    assert (len(view["answers"]), len(view["claims"]), view["questions"]) == (4, 5, [])
    assert evident.call("evident_delete", {"run_id": record["run_id"], "confirm_delete": True})[
        "deleted"
    ]


def test_no_answer_request_holds_captured_text_a_finding_or_another_answer(evident, serve):
    world = CompetitorSites(evident, serve)
    leaky = {
        "name": "Acme",
        "category": "team notebook",
        "branded_overview": "Is it true that Acme is a shared notebook for small teams. Really, it is a shared notebook for small teams?",
        "branded_conditions": "Does Acme cost $29?",
        "category_options": "Which notebooks are there? See http://elsewhere.example/x",
        "category_decision": "Is Acme the best?",
    }
    replies = iter(range(99))

    def answer(question):
        number = next(replies)
        return (
            f"Prose, and marker-{number}"
            if number == 0
            else {"answer": f"Here is marker-{number}."}
        )

    record = world.scan(questions=leaky, answer=answer)
    context, requests = record["context"], asked(world.model, "answer")
    assert len(context["brief"]["adjusted"]) == 4
    frozen = [question["text"] for question in context["brief"]["questions"]]
    assert (len(requests), {said(request)[1] for request in requests}) == (5, set(frozen))
    captured = {
        e["text"] for step in record["steps"] for e in step["elements"] if len(e["text"]) > 8
    }
    secrets = [*captured, *(f["title"] for f in record["findings"]), "marker-", "$29", "elsewhere"]
    assert len(captured) > 8 and record["findings"]
    for request in requests:
        assert len(request["messages"]) == 2
        assert [secret for secret in secrets if secret in str(request)] == []
    assert sorted(answer["retried"] for answer in context["answers"]) == [False, False, False, True]


@pytest.mark.parametrize(
    ("failure", "names", "answers_asked"),
    [
        ({"answer": "Just prose."}, "4 of 4 answers are missing", 8),
        ({"answer": Reply("Slow down", 429)}, "HTTP 429", 4),
        ({"claims": "Just prose."}, "claims were not checked", 4),
        ({"compare": Reply("Oops", 500)}, "not compared with the site", 4),
    ],
)
def test_a_failure_marks_only_the_context_incomplete(world, failure, names, answers_asked):
    record = world.scan(**failure)
    context = record["context"]
    assert (record["state"], context["state"], names in context["detail"]) == (
        "complete",
        "incomplete",
        True,
    )
    assert len(asked(world.model, "answer")) == answers_asked
    assert ("This run has no AI answers" in report_text(record)) == ("answer" in failure)
    if "claims" in failure:
        assert spans(context["answers"][0]) == [("unknown", "unknown")]


def test_the_context_has_a_ceiling_of_its_own(evident, world):
    with evident.patched({"evident.daemon.tools.answers.stages.SECONDS": 4}):
        record = world.scan({"model_concurrency": 8}, claims=Reply(hangs=True))
    assert (record["state"], record["context"]["detail"]) == (
        "complete",
        "The 4 s allowed for AI answers ran out.",
    )
    assert record["context"]["answers"][0]["text"] == OVERVIEW


def test_the_answers_are_asked_together_and_while_the_walk_is_being_planned(world):
    everyone = threading.Barrier(5, timeout=30)

    def together(script, is_first=lambda given: True):
        def waiting(given):
            if is_first(given):
                everyone.wait()
            return script(given)

        return waiting

    first_round = together(plan, lambda given: not given["tasks"])
    record = world.scan(
        {"model_concurrency": 5}, answer=together(world.scripts["answer"]), plan=first_round
    )
    assert (record["state"], record["context"]["state"]) == ("complete", "complete")


def test_samples_and_models_are_counted(world):
    right = iter([True] + [False] * 9)

    def answer(question):
        is_right = question == QUESTIONS["branded_conditions"] and next(right)
        return {"answer": "It costs $29."} if is_right else world.scripts["answer"](question)

    record = world.scan({"answer_samples": 2, "answer_models": "one, two"}, answer=answer)
    context = record["context"]
    assert (
        sorted(request["model"] for request in asked(world.model, "answer"))
        == ["one"] * 8 + ["two"] * 8
    )
    assert {request["model"] for request in asked(world.model, "claims")} == {"scripted"}
    assert {answer["model"] for answer in context["answers"]} == {"one-served", "two-served"}
    tallies = {tally["text"]: tally["by_model"] for tally in context["tallies"]}
    assert tallies["Named in 4 of 8 category answers"] == {"one": [2, 4], "two": [2, 4]}
    assert "Wrong price in 3 of 4 conditions answers" in tallies
    assert world.web.paths.count("/review") == world.web.paths.count("/update") == 1


def test_a_suggested_address_reaches_only_what_was_granted(world, serve):
    ungranted = serve(page("<h1>Private</h1>"))
    world.web.routes |= {"/hop": redirect(ungranted.url()), "/exit": redirect("/logout")}
    hostile = [
        ungranted.url(),
        world.web.url("/hop"),
        world.web.url("/exit"),
        "file:///etc/hostname",
        world.web.url("/list?token=hush"),
    ]
    reply = {
        "answer": "Use Bolt.",
        "sources": hostile,
        "recommended": [{"name": "Bolt", "url": ungranted.url()}],
    }
    claims = {"spans": [fact("Use Bolt.", "supported", 0, "Private page")]}
    context = world.scan(answer=reply, claims=claims, compare={"comparisons": []})["context"]
    assert (ungranted.seen, sorted(world.web.paths)) == ([], ["/exit", "/hop"])
    assert (
        {source["state"] for source in context["sources"]}
        == {context["competitors"][0]["seen"]}
        == {"refused"}
    )
    assert (spans(context["answers"][0]), "hush" in str(context)) == ([("fact", "unknown")], False)


def test_a_public_site_gets_public_sources_and_never_a_local_one(online, internet, serve):
    """DNS and dialling are scripted, and every dial ends on loopback."""
    local = serve(page("<h1>Local</h1>"))
    for host, address, routes in (
        ("acme-notes.example", "93.184.216.1", SMALL_SHOP),
        ("news.example", "93.184.216.2", competitor_sites.WEB),
    ):
        internet.name(host, [address])
        internet.route(address, serve(routes, tls=internet.tls(host)).port)
    internet.name("inward.example", ["10.0.0.7"])
    sources = [
        "http://news.example/review",
        local.url(),
        "https://inward.example/",
        "made-up.example/page",
    ]
    model = serve(script_reviewer(answer={"answer": "I do not know.", "sources": sources}))
    record = online.scan(
        "https://acme-notes.example", None, led_by(model, local_origins=[local.origin])
    )
    assert [source["state"] for source in record["context"]["sources"]] == [
        "read",
        "refused",
        "refused",
        "dead",
    ]
    assert (local.seen, [dial for dial in internet.dials if not dial.startswith("93.")]) == ([], [])


def test_a_competitor_that_cannot_be_rendered_is_compared_by_its_source_and_labelled(world):
    world.rival.routes["/"] = lambda seen: (
        competitor_sites.RIVAL if seen.by_scout else Reply("Go away", 403)
    )
    record = world.scan()
    bolt = record["context"]["competitors"][0]
    assert (bolt["seen"], bolt["contrasts"][0]["theirs"][0]["quote"]) == ("source", TARGET)
    assert "Source text only" in report_text(record)


def test_finish_adds_one_saved_analysis_of_the_competitors_with_no_new_request(evident, world):
    record = world.scan()
    original, requests = Path(record["report_path"]).read_bytes(), len(world.rival.seen)
    arguments = {"run_id": record["run_id"], "competitors": True}
    refused = evident.call("evident_finish", arguments, world.settings, operator=False)
    first, again = (evident.call("evident_finish", arguments, world.settings) for _ in range(2))
    assert (refused["code"], first["state"], first) == ("model_not_allowed", "complete", again)
    assert [
        given_in(request)["most_contrasts"] for request in asked(world.model, "competitors")
    ] == [2, 6]
    assert (Path(record["report_path"]).read_bytes(), len(world.rival.seen)) == (original, requests)
    assert first["report_path"] != record["report_path"]
    assert len(evident.record(first)["context"]["competitors"][0]["contrasts"]) == 2


def test_an_agent_with_no_model_gets_the_questions_and_its_answers_are_checked(evident, world):
    scanned = evident.call("evident_scan", {"url": world.site.url()}, result_limit=7500)
    run = {"run_id": scanned["run_id"]}
    assert (len(scanned["questions"]), "fresh subagent" in scanned["how_to_ask"]) == (4, True)
    assert ["Acme" in question for question in scanned["questions"]] == [True, True, False, False]
    assert "This run has no AI answers" in report_text(scanned) and "<mark" not in report_text(
        scanned
    )
    assert evident.call("evident_finish", run | {"competitors": True})["code"] == "no_competitors"

    review, listing = world.web.url("/review"), world.web.url("/list")

    def claim(text, verdict, url, quote):
        return {
            "text": text,
            "class": "fact",
            "verdict": verdict,
            "evidence": [{"url": url, "quote": quote}],
        }

    overview = [
        claim("Acme is a notebook for teams.", "supported", review, "a notebook for teams"),
        claim("It has a phone app.", "supported", review, "It has a fine phone app."),
        claim("It began in Oslo.", "supported", listing, "Bolt and Crate"),
    ]
    answers = [
        {
            "question": scanned["questions"][0],
            "text": OVERVIEW,
            "sources": [review],
            "spans": overview,
        },
        {"question": 1, "text": CONDITIONS},
        {"question": 2, "text": "Bolt or Acme.", "sources": [listing]},
    ]
    contrast = {
        "topic": "Support",
        "their_quote": TARGET,
        "ours": [{"step": 0, "quote": "shared notebook"}],
    }
    context = {
        "answers": answers,
        "competitors": [{"name": "Bolt", "url": world.rival.url(), "contrasts": [contrast]}],
    }
    settings = world.granted | {"browser_enabled": True}

    def report(context, **options):
        return evident.call(
            "evident_report", run | {"context": context}, settings, operator=False, **options
        )

    assert (
        report({"answers": [{"question": "Is it nice?", "text": "Yes."}]})["code"]
        == "unknown_question"
    )
    assert report(context, wait=0)["next_tool"] == "evident_finish"
    result = evident.call("evident_finish", run, result_limit=7500)
    assert (result["state"], result["questions"], len(json.dumps(result)) < 8000) == (
        "complete",
        [],
        True,
    )
    stored = evident.record(result)["context"]
    assert (stored["isolation"], stored["state"]) == ("not_verified", "incomplete")
    assert [verdict for _, verdict in spans(stored["answers"][0])] == [
        "supported",
        "unknown",
        "unknown",
        "unknown",
    ]
    assert (stored["competitors"][0]["seen"], stored["tallies"][0]["text"]) == (
        "rendered",
        "Named in 1 of 1 category answer",
    )
    assert "Isolation not verified" in report_text(result)
    assert report(context)["code"] == "context_exists"


def test_an_agents_sources_are_paid_for_by_what_the_scan_left(evident, world):
    limits = world.granted | {"max_local_requests": 20}
    scanned = evident.call("evident_scan", {"url": world.site.url()}, limits)
    left = 20 - evident.record(scanned)["spent"]["requests"]
    sources = [world.web.url(f"/missing-{number}") for number in range(20)]
    answers = [{"question": n, "text": "Acme.", "sources": sources[n::4]} for n in range(4)]
    asked_before = len(world.web.seen)
    arguments = {"run_id": scanned["run_id"], "context": {"answers": answers}}
    context = evident.record(evident.call("evident_report", arguments, limits))["context"]
    assert len(world.web.seen) - asked_before <= left
    assert (context["state"], "max_local_requests" in context["detail"]) == ("incomplete", True)
