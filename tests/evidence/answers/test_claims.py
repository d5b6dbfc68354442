"""How claims are bound to an answer, and verdicts to its sources."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evident.evidence.answers.claims import bind_claims, bind_new_verdicts
from evident.evidence.answers.model_reply_schemas import ProposedSpan, ProposedVerdict, SourceQuote
from evident.evidence.answers.records import Reference
from evident.evidence.answers.report_arguments import SuppliedSourceQuote, SuppliedSpan

SOURCES = {
    0: Reference("https://a.example/", "read", text="Pro is $29 a month.\nIt’s made in Oslo."),
    1: Reference("https://b.example/", "blocked", text="Pro is $99 a month."),
}


def claim(text, verdict, *evidence):
    return ProposedSpan(
        text=text, kind="fact", verdict=verdict, evidence=tuple(SourceQuote(*e) for e in evidence)
    )


@pytest.mark.parametrize(
    ("proposed", "verdict", "dropped"),
    [
        (claim("Made in Oslo.", "supported", (0, "It's made in Oslo")), "supported", 0),
        (
            claim("Made in Oslo.", "supported", (0, "made in Bergen"), (0, "made in Oslo")),
            "supported",
            1,
        ),
        (claim("Made in Oslo.", "supported"), "unknown", 1),
        (claim("Made in Oslo.", "supported", (0, "in")), "unknown", 1),
        (claim("Made in Oslo.", "contradicted", (7, "made in Oslo")), "unknown", 1),
        (claim("Pro is $99.", "supported", (1, "Pro is $99")), "unknown", 1),
        (claim("Pro is $99.", "supported", (0, "Pro is $29")), "unknown", 1),
        (claim("Pro is $99.", "contradicted", (0, "Pro is $29")), "contradicted", 0),
    ],
)
def test_a_verdict_needs_a_passage_from_a_source_of_its_own_that_was_read(
    proposed, verdict, dropped
):
    [span] = bind_claims("answer", proposed.text, [proposed], SOURCES, drops := [])
    assert (span.verdict, len(drops)) == (verdict, dropped)


def test_a_second_check_changes_verdicts_and_nothing_else():
    proposed = [
        claim("Made in Oslo.", "supported", (0, "made in Oslo")),
        ProposedSpan(text="Buy it.", kind="advice"),
    ]
    spans = bind_claims("answer", "Made in Oslo. Buy it.", proposed, SOURCES, [])
    unbound = [ProposedVerdict(answer=0, claim=n, verdict="contradicted") for n in (0, 1, 9)]
    assert (bind_new_verdicts("answer", spans, unbound, SOURCES, drops := []), len(drops)) == (
        spans,
        3,
    )
    doubted, _ = bind_new_verdicts(
        "answer", spans, [ProposedVerdict(answer=0, claim=0, verdict="unknown")], SOURCES, []
    )
    assert (doubted.text, doubted.verdict, doubted.earlier_verdict) == (
        "Made in Oslo.",
        "unknown",
        "supported",
    )


@given(
    st.text("ab .$1’'\n\u0301é", max_size=30),
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6),
)
def test_spans_are_exact_never_overlap_and_leave_no_word_unshown(text, cuts):
    spans = bind_claims("answer", text, [claim(text[a:b], "unknown") for a, b in cuts], {}, [])
    covered = [at for span in spans for at in range(span.start, span.start + len(span.text))]
    assert all(text[span.start :].startswith(span.text) and span.text for span in spans)
    assert covered == sorted(set(covered))
    assert all(at in covered for at, letter in enumerate(text) if letter.isalpha())


@pytest.mark.parametrize(
    ("said", "source", "quote", "verdict"),
    [
        ("It is $1 a year.", "It is $1,500 a year.", "It is $1", "unknown"),
        ("It is €29.", "It is $29.", "It is $29.", "unknown"),
        ("It raised $10 million.", "It raised $10M.", "It raised $10M.", "supported"),
        ("無料です。", "試用できます。無料です。", "試用できます。\n無料です。", "supported"),
    ],
)
def test_support_needs_the_whole_amount_in_the_same_currency(said, source, quote, verdict):
    own = {0: Reference("https://a.example/", "read", text=source)}
    assert (
        bind_claims("answer", said, [claim(said, "supported", (0, quote))], own, [])[0].verdict
        == verdict
    )


@pytest.mark.parametrize(
    ("url", "number", "quote", "verdict"),
    [
        ("https://a.example/", 0, "Pro is $29", "contradicted"),
        ("https://a.example/", 0, "Pro is $19", "unknown"),
        ("https://b.example/", 1, "Pro is $99", "unknown"),
        ("https://never-named.example/", 7, "Pro is $29", "unknown"),
    ],
)
def test_an_agents_claim_gets_the_same_result_as_a_models(url, number, quote, verdict):
    text, number_of = "Pro is $9.", {source.url: n for n, source in SOURCES.items()}.get
    evidence = (SuppliedSourceQuote(url, quote),)
    supplied = SuppliedSpan(text=text, kind="fact", verdict="contradicted", evidence=evidence)
    proposed = claim(text, "contradicted", (number, quote))
    by_agent = bind_claims("answer", text, [supplied], SOURCES, agent_drops := [], number_of)
    by_model = bind_claims("answer", text, [proposed], SOURCES, model_drops := [])
    assert (by_agent, agent_drops) == (by_model, model_drops)
    assert by_agent[0].verdict == verdict
