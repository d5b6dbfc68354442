"""What counts as a contradiction, and the look-alikes that must not."""

import pytest
from msgspec.structs import replace

from evident.evidence.facts.audit import SiteStatements
from evident.evidence.facts.sentences import read_values_ahead
from evident.evidence.facts.sheet import check_remembered, list_facts
from evident.evidence.snapshot.records import PageWithContent
from tests.support.passages import ORIGIN, contradictions_in, pages_of


def cards(*plans, heading="Plans"):
    each = (
        f"<div><h3>{name}</h3><p>{price}</p><ul>{''.join(f'<li>{f}' for f in features)}</ul><a href=/x>Choose</a></div>"
        for name, price, *features in plans
    )
    return f"<h2>{heading}</h2><div>{''.join(each)}</div>"


def said(one, other):
    return {"/faq": f"<p>{one}</p>", "/terms": f"<p>{other}</p>"}


def with_plans(sentence, path="/faq"):
    return {"/pricing": PLANS, path: f"<p>{sentence}</p>"}


PLANS = cards(
    ("Team", "$49 / month", "Up to 40 employees", "Payroll export"),
    ("Business", "$99 / month", "Up to 200 employees", "Forecasts"),
)
TRUE = {
    "the price of Team": with_plans("The Team plan is just $39 a month.", "/blog/costs"),
    "the price of Business": with_plans("Business: $89 per month", "/list"),
    "the price of Sea View": {"/rates": cards(("Sea View", "€80", "a"), ("Suite", "€120", "b")), "/rooms/sea": "<h1>Sea View</h1><p>From €65 for two, with breakfast.</p>"},
    "its lowest price": with_plans("Plans start at $39 a month."),
    "Team's employees": with_plans("Team is for up to fifty employees."),
    "Payroll export": with_plans("Payroll export is available on the Business plan only."),
    "Forecasts": with_plans("Forecasts are not included in Business."),
    "the refund period": said("We have a 30-day money-back guarantee.", "You may request a refund within two weeks."),
    "the warranty": said("Every tent has a 2-year warranty.", "Our warranty lasts one year."),
    "the notice to cancel": said("Cancel free up to 48 hours before you arrive.", "You can cancel until 7 days before arrival."),
    "the minimum term": said("Cancel anytime.", "There is a minimum term of six months."),
    "the delivery time": said("Delivery takes 2 days.", "Delivery takes 5 to 7 days."),
    "the support hours": said("24/7 live support for everyone.", "Our team answers Monday to Friday, 9 to 5."),
    "the opening hours": said("Open Mon-Fri 9am-5pm", "Open Monday to Friday, 10am to 6pm"),
    "the minimum age": said("You must be 18 years old.", "Guests must be at least 21 years old."),
    "the last day of the offer": said("Book before 15 October for the offer.", "The offer ends 30 September."),
    "its phone number": said("Call (312) 555-0142.", "Call (312) 555-0412."),
    "its email address": said("Write to hi@acme.example.", "Write to hi@acme.test."),
    "its street address": said("We are at 12 Mill Road.", "Post it to 21 Mill Road."),
    "payment by cash": said("You may pay the rider in cash.", "We are unable to accept COD."),
    "a card to start a trial": said("Begin a trial without any payment details.", "The trial is free. Credit card required."),
    "delivery abroad": said("We ship worldwide.", "We only ship within the UK."),
    "delivery to Canada": said("We ship to Canada.", "We do not ship to Canada."),
    "is 10%": {"/pricing": "<p>Annual: save 20%</p>" + cards(("Team", "$50 / month", "a"), ("Solo", "$10 / month", "b")) + cards(("Team", "$45 / month", "a"), ("Solo", "$8 / month", "b"), heading="Billed annually")},
    "more if paid annually": {"/pricing": cards(("Team", "$50 / month", "a"), ("Solo", "$10 / month", "b")) + cards(("Team", "$660 / year", "a"), ("Solo", "$100 / year", "b"))},
    "the free trial": said("Start a 14-day trial.", "Every plan is free to try for 30 days."),
    "the registration fee": said("There is a registration fee of £50.", "You pay £65 as an enrolment fee."),
    "the service charge": said("A 12.5% service charge is added.", "Bills include a service charge of 10%."),
    "“12 months” and “2 years”": said("Repairs are guaranteed for 12 months.", "We guarantee our work for 2 years."),
    "“31 July 2026” and": said("Early bird ends 31 July 2026.", "The early bird offer ends 15 July 2026."),
    "0117 496 0312": said("Call 0117 496 0321.", "Ring us on 0117 496 0312."),
    "is a Tuesday": {"/": "<p>Join us on Monday, January 5, 2027.</p>"},
    "still advertised": {"/": "<p>Get 10% off until 31 March 2026.</p>"},
}  # fmt: skip
LOOK_ALIKES = {
    "a range and its minimum": {"/": "<p>Boxes: $20 - $40</p>", "/shop": "<p>Boxes: from $20</p>"},
    "returns and cancellation": said("Return any item within 30 days.", "Cancel your order within 14 days."),
    "a refund's way back": said("Return any item within 30 days.", "Your money is returned to your card within 5 days."),
    "a brand that products share": {path: f"<div><div><p>Acme</p><p>{a}</p></div><div><p>Acme</p><p>{b}</p></div></div>" for path, a, b in [("/a", "$10", "$12"), ("/b", "$12", "$15")]},
    "the button of the card before": {"/pricing": PLANS, "/": cards(("Solo", "$29 / month", "a"), ("Duo", "$59 / month", "b"))},
    "two seasons": {"/rates": cards(("Double", "€80", "a"), ("Suite", "€120", "b"), heading="High season"), "/winter": cards(("Double", "€60", "a"), ("Suite", "€95", "b"), heading="Winter")},
    "two dollars": with_plans("The Team plan is A$75 a month."),
    "a dated past offer": with_plans("Last year the Team plan was $39 a month.", "/blog/history"),
    "an add-on": with_plans("An extra location on Team costs $30 a month."),
    "a dearer plan's feature": with_plans("Payroll export is available on the Team plan only."),
    "one period in two units": said("Delivery takes 5 business days.", "Delivery takes 7 days."),
    "damaged goods": said("We offer 30-day returns.", "Damaged goods may be returned within 7 days."),
    "two channels": said("24/7 email support for everyone.", "Phone support is open Mon-Fri 9am-5pm."),
    "a fax number": said("Call (312) 555-0142.", "Fax (312) 555-0412."),
    "two dates in brackets": said("It came in 3.8 (2022-02-22).", "It went in 3.9 (2022-06-25)."),
    "what a text counts of itself": said("These three queries are equivalent.", "The two queries above are equivalent."),
    "two cards with one name": {"/pricing": cards(("Box", "$10", "Storage", "Backups", "Email"), ("Box", "$20", "<s>Storage</s>", "Backups", "Email"))},
    "a no in another clause": said("No tiers. 14-day trial — credit card required.", "The trial requires a credit card."),
    "a no before a yes": said("No fees — we accept PayPal.", "You can pay by PayPal."),
    "two departments": said("Write to sales@acme.example.", "Write to help@acme.example."),
    "a fee for cards": said("You can pay by card.", "There is no charge for debit card payments."),
    "a customer's words": {"/faq": "<p>The trial lasts 14 days.</p>", "/": "<p class=review>My trial lasts 30 days.</p>"},
    "a saving of up to": {"/": "<p>Was $50, now $45. Save up to 20%.</p>"},
    "a rival's plan": with_plans("Their Team plan costs $59 a month.", "/vs/rival"),
    "an earlier release": with_plans("Team now has up to 20 employees.", "/changelog"),
    "an earlier year's event": {"/2025": "<p>Get 10% off until 31 March 2025.</p>"},
    "free delivery by region": {"/": "<p>Free delivery on orders over £50.</p>", "/shipping": "<h2>UK</h2><p>Spend £50 for free delivery.</p><h2>Europe</h2><p>Free delivery on orders over £120.</p>"},
    "the rest of the world": {"/": "<p>Delivery takes 3 days.</p>", "/faq": "<h2>Rest of world</h2><p>Delivery takes 10 days.</p>"},
    "one thing that PayPal cannot buy": said("We accept PayPal.", "Gift cards cannot be paid for with PayPal."),
    "two practitioners' fees": {"/anna": "<p>Sessions cost £80.</p>", "/ben": "<p>Sessions cost £60.</p>"},
    "a practitioner's hours": {"/": "<p>Open Mon-Fri 8am-8pm</p>", "/team/anna": "<p>Available Mon-Wed 9am-5pm</p>"},
    "two services' deposits": {"/boilers": "<p>We take a 25% deposit.</p>", "/bathrooms": "<p>We take a 40% deposit.</p>"},
    "the hours of lunch": said("Open Tue-Sat 12pm-11pm", "Lunch is served Tue-Fri 12pm-3pm."),
    "the spa's minimum age": {"/faq": "<p>You must be 18 years old.</p>", "/spa": "<h1>Spa</h1><p>Guests must be 16 years old.</p>"},
    "a helpline that never closes": said("Open Mon-Fri 8am-8pm", "Samaritans are available 24/7."),
    "a French help desk": said("Open Mon-Fri 10h-19h", "Service client: Mon-Fri 9h-17h"),
    "labour and parts": said("Workmanship is guaranteed for 12 months.", "Boilers have a 7-year warranty."),
    "an offer that is still on": {"/": "<p>Get 10% off until 31 March 2027.</p>"},
}  # fmt: skip


