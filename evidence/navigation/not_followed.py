"""Lists what a scan saw and did not follow: links to other origins, and unused controls."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.gaps import PLAIN_ORIGIN
from evident.evidence.capture.scan_survey import ControlRecord, Handoff
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, page_key, parse, web_url

_HELP_HOST = re.compile(r"(?:help|docs?|support|faq|kb|developers?|pricing|shop|store)\.(.+)")


class ControlOutcome(NamedTuple):
    """Why a control was not used."""

    outcome: Literal["skipped", "unresolved"]
    reason: str


NOT_CHOSEN = ControlOutcome("skipped", "Other controls were likelier to show something new.")


def list_handoffs(
    steps: Sequence[Step], in_scope: Callable[[Url], bool], evident_command: str
) -> tuple[Handoff, ...]:
    """Returns one link for each origin out of scope, with the site's own help hosts first."""
    found: dict[str, Handoff] = {}
    for number, step in enumerate(steps):
        for link in () if step.fault else step.links:
            if (
                (url := web_url(link.opens or link.href))
                and url.origin not in found
                and not in_scope(url)
            ):
                command = (
                    f"{evident_command} authorize {url.origin}"
                    if _is_own_help(url, parse(step.url))
                    else ""
                )
                found[url.origin] = Handoff(link.href, link.text, number, command)
    return tuple(sorted(found.values(), key=lambda h: not h.grant_command))


def _is_own_help(url: Url, page: Url) -> bool:
    helps = _HELP_HOST.fullmatch(url.host)
    is_same_site = helps and f".{page.host}".endswith(f".{helps[1]}")
    return bool(is_same_site and PLAIN_ORIGIN.fullmatch(url.origin))


def list_controls(
    steps: Sequence[Step],
    unused: Mapping[tuple[str, ControlIdentity], ControlOutcome],
    default: ControlOutcome,
) -> tuple[ControlRecord, ...]:
    """Returns what came of each control. `unused` has the known reasons, by page and control."""
    records: dict[tuple[str, ...], ControlRecord] = {}
    for number, step in enumerate(steps):
        page = page_key(step.url)
        if change := step.change:
            used = change.control
            outcome = ("unresolved", change.stopped_by) if change.stopped_by else (change.outcome,)
            records[page, used.selector, used.text] = ControlRecord(number, used.text, *outcome)
        if step.fault:
            continue
        tried = {
            key[1]
            for key, record in records.items()
            if key[0] == page and record.outcome != "skipped"
        }
        for control in step.controls:
            if control.selector in tried and not control.shares_selector:
                continue  # Its label may have changed with its state.
            if control.active:
                record = ControlRecord(number, control.text, "already_active")
            else:
                why = unused.get((page, control.identity), default)
                record = ControlRecord(number, control.text, *why)
            records.setdefault((page, control.selector, control.text), record)
        for barred in step.barred_controls:
            record = ControlRecord(number, barred.text, "barred", f"Never tried: {barred.reason}.")
            records.setdefault((page, "", barred.text), record)
    return tuple(sorted(records.values(), key=lambda a: a.outcome == "skipped"))
