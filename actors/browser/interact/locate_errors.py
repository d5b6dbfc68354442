"""Explains why a link, a control or a heading could not be used."""

from evident.actors.browser import probe
from evident.evidence.capture.step_faults import LocateFailure
from evident.evidence.errors import Problem, Refusal, SiteFault
from evident.evidence.text.normalize import clip

_FAILURE_CAUSES: dict[LocateFailure, str] = {
    "bad_selector": "has a selector that is not valid CSS",
    "missing": "is not on the page",
    "ambiguous": "matches several elements",
    "not_a_link": "is not an anchor with an href",
    "download": "is a download, which Evident never starts",
    "hidden": "is hidden, and no menu that we could open shows it",
    "covered": "is covered by something else",
    "changed": "no longer has the kind, text and group that were recorded",
    "barred": "is of a kind that Evident never uses",
}
_FAILURE_ADVICE = {"ambiguous": "name exactly one.", "changed": "inspect the page again."}


def locate_error(what: str, name: str, located: probe.ClickTarget) -> Problem:
    assert located.miss
    cause = f"The {what} “{clip(name, 120)}” {_FAILURE_CAUSES[located.miss]}"
    code, advice = f"{what}_{located.miss}", _FAILURE_ADVICE.get(located.miss, "")
    if located.miss in ("barred", "download", "changed"):
        return Refusal(
            code, f"{cause} ({located.reason})." if located.reason else f"{cause}.", advice
        )
    return SiteFault(code, f"{cause}.", advice)
