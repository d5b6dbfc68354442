"""How sources are cut for the checking model, and which links it may follow."""

import pytest

from evident.evidence.answers.model_reply_schemas import ProposedLink
from evident.evidence.answers.records import Answer, Reference, Span
from evident.evidence.answers.sources import bind_follow_ups, build_excerpts
from evident.evidence.capture.scan_survey import SourceLink
from evident.evidence.llm.records import estimate_tokens
from evident.evidence.search.excerpts import select_excerpts, split_blocks
from tests.support.wice import count_supported, keep_beginning, keep_relevant, read_supported_claims


@pytest.mark.parametrize(
    ("filler", "needles", "claims"),
    [
        ("The firm held a picnic in year {}.", ["Refunds take nine days.", "Support is by telephone."], ["A refund takes 9 days", "It has telephone support"]),
        ("第{}回の運動会が開かれました。", ["返金には九日かかります。"], ["返金は九日です"]),
    ],
)  # fmt: skip
def test_a_long_source_is_cut_to_what_matters_to_each_claim(filler, needles, claims):
    lines = [filler.format(n) for n in range(100, 3000)]
    for number, needle in enumerate(needles):
        lines.insert(1500 + 700 * number, needle)
    [excerpt] = build_excerpts(
        claims, {3: Reference("https://a.example/", "read", text="\n".join(lines))}, 600
    )
    assert all(needle in "\n".join(excerpt.passages) for needle in needles)
    assert (excerpt.is_whole, estimate_tokens(excerpt) <= 600) == (False, True)


def test_a_source_with_no_sentence_breaks_can_still_be_cut():
    pieces = split_blocks(["word " * 3000 + "refund " + "x" * 2000])
    assert any("refund" in pieces[index] for index in select_excerpts(["refund"], pieces, 1000))


def test_cutting_keeps_the_support_of_most_claims_in_wice(shared_data):
    rows = read_supported_claims(shared_data / "wice-dev.jsonl")
    assert (
        count_supported(rows, keep_beginning)
        < 0.85 * len(rows)
        <= count_supported(rows, keep_relevant)
    )


@pytest.mark.parametrize(
    ("link", "claim", "is_followed"),
    [(0, "Pro is $19.", True), (1, "Pro is $19.", False), (0, "Pro is", False)],
)
def test_a_link_is_followed_only_if_it_was_offered_and_is_for_one_claim(link, claim, is_followed):
    span = Span(text="Pro is $19.", start=0, kind="fact")
    answer = Answer(question="?", role="branded_conditions", text=span.text, spans=(span,))
    offered = [(0, SourceLink(href="https://a.example/prices", text="Prices"))]
    [follow_up] = bind_follow_ups(0, answer, [ProposedLink(link, claim)], offered)
    assert bool(follow_up.rejected) is not is_followed
