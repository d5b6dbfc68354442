"""Turns a caller's expectations into criteria, on runs that are written as literals."""

import pytest

from evident.daemon.tools.verify.bind_expectations import (
    Expectation,
    bind_expectation,
    update_link_labels,
)
from evident.evidence.capture.step import Link
from evident.evidence.errors import Unavailable
from tests.support.runs import reviewed
from tests.support.steps import step

ORIGIN = "https://shop.example"
LINKS = [Link(f"{ORIGIN}/guide", "Our guide", element=2), Link(f"{ORIGIN}/cart", "")]
HEAD = {"json_ld": ('{"@type": "Shop", "a": {"sku": "1"}, "b": {"sku": "2"}}',)}
RUN = reviewed([step("/", "# Kettle", "$29", "Our guide", links=LINKS, head=HEAD)], guide=404)


def bind(text="New", **keys):
    return bind_expectation(RUN, Expectation(**{"step": 0, **keys}, expected_text=text), None)


@pytest.mark.parametrize(
    ("text", "keys", "was", "expected"),
    [
        (" $24  / month", {"element": 1}, "$29", "$24 / month"),
        ("Pot", {"kind": "title"}, "Kettle | Shop", "Pot"),
        ("A pot.", {"kind": "description"}, "What is at /", "A pot."),
        ('"sku": 3', {"kind": "json_ld", "field": "a.sku"}, "1", "3"),
        ("29", {"kind": "json_ld", "field": "price"}, "", "29"),
        (f"{ORIGIN}/help", {"kind": "link", "link": 0}, "/guide", "/help"),
        ("/help", {"kind": "link", "element": 2}, "/guide", "/help"),
    ],
)
def test_a_criterion_records_the_current_value_and_the_expected_one(text, keys, was, expected):
    criterion = bind(text, **keys)
    assert (criterion.was, criterion.expected_text) == (was, expected)


@pytest.mark.parametrize(
    ("text", "keys", "code"),
    [
        ("New", {"step": 9, "element": 1}, "unknown_step"),
        ("New", {"element": 9}, "unknown_element"),
        (" ", {"element": 1}, "bad_arguments"),
        ("New", {}, "bad_arguments"),
        ("New", {"element": 1, "link": 0}, "bad_arguments"),
        ("3", {"kind": "json_ld"}, "bad_arguments"),
        ("3", {"kind": "json_ld", "field": "sku"}, "bad_arguments"),
        ("3", {"kind": "json_ld", "field": "a..sku"}, "bad_arguments"),
        ('"sku": ""', {"kind": "json_ld", "field": "a.sku"}, "bad_arguments"),
        ("/help", {"kind": "link", "link": 9}, "unknown_link"),
        ("/help", {"kind": "link", "element": 1}, "unknown_link"),
        ("/help", {"kind": "link", "link": 1}, "untestable"),
    ],
)
def test_an_expectation_that_names_nothing_testable_is_refused(text, keys, code):
    with pytest.raises(Unavailable) as refusal:
        bind(text, **keys)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    "address",
    ["#", "/", "javascript:void(0)", "Guide", "The new guide.", "https://a:b@shop.example/a"],
)
def test_a_link_can_only_be_expected_to_lead_to_another_page(address):
    with pytest.raises(Unavailable) as refusal:
        bind(address, kind="link", link=0)
    assert refusal.value.code == "bad_arguments"


def test_a_link_that_the_same_test_rewords_is_found_by_its_new_text():
    link, text = bind("/help", kind="link", link=0), bind("Get help", element=2)
    assert update_link_labels([link], RUN.steps)[0].field == "Our guide"
    assert update_link_labels([link, text], RUN.steps)[0].field == "Get help"
