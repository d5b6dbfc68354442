"""Which findings a disposition is about."""

from msgspec.structs import replace

from evident.evidence.history.site_memory import MemoryItem, Signature

QUOTED = (("https://a.example/", "Parcels leave every morning."),)
BY_MODEL = Signature("Vague", check="offer_clarity", passages=QUOTED, id="f-000001")
BY_OPERATOR = replace(BY_MODEL, title="No hour is given", id="f-000002", is_by_operator=True)


def list_dismissed(about, *findings):
    said = MemoryItem(
        key=about.title,
        kind="finding_disposition",
        value="Dismissed",
        provenance="user",
        recorded_at="",
        about=about,
    )
    return [finding for finding in findings if said.is_about(finding)]


def test_an_operators_finding_is_dismissed_apart_from_others_with_the_same_quote():
    another = replace(BY_OPERATOR, title="No carrier is named", id="f-000003")
    reworded = replace(BY_MODEL, title="Unclear", id="f-000004")
    findings = BY_MODEL, reworded, BY_OPERATOR, another
    assert list_dismissed(BY_OPERATOR, *findings) == [BY_OPERATOR]
    assert list_dismissed(BY_MODEL, *findings) == [BY_MODEL, reworded]
