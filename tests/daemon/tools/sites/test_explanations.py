"""What the memory and the register say when they cannot do what was asked. No browser is used."""

import anyio
import pytest
from msgspec.structs import replace

from evident.actors.store.messages import SiteRecord
from evident.daemon.cli.commands.findings import _show
from evident.daemon.results.sites import FindingsResult
from evident.daemon.tools.sites.describe_site import describe_findings
from evident.daemon.tools.sites.findings import FindingsArguments, _build_own_finding
from evident.daemon.tools.sites.memory import MemoryArguments, _build_item
from evident.evidence.compare.registration import list_entries
from evident.evidence.errors import Unavailable
from evident.evidence.history.records import FindingWording
from evident.evidence.register.records import Register
from tests.support.runs import run_saying

SITE = SiteRecord("shop.example", (), (), ())


def test_adding_a_finding_to_a_forgotten_site_asks_for_a_new_scan():
    arguments = FindingsArguments(SITE.site, "add", quotes=("Hello",))
    with pytest.raises(Unavailable, match="run `evident scan` again"):
        anyio.run(_build_own_finding, None, SITE, FindingWording("", "Jargon"), arguments)


@pytest.mark.parametrize(
    ("value", "cause"),
    [("include localhost:3987", "is not a public address"), ("include", "and its address")],
)
def test_a_competitor_is_refused_with_the_cause(value, cause):
    arguments = MemoryArguments("remember", SITE.site, kind="competitor", value=value, confirm=True)
    with pytest.raises(Unavailable, match=cause):
        anyio.run(_build_item, None, SITE, "Bolt", arguments)


@pytest.mark.parametrize("action", ["dismiss", "fix"])
def test_dismissing_a_fixed_finding_says_why_it_stays_fixed(action, capsys):
    fixed = replace(list_entries(run_saying("Jargon")).raised[0], status="fixed")
    listed = describe_findings(replace(SITE, register=Register((fixed,))))
    _show(action, FindingsResult(site=SITE.site, findings=listed, edited=(fixed.id,)))
    assert ("is already fixed" in capsys.readouterr().out) == (action == "dismiss")
