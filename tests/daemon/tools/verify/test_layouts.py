"""Checks that real markup is captured with enough structure to find a section in it."""

from tests.support.checks import outcomes_of, run_checks
from tests.support.web import page

CELLS = "".join(f"<div>{cell}</div>" for cell in ("", "Pro", "Team", "Price", "$29", "$79"))
LAYOUTS = {
    "price-as-heading": "<div><h4>Pro</h4><h1>$29</h1></div><div><h4>Team</h4><h1>$79</h1></div>",
    "flat": "<section><p><b>Pro</b></p><p>$29</p><p><b>Team</b></p><p>$79</p></section>",
    "plain-cells": "<table><tr><td>Plan<td>Pro<td>Team<tr><td>Price<td>$29<td>$79</table>",
    "grid": f"<div style='display:grid;grid-template-columns:repeat(3,1fr)'>{CELLS}</div>",
}


def test_within_holds_a_plans_own_price_and_not_the_next_ones(evident, serve):
    site = serve({f"/{name}": page(f"<h1>Plans</h1>{html}") for name, html in LAYOUTS.items()})
    keys = {"within": "Pro", "says": ["$29"], "never_says": ["$79"]}
    results = run_checks(evident, site, {name: {"page": f"/{name}", **keys} for name in LAYOUTS})
    assert outcomes_of(results) == dict.fromkeys(LAYOUTS, "passed")
