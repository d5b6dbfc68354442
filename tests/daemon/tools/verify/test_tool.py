"""Verifies saved tests and replays runs in real Chromium, on a site that is edited in between."""

import re
from hashlib import sha256
from itertools import product
from pathlib import Path

import pytest

from tests.support.product import follow, sees, use
from tests.support.web import Reply, page

PLANS = """<h1>Pricing</h1>{banner}<div role="tablist">
<button role="tab" aria-selected="true" aria-controls="m" onclick="show(0)">Monthly</button>
<button role="tab" aria-selected="false" aria-controls="y" onclick="show(1)">Annual</button></div>
<div id="m" role="tabpanel"><p>Pro is $29 / month.</p></div>
<div id="y" role="tabpanel" hidden>{cards}</div><p>Lorem ipsum dolor sit amet.</p>
<script>function show(n) {{ [m.hidden, y.hidden] = [n == 1, n == 0];
document.querySelectorAll("[role=tab]").forEach((tab, at) => tab.ariaSelected = at == n) }}</script>"""


def card(name, *lines):
    return f"<div class='card'><h2>{name}</h2>{''.join(f'<p>{line}</p>' for line in lines)}<a href='/'>Choose</a></div>"


def pricing(*cards, banner=""):
    return page(PLANS.format(cards="".join(cards), banner=banner), "Pricing")


TEAM = card("Team", "$79 / month")
WRONG, RIGHT = pricing(card("Pro", "$29 / month"), TEAM), pricing(card("Pro", "$24 / month"), TEAM)


class PriceTest:
    """Scans a site, and saves a test that Pro's annual price is $24."""

    def __init__(self, evident, site):
        self.evident, self.site = evident, site
        self.scan = evident.scan(site.url())
        [(number, step)] = [(n, s) for n, s in enumerate(self.scan["steps"]) if s["change"]]
        index = [element["text"] for element in step["elements"]].index("$29 / month")
        criteria = [{"step": number, "element": index, "expected_text": " $24  / month"}]
        self.arguments = {"run_id": self.scan["run_id"], "finding": 0, "criteria": criteria}
        self.saved = evident.call("evident_save_test", self.arguments | {"confirm": True})

    def verify(self, html=None, **options):
        if html is not None:
            self.site.routes["/"] = html
        arguments = {"test_id": self.saved["test_id"], "change_context": "Edited"}
        return self.evident.call("evident_verify", arguments, **options)

    def memory(self, action, **arguments):
        return self.evident.call(
            "evident_memory", {"action": action, "url": self.site.url(), **arguments}
        )


@pytest.fixture
def price_test(evident, serve):
    return PriceTest(evident, serve({"/": WRONG}))


def test_a_correction_fails_until_it_is_made_and_the_report_pairs_before_and_after(
    evident, price_test, viewer
):
    assert (price_test.saved["finding"], price_test.saved["title"]) == (
        None,
        "/ says “$24 / month”",
    )
    assert (price_test.saved["baseline_outcome"], price_test.saved["criteria"][0]["open"]) == (
        "failed",
        ["Annual"],
    )
    typed = ("verify", price_test.saved["test_id"][:8], "--saved", "--change", "Nothing")
    unfixed = evident.cli(*typed)
    assert (unfixed.returncode, "It still says “$29 / month”" in unfixed.stdout) == (1, True)

    harmless = pricing(
        "<section>",
        TEAM,
        card("Pro", "<s>$29</s>", "$24 / month").replace("card", "plan"),
        "</section>",
        banner="<div><h2>Sale</h2><p>Now on.</p></div>",
    )
    result = price_test.verify(harmless.replace("<h1>", "<div><h1>"))
    assert (result["state"], result["outcome"], evident.cli(*typed).returncode) == (
        "complete",
        "passed",
        0,
    )
    viewer.goto(Path(result["report_path"]).as_uri())
    assert viewer.locator(".pair blockquote").all_inner_texts() == ["$29 / month", "$24 / month"]
    assert viewer.locator(".pair .highlight:visible").count() == 2

    [test] = price_test.memory("recall")["tests"]
    assert [each["outcome"] for each in test["results"]] == ["passed", "passed", "failed"]
    assert evident.call("evident_delete", {"run_id": result["run_id"], "confirm_delete": True})[
        "deleted"
    ]
    assert len(price_test.memory("recall")["tests"][0]["results"]) == 2


def test_the_right_text_is_inconclusive_if_its_state_cannot_be_reached(price_test):
    pages_by_reason = {
        "was renamed or removed": page(f"<h1>Pricing</h1>{card('Pro', '$24 / month')}{TEAM}"),
        "did not turn on": RIGHT.replace('onclick="show(1)"', "").replace(" hidden>", ">"),
        "HTTP 404": Reply(RIGHT, 404),
    }
    for reason, html in pages_by_reason.items():
        [check] = price_test.verify(html)["checks"]
        assert (check["outcome"], reason in check["detail"]) == ("inconclusive", True), check


