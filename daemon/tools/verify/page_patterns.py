"""Turns a check whose page is a pattern into one check for each page that matches it."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.daemon.runs.active_run import ActiveRun
from evident.daemon.runs.run_browser import GATE_HEIGHT, BrowserUse, OnFailure, use_browser
from evident.daemon.tools.gate.builds import open_builds
from evident.daemon.tools.gate.find_pages import PageFinder
from evident.evidence.capture.actions import Open
from evident.evidence.capture.urls import Url, parse, short_name
from evident.evidence.gate.site.roots import is_pattern, matches_pattern
from evident.evidence.text.normalize import count
from evident.evidence.verify.records import CheckVerdict, FileCheck


async def expand_patterns(
    active_run: ActiveRun,
) -> tuple[tuple[FileCheck, ...], dict[FileCheck, CheckVerdict]]:
    """Returns the run's checks, and a verdict on each pattern that could not be checked in full."""
    if not any(is_pattern(check.page) for check in active_run.plan.checks):
        return active_run.plan.checks, {}
    pages, doubts = await _find_pages(active_run)
    most, checks, unsettled = active_run.settings.max_gate_pages, [], {}
    for check in active_run.plan.checks:
        if not is_pattern(check.page):
            checks.append(check)
            continue
        matching = [page for page in pages if matches_pattern(parse(check.page), page)]
        checks += [_move_to_page(check, page) for page in matching[:most]]
        if doubt := " ".join([*_explain_gap(check, matching, most), *doubts]):
            checks.append(check)
            unsettled[check] = CheckVerdict(name=check.name, outcome="inconclusive", detail=doubt)
    return tuple(checks), unsettled


async def _find_pages(active_run: ActiveRun) -> tuple[list[Url], list[str]]:
    """Returns the site's pages, and why there may be more."""
    most, use = active_run.settings.max_response_bytes, BrowserUse(stores_steps=False)
    with active_run.time_limit():
        # An app has its menu only once it is rendered.
        async with use_browser(
            active_run, max_bytes=most, pictured_height=GATE_HEIGHT, use=use
        ) as browser:
            entry = await browser.run_steps([Open(url=active_run.plan.url)], OnFailure.STOP)
        async with open_builds(active_run, None, crawls=True) as builds:
            finder = PageFinder(active_run, builds)
            finder.add_links((link.opens or link.href for link in entry.links), builds.head)
            await finder.crawl()
    paths = sorted(page.path for page in finder.pages)
    return [builds.head.root.to_url(path) for path in paths], finder.describe_unread()


def _explain_gap(check: FileCheck, matching: Sequence[Url], most: int) -> list[str]:
    if not matching:
        return [f"No page of the site matches {short_name(check.page)}."]
    left_out = count(len(matching) - most, "matching page was", "matching pages were")
    return [f"{left_out} left out by max_gate_pages."] * (len(matching) > most)


def _move_to_page(check: FileCheck, page: Url) -> FileCheck:
    pattern, path = short_name(check.page), short_name(page.href)
    is_default_name = check.name.startswith(f"{pattern} ")
    return replace(
        check,
        name=path + check.name.removeprefix(pattern)
        if is_default_name
        else f"{check.name} ({path})",
        page=page.href,
        baseline=check.baseline and f"{check.baseline} {path}",
    )
