"""`evident monitor`, month after month. The address that gets the alerts is a loopback server."""

import json
from pathlib import Path

from tests.support.pdfs import pdf
from tests.support.web import Reply, page


def pricing(team):
    cards = (
        f"<div><h2>Solo</h2><p>$19 a month</p></div><div><h2>Team</h2><p>{team} a month</p></div>"
    )
    return page(f"<h1>Pricing</h1><div>{cards}</div><p>Start a 14-day free trial.</p>", "Pricing")


def terms(days):
    return page(f"<h1>Terms</h1><p>The free trial lasts {days} days.</p>", "Terms")


HOME = page("<h1>Acme</h1><a href=/pricing>Pricing</a> <a href=/terms>Terms</a>", "Acme")


def test_only_real_changes_are_reported_and_an_outage_changes_nothing(evident, serve, viewer):
    site = serve({"/": HOME, "/pricing": pricing("$49"), "/terms": terms(30)})
    hook = serve({"/secret": Reply("ok")})
    alerting = {"EVIDENT_NOTIFY_URLS": f"json://127.0.0.1:{hook.port}/${{HOOK}}", "HOOK": "secret"}

    def monitor():
        return evident.json("monitor", site.url(), environment=alerting)

    def conflict():
        [found] = [f for f in evident.json("findings", site.url())["findings"] if "both" in f["title"]]  # fmt: skip
        return found["id"], found["status"]

    evident.scan(site.url(), "How long is the trial?")
    finding, _ = conflict()
    quiet = evident.cli("monitor", site.url(), environment=alerting)
    assert (quiet.returncode, quiet.stdout, quiet.stderr, hook.seen) == (0, "", "", [])

    working, site.routes = site.routes, {"/": Reply("Later", 503)}
    down = monitor()
    assert (down["is_down"], down["changes"], down["fixed"]) == (True, [], [])
    assert conflict() == (finding, "open")

    site.routes = working | {"/pricing": pricing("$59"), "/terms": terms(14)}
    changed = monitor()
    price = next(change for change in changed["changes"] if change["subject"] == "Team")
    assert (price["before"], price["after"], price["url"]) == ("$49", "$59", site.url("/pricing"))
    assert (changed["outcome"], conflict()) == ("failed", (finding, "fixed"))
    assert finding in [each["id"] for each in changed["fixed"]]
    viewer.goto(Path(changed["report_path"]).as_uri())
    card = viewer.locator("#progress .card", has_text="Team: $49 became $59")
    assert card.locator(".shot").count() == 2

    site.routes["/terms"] = terms(30)
    assert finding in [each["id"] for each in monitor()["new"]]
    assert conflict() == (finding, "open")
    alerts = [json.loads(seen.body)["message"] for seen in hook.seen]
    assert ("is down" in alerts[0], "$49 became $59" in alerts[1], len(alerts)) == (True, True, 3)


def test_a_price_is_compared_with_the_last_one_seen_and_a_dismissal_hides_no_new_value(
    evident, serve
):
    site = serve({"/": HOME, "/pricing": pricing("$49"), "/terms": terms(30)})
    record = evident.scan(site.url(), "What does Team cost?")
    [conflict] = [each["id"] for each in record["findings"] if "both" in each["title"]]
    evident.json("findings", "dismiss", site.url(), conflict)

    def monitor():
        result = evident.json("monitor", site.url())
        return [(c["before"], c["after"]) for c in result["changes"]], [
            f["id"] for f in result["new"]
        ]

    site.routes["/pricing"] = Reply("Later", 503)
    assert monitor()[0] == []
    site.routes |= {"/pricing": pricing("$59"), "/terms": terms(7)}
    changes, new = monitor()
    assert (sorted(changes), conflict in new) == ([("$49", "$59"), ("30 days", "7 days")], True)


def test_a_contradiction_with_a_pdf_is_proved_fixed(evident, serve):
    def home(days):
        return page(
            f"<h1>Acme</h1><p>The free trial lasts {days} days.</p><a href=/terms.pdf>Terms</a>"
        )

    terms = pdf(["# Acme", "We make notebooks."], ["# Trial", "Every free trial lasts 14 days."])
    site = serve({"/": home(30), "/terms.pdf": Reply(terms, type="application/pdf")})
    [conflict] = [f["id"] for f in evident.scan(site.url(), "What do you make?")["findings"] if "both" in f["title"]]  # fmt: skip
    site.routes["/"] = home(14)
    assert conflict in [each["id"] for each in evident.json("monitor", site.url())["fixed"]]


def test_its_runs_stay_within_a_bound_and_do_not_count_towards_max_runs(evident, serve):
    site = serve({"/": page("<h1>Acme</h1><p>We make notebooks.</p>")})
    settings, given = {"local_models": False}, {"url": site.url()}
    evident.scan(site.url(), "What is it?", settings)
    with evident.patched({"evident.daemon.tools.monitor.tool._KEPT_SCANS": 1}):
        results = [evident.call("monitor", given, settings | {"max_runs": 1}) for _ in range(3)]
    assert [result["outcome"] for result in results] == ["passed"] * 3
    assert len(evident.call("runs", {"site": site.url()})["runs"]) <= 3


def test_an_alerts_missing_secret_is_named_before_anything_is_scanned(evident, serve):
    site, environment = serve({}), {"EVIDENT_NOTIFY_URLS": "json://127.0.0.1/${NO_SUCH_TOKEN}"}
    result = evident.json("monitor", site.url(), environment=environment)
    assert ("NO_SUCH_TOKEN" in result["detail"], site.seen) == (True, [])