def test_a_changed_premise_needs_confirming_again(evident, price_test):
    remembered = price_test.memory("remember", kind="fact", key="pro", value="Pro is $26 a month")
    assert remembered["tests_to_confirm"] == [price_test.saved["test_id"]]
    excluded = price_test.memory("remember", kind="competitor", key="Bolt", value="exclude")
    assert excluded["tests_to_confirm"] == []
    doubted = price_test.verify(RIGHT)
    assert (doubted["outcome"], "confirm it again" in doubted["checks"][0]["detail"]) == (
        "inconclusive",
        True,
    )
    again = evident.call("evident_save_test", price_test.arguments | {"confirm": True})
    assert (again["test_id"], price_test.verify()["outcome"]) == (
        price_test.saved["test_id"],
        "passed",
    )
    forgetting = ("memory", "forget", price_test.site.url(), again["test_id"][:8], "--yes")
    assert evident.json(*forgetting)["forgotten"] == 1


def test_saving_refuses_what_is_unconfirmed_or_not_there(evident, price_test):
    def refusal(criterion=(), **changes):
        criteria = [price_test.arguments["criteria"][0] | dict(criterion)]
        return evident.call(
            "evident_save_test",
            price_test.arguments | {"criteria": criteria, "confirm": True} | changes,
        )["code"]

    codes = [refusal(confirm=False), refusal(finding=99), refusal({"element": 999})]
    assert codes == ["not_confirmed", "unknown_finding", "unknown_element"]
    assert (
        evident.call("evident_verify", {"test_id": "ffffff", "change_context": "x"})["code"]
        == "unknown_test"
    )
    assert (
        price_test.verify(operator=False, settings={"browser_enabled": True})["code"]
        == "origin_not_granted"
    )


def test_sites_lists_failing_tests_and_prune_spares_their_baseline(evident, price_test):
    price_test.verify()
    [row] = [
        row
        for row in evident.json("sites")["sites"]
        if price_test.site.origin.endswith(row["site"])
    ]
    assert (row["last_review"]["run_id"], len(row["failing_tests"])) == (
        price_test.scan["run_id"],
        1,
    )
    pruned = evident.json("prune", "--site", price_test.site.url(), "--yes")
    assert (
        [run["kind"] for run in pruned["runs"]],
        "saved test needs it" in pruned["spared"][0],
    ) == (["verify"], True)
    assert price_test.verify(RIGHT)["outcome"] == "passed"

    assert "note" in evident.json("delete", price_test.scan["run_id"])
    assert (
        price_test.verify()["code"],
        price_test.memory("recall")["tests"][0]["source_available"],
    ) == (
        "baseline_deleted",
        False,
    )


def test_an_exported_test_opens_the_same_control_as_a_check(evident, price_test, tmp_path):
    exported = evident.cli("export-checks", price_test.site.url()).stdout
    assert 'within = "Pro"' in exported
    (file := tmp_path / "checks.toml").write_text(exported)
    price_test.site.routes["/"] = RIGHT
    assert evident.json("check", str(file))["outcome"] == "passed"


def test_a_test_and_a_replay_outlast_an_upgrade_of_the_browser_and_of_evident(evident, price_test):
    browsed = evident.browse(price_test.site.url(), expect=["Pro is $24 / month."])
    upgrades = {
        "plan.json": (rb'"collector":\d+', b'"collector":0'),
        "receipt.json": (rb'"mode":"\w+","browser":"\d+', b'"mode":"hosted","browser":"99'),
    }
    for run, (name, (pattern, then)) in product((price_test.scan, browsed), upgrades.items()):
        file = Path(run["run_dir"]) / name
        old, sums = file.read_bytes(), file.with_name("SHA256SUMS")
        file.write_bytes(new := re.sub(pattern, then, old))
        assert new != old
        sums.write_text(sums.read_text().replace(sha256(old).hexdigest(), sha256(new).hexdigest()))

    assert price_test.verify(RIGHT.replace("Pro is $29", "Pro is $24"))["outcome"] == "passed"
    replay = evident.call("evident_verify", {"run_id": browsed["run_id"], "change_context": "x"})
    assert (replay["outcome"], replay["assertions"][0]["result"]) == ("passed", "met_after")


