"""Whatever a tool's arguments are, they are decoded to something valid or refused by name."""

import msgspec
from hypothesis import example, given, settings

from evident.daemon.tools import catalogue
from evident.evidence.capture.actions import Open, Scroll
from evident.evidence.errors import Unavailable
from tests.support.fuzzing import altered, assert_named

BROWSING = {
    "mode": "browser",
    "objective": "Look",
    "viewport": {"width": 320, "height": 800},
    "limits": {"seconds": 5, "resources": 9, "bytes_per_resource": 256},
    "steps": [
        {"action": "open", "url": "a", "assertions": [{"kind": "visible_text", "expected": "A"}]},
        {"action": "scroll", "offset": 5},
        {"action": "activate_control", "control": {"kind": "tab", "selector": "a", "text": ""}},
    ],
}
OBSERVING = {
    "mode": "http",
    "objective": "Look",
    "limits": {"seconds": 5, "bytes_per_page": 256},
    "steps": [{"url": "a", "assertions": [{"kind": "http_status", "expected": 200}]}],
}


def parsed_plan(tool, plan):
    try:
        accepted = catalogue.decode_arguments(catalogue.TOOLS[tool], {"plan": plan}).plan
    except Unavailable as refusal:
        return assert_named(refusal, "bad_arguments")
    # It is stored as JSON, sent to a worker as msgpack, and must come back the same.
    for codec in (msgspec.json, msgspec.msgpack):
        assert codec.decode(codec.encode(accepted), type=type(accepted)) == accepted
    assert accepted.objective
    assert accepted.steps
    return accepted


@settings(max_examples=300)
@given(altered(BROWSING))
@example(BROWSING | {"limits": {"resources": 10**30}})
@example(BROWSING | {"limits": {"bytes_per_resource": 10**30}})
def test_a_browser_plan_is_valid_or_refused(plan):
    if accepted := parsed_plan("evident_browse", plan):
        assert isinstance(accepted.steps[0], Open)
        assert not accepted.viewport or 320 <= accepted.viewport.width <= 1600
        for step in accepted.steps:
            assert not isinstance(step, Scroll) or (step.offset is None) != (step.position is None)
            assert all(str(assertion.expected).strip() for assertion in step.assertions)


@settings(max_examples=200)
@given(altered(OBSERVING))
@example(OBSERVING | {"limits": {"bytes_per_page": 10**30}})
def test_a_source_plan_is_valid_or_refused(plan):
    if accepted := parsed_plan("evident_observe", plan):
        assert 1 <= accepted.limits.seconds <= 30
        for step in accepted.steps:
            assert step.assertions
            for wanted in step.assertions:
                assert (wanted.kind == "http_status") == (wanted.expected in range(100, 600))
