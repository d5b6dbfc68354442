"""The notes of the status view of costs."""

import pytest

from evident.daemon.cli.output.status_views.costs import build_sheet
from evident.daemon.results.usage import Costs, Today
from evident.evidence.usage.records import Cost


@pytest.mark.parametrize(("without_tokens", "asks_for_prices"), [(0, True), (1, True), (2, False)])
def test_prices_are_asked_for_only_if_they_would_help(without_tokens, asks_for_prices):
    total = Cost(
        name="", calls=2, input_tokens=0, cached_tokens=0, output_tokens=0, cache_share=None,
        spend=None, basis="unknown", calls_of_unknown_usage=without_tokens, calls_of_unknown_spend=2,
    )  # fmt: skip
    groups = dict.fromkeys(("by_day", "by_model", "by_site", "by_run", "unreadable_runs"), ())
    costs = Costs(stored_runs=1, total=total, today=Today("", 0, None, None, None), **groups)
    notes = " ".join(build_sheet(costs).notes)
    assert ("model_prices" in notes) == asks_for_prices
    assert ("without its token counts" in notes) == bool(without_tokens)
