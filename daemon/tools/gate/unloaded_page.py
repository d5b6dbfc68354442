"""Judges a page of a site gate that did not load."""

from msgspec.structs import replace

from evident.daemon.tools.gate.against_base import NotGated
from evident.daemon.tools.gate.judge_page import build_uncaptured_gate
from evident.daemon.tools.gate.page_side import NotLoaded
from evident.evidence.capture.urls import Url, short_name
from evident.evidence.gate.records import Gate, GateSpec


def fail_if_lost(page: NotLoaded, spec: GateSpec, url: Url, *, has_baseline: bool) -> Gate | None:
    """Judges a page that used to load. It returns None if the site may not be at fault."""
    name, step = short_name(url.href), page.step
    if page.is_missing:
        now = f" It now leads to {step.url}." * (step.url != step.requested_url)
        advice = f" If you meant that, delete the baseline “{spec.name}”." * has_baseline
        gate = build_uncaptured_gate(spec, url.href, "FAIL", f"{name} was removed.{now}{advice}")
        return replace(gate, presence="removed")
    if page.is_broken:
        reason = f"{name} no longer loads. {page.fault.detail}"
        return build_uncaptured_gate(spec, url.href, "FAIL", reason)
    return None


def may_skip(result: NotGated, *, has_base: bool) -> bool:
    """Tells whether a page that never loaded is missing, private, or as broken as the base's."""
    head, base = result
    is_as_before = has_base and base and head.is_broken and base.fault.code == head.fault.code
    return bool(head.is_missing or head.fault.code == "sign_in_required" or is_as_before)


def fail_new_link(spec: GateSpec, url: Url) -> Gate:
    """Judges a “not found” page that only the head links to."""
    reason = f"A new link leads to {short_name(url.href)}, which is a “not found” page."
    return build_uncaptured_gate(spec, url.href, "FAIL", reason)
