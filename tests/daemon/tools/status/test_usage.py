"""Costs, quality and exposure, from real runs with a scripted model."""

import json
import socket
import subprocess
from pathlib import Path

import pytest

from tests.support.competitor_sites import CompetitorSites
from tests.support.model import EXPLANATION, PATH, requests_to, says
from tests.support.product import COMMAND, Evident
from tests.support.scripted_reviewer import (
    SMALL_SHOP,
    cite,
    finding,
    led_by,
    proposal,
    script_reviewer,
)
from tests.support.web import Site


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """One full scan whose review invents a quote, and whose comparison is not JSON."""
    evident, sites = Evident(tmp_path_factory.mktemp("status")).start_without_spare_pages(), []

    def serve(routes):
        sites.append(Site(routes))
        return sites[-1]

    def review(given):
        real = cite(given, "14-day free trial")
        invented = finding(real | {"quote": "Free for ever"}, title="It is free")
        return proposal(real, finding(real), invented, {"title": 7})

    market = CompetitorSites(evident, serve, SMALL_SHOP)
    market.record = market.scan(review=review, compare="I would rather not.")
    yield market
    evident.stop()
    for site in sites:
        site.close()


def view(world, name, **settings):
    return world.evident.call("evident_status", {"view": name}, settings)


def test_spend_is_reported_estimated_or_unknown_and_says_which(world):
    usage = world.record["usage"]
    total = view(world, "costs")["total"]
    assert (total["calls"], total["input_tokens"]) == (usage["model_calls"], usage["input_tokens"])
    assert (total["spend"], total["basis"], total["cache_share"]) == (None, "unknown", None)

    reply = says(
        json.dumps(EXPLANATION), "other", cost=0.25, prompt_tokens_details={"cached_tokens": 90}
    )
    explaining = {"run_id": world.record["run_id"], "consent": True}
    world.evident.call("evident_explain", explaining, led_by(world.serve({PATH: reply})))
    assert view(world, "costs")["total"]["basis"] == "partly_unknown"
    priced = view(world, "costs", model_prices=["scripted-served=1000/2000"])
    assert {c["name"]: (c["spend"], c["basis"], c["cache_share"]) for c in priced["by_model"]} == {
        "other": (0.25, "reported", 0.75),
        "scripted-served": (pytest.approx(0.18 * usage["model_calls"]), "estimated", None),
    }
    assert [cost["name"] for cost in priced["by_run"]] == [world.record["run_id"]]


def test_quality_counts_what_did_not_bind_and_what_the_owner_said(world):
    evident, record = world.evident, world.record
    feedback = {"kind": "finding_disposition", "key": "0", "value": "Dismissed", "confirm": True}
    evident.call(
        "evident_memory",
        {"action": "remember", "url": world.site.url(), "source_run": record["run_id"], **feedback},
    )
    cited = record["findings"][0]["citations"][0]
    criteria = [
        {
            "step": cited["step"],
            "element": cited["element"],
            "expected_text": "Start your 30-day free trial.",
        }
    ]
    saved = evident.call(
        "evident_save_test",
        {"run_id": record["run_id"], "finding": 0, "criteria": criteria, "confirm": True},
    )
    evident.call("evident_verify", {"test_id": saved["test_id"], "change_context": "None yet"})
    quality = view(world, "quality")
    assert quality["tests_by_outcome"] == {
        "failed": 1,
        "inconclusive": 0,
        "never_run": 0,
        "passed": 0,
    }
    assert (quality["findings_accepted"], quality["findings_rejected"]) == (0, 1)
    [model] = [each for each in quality["by_model"] if each["model"] == "scripted-served"]
    assert (model["findings"], model["format_failures"], model["malformed_pieces"]) == (1, 1, 1)
    assert model["unbound_quotes"] == 1


def test_exposure_names_each_host_with_its_reason_and_puts_the_worst_first(world):
    exposure = view(
        world, "exposure", follow_query_links=True, read_posts=["https://a.example/graphql"]
    )
    hosts = {host["origin"]: host for host in exposure["hosts"]}
    assert hosts[world.site.origin]["why"] == ["its pages were requested"]
    assert "source or a competitor" in hosts[world.rival.origin]["why"][0]
    assert "sent evidence" in exposure["hosts"][0]["why"][0]
    for server in (world.web, world.model):
        assert hosts[server.origin]["requests"] == len(server.seen)
    [sent] = [each for each in exposure["models"] if each["server"] == world.model.origin]
    assert sent["calls"] == len(requests_to(world.model)) and sent["pictures"] > 0
    assert [s["topic"] for s in exposure["posture"][:2]] == ["read_posts", "follow_query_links"]


def test_an_http_listener_shows_for_as_long_as_it_lives(world):
    def listener():
        return next(s for s in view(world, "exposure")["posture"] if s["topic"] == "HTTP listener")

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    command = [*COMMAND, "mcp", "--http", port]
    with subprocess.Popen(command, env=world.evident.environment, stderr=subprocess.PIPE) as server:
        server.stderr.readline()
        serving = listener()
        server.kill()
    assert (serving["level"], listener()["level"]) == ("medium", "closed")
    assert port in serving["detail"]


@pytest.mark.parametrize("name", ["daemon", "costs", "quality", "exposure"])
def test_a_view_reads_the_same_in_the_terminal_and_as_a_page(world, viewer, tmp_path, name):
    printed = world.evident.cli("status", name).stdout
    path = Path(world.evident.cli("status", "--html", name, cwd=tmp_path).stdout.strip())
    viewer.goto(path.as_uri())
    cells = viewer.locator("td").all_inner_texts()
    assert path.parent == tmp_path and cells and all(cell in printed for cell in cells)


def test_a_page_replaces_an_earlier_one_and_no_other_file(world, tmp_path):
    (notes := tmp_path / "notes.html").write_text("Mine")
    results = [
        world.evident.json("status", view, "--html", str(tmp_path / name))
        for view, name in (("costs", "a.html"), ("quality", "a.html"), ("costs", "notes.html"))
    ]
    assert [result.get("code") for result in results] == [None, None, "file_exists"]
    assert notes.read_text() == "Mine" and "Saved tests" in (tmp_path / "a.html").read_text()


def test_a_page_replaces_one_that_the_first_release_saved(world, tmp_path):
    page = tmp_path / "costs.html"
    page.write_text("<p>Made with Evident 0.1.0 · This file makes no requests.</p>", "utf-8")
    world.evident.json("status", "quality", "--html", str(page))
    assert "Saved tests" in page.read_text("utf-8")


def test_a_daily_ceiling_refuses_before_anything_is_sent(world):
    model = world.serve(script_reviewer())
    settings = led_by(model, max_daily_tokens=100)
    record = world.evident.scan(world.serve(SMALL_SHOP).url(), "How long is the trial?", settings)
    assert (record["state"], record["code"], model.seen) == ("incomplete", "daily_ceiling", [])
    assert "max_daily_tokens" in record["detail"] and record["findings"]
    assert record["spent"]["model_calls"] == 0


def test_a_model_that_was_never_reached_was_sent_nothing_and_cost_nothing(world):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{closed.getsockname()[1]}"
        settings = {"model_url": f"{origin}/v1", "model": "absent"}
        record = world.evident.scan(
            world.serve(SMALL_SHOP).url(), "How long is the trial?", settings
        )
    [cost] = [each for each in view(world, "costs")["by_model"] if each["name"] == "absent"]
    assert (record["code"], cost["spend"], cost["calls_of_unknown_usage"]) == ("model_failed", 0, 0)
    assert origin not in json.dumps(view(world, "exposure"))
