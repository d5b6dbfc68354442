"""The standard questions' data files, and the choice among them."""

import pytest

from evident.daemon.tools.questions.standard_questions import load_standard_questions
from evident.evidence.questions.standard import SiteProfile, choose_standard_questions
from evident.evidence.questions.topic_words import LANGUAGES
from evident.evidence.questions.topics import TOPICS


def choose(prominent, text, language="en"):
    kind, questions = choose_standard_questions(
        SiteProfile(prominent, text), *load_standard_questions(language)
    )
    return kind, {question.name for question in questions}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_words_every_question_and_has_every_cue(language):
    catalogue, wording = load_standard_questions(language)
    rules = catalogue.questions.values()
    assert (
        set(wording.questions)
        == set(catalogue.questions)
        == {n for names in catalogue.kinds.values() for n in names}
    )
    conditions = {name for rule in rules for name in (rule.only_if, rule.unless)}
    assert set(wording.cues) == {"selling", *catalogue.kinds, *conditions} - {"", "business"}
    assert {topic for rule in rules for topic in rule.topics} <= set(TOPICS)


@pytest.mark.parametrize(
    ("kind", "prominent", "text", "language"),
    [
        ("software", "Features\nPricing\nLog in", "Our platform has an API. $9 per user.", "en"),
        ("shop", "Shop\nCart", "Free shipping and easy returns.", "en"),
        ("local_service", "Our services\nBook an appointment", "The clinic's opening hours.", "en"),
        ("hospitality", "Les chambres\nRéserver", "Un hôtel avec petit déjeuner.", "fr"),
        ("event", "Tickets\nProgramm", "Das Festival und seine Referenten.", "de"),
        ("school", "Matrícula\nCursos", "La escuela y sus profesores.", "es"),
        ("business", "Get a quote", "We make anvils. " * 40, "en"),
        ("business", "Početna", "5€ ili 4€ mesečno. " * 40, "sr"),
    ],
)
def test_the_kind_of_business_is_told_from_its_words(kind, prominent, text, language):
    assert choose(prominent, text, language)[0] == kind


def test_a_site_that_sells_nothing_is_asked_nothing():
    manual = "This software has an API and a cloud integration. Set $1 to the file's name."
    assert choose("Documentation\nDownload\nFeatures", manual) == ("", set())


def test_a_short_site_is_asked_the_general_questions_if_it_plainly_sells():
    general, plans = ("business", {"price", "contact"}), "Solo is $9, and Pro is $29."
    assert choose("Invoicing | Acme\nPricing", plans) == general
    assert choose("Acme", f"{plans} Start a free trial, or buy today.") == general
    assert choose("Acme\nPricing", "Coming soon.") == ("", set())
    assert choose("My diary", "Lunch was $9, and dinner was $29.") == ("", set())


def test_only_the_questions_that_apply_are_asked():
    inn = choose("Hotel\nRooms\nBook now", "A double room is $90 per night.")[1]
    diner = choose(
        "Restaurant\nReservation", "Book a table and see our menu of dishes and desserts."
    )[1]
    assert ({"check_in", "pets"} <= inn - diner, {"allergens", "table_hours"} <= diner - inn) == (
        True,
        True,
    )


def test_a_bakery_is_not_asked_about_returns_nor_a_tour_operator_about_pets():
    def ask(prominent, text):
        return choose(prominent, text)[1] & {"returns", "pets"}

    assert ask("Shop\nCart", "Free shipping on anvils.") == {"returns"}
    assert not ask("Shop\nCart", "Our bakery delivers cakes, baked each day.")
    stay = "A double room is $90 per night."
    assert not ask("Hotel\nRooms\nBook now", f"{stay} Each tour has an itinerary and a flight.")
