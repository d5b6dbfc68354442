"""Judges a step's assertions. If evidence is missing, an assertion neither passes nor fails."""

from collections.abc import Iterable

from evident.evidence.capture.actions import Assertion, SourceAssertion
from evident.evidence.capture.step import AssertionResult, Step
from evident.evidence.capture.urls import web_url
from evident.evidence.text.phrase_search import contains_exact_text

AnyAssertion = Assertion | SourceAssertion

OUTCOME_IN_WORDS = {True: "met", False: "not met", None: "unknown"}


def judge_assertions(assertions: Iterable[AnyAssertion], step: Step) -> tuple[AssertionResult, ...]:
    return tuple(AssertionResult(a.kind, a.expected, _outcome(a, step)) for a in assertions)


def _outcome(assertion: AnyAssertion, step: Step) -> bool | None:
    expected = assertion.expected
    if assertion.kind == "http_status":
        return None if step.http_status is None else step.http_status == expected
    if step.fault or (step.doubt and assertion.kind in ("text_contains", "visible_text")):
        return None
    match assertion.kind:
        case "text_contains":
            return _found(str(expected) in step.text, step)
        case "visible_text":
            shown = [element.shown for element in step.elements]
            return _found(contains_exact_text(str(expected), shown), step)
        case "url_equals":
            wanted = web_url(str(expected), step.url)
            return wanted is not None and wanted.href == step.url
        case "control_active":
            return None if (active := _control_state(step)) is None else active == expected


def _found(found: bool, step: Step) -> bool | None:
    """Returns None if it was not found on a page that was not captured whole."""
    return found if found or step.is_whole else None


def _control_state(step: Step) -> bool | None:
    if step.change is None or step.was_stopped:
        return None
    if step.change.after is not None:
        return step.change.after
    # A plain button declares no state: only a change in the text shows that it did something.
    return _found(step.change.outcome == "changed", step)
