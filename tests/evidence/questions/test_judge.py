"""How candidates are ranked, and which status they give a question."""

import pytest

from evident.evidence.questions.judge import SearchResult, judge_questions
from evident.evidence.questions.language import choose_model_pair, detect_site_language
from evident.evidence.questions.ranking import SearchQuery
from evident.evidence.questions.records import BuyerQuestion
from evident.evidence.snapshot.coverage import count_coverage
from evident.evidence.snapshot.records import Snapshot
from tests.support.passages import ORIGIN, candidate, contradictions_in
from tests.support.steps import step

POLICY = "We refund every order in full."
FILLER = [candidate(f"Anvil number {n} is made of steel.", logit=-11) for n in range(10)]


def judge(question, *candidates, pair="english", steps=(), left_out=(), contradictions=()):
    asked = BuyerQuestion(question) if isinstance(question, str) else question
    query = SearchQuery(asked, pair)
    result = SearchResult(query, [*candidates, *FILLER], dict.fromkeys(query.terms, 1), 100)
    coverage = count_coverage(30, 1, left_out)
    snapshot = Snapshot(
        entry=ORIGIN, run_id="", read_at="", language="en", pages=(), coverage=coverage
    )
    return judge_questions([result], snapshot, steps, contradictions)[0]


@pytest.mark.parametrize(
    "rival",
    [
        candidate("Refunds", form="heading", logit=6),
        candidate("They gave me a refund at once!", zone="review", logit=6),
        candidate("Ten ways to get a refund from any shop.", kind="article", logit=6),
        candidate("Read about refunds", form="link", logit=6),
    ],
)
def test_the_policy_outranks_a_heading_a_review_an_article_and_a_link(rival):
    searched = judge("Can I get my money back?", rival, candidate(POLICY, kind="terms", logit=5))
    assert searched.candidates[0].passage.text == POLICY


def test_a_strong_passage_answers_and_none_is_not_found():
    assert judge("How do refunds work?", candidate(POLICY, logit=10)).status == "answered"
    assert judge("Do you give refunds?").status == "not_found"


def test_a_placeholder_is_no_answer():
    searched = judge("How do refunds work?", candidate("[Insert refund policy]", logit=10))
    assert (searched.status, searched.note) == ("possible", "The passage is placeholder text.")


def test_the_nearest_passage_to_a_missing_answer_is_a_statement():
    searched = judge("Do you give refunds?", candidate("Prev Next", logit=-9))
    assert (searched.status, searched.candidates[0].passage.text[:5]) == ("not_found", "Anvil")


def test_many_equally_good_passages_are_not_taken_for_none():
    prices = [candidate(f"Anvil {n} costs ${n}0.", logit=9) for n in range(1, 15)]
    assert judge("How much is an anvil?", *prices).status != "not_found"


def test_a_passage_that_is_silent_on_the_subject_does_not_answer():
    monthly = candidate("Team costs $49 a month.", logit=12)
    assert judge("How much is Team if I pay annually?", monthly).status != "answered"


def test_the_opposite_answer_is_no_repeat():
    said = [
        f"Dogs are {word} in the rooms, the bar and the garden."
        for word in ("allowed", "not allowed")
    ]
    searched = judge("Are dogs allowed?", *(candidate(text, logit=9) for text in said))
    assert {c.passage.text for c in searched.candidates[:2]} == set(said)


def test_a_search_by_keyword_claims_neither():
    assert judge("How do refunds work?", candidate(POLICY), pair=None).status == "possible"
    assert judge("Do you give refunds?", pair=None).status == "possible"


def test_nothing_is_called_absent_from_a_site_that_was_mostly_unread():
    searched = judge("Do you give refunds?", left_out=["blocked"] * 40)
    assert (searched.status, "not read" in searched.note) == ("possible", True)


def test_a_passage_that_its_page_does_not_show_is_no_answer():
    searched = judge(
        "How do refunds work?", candidate(POLICY, logit=14), steps=[step("/", "Hello")]
    )
    assert (searched.status, searched.candidates[0].is_hidden) == ("possible", True)


def test_a_standard_question_is_not_found_only_if_no_passage_has_its_topic():
    standard = BuyerQuestion("Are pets allowed?", "pets", ("pets",))
    assert judge(standard, candidate("Smoking is not allowed.", logit=9)).status == "not_found"
    assert judge(standard, candidate("Dogs stay outside.", logit=-11)).status == "possible"


CONTACT = BuyerQuestion("How can I contact you?", "contact", ("contact",), "contact", "contact")
REFUND = BuyerQuestion("Can I get a refund?", "refund", ("refund",), None, "terms")


def test_a_standard_question_is_answered_by_its_detail_and_not_by_its_words():
    in_passing = candidate("We may contact you by email or phone.", logit=10)
    searched = judge(CONTACT, in_passing, candidate("hello@shop.example", logit=-11))
    assert (searched.status, searched.candidates[0].passage.text) == (
        "answered",
        "hello@shop.example",
    )
    assert judge(CONTACT, in_passing).status == "possible"


