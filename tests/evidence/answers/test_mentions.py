"""Whether an answer names the business, and which competitors are chosen."""

import pytest

from evident.evidence.answers.mentions import choose_competitors, names_business, rank_competitors
from evident.evidence.answers.records import Answer, QuestionSet, Recommendation


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Try Notion, or Bolt.", True),
        ("**Notion** is Notion's editor.", True),
        ("Many use Notion Calendar.", True),
        ("See www.notion.example/pricing.", True),
        ("I have no notion of that.", False),
        ("Notionally, Bolt or SuperNotion.", False),
        ("Ask Notion Bank.", False),
        ("Ask the firm Bright Notion.", False),
        ("See Notion.io or mynotion.example.", False),
    ],
)
def test_a_mention_is_this_business_and_no_namesake_or_substring(text, named):
    answer = Answer(question="Which notebook?", role="category_options", text=text)
    assert (
        names_business(
            QuestionSet("Notion", "notion.example", "", ()), answer, "Get Notion Calendar"
        )
        is named
    )


@pytest.mark.parametrize(
    ("url", "named"), [("https://notion.test/", False), ("https://code.example/notion", True)]
)
def test_the_same_name_at_a_domain_of_its_own_is_a_namesake(url, named):
    answer = Answer(
        question="Which?",
        role="category_options",
        text="Notion.",
        recommended=(Recommendation("Notion", url),),
    )
    assert names_business(QuestionSet("Notion", "notion.example", "", ()), answer, "") is named


@pytest.mark.parametrize(
    ("name", "host", "text", "url"),
    [
        ("GitLab", "about.gitlab.example", "GitLab is good.", "https://gitlab.example"),
        ("Acme", "acme.example", "Bolt\nAcme\nCrate", ""),
        ("Plausible Analytics", "plausible.example", "Try Plausible.", ""),
    ],
)
def test_a_mention_is_found_in_a_list_by_a_short_name_and_at_a_parent_domain(name, host, text, url):
    answer = Answer(
        question="Which?",
        role="category_options",
        text=text,
        recommended=(Recommendation(name, url),),
    )
    assert names_business(QuestionSet(name, host, "", ()), answer, "") is True


def test_competitors_are_the_owners_choices_and_then_the_most_recommended():
    def recommend(*names, role="category_options"):
        others = tuple(Recommendation(name, f"https://{name.lower()}.example/") for name in names)
        return Answer(question="Which?", role=role, text=", ".join(names), recommended=others)

    answers = [
        recommend("Acme", "Bolt", "Crate", "Dune"),
        recommend("Dune"),
        recommend("Echo", role="branded_overview"),
    ]
    ranked = rank_competitors(QuestionSet("Acme", "acme.example", "", ()), "acme.example", answers)
    assert [(c.name, c.named_in) for c in ranked] == [("Dune", 2), ("Bolt", 1), ("Crate", 1)]
    chosen = choose_competitors(ranked, [Recommendation("Fig")], [Recommendation("Bolt")])
    assert [competitor.name for competitor in chosen] == ["Fig", "Dune", "Crate"]
