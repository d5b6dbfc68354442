"""The view of Evident's sites and runs, and the reading of a run's report."""

import re
from pathlib import Path
from typing import Any

from ..attachments import is_stored_report
from .evident_command import CommandRefused, ask_evident
from .profile_scope import NotInProfile
from .view import (
    MOST_ROWS,
    Figure,
    ProfileView,
    Tone,
    ViewCell,
    ViewSection,
    build_sections,
    describe_count,
    describe_limit,
    parse_time,
)

_RUN_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_STATE_TONES: dict[str, Tone] = {"complete": "good", "running": "neutral"}
# In a frame that is given its page as text, a link to `#part` would load the dashboard's address.
_FRAME_BASE = '<base href="about:srcdoc">'


def build_sites_view() -> ProfileView:
    sections = build_sections({"Sites": _build_sites, "Recent runs": _build_runs})
    return ProfileView("These are the sites that Evident has reviewed.", sections)


def read_report(run_id: str) -> str:
    """Returns the HTML of a stored report of this profile, ready to be shown in a frame."""
    missing = NotInProfile("This profile has no report of that run.")
    if not _RUN_ID.fullmatch(run_id):
        raise missing
    try:
        found = ask_evident("view", run_id, "--no-open")
    except CommandRefused:
        raise missing from None
    path = found.get("report_path") or ""
    if found.get("run_id") != run_id or not is_stored_report(path):
        raise missing
    # The element must come before the report's content security policy, which forbids it.
    return Path(path).read_text(encoding="utf-8").replace("<meta", f"{_FRAME_BASE}<meta", 1)


def _build_sites(title: str) -> ViewSection:
    result = ask_evident("sites")
    sites = result.get("sites", [])
    failing = sum(len(site["failing_tests"]) for site in sites)
    figures = [
        Figure("Sites", f"{len(sites):,}"),
        Figure("Open findings", f"{sum(site['open_findings'] for site in sites):,}"),
        Figure("Failing tests", f"{failing:,}", tone="bad" if failing else None),
    ]
    unreadable = len(result.get("unreadable", ()))
    warning = f"{describe_count(unreadable, 'site')} cannot be read." if unreadable else ""
    return ViewSection(
        title,
        ("Site", "Last review", "Open findings", "Saved tests", "Report"),
        [_make_site_row(site) for site in sites[:MOST_ROWS]],
        empty="No site has been reviewed yet. Ask Hermes “Is this evident?” and name a website.",
        note=f"{describe_limit(len(sites))} {warning}".strip(),
        figures=figures if sites else (),
    )


def _make_site_row(site: dict[str, Any]) -> list[ViewCell]:
    review = site["last_review"] or {}
    if failing := len(site["failing_tests"]):
        tests = ViewCell(f"{failing} of {site['tests']} failing", tone="bad")
    elif undecided := len(site["undecided_tests"]):
        tests = ViewCell(f"{undecided} of {site['tests']} undecided", tone="warning")
    else:
        tests = (
            ViewCell(f"{site['tests']} passing", tone="good") if site["tests"] else ViewCell("None")
        )
    return [
        ViewCell(site["site"], site["goal"] or site["name"]),
        ViewCell(time=parse_time(review.get("created_at"))),
        ViewCell(str(site["open_findings"])),
        tests,
        ViewCell(report=review.get("run_id") if site["report_path"] else None),
    ]


def _build_runs(title: str) -> ViewSection:
    result = ask_evident("runs", "--limit", str(MOST_ROWS))
    rows = [
        [
            ViewCell(run.get("folder") or run["url"], run["summary"]),
            ViewCell(time=parse_time(run["created_at"])),
            ViewCell(run["kind"]),
            ViewCell(run["state"], tone=_STATE_TONES.get(run["state"], "warning")),
            ViewCell(report=None if run["state"] == "running" else run["run_id"]),
        ]
        for run in result.get("runs", ())
    ]
    return ViewSection(
        title,
        ("Target", "Started", "Kind", "State", "Report"),
        rows,
        empty="No run is stored.",
        note="`hermes evident runs --all` lists the older ones." if result.get("has_more") else "",
    )
