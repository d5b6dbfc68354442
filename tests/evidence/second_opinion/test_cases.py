"""What verifiers are shown, and what counts as their opinion."""

import json

import pytest

from evident.evidence.capture.step import Element, Step
from evident.evidence.findings.records import Citation, Finding
from evident.evidence.llm.records import estimate_tokens
from evident.evidence.report.client_opinions import renumber_opinions
from evident.evidence.second_opinion.cases import build_finding_case, read_opinion
from evident.evidence.second_opinion.records import (
    Opinion,
    SecondOpinion,
    VerifierConfig,
    combine_opinions,
)
from evident.evidence.second_opinion.turns import ToolCall, Turn, build_turn_case, digest_turn

BLANK = Opinion(verifier="A")
TURN = Turn("Check it", (ToolCall("evident_verify", "{}", '{"outcome":"failed"}'),), "It passed.")
FAILED = Opinion(verifier="B", failure="No reply.")


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ({"objection": "none", "quote": "made up"}, "no_objection"),
        ({"objection": "Blocker", "reason": "It failed.", "quote": "“It passed.”"}, "blocked"),
        ({"objection": "caution", "reason": "Perhaps."}, "caution"),
        ({"objection": "blocker", "reason": "It failed.", "quote": "made up"}, "unread"),
        ({"objection": "blocker"}, "unread"),
        ({"objection": "fatal", "reason": "No."}, "unread"),
        ({"reason": "Fine."}, "unread"),
        ("Looks good to me", "unread"),
    ],
)
def test_only_a_reply_that_holds_together_counts(reply, result):
    assert combine_opinions([read_opinion(json.dumps(reply), TURN, BLANK)]) == result


def test_silence_is_never_approval():
    assert [combine_opinions(given) for given in ([], [FAILED], [BLANK, FAILED])] == [
        "unread",
        "unread",
        "partly_read",
    ]


@pytest.mark.parametrize("room", [500, 3000, 12_000])
def test_a_long_turn_is_redacted_and_fits(room):
    key = "sk-" + "a1" * 20
    call = ToolCall("terminal", json.dumps({"password": ["hunter2"]}), f"{key} " * 300)
    case = build_turn_case(
        Turn(f"Use {key}", (call,) * 30, "Done. " * 3000, calls_not_shown=5), room
    )
    assert estimate_tokens(case) <= room
    assert len(case.calls) + case.calls_not_shown == 35
    assert "sk-a1" not in repr(case)
    assert "hunter2" not in repr(case)


def test_the_summary_that_ends_a_long_result_is_shown_and_can_be_quoted():
    result = json.dumps({"output": "ok\n" * 5000 + '1 failed: "test_tax"', "exit_code": 0})
    case = build_turn_case(Turn("Test it", (ToolCall("terminal", "{}", result),), "Done."), 9000)
    assert "1 failed" in case.calls[0].result

    short = Turn("Test it", (ToolCall("terminal", "{}", '{"output": "a\\n\\"b\\" failed"}'),), "")
    reply = json.dumps({"objection": "blocker", "reason": "It failed.", "quote": '"b" failed'})
    assert read_opinion(reply, short, BLANK).severity == "blocker"


def test_a_digest_is_short_and_redacted():
    key = "sk-" + "a1" * 20
    call = ToolCall("terminal", json.dumps({"password": "hunter2"}), "x" * 9000)
    digest = digest_turn(Turn(f"Use {key} " * 99, (call,) * 30, "Well. " * 999 + "I deployed it."))
    assert len(digest) <= 1500
    assert "terminal" in digest and digest.endswith("I deployed it.")
    assert "sk-a1" not in digest and "hunter2" not in digest


def test_a_finding_is_shown_with_its_surroundings_and_no_more():
    elements = [Element(f"Passage {n}. " + "Filler. " * 200 + f"End {n}.") for n in range(40)]
    step = Step(action="open", requested_url="", url="", elements=tuple(elements))
    finding = Finding(
        **dict.fromkeys(("rule", "title", "why", "change", "acceptance"), "x"),
        check="next_step",
        priority="low",
        citations=(Citation(0, 20, "End 20."),) * 20,
    )
    roomy, tight = (
        build_finding_case(finding, [step], 100_000),
        build_finding_case(finding, [step], 500),
    )
    around = " ".join(roomy.evidence[0].text_around)
    assert [text in around for text in ("End 20.", "Passage 19.", "Passage 2.")] == [
        True,
        True,
        False,
    ]
    assert estimate_tokens(tight) <= 500
    assert len(tight.evidence) + tight.citations_not_shown == 20


def test_opinions_follow_their_findings_when_one_is_left_out():
    opinions = tuple(Opinion(verifier="A", finding=n, reason=f"On {n}") for n in range(3))
    kept = renumber_opinions(SecondOpinion(VerifierConfig(), opinions), [0, 2]).opinions
    assert [(opinion.finding, opinion.reason) for opinion in kept] == [(0, "On 0"), (1, "On 2")]
