"""Which model each kind of caller may use."""

import pytest

from evident.daemon.ipc.protocol import Greeting
from evident.daemon.runs.model.consent import ModelConsent
from evident.daemon.settings.schema import Settings
from evident.evidence.errors import Unavailable

ENDPOINT = {"model_url": "http://127.0.0.1/v1", "model": "scripted"}
OPTED_IN = {"allow_model_interpretation": True}
TURNS = {"review_turns": True}
NO = "model_not_allowed"


@pytest.mark.parametrize(
    ("settings", "typed", "client_model", "optional", "run", "explanation", "turn"),
    [
        ({}, True, None, None, "no_model", "no_model", NO),
        (OPTED_IN | TURNS, False, None, None, "no_model", "no_model", "no_model"),
        (ENDPOINT, False, None, None, NO, NO, NO),
        (ENDPOINT | TURNS, True, None, "endpoint", "endpoint", "endpoint", NO),
        (ENDPOINT | OPTED_IN, False, "hermes", "endpoint", "endpoint", "endpoint", NO),
        ({}, False, "sampling", None, NO, NO, NO),
        ({}, True, "hermes", None, NO, "hermes", NO),
        (OPTED_IN | TURNS, False, "hermes", "hermes", "hermes", "hermes", "hermes"),
    ],
)
def test_each_use_of_a_model_needs_its_own_consent(
    settings, typed, client_model, optional, run, explanation, turn
):
    greeting = Greeting(settings={}, operator=typed, model=client_model)
    consent = ModelConsent(Settings(**settings), greeting, 0)

    def required(use):
        try:
            return consent.require_route(use).kind
        except Unavailable as refusal:
            return refusal.code

    route = consent.optional_route()
    assert (route and route.kind) == optional
    assert [required(use) for use in ("run", "explanation", "turn")] == [run, explanation, turn]
