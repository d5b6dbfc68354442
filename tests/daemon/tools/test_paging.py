"""Fitting results into a model's limit."""

import json
from typing import Annotated

import pytest
from msgspec import Struct

from evident.daemon.results.fields import Shortening
from evident.daemon.results.run.capture import CaptureResult
from evident.daemon.tools.paging import abridge, get_page
from evident.evidence.errors import Unavailable


class Item(Struct):
    quote: str
    why: str


class Lists(Struct):
    name: str
    cited: Annotated[tuple[Item, ...], Shortening(9, dispensable=("why",), quotes=("quote",))]
    plain: tuple[Item, ...]


ITEMS = (Item("word " * 100, "reason " * 60),) * 6
LONG = Lists("Both", ITEMS, ITEMS)


def test_pages_repeat_the_single_values_and_give_each_item_once():
    pages = [get_page(LONG, 3000, None)]
    while "cursor" in pages[-1]:
        pages.append(get_page(LONG, 3000, pages[-1]["cursor"]))
    assert [(len(p["cited"]), len(p["plain"])) for p in pages] == [(3, 0), (3, 0), (0, 3), (0, 3)]
    assert {page["name"] for page in pages} == {"Both"}


@pytest.mark.parametrize("cursor", ["13", "-1", "next"])
def test_a_cursor_that_was_not_given_is_refused(cursor):
    with pytest.raises(Unavailable, match="cursor"):
        get_page(LONG, 3000, cursor)


def test_each_list_is_abridged_as_its_field_declares():
    shown = abridge(LONG, 2500)
    assert len(json.dumps(shown, ensure_ascii=False)) < 2500
    assert len(shown["cited"]) > len(shown["plain"])
    assert all(item.keys() == {"quote"} for item in shown["cited"])
    assert all(item["quote"] in ITEMS[0].quote for item in shown["cited"])
    assert "cursor" not in shown


def test_a_list_with_no_declaration_keeps_its_fields_and_shows_where_it_was_cut():
    first = abridge(Lists("One", (), ITEMS), 2500)["plain"][0]
    assert first["quote"].endswith("…")
    assert "why" in first


def test_an_abridged_run_says_how_to_read_the_rest():
    header = {"run_id": "r", "url": "u", "objective": None, "summary": "s", "report_path": None}
    shown = abridge(CaptureResult(**header, suggestions=("word " * 200,) * 9), 3000)
    assert shown["cursor"] == "0"
    assert "evident_inspect" in shown["abridged"]
