"""Checks on pricing and help pages whose markup hides their structure."""

from tests.support.web import page


def grid(*cells):
    drawn = "".join(f"<div>{cell}</div>" for cell in cells)
    return f"<div style='display:grid;grid-template-columns:repeat(3,1fr)'>{drawn}</div>"


LAYOUTS = {
    "price-as-heading": "<div><h4>Pro</h4><h1>$29</h1></div><div><h4>Team</h4><h1>$79</h1></div>",
    "lesser-heading": "<div><h2>Pro</h2><p>$29</p></div><div><h3>Team</h3><p>$79</p></div>",
    "flat": "<section><p><b>Pro</b></p><p>$29</p><p><b>Team</b></p><p>$79</p></section>",
    "plain-cells": "<table><tr><td>Plan<td>Pro<td>Team<tr><td>Price<td>$29<td>$79</table>",
    "empty-corner": grid("", "Pro", "Team", "Price", "$29", "$79"),
}


def outcomes(evident, file, site, *entries):
    file.write_text(f'site = "{site}"\n' + "\n".join(f"[[check]]\n{entry}" for entry in entries))
    return [check["outcome"] for check in evident.json("check", str(file))["checks"]]


def test_within_holds_a_plans_own_price_and_not_the_next_ones(evident, serve, tmp_path):
    site = serve({f"/{name}": page(f"<h1>Plans</h1>{html}") for name, html in LAYOUTS.items()})
    entries = [f'page = "/{n}"\nwithin = "Pro"\nsays = "$29"\nnever_says = "$79"' for n in LAYOUTS]
    found = outcomes(evident, tmp_path / "checks.toml", site.url(), *entries)
    assert dict(zip(LAYOUTS, found, strict=True)) == dict.fromkeys(LAYOUTS, "passed")


def test_nothing_passes_by_accident(evident, serve, tmp_path):
    help_page = page(
        "<h1>Help</h1><button>Annual</button><p>It is $24k a year.</p>"
        "<dl><dt>Is there a trial?<dd>No.<dt>Can I cancel?<dd>Yes.</dl>"
    )
    site = serve(
        {"/preview/": page("Loading…"), "/preview/help": help_page, "/help": page("It is $24 now")}
    )
    assert outcomes(
        evident,
        tmp_path / "checks.toml",
        site.url("/preview/"),
        'page = "/help"\nwithin = "Is there a trial?"\nsays = "Yes."',
        'page = "/preview/help"\nwithin = "Can I cancel?"\nsays = "Yes."',
        'page = "/help"\nsays = "$24"',
        'page = "/help"\nopen = "Annual"\nsays = "$24k"',
        'never_says = "$29"',
    ) == ["failed", "passed", "failed", "inconclusive", "inconclusive"]


def test_a_saved_price_stays_with_its_column_when_columns_move(evident, serve):
    plans = grid("Plan", "Pro", "Team", "Price", "$29", "$79")
    site = serve({"/": page(f"<h1>Plans</h1>{plans}<p>Lorem ipsum dolor sit amet.</p>")})
    scan = evident.scan(site.url())
    index = [element["text"] for element in scan["steps"][0]["elements"]].index("$29")
    criteria = [{"step": 0, "element": index, "expected_text": "$24"}]
    saving = {"run_id": scan["run_id"], "finding": 0, "criteria": criteria, "confirm": True}
    test = evident.call("evident_save_test", saving)["test_id"]

    def outcome(*prices):
        moved = grid("Plan", "Team", "Pro", "Price", *prices)
        site.routes["/"] = page(f"<h1>Plans</h1>{moved}<p>Lorem ipsum dolor sit amet.</p>")
        return evident.call("evident_verify", {"test_id": test, "change_context": "x"})["outcome"]

    assert outcome("$24", "$79") == "failed"
    assert outcome("$79", "$24") == "passed"
    assert outcome("$79", "$<s>24</s>") == "failed"
    assert evident.json("memory", "forget", site.url(), test[:8], "--yes")["forgotten"] == 1
