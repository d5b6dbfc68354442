"""What Evident refused, or did not read in an earlier release, is never held against the site."""

from msgspec.structs import replace

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import ControlChange, Element
from evident.evidence.findings.proposal import ProposedFinding, ProposedQuote
from evident.evidence.findings.validate import FindingValidator
from evident.evidence.llm.page_text import _describe_action
from evident.evidence.verify.normalize_captures import (
    note_newly_read_frames,
    read_as_first_collector,
)
from tests.support.steps import step

PRICING = step("/pricing", "# Pro", "$29 per month")
ANNUAL = ControlChange(ControlIdentity("button", "#annual", "Annual"), None, None, "no_change")
STOPPED = replace(ANNUAL, stopped_by="Evident refused its request for /annual.")


def list_rejections(change, title, cited):
    validator = FindingValidator([PRICING, replace(PRICING, change=change)], "reject")
    proposed = ProposedFinding(
        title=title,
        kind="observed",
        check="terms_at_decision",
        priority="high",
        why="A buyer cannot see the price.",
        change="Show it.",
        acceptance="It is shown.",
        citations=(ProposedQuote(step=cited, element=1, quote="$29 per month"),),
    )
    validator.validate_findings([proposed])
    return [rejection.reason[:30] for rejection in validator.rejections]


def test_a_finding_that_rests_on_a_stopped_control_is_rejected():
    rejected = ["Evident kept “Annual” from wor"]
    assert list_rejections(STOPPED, "The price never changes", cited=1) == rejected
    assert list_rejections(STOPPED, "The Annual button does nothing", cited=0) == rejected
    assert list_rejections(STOPPED, "The price does not mention tax", cited=0) == []
    assert list_rejections(ANNUAL, "The Annual button does nothing", cited=1) == []


def test_a_model_is_told_that_evident_stopped_a_control():
    told = _describe_action([PRICING, replace(PRICING, change=STOPPED)], 1)
    assert "Evident's own rules stopped it" in told


def test_framed_text_is_disclosed_and_left_out_beside_a_run_of_the_first_release():
    framed = step("/", "# Pro", Element("Setup costs $149", frame="https://shop.example/calc"))
    assert read_as_first_collector(framed) == "Pro"
    assert "now reads frames" in note_newly_read_frames(1, [framed])[0]
    assert note_newly_read_frames(2, [framed]) == note_newly_read_frames(1, [PRICING]) == ()
