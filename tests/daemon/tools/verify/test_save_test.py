"""Saves, verifies and exports tests of titles, JSON-LD and links, in real Chromium."""

import json
from pathlib import Path

from tests.support.web import Reply, page, redirect


def kettle(price="39", title="Untitled", description="", href="/guide", terms="Terms on request."):
    declared = json.dumps({"@type": "Product", "name": "Kettle", "offers": {"price": price}})
    body = f"<h1>Kettle</h1><p>$29</p><p>It boils.</p><p>{terms}</p><p>Read <a href='{href}'>our guide</a>.</p>"
    return page(body, title, f"<script type='application/ld+json'>{declared}</script>", description)


GUIDE = page("<h1>Guide</h1><p>Fill it, and switch it on.</p>", "Guide")
FIXED = kettle("29", "Kettle | Acme", "A steel kettle.", "/help")


def test_each_kind_fails_until_it_is_corrected_as_a_test_and_as_an_exported_check(
    evident, serve, tmp_path, viewer
):
    site = serve({"/": kettle()})
    scan = evident.scan(site.url())
    numbers = {found["rule"]: n for n, found in enumerate(scan["findings"])}

    def save(rule, **criterion):
        arguments = {"finding": numbers[rule], "criteria": [{"step": 0, **criterion}]}
        return evident.call("evident_save_test", {"run_id": scan["run_id"], "confirm": True} | arguments)  # fmt: skip

    def verify(saved):
        return evident.call("evident_verify", {"test_id": saved["test_id"], "change_context": "x"})

    refused = save("declared_price", element=1, expected_text="$29")
    assert refused["code"] == "unrelated_test"
    assert "kind json_ld, field Product.offers.price" in refused["detail"]
    typed = (
        "save-test",
        scan["run_id"],
        str(scan["findings"][numbers["declared_price"]]["number"]),
        "$29",
    )
    assert "2. Product.offers.price in the JSON-LD of /: “39”" in evident.cli(*typed).stderr
    price = evident.json(*typed, "29")
    link = save("broken_link", kind="link", expected_text="/help")
    title = save("stock_title", kind="title", expected_text="Kettle | Acme")
    save("missing_description", kind="description", expected_text="A steel kettle.")
    assert [c["already_met"] for c in price["criteria"]] == [True, False]
    assert (price["already_passes"], price["baseline_outcome"]) == (False, "failed")

    (file := tmp_path / "checks.toml").write_text(evident.json("export-checks", site.url())["toml"])

    def outcomes():
        return sorted((c["kind"], c["outcome"]) for c in evident.json("check", str(file))["checks"])

    kinds = ("description", "json_ld", "link", "title")
    assert outcomes() == sorted([("text", "passed"), *((kind, "failed") for kind in kinds)])
    site.routes["/"] = FIXED
    site.routes["/help"] = Reply(b"%PDF-1.4", type="application/pdf")
    assert verify(link)["outcome"] == "passed"
    site.routes["/help"] = GUIDE
    assert {outcome for _, outcome in outcomes()} == {"passed"}
    viewer.goto(Path(verify(title)["report_path"]).as_uri())
    assert viewer.locator(".passed blockquote").all_inner_texts() == ["Untitled", "Kettle | Acme"]


def test_a_broken_link_that_now_redirects_is_fixed_only_by_a_real_page(evident, serve):
    links = "".join(f"<p><a href='/{name}'>The {name}</a></p>" for name in ("one", "two", "three"))
    site = serve({"/": page(f"<h1>Acme</h1><p>We sell tea.</p>{links}"), "/help": GUIDE})
    evident.scan(site.url(), max_pages=1)
    site.routes["/login"] = page("<h1>Sign in</h1><input type=password>", "Sign in")
    site.routes |= {"/one": redirect("/"), "/two": redirect("/login"), "/three": redirect("/help")}
    progress = evident.scan(site.url(), max_pages=1)["progress"]
    assert [entry["status"] for entry in progress] == ["changed", "not_rechecked", "fixed"]


def test_a_reworded_finding_needs_review_until_its_saved_test_passes(evident, serve, viewer):
    site = serve({"/": kettle("29", "Kettle", "A kettle.", "/")})
    run_id = evident.scan(site.url())["run_id"]
    cited = {"citations": [{"step": 0, "quote": "Terms on request."}], "check": "offer_clarity"}
    found = {"title": "No terms", "kind": "observed", "change": "Say", "acceptance": "Said"} | cited
    evident.call("evident_report", {"run_id": run_id, "review": {"summary": "One.", "findings": [found]}})  # fmt: skip
    said = evident.cli("save-test", run_id, "1", "Terms on request.").stdout
    assert "This test already passes" in said
    saved = evident.json("save-test", run_id, "1", "Return it within 30 days.")

    site.routes["/"] = kettle("29", "Kettle", "A kettle.", "/", "Ask us for terms.")
    said = evident.cli("verify", run_id, "--change", "Reworded").stdout
    assert "[changed, needs review] No terms" in said
    viewer.goto(Path(said.rpartition("Report  ")[2].strip()).as_uri())
    assert viewer.locator("#progress .inconclusive blockquote").all_inner_texts() == [
        "Terms on request.",
        "Ask us for terms.",
    ]
    site.routes["/"] = kettle("29", "Kettle", "A kettle.", "/", "Return it within 30 days.")
    [entry] = evident.scan(site.url())["progress"]
    assert (entry["status"], entry["tests"]) == ("fixed", [saved["test_id"]])
