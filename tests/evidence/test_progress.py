"""What became of a reader's finding that the next review did not raise again."""

import pytest

from evidence.binding import bind_quote
from evidence.finding import HostReview
from evidence.memory import Memory
from evidence.progress import history
from evidence.run import Run
from tests.support.runs import finding, plan
from tests.support.steps import step


@pytest.mark.parametrize(
    "head",
    [{"description": "nosnippet"}, {"robots": "nosnippet"}, {"social": {"og:title": "nosnippet"}}],
    ids=lambda head: next(iter(head)),
)
def test_a_finding_on_a_declaration_is_fixed_only_once_that_has_changed(head):
    page = step("/", "# Shop", head=head)
    found = finding("Odd", author="host", citations=tuple(bind_quote([page], 0, "nosnippet")))
    earlier = Run(plan=plan(), steps=(page,), host_review=HostReview("", (found,)))

    def status(now):
        [entry] = history(Run(plan=plan(), steps=(now,)), earlier, Memory()).progress
        return entry.status

    assert (status(page), status(step("/", "# Shop"))) == ("not_rechecked", "fixed")
