"""Names the values in a page's JSON-LD, and finds them by those names."""

import json

import pytest

from evident.evidence.verify.json_ld_paths import (
    expand_field,
    find_cited_fields,
    find_values,
    is_field,
    is_same_value,
    list_invalid_blocks,
)
from tests.support.steps import step


def declaring(*blocks):
    sources = tuple(block if isinstance(block, str) else json.dumps(block) for block in blocks)
    return step("/", "# Shop", head={"json_ld": sources})


def product(name, *prices):
    offers = [{"@type": "Offer", "price": price} for price in prices]
    return {"@type": "Product", "name": name, "offers": offers}


SHOP = declaring(product("Kettle", "29", "39"), product("Lid", "5"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, True) for text in ("price", "Product.offers.price", "Offer[Pro v1.2].price")),
        *((text, False) for text in ("", "offers..price", "offers.", ".price", "offers[.price")),
    ],
)
def test_a_field_is_parts_separated_by_dots(text, expected):
    assert is_field(text) == expected


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("price", ["29", "39", "5"]),
        ("offer.PRICE", ["29", "39", "5"]),
        ("Product[Lid].offers.price", ["5"]),
        ("Product[Kettle].offers[2].price", ["39"]),
        ("*[Lid].*.price", ["5"]),
        ("Product.price", []),
        ("Shop.Product.offers.price", []),
    ],
)
def test_a_field_matches_the_end_of_a_path_by_key_type_name_and_position(field, values):
    assert find_values(SHOP, field) == [(value,) for value in values]


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ('{"price": 29.90}', ("29.90",)),
        ('{"price": true}', ("true",)),
        ('{"price": ["29", 39]}', ("29", "39")),
        ('[{"schema:price": "29"}]', ("29",)),
        ('{"@graph": [{"https://schema.org/price": "29"}]}', ("29",)),
    ],
)
def test_a_value_is_read_as_it_was_written_whatever_its_keys_prefix(source, texts):
    assert find_values(declaring(source), "price") == [texts]


@pytest.mark.parametrize(
    ("blocks", "fields"),
    [
        ([product("Kettle", "29")], ["Product.offers.price"]),
        ([{"@graph": [product("Kettle", "29")]}], ["Product.offers.price"]),
        ([product("Kettle", "29"), product("Kettle", "29")], ["Product.offers.price"]),
        ([product("Kettle", "29"), product("Lid", "29")], ["Product[Kettle].offers.price", "Product[Lid].offers.price"]),
        ([product("Kettle", "29", "39")], ["Product[Kettle].offers[1].price", "Product[Kettle].offers[2].price"]),
    ],
)  # fmt: skip
def test_a_full_field_has_names_and_positions_only_where_they_are_needed(blocks, fields):
    assert expand_field(declaring(*blocks), "price") == fields


def test_a_name_is_not_identified_by_itself():
    assert expand_field(SHOP, "name") == ["Product[1].name", "Product[2].name"]


def test_a_quote_with_a_key_cites_only_values_under_that_key():
    page = declaring(product("Kettle", "29") | {"sku": "29"})
    assert find_cited_fields(page, '"price": "29"') == ["Product.offers.price"]
    assert find_cited_fields(page, "29") == ["Product.offers.price", "Product.sku"]


@pytest.mark.parametrize(
    ("expected", "found", "is_same"),
    [
        ("29", "29.00", True),
        ("$29", "29", True),
        ("29", "290", False),
        ("29", "$29", False),
        ("Bo’s  kettle", "Bo's kettle", True),
        ("USD", "usd", False),
    ],
)
def test_numbers_are_compared_by_value_and_other_text_as_it_reads(expected, found, is_same):
    assert is_same_value(expected, found) == is_same


@pytest.mark.parametrize("invalid", ['{"price": 39,}', "[" * 5000], ids=["comma", "too deep"])
def test_an_invalid_block_is_listed_and_does_not_hide_the_others(invalid):
    page = declaring(invalid, product("Kettle", "29"))
    assert (list_invalid_blocks(page), find_values(page, "price")) == ([invalid], [("29",)])
