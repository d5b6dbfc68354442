"""Which page text a model is shown, and in what form."""

import pytest

from evident.evidence.capture.step import Control, ControlChange, Element, Link, TextMark
from evident.evidence.errors import Fault
from evident.evidence.llm.page_text import select_page_text
from evident.evidence.llm.records import estimate_tokens
from tests.support.steps import step

FOOTER = Element("Acme Ltd, Oslo", landmark="footer")
FILLER = [f"The team held its picnic number {n} beside the lake that summer." for n in range(200)]


def select(*steps, numbers=None, questions=(), room=10_000, pinned=()):
    return select_page_text(steps, numbers or range(len(steps)), questions, room, pinned)


def texts(shown):
    return [row[1] for row in shown.elements]


def test_a_page_is_shown_as_indexed_rows_with_notes_on_what_a_reader_sees():
    page = step(
        "/pricing",
        "# Plans",
        Element("$39 $29", headers=(0,), marks=(TextMark("struck", "$39"),)),
        "Read the terms first",
        "Blog",
        FOOTER,
        links=[
            Link("https://shop.example/terms", "terms", element=2),
            Link("https://blog.example/", "Blog", element=3),
            Link("https://shop.example/hidden", "Blog", element=3, visible=False),
        ],
    )
    [shown] = select(page).steps
    assert (shown.page, shown.how, shown.title, shown.declared) == (
        "/pricing",
        "opened by its address",
        "Plans | Shop",
        {"description": "What is at /pricing"},
    )
    assert shown.elements == (
        (0, "Plans", "h1"),
        (1, "$39 $29", "headed by 0; struck: $39"),
        (2, "Read the terms first", "“terms” → /terms"),
        (3, "Blog", "→ https://blog.example/"),
        (4, "Acme Ltd, Oslo", "footer"),
    )


def test_a_footer_is_shown_once_and_main_text_once_for_each_page():
    home = step("/", "# Home", "Free trial", FOOTER, links=[("Prices", "/pricing")])
    pricing = step("/pricing", "# Plans", "Free trial", FOOTER, action="follow_href")
    back = step("/", "# Home", "Free trial", FOOTER, action="return_to")
    pages = select(home, pricing, back)
    assert [(shown.step, texts(shown)) for shown in pages.steps] == [
        (0, ["Home", "Free trial", "Acme Ltd, Oslo"]),
        (1, ["Plans", "Free trial"]),
    ]
    assert (pages.steps[1].how, pages.passages) == ("followed the link “Prices”", 5)
    assert [texts(s) for s in select(home, pricing, numbers=[1]).steps] == [["Plans", "Free trial"]]


def test_a_control_step_shows_the_new_price_with_its_plan_and_what_disappeared():
    annual = Control("tab", "#annual", "Annual").identity
    change = ControlChange(control=annual, outcome="changed", before=False, after=True, shown=(2,))
    before = step("/pricing", "# Plans", "Pro", "$29")
    after = step("/pricing", "# Plans", "Pro", "$24", action="choose", change=change)
    shown = select(before, after).steps[1]
    assert shown.how == "used the tab “Annual”, which is now on: the page changed"
    assert (shown.elements, shown.no_longer_shown) == (((1, "Pro"), (2, "$24")), ("$29",))
    assert (shown.title, shown.declared) == ("", {})


def test_a_failed_step_shows_its_cause_and_none_of_its_text():
    failed = step("/", "Access denied", fault=Fault("blocked", "bot_wall", "It was blocked."))
    [shown] = select(failed).steps
    assert (shown.how, shown.caveats, shown.elements) == ("failed", ("It was blocked.",), ())


def test_text_that_was_cut_is_marked():
    [shown] = select(step("/", "word " * 400, title="Long", text_truncated=True)).steps
    [(_, text, notes)] = shown.elements
    assert (len(text) <= 1200, notes) == (True, "cut short")
    assert shown.caveats == ("may lack content: only part of the text was captured",)


@pytest.mark.parametrize("room", [150, 600, 2000])
def test_the_text_fits_the_room_and_what_is_left_out_is_counted(room):
    pages = select(step("/long", *FILLER, title="Long"), room=room)
    [shown] = pages.steps
    assert room * 0.7 < estimate_tokens(pages.steps) <= room
    assert len(shown.elements) + shown.elements_left_out == pages.passages == 200
    assert pages.left_out == {"/long": shown.elements_left_out}


@pytest.mark.parametrize(
    ("asked", "kept"),
    [
        ({}, []),
        ({"questions": ["How do refunds work?"]}, ["Refunds go to your card.", "It is quick."]),
        ({"pinned": [(0, 200)]}, ["Refunds go to your card.", "It is quick."]),
    ],
)
def test_a_relevant_or_pinned_passage_is_kept_with_its_neighbour(asked, kept):
    page = step("/", *FILLER, "Refunds go to your card.", "It is quick.", title="Long")
    [shown] = select(page, room=500, **asked).steps
    assert [row[1] for row in shown.elements if row[0] >= 200] == kept


def test_a_long_page_does_not_crowd_out_a_short_one():
    short = step("/about", "We are a small firm.", "We work from Oslo.")
    pages = select(step("/", *FILLER, title="Long"), short, room=500)
    assert texts(pages.steps[1]) == ["We are a small firm.", "We work from Oslo."]