@pytest.mark.parametrize(
    ("kind", "status"), [("terms", "answered"), ("privacy", "possible"), ("article", "not_found")]
)
def test_an_article_or_a_privacy_policy_does_not_answer_a_standard_question(kind, status):
    assert judge(REFUND, candidate(POLICY, kind=kind, logit=10)).status == status


HOURS = BuyerQuestion("What are your hours?", "hours", ("opening hours",), "hours", "contact")
BOOKING = BuyerQuestion("How do I book?", "booking", ("booking",), None, "contact")


@pytest.mark.parametrize(
    ("question", "text", "kind", "status"),
    [
        (HOURS, "The class meets on Tuesdays at 4 pm.", "other", "possible"),
        (HOURS, "Tuesday 9 am to 4 pm", "contact", "answered"),
        (HOURS, "Our office hours are Tuesday 9 am to 4 pm.", "other", "answered"),
        (CONTACT, "Write to copyright@shop.example.", "terms", "possible"),
        (BOOKING, "Bring these forms to your first appointment.", "other", "possible"),
    ],
)
def test_a_detail_that_is_there_for_something_else_is_no_answer(question, text, kind, status):
    assert judge(question, candidate(text, "/page", kind=kind, logit=-8)).status == status


PRICE = BuyerQuestion("How much does it cost?", "price", ("price",), "amount", "pricing")
INSURANCE = BuyerQuestion("Do you take insurance?", "insurance", ("insurance",), None, "pricing")


def row(column, heading="Prices"):
    cells = (("", "An audit"), (column, "$900"))
    return {"text": "An audit\n$900", "form": "row", "cells": cells, "headings": (heading,)}


def under(heading, text):
    return {"text": text, "headings": (heading,)}


@pytest.mark.parametrize(
    ("question", "passage", "status"),
    [
        (PRICE, row("Price"), "answered"),
        (PRICE, row("Typical cost"), "possible"),
        (PRICE, row("Price", "How we compare"), "possible"),
        (PRICE, under("Prices", "Agencies often charge $900. We do it better."), "possible"),
        (PRICE, under("Prices", "Agencies often charge $900. Ours is $90."), "answered"),
        (PRICE, under("Prices", "Our therapists charge $90."), "answered"),
        (INSURANCE, under("Insurance", "Am I covered? Check with your insurer."), "possible"),
        (INSURANCE, under("Insurance", "We bill your insurer directly."), "answered"),
        (INSURANCE, under("Insurance", "Most plans are accepted. Bring your card."), "answered"),
        (INSURANCE, under("Do you take insurance?", "Yes, bring your card."), "answered"),
    ],
)
def test_only_what_the_business_says_of_itself_is_a_standard_answer(question, passage, status):
    assert judge(question, candidate(**passage, kind="pricing", logit=9)).status == status


def test_the_sites_own_price_outranks_the_markets():
    own = candidate("An audit costs $500.", logit=-5)
    searched = judge(PRICE, candidate(**row("Typical cost"), kind="pricing", logit=9), own)
    assert (searched.status, searched.candidates[0].passage) == ("answered", own.passage)


def test_a_passage_with_no_amount_does_not_say_how_much():
    question = "How much is delivery?"
    assert judge(question, candidate("Delivery costs $5.", logit=12)).status == "answered"
    assert judge(question, candidate("Delivery costs vary.", logit=12)).status == "possible"


@pytest.mark.parametrize(
    ("question", "is_conflict"), [("How long is the trial?", True), ("What does it cost?", False)]
)
def test_a_question_is_conflicting_if_the_site_contradicts_itself_on_its_subject(
    question, is_conflict
):
    pages = {"/a": "<p>Start a 14-day free trial.</p>", "/b": "<p>The trial lasts 30 days.</p>"}
    [found] = contradictions_in(pages)
    candidates = (
        candidate(side.passage, path, logit=3)
        for side, path in zip(found.sides, pages, strict=True)
    )
    searched = judge(question, *candidates, contradictions=[found])
    assert (searched.status == "conflicting") == is_conflict
    assert {c.page.document for c in searched.candidates[:2]} == {"/a", "/b"}


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("Wir liefern die Ware und das Zubehör mit der Post. " * 3, "en-US", "de"),
        ("We ship the goods and you pay for the postage. " * 3, "fr", "en"),
        ("Plaćanje po korisniku mesečno. " * 60, "sr", "sr"),
        ("Plaćanje po korisniku mesečno. " * 60, "en", ""),
        ("料金は月額千円です", "", ""),
        ("Acme", "", "en"),
        ("Linen shirt blue £45 Add to basket. " * 30, "en-GB", "en"),
    ],
)
def test_a_sites_words_overrule_the_language_that_it_declares(text, declared, language):
    assert detect_site_language(text, declared) == language


def test_the_english_models_read_only_english_questions_on_english_sites():
    cases = [
        ("en", "Free parking in Los Angeles or Las Vegas?"),
        ("en", "Wie viel kostet das Zimmer?"),
        ("fr", "Is it free?"),
    ]
    assert [choose_model_pair(*case) for case in cases] == [
        "english",
        "multilingual",
        "multilingual",
    ]
