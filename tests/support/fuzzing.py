"""Hypothesis strategies for input that is nearly right, which the tests of parsers share."""

import copy

from hypothesis import strategies as st

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)
NEARLY = st.sampled_from(
    ["", " ", "open", "scroll", "http", "top", "url_equals", "x" * 9000, 0, -1, 319, 10**30, []]
)


SAVED_AS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@st.composite
def altered(draw, *sound):
    """Draws a valid value with up to two changes. Random input would fail at its first field."""
    value = copy.deepcopy(draw(st.sampled_from(sound)))
    for _ in range(draw(st.integers(0, 2))):
        holder, key = draw(st.sampled_from(list(places(value)) or [({0: 0}, 0)]))
        if draw(st.integers(0, 3)):
            holder[key] = copy.deepcopy(draw(NEARLY | JSON))
        else:
            del holder[key]
    return value


def pieced(*pieces, most=8):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=most).map("".join)


def assert_named(refusal, *codes):
    """Asserts that the refusal has one of these codes, and a detail of a readable length."""
    assert refusal.code in codes
    assert 0 < len(refusal.detail.encode()) < 2000
