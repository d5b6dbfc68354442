import pytest

from evident.evidence.text.tokens import find_stems, find_terms


def test_forms_of_a_word_share_a_stem_and_ignored_words_have_none():
    assert find_stems("The Refunds were refunded", {"the", "were"}) == {"refun"}


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The plans cost $1,200.50", ["plan", "cost", "1200.50"]),
        ("10GB", ["10", "gb"]),
        ("月額料金", ["月額", "額料", "料金"]),
    ],
)
def test_terms_keep_numbers_whole_and_pair_the_letters_of_unspaced_scripts(text, terms):
    assert list(find_terms(text, {"the"})) == terms
