"""The agent's loop over MCP, and its results in the viewer, in Chromium with the public bridge."""

import json
import threading
from types import SimpleNamespace

import pytest
from mcp.shared.exceptions import MCPError
from playwright.sync_api import expect

from evident.daemon.ipc.protocol import MODEL_RESULT_LIMIT
from tests.support.app_host import start_app_host
from tests.support.web import Site, page

MARKUP = "<img src=x onerror=alert(1)>"
PLANS = page(
    "<h1>Plans</h1><h2>Solo</h2><p>Help included</p><h2>Crew</h2><p>Help included</p>"
    "<h2>Phone</h2><p>Phone support costs $42 &lt;img src=x onerror=alert(1)&gt; a month.</p>"
)
FINDING = {
    "title": f"Crew's help is vague {MARKUP}",
    "kind": "observed",
    "check": "offer_clarity",
    "priority": "high",
    "change": "Say how the help is given.",
    "acceptance": "The card says so.",
}


@pytest.fixture(scope="module", autouse=True)
def _wait_for_a_busy_machine():
    expect.set_options(timeout=30_000)
    yield
    expect.set_options(timeout=None)


@pytest.fixture(scope="module")
def site():
    served = Site({"/": PLANS})
    yield served
    served.close()


@pytest.fixture(scope="module")
def host(evident, site):
    settings = {"BROWSER_ENABLED": "1", "LOCAL_ORIGINS": site.origin, "LOCAL_MODELS": "0"}
    variables = {f"EVIDENT_{name}": value for name, value in settings.items()}
    with start_app_host(evident.environment | variables) as started:
        yield started


@pytest.fixture(scope="module")
def loop(host, site):
    """The result of each call from a scan to the proof of a fix, in order."""
    results = SimpleNamespace()

    def call(name, tool, **arguments):
        setattr(results, name, result := host.call(tool, **arguments))
        return result["structuredContent"]

    def report(name, **place):
        cited = FINDING | {"citations": [{"step": 0, "quote": "Help included", **place}]}
        return call(
            name, "evident_report", **run, review={"summary": "Vague.", "findings": [cited]}
        )

    scan = call("scan", "evident_scan", url=site.url(), objective="What does phone support cost?")
    run = {"run_id": scan["run_id"]}
    [crew] = (c for c in report("rejected")["rejected"][0]["candidates"] if c["heading"] == "Crew")
    own = report("report", element=crew["element"])["findings"][-1]
    criteria = [{"step": 0, "element": crew["element"], "expected_text": "Help by email"}]
    test = call(
        "test", "evident_save_test", **run, finding=own["id"], criteria=criteria, confirm=True
    )
    site.routes["/"] = PLANS.replace("Crew</h2><p>Help included", "Crew</h2><p>Help by email")
    call("verify", "evident_verify", test_id=test["test_id"], change_context="Reworded")
    call("proof", "evident_proof", text=f"I reviewed {site.url()}. I fixed Crew's vague help.")
    return results


def test_a_fix_is_proved_without_the_scan_being_sent_twice(loop):
    assert loop.proof["structuredContent"]["verdict"] == "PASS"
    texts = {name: result["content"][0]["text"] for name, result in vars(loop).items()}
    assert "$42" in texts["scan"] and "buyer_questions" not in json.loads(texts["report"])
    assert sum(map(len, texts.values())) - len(texts["scan"]) < 14_000 - MODEL_RESULT_LIMIT


def test_a_review_shows_its_questions_findings_and_highlights_as_text(host, loop, viewer):
    app = host.show(viewer, "evident_report", loop.report)
    finding = app.locator("details", has_text=FINDING["title"])
    expect(finding.locator("blockquote")).to_have_text("Help included")
    expect(finding.locator("svg:visible rect")).to_have_count(1)
    assert finding.locator("image").first.evaluate(
        "async ({href}) => { const i = new Image(); i.src = href.baseVal; await i.decode(); return i.width }"
    ) == int(finding.locator("svg:visible").get_attribute("width"))

    assert not any("/question/" in uri for uri in host.reads)
    question = app.locator("details", has_text="What does phone support cost?")
    question.locator("summary").click()
    expect(question.locator("blockquote")).to_contain_text(f"$42 {MARKUP} a month")
    assert app.locator("img").count() == 0

    height = app.locator("body").evaluate("body => Math.ceil(body.getBoundingClientRect().height)")
    expect(viewer.locator("iframe")).to_have_css("height", f"{height}px")


def test_the_viewer_takes_the_hosts_theme_and_asks_it_for_links_and_files(host, loop, site, viewer):
    app = host.show(viewer, "evident_scan", loop.scan)
    app.get_by_text("Open the site").click()
    app.get_by_text("Save the full report").click()
    viewer.wait_for_function("requests.length === 2")
    link, download = viewer.evaluate("requests")
    assert link == {"url": site.url()}
    assert host.read(download["contents"][0]["uri"])["contents"][0]["mimeType"] == "text/html"

    expect(app.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    theme = {"theme": "dark", "styles": {"variables": {"--color-text-primary": "rgb(1, 2, 3)"}}}
    viewer.evaluate("theme => bridge.setHostContext(theme)", theme)
    expect(app.locator("body")).to_have_css("background-color", "rgb(27, 33, 36)")
    expect(app.locator("body")).to_have_css("color", "rgb(1, 2, 3)")


def test_a_verification_shows_the_page_before_and_after(host, loop, viewer):
    text_only = {"content": loop.verify["content"]}
    app = host.show(viewer, "evident_verify", text_only)
    expect(app.locator("blockquote")).to_have_text(["Help included", "Help by email"])
    expect(app.locator("svg:visible")).to_have_count(2)


def test_the_result_is_shown_in_words_if_there_is_no_run_to_read(host, loop, viewer):
    app = host.show(viewer, "evident_report", loop.rejected)
    expect(app.locator("main")).to_contain_text("Nothing was saved")
    app = host.show(viewer, "evident_scan", loop.scan, capabilities={})
    expect(app.locator("main")).to_have_text(loop.scan["structuredContent"]["summary"])
    deleted = {"content": [], "structuredContent": {"run_id": "0" * 8, "summary": "Read it."}}
    app = host.show(viewer, "evident_scan", deleted)
    expect(app.locator("main")).to_contain_text("Read it.The run could not be read.")
    with pytest.raises(MCPError, match="has no item 99"):
        host.read(f"evident://runs/{loop.scan['structuredContent']['run_id']}/view/item/99")


def test_a_running_scan_is_followed_until_it_ends(evident, host, serve, viewer):
    may_answer = threading.Event()
    slow = serve(lambda _: may_answer.wait(60) and page("<h1>Acme</h1><p>Lorem ipsum dolor</p>"))
    running = evident.call(
        "evident_scan",
        {"url": slow.url()},
        {"local_models": False},
        wait=0,
        result_limit=MODEL_RESULT_LIMIT,
    )
    assert "come with the result that ends it" in running["detail"]
    app = host.show(viewer, "evident_scan", {"content": [], "structuredContent": running})
    expect(app.locator("h1")).to_have_text("This run is still going.")
    may_answer.set()
    expect(app.locator("details", has_text="placeholder copy")).to_be_visible()
