"""Works out how a state was reached, and finds that state and its controls in a later run."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.step import Control, ControlChange
from evident.evidence.verify.page_state import (
    derive_page_state,
    find_clicked_control,
    find_step_in_state,
    record_click,
)
from evident.evidence.verify.records import Click, PageState, Undecidable
from tests.support.steps import step

ANNUAL, QUESTION = Control("tab", "#annual", "Annual"), Control("details", "#q", "Can I cancel?")
HOME = step("/", "# Shop")
PRICING = step("/pricing", "# Pricing", "$29", "Yes.", controls=(ANNUAL, QUESTION))


def activate(control, shown_text="", outcome="changed"):
    was_on = outcome == "already_active"
    change = ControlChange(control.identity, was_on, True, outcome, shown_text=shown_text)
    return replace(PRICING, action="activate_control", change=change, altered=True)


def test_a_state_has_the_controls_that_were_used_since_its_page_last_loaded():
    steps = [PRICING, activate(QUESTION), PRICING, activate(ANNUAL)]
    assert derive_page_state(steps, 3, 1) == PageState(PRICING.url, (Click(ANNUAL.identity, 0, 1),))


def test_a_control_that_was_already_on_is_left_out():
    steps = [PRICING, activate(ANNUAL, outcome="already_active")]
    assert derive_page_state(steps, 1, 1).presses == ()


@pytest.mark.parametrize(("element", "needed"), [(2, True), (1, False), (None, False)])
def test_an_answer_is_needed_only_for_the_text_that_it_revealed(element, needed):
    [click] = derive_page_state([PRICING, activate(QUESTION, "Yes.")], 1, element).presses
    assert click.needed == needed


@pytest.mark.parametrize(("action", "via"), [("follow_href", HOME.url), ("open", "")])
def test_a_state_records_the_page_whose_link_led_to_it(action, via):
    assert derive_page_state([HOME, replace(PRICING, action=action)], 1, None).via == via


def test_a_later_run_reaches_the_state_once_the_needed_controls_are_used():
    clicks = (Click(QUESTION.identity, 0, 1, needed=False), Click(ANNUAL.identity, 0, 1))
    state = PageState(PRICING.url, clicks)
    assert find_step_in_state(state, [HOME, PRICING, activate(ANNUAL)]) == 2
    with pytest.raises(Undecidable, match="“Annual” on /pricing was not opened again"):
        find_step_in_state(state, [HOME, PRICING])
    with pytest.raises(Undecidable, match="/pricing was not read again"):
        find_step_in_state(state, [HOME])


def with_buttons(*selectors):
    return step("/", "# Shop", controls=tuple(Control("button", s, "Details") for s in selectors))


SECOND = record_click(with_buttons("#b").controls[0].identity, with_buttons("#a", "#b"))


def test_a_control_is_found_by_its_label_and_position_when_its_selector_has_changed():
    assert find_clicked_control(SECOND, with_buttons("div > #x", "div > #y")).selector == "div > #y"


@pytest.mark.parametrize(
    ("selectors", "reason"), [((), "was renamed or removed"), (("#a", "#b", "#c"), "from 2 to 3")]
)
def test_a_control_that_is_gone_or_has_a_new_namesake_is_undecidable(selectors, reason):
    with pytest.raises(Undecidable, match=reason):
        find_clicked_control(SECOND, with_buttons(*selectors))
