"""Which words of a text may differ once they have been seen to vary."""

import pytest

from evident.evidence.gate.varying_words import find_varying_words, substitute_varying_words


@pytest.mark.parametrize(
    ("first", "second", "same", "changed"),
    [
        ("$29, 7 teams", "$29, 1,204 teams", "$29, 1.2k teams", "$39, 85 teams"),
        ("Join 7 teams", "Join 85 teams", "Join 7 teams", "Join NaN teams"),
        ("Ref a8f3k2", "Ref zz91q0", "Ref 480113", "Ref k2j4h5 Sold out"),
        ("Pro is fast", "Pro is simple", "Pro is very safe", "Pro is fast at $99"),
        ("$29/123席", "$29/45席", "$29/6席", "$39/123席"),
        ("$29 ref a8f3k2", "$29 ref zz91q0", "$29 ref 480113", "$29 ref undefined"),
        (
            "$29 on 5/1/2026, 11:59:58 PM",
            "$29 on 5/1/2026, 11:59:59 PM",
            "$29 on 5/2/2026, 9:00:00 AM",
            "$39 on 5/1/2026, 11:59:58 PM",
        ),
        ("$29 for 2h 3m 9s", "$29 for 2h 3m 8s", "$29 for 1h 0m 0s", "$39 for 2h 3m 9s"),
        (
            "Pro is $29. The best tool in years.",
            "Pro is $29. The setup was quick.",
            "Pro is $29. Amazing value!",
            "Pro is $39. The best tool in years.",
        ),
    ],
)
def test_only_the_words_that_varied_may_change(first, second, same, changed):
    varying = find_varying_words(first, second)
    assert substitute_varying_words(first, varying, same)[0] == first
    assert substitute_varying_words(first, varying, changed)[0] != first


def test_unrelated_texts_have_no_varying_words():
    assert find_varying_words("Setup took an hour", "We would never go back") is None