@pytest.mark.parametrize("words", TRUE)
def test_a_contradiction_is_found_once_and_named(words):
    [found] = contradictions_in(TRUE[words])
    assert words in found.title
    assert all(side.quote in side.passage.text for side in found.sides)


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_a_look_alike_is_no_contradiction(name):
    assert [found.title for found in contradictions_in(LOOK_ALIKES[name])] == []


@pytest.mark.parametrize(("cosine", "found"), [(0.8, 1), (0.3, 0)])
def test_sentences_on_another_subject_are_compared_if_they_mean_the_same(cosine, found):
    pages = said(
        "Keep the tarts in the fridge for 3 days.",
        "They stay fresh in a fridge for up to ten days.",
    )
    assert len(contradictions_in(pages, similarity=lambda *_: cosine)) == found


def test_the_sheet_has_each_fact_with_every_place_and_leads_with_the_disputed():
    offer = '<script type="application/ld+json">{"name": "Team", "price": "49"}</script>'
    described = '<meta name=description content="Start a 30-day free trial.">'
    bodies = {"/pricing": PLANS + offer, "/": f"{described}<p>The trial lasts 14 days.</p><p>Team costs $49 a month.</p>", "/faq": "<p>A 14-day trial.</p>"}  # fmt: skip
    pages = pages_of(bodies)
    facts = list_facts(SiteStatements(pages, "en"), pages, contradictions_in(bodies))
    assert [(f.subject, f.is_disputed) for f in facts[:2]] == [("the free trial", True), ("the price of Team", False)]  # fmt: skip
    assert [(v.value, v.url.removeprefix(ORIGIN), v.source) for v in facts[1].values] == [
        ("$49", "/pricing", "page"),
        ("$49", "/", "page"),
        ("49", "/pricing", "json_ld"),
    ]


def test_a_remembered_fact_is_compared_with_every_statement_of_it():
    stated = SiteStatements(pages_of(with_plans("The Team plan is $39 a month.")), "en")
    agreeing, differing = check_remembered(stated, "team price: Team costs $49 a month")
    assert ([s.shown for s in agreeing], [s.shown for s in differing]) == (["$49"], ["$39"])


def test_sentences_that_were_read_ahead_are_used_and_a_page_with_new_text_is_read_again():
    known, before = {}, pages_of(with_plans("The Team plan is just $39 a month."))
    read_values_ahead(before, "en", known)
    ahead = {sentence for sentences in known.values() for sentence in sentences}
    [(listed, content)] = pages_of({"/faq": "<p>The Team plan is just $45 a month.</p>"})
    after = [before[0], PageWithContent(replace(listed, document="edited"), content)]
    prices = SiteStatements(after, "en", known).prices
    assert {each.value.low: each.sentence in ahead for each in prices} == {
        49: True,
        99: True,
        45: False,
    }
