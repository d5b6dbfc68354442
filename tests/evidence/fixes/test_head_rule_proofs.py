"""Checks what proves a fix for each rule about titles, headings and declarations."""

import json

import pytest

from evident.evidence.capture.robots import Robots
from evident.evidence.capture.scan_survey import Survey
from evident.evidence.compare.findings import build_history
from evident.evidence.history.site_memory import Memory
from evident.evidence.rules.registry import review_with_rules
from evident.evidence.run import Run
from tests.support.fixes import TEA, find_status, home
from tests.support.runs import plan
from tests.support.steps import step


def kettle(shown="$29", source=None, **fields):
    offer = {"@type": "Offer", "price": fields.pop("price", "29"), "priceCurrency": "USD"}
    product = json.dumps({"@type": "Product", "name": "Kettle", "offers": offer} | fields)
    return [step("/", "# Kettle", TEA, shown, head={"json_ld": (source or product,)})]


def labelled(first, second, key="title"):
    def page(path, text):
        given = {"title": text} if key == "title" else {"head": {key: text}}
        return step(path, f"# Shop {path}", TEA, **given)

    return [page("/", first), page("/tea", second)]


STALE = {"description": "Kettles from $39."}


@pytest.mark.parametrize(
    ("rule", "before", "fixed", "reworded"),
    [
        ("declared_price", kettle(price="39"), [kettle(), kettle("$39", price="39")], [
            kettle(price="39 USD"), kettle("Ask us", price="39"), kettle("$29, was $39", price="39"),
            kettle(source='{"price": 39,}'), kettle(offers={}),
        ]),
        ("declared_name", kettle(name="Boiler"), [kettle()], [kettle(name="Boiler", **{"@type": "Thing"})]),
        ("stock_title", home(title="Untitled"), [home()], [home(title="Untitled 2")]),
        ("missing_title", home(title=""), [home()], [home(title="-"), home(title="New page 1")]),
        ("shared_title", labelled("Shop", "Shop"), [labelled("Shop", "Tea | Shop")], [
            labelled("Shop", "Shop."), labelled("Shop", "Shop 2"),
        ]),
        ("shared_description", labelled("Teas.", "Teas.", "description"),
            [labelled("Teas.", "Green teas.", "description")], [labelled("Teas.", "TEAS!", "description")]),
        ("missing_description", home(head={"description": ""}), [home(head={"description": TEA})],
            [home(head={"description": "TODO"})]),
        ("misleading_description", home("$29", head=STALE), [home("$39", head=STALE)], [
            home("$29", head={"description": "Kettles from thirty-nine dollars."}), home("Ask us", head=STALE),
        ]),
        ("noindex", home(head={"robots": "noindex"}), [home(head={"robots": "index"})],
            [home(head={"robots": "noindex;nofollow"})]),
        ("canonical_mismatch", home(head={"canonical": "https://staging.example/"}),
            [home(head={"canonical": "https://shop.example/"}), home()], [home(head={"canonical": "http://"})]),
        ("missing_heading", [step("/", "Shop", TEA)], [home()], [[step("/", "# Your text here", TEA)]]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_escaping_a_rule_is_not_a_fix(rule, before, fixed, reworded):
    assert [find_status(rule, before, after) for after in fixed] == ["fixed"] * len(fixed)
    assert [find_status(rule, before, after) for after in reworded] == ["changed"] * len(reworded)


def test_a_blocked_crawler_is_fixed_only_if_robots_txt_is_read_again():
    def scan(robots=None):
        bars = Robots(robots or "").find_blocked_crawlers(["https://shop.example/"])
        survey = Survey(robots_read=robots is not None, crawler_bars=bars)
        return Run(
            plan=plan(),
            steps=tuple(home()),
            survey=survey,
            review=review_with_rules(None, home(), survey),
        )

    earlier = scan("User-agent: GPTBot\nDisallow: /")
    [fixed], [unread] = (
        build_history(run, earlier, Memory()).progress for run in (scan(""), scan())
    )
    assert (fixed.status, unread.status) == ("fixed", "not_rechecked")
