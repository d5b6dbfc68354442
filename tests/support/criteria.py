"""Builds and judges the criteria of saved tests, on pages that are written as literals."""

import json

from evident.daemon.tools.verify.bind_expectations import Expectation, bind_expectation
from evident.evidence.capture.step import Link
from evident.evidence.verify.match_statement import judge_criterion
from evident.evidence.verify.records import Criterion, PageState
from tests.support.layouts import nested
from tests.support.steps import step

ORIGIN = "https://shop.example"


def judge_change(before, after, was="$29", expected="$24", **fields):
    """Returns the outcome of a test that `was` becomes `expected`. The pages are nested lists."""
    old = nested(before)
    index = [element.text for element in old.elements].index(was)
    criterion = Criterion(
        step=0, element=index, expected_text=expected, was=was, approach=PageState(old.url)
    )
    return judge_criterion(criterion, old, (0, nested(after, **fields)), ()).outcome


def build_criterion(run, text, **keys):
    """Returns a criterion for the run's first finding. The step is 0 unless it is given."""
    finding = 0 if run.findings else None
    return bind_expectation(run, Expectation(**{"step": 0, **keys}, expected_text=text), finding)


def shop(*blocks, links=(), price="$29", **fields):
    """Returns the steps of a shop with one page, which declares these JSON-LD blocks."""
    head = {"json_ld": tuple(b if isinstance(b, str) else json.dumps(b) for b in blocks)}
    linked = [Link(ORIGIN + href, text, element=3) for text, href in links]
    return [
        step("/", "# Kettle", "It boils.", price, "Our guide", head=head, links=linked, **fields)
    ]


def product(price, name="Kettle", **more):
    return {"@type": "Product", "name": name, "offers": {"@type": "Offer", "price": price}} | more
