"""Which part of a site's titles is the business's name."""

import pytest

from evident.evidence.answers.site_identity import find_business_name
from tests.support.steps import step


@pytest.mark.parametrize(
    ("home", "others", "name"),
    [
        ("Invoicing | Acme", ["Pricing | Acme"], "Acme"),
        ("Invoicing", ["Pricing | Acme", "FAQ | Acme"], "Acme"),
        ("Acme | Invoicing", ["Acme | Pricing | Invoicing", "Acme | FAQ | Invoicing"], "Acme"),
        ("Acme | Invoicing", ["Plans | Invoicing", "FAQ", "Terms"], "Acme"),
        ("Acme", ["Plans | Pricing"], "Acme"),
        ("Acme | Invoicing", ["Acme | Invoicing"], "Acme"),
    ],
)
def test_the_name_is_the_part_that_most_titles_share(home, others, name):
    steps = [step(f"/{n or ''}", "Hello", title=title) for n, title in enumerate([home, *others])]
    assert find_business_name(steps[0], steps) == name


@pytest.mark.parametrize(
    ("title", "text", "name"),
    [
        ("Invoicing | Acme", "Acme is invoicing software.", "Acme"),
        ("Bolt | Invoicing", "Invoicing is easy. Write to hi@bolt.example.", "Bolt"),
        ("Bolt | Fasteners for all", "Fasteners for all, down to the last bolt.", "Bolt"),
    ],
)
def test_a_word_that_the_page_writes_in_lower_case_gives_way_to_a_name(title, text, name):
    assert find_business_name(step("/", text, title=title)) == name