def test_a_replay_compares_each_assertion_and_goes_on_past_a_failure(evident, serve, viewer):
    def home(price, promise, link):
        return page(f"<h1>Acme</h1><p>{price}</p><h2>Terms</h2><p>{promise}</p>{link}")

    site = serve(
        {"/": home("It is $29.", "Cancel any time.", "<a href='/next'>Next</a>"), "/next": RIGHT}
    )
    annual = use(evident.look(site.url("/next")), "Annual")
    annual["assertions"].append(sees("$24 / month"))
    baseline = evident.browse(
        site.url(),
        follow("/next", "Pricing"),
        annual,
        expect=["Acme", "It is $24.", "Cancel any time."],
    )
    arguments = {"run_id": baseline["run_id"], "change_context": "A new price"}

    site.routes |= {
        "/": home("It is $24.", "No refunds.", ""),
        "/next": RIGHT.replace("<h1>", "<div><h1>"),
    }
    result = evident.call("evident_verify", arguments)
    assert {each["expected"]: each["result"] for each in result["assertions"]} == {
        "Acme": "unchanged", "It is $24.": "met_after", "Cancel any time.": "regression",
        "Pricing": "unknown", True: "unchanged", "$24 / month": "unchanged",
    }  # fmt: skip
    viewer.goto(Path(result["report_path"]).as_uri())
    assert viewer.locator(".met_after blockquote").all_inner_texts() == ["It is $29.", "It is $24."]
    assert (result["outcome"], viewer.locator(".regression .highlight:visible").count()) == (
        "failed",
        2,
    )
    assert (
        evident.call("evident_verify", arguments | {"run_id": result["run_id"]})["code"]
        == "not_a_baseline"
    )


def test_a_source_check_is_replayed_with_no_browser(evident, serve):
    site = serve(page("Soon"))
    run_id = evident.json("observe", site.url(), "--contains", "Open now")["run_id"]
    site.routes["/"] = page("Open now")
    settings = {"local_origins": [site.origin]}
    result = evident.call(
        "evident_verify", {"run_id": run_id, "change_context": "Opened"}, settings, operator=False
    )
    assert (result["outcome"], result["assertions"][0]["result"]) == ("passed", "met_after")


def test_an_agent_scans_saves_and_verifies_a_public_site_with_no_origin_authorized(
    online, internet, serve
):
    """DNS and connections are scripted, so the site is really on loopback."""
    home = page(
        "<h1>Acme</h1><p>Start your 14-day free trial.</p><a href='/faq'>Trial FAQ</a>", "Acme"
    )
    answer = (
        "<details><summary>Is there a trial?</summary><p>Start a 30-day free trial.</p></details>"
    )
    faq = page(f"<h1>FAQ</h1>{answer}", "FAQ")
    site = serve(
        {"/": home, "/faq": faq}, tls=internet.tls("acme-trial.example", "www.acme-trial.example")
    )
    for host in ("acme-trial.example", "www.acme-trial.example"):
        internet.name(host, ["93.184.216.1"])
    internet.route("93.184.216.1", site.port)

    def call(tool, **arguments):
        return online.call(
            tool, arguments, {"browser_enabled": True}, operator=False, result_limit=7500
        )

    scanned = call("evident_scan", url="www.acme-trial.example")
    [citation] = [c for c in scanned["findings"][0]["citations"] if "30-day" in c["quote"]]
    criteria = [
        {
            "step": citation["step"],
            "element": citation["element"],
            "expected_text": "Start a 14-day free trial.",
        }
    ]
    test_id = call(
        "evident_save_test", run_id=scanned["run_id"], finding=0, criteria=criteria, confirm=True
    )["test_id"]
    site.routes["/faq"] = faq.replace("30-day", "14-day")
    assert (
        call("evident_verify", test_id=test_id, change_context="One length")["outcome"] == "passed"
    )

    replay = call("evident_verify", run_id=scanned["run_id"], change_context="One length")
    assert (replay["outcome"], [entry["status"] for entry in replay["progress"]]) == (
        "passed",
        ["fixed"],
    )
    assert (
        call("evident_memory", action="recall", url="acme-trial.example")["tests"][0]["test_id"]
        == test_id
    )


def test_a_folder_is_saved_and_verified_from_the_command_line_and_never_by_a_tool(
    evident, tmp_path
):
    (index := tmp_path / "index.html").write_text(
        page("<h1>Acme</h1><p>Lorem ipsum dolor sit.</p>", "Acme")
    )
    run_id = evident.json("scan", str(tmp_path))["run_id"]
    assert "1. “Lorem ipsum dolor sit.”" in evident.cli("save-test", run_id, "1").stderr
    test_id = evident.json("save-test", run_id, "1", "We make tea.")["test_id"]
    index.write_text(page("<h1>Acme</h1><p>We make tea.</p>", "Acme"))
    assert evident.json("verify", test_id, "--saved", "--change", "Copy")["outcome"] == "passed"
    as_tool = evident.call(
        "evident_verify",
        {"test_id": test_id, "change_context": "x"},
        {"browser_enabled": True},
        operator=False,
    )
    assert (as_tool["code"], len(evident.json("memory", str(tmp_path))["tests"])) == (
        "origin_not_granted",
        1,
    )
