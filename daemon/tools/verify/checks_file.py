"""Runs a checks file against a site."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, NamedTuple

import anyio
from msgspec import Meta
from msgspec.structs import replace

from evident.actors.store.messages import SaveChecksResult
from evident.daemon.checks_file.move_to_site import move_checks_to_site
from evident.daemon.checks_file.read import read_checks_file
from evident.daemon.results.run.kinds import expect_kind
from evident.daemon.results.run.verify import CheckResult
from evident.daemon.runs.active_run import ActiveRun, SiteAccess
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import access_for
from evident.daemon.runs.limits import AskedLimits
from evident.daemon.runs.run_browser import BrowserUse, RunBrowser
from evident.daemon.runs.start_run import start_run
from evident.daemon.settings.load import decode_toml
from evident.daemon.tools.gate.baseline_location import get_baselines_folder
from evident.daemon.tools.gate.builds import grant_base
from evident.daemon.tools.verify.gate_checks import run_gate_checks
from evident.daemon.tools.verify.open_state import (
    MAX_STEPS_PER_PAGE,
    MAX_WAITS_PER_PHRASE,
    NOT_REACHED,
    StepOrReason,
    await_text,
    open_page_state,
    use_check_browser,
    visit_expected_links,
)
from evident.daemon.tools.verify.page_patterns import expand_patterns
from evident.daemon.tools.verify.site_checks import run_site_checks
from evident.evidence.capture.actions import (
    DEFAULT_LOCALE,
    ColorScheme,
    Locale,
    Strict,
    UrlText,
    Viewport,
)
from evident.evidence.capture.step import Step
from evident.evidence.errors import Problem, Unavailable
from evident.evidence.fixes.locate_finding import to_site_evidence
from evident.evidence.gate.site.roots import is_pattern
from evident.evidence.rules.site_evidence import Site
from evident.evidence.run import now
from evident.evidence.run_specs import ChecksFileSpec, PageSetup
from evident.evidence.verify.metadata_checks import combine_verdicts, judge_declarations
from evident.evidence.verify.records import (
    ChecksFileResult,
    CheckVerdict,
    FileCheck,
    Verification,
    combine_outcomes,
)
from evident.evidence.verify.text_checks import find_control, judge_text_check, list_awaited_phrases
from evident.sandbox.urls import requested_url

_StateKey = tuple[PageSetup, str, tuple[str, ...]]  # A view, a page, and the controls to open.


class _Reading(NamedTuple):
    state: StepOrReason
    later: Sequence[tuple[int, Step]] = ()


class CheckArguments(Strict, frozen=True):
    """The contents of a checks file. Each check's page is an absolute URL."""

    url: UrlText
    checks: Annotated[tuple[FileCheck, ...], Meta(min_length=1)]
    against: UrlText | None = None
    mobile: bool = False
    viewport: Viewport | None = None
    color_scheme: ColorScheme = "light"
    locale: Locale = DEFAULT_LOCALE
    name: str = ""
    file: str = ""  # The absolute path, which tells apart files of the same name.


class CheckTextArguments(Strict, frozen=True):
    checks: Annotated[str, Meta(min_length=1, max_length=200_000, description="The file's text.")]
    site: Annotated[UrlText | None, Meta(description="In place of the file's site.")] = None


async def check_text(caller: Caller, arguments: CheckTextArguments) -> CheckResult:
    """Runs a checks file that is given as text, in which no folder counts."""
    file = read_checks_file("checks", decode_toml(arguments.checks.encode(errors="replace")))
    if not (site := arguments.site or file.site) or site.startswith((".", "/", "~")):
        raise Unavailable(
            "bad_arguments",
            "Give the address at which the site is served as `site`. Only a typed command reads a "
            "folder.",
        )
    url, notes = requested_url(site), []
    if file.baselines and any(entry.check.gate for entry in file.entries):
        notes.append(
            "The file's `baselines` names a folder, which a tool cannot. The gates used "
            f"{get_baselines_folder(caller)}, which the setting baselines_dir changes."
        )
    as_file = CheckArguments(
        url=url.href,
        checks=move_checks_to_site(file, url),
        mobile=file.mobile,
        viewport=file.viewport,
        color_scheme=file.color_scheme,
        locale=file.locale,
        name="evident_check",
        file=url.origin,
    )
    return await _start_checks(caller, as_file, notes)


async def check(caller: Caller, arguments: CheckArguments) -> CheckResult:
    return await _start_checks(caller, arguments, [])


async def _start_checks(caller: Caller, arguments: CheckArguments, notes: list[str]) -> CheckResult:
    access, checks = access_for(caller, requested_url(arguments.url)), arguments.checks
    base = grant_base(caller, access, arguments.against)
    if base and not any(check.needs_gate for check in checks):
        raise Unavailable(
            "bad_arguments", "A base is compared with by gates and budgets, and the file has none."
        )
    setup = PageSetup.for_visitor(
        mobile=arguments.mobile, color_scheme=arguments.color_scheme, locale=arguments.locale
    )
    spec = ChecksFileSpec(
        setup=replace(setup, viewport=arguments.viewport or setup.viewport),
        label=arguments.name or None,
        checks=checks,
        against=base and (base.grant.folder or base.url.href),
        series=hashlib.sha256((arguments.file or arguments.name).encode()).hexdigest()[:16],
    )
    patterns, most = [c for c in checks if is_pattern(c.page)], caller.settings.max_gate_pages
    limits = AskedLimits(
        required_steps=_count_max_steps(spec.setup, checks)
        + most * _count_max_steps(spec.setup, patterns),
        reads_site=any(check.is_site_wide for check in checks),
        gated_views=most * len(patterns),
    )
    stages = partial(_run_checks, caller, base, notes)
    return expect_kind(CheckResult, await start_run(caller, access, spec, stages, limits))


def _group_by_state(
    setup: PageSetup, checks: Sequence[FileCheck]
) -> dict[_StateKey, list[FileCheck]]:
    """Returns the checks that read each state of a page."""
    groups: dict[_StateKey, list[FileCheck]] = {}
    for each in checks:
        if each.reads_text or each.reads_declarations:
            groups.setdefault((setup.for_check(each), each.page, each.open), []).append(each)
    return groups


def _count_max_steps(setup: PageSetup, checks: Sequence[FileCheck]) -> int:
    return (
        sum(1 + len(labels) for _, _, labels in _group_by_state(setup, checks))
        + sum(MAX_WAITS_PER_PHRASE * len(c.says + c.never_says) for c in checks)
        + sum(MAX_STEPS_PER_PAGE * len(c.links) for c in checks)
        + sum(2 + 2 * len(c.open) for c in checks if c.needs_gate)
    )


async def _run_checks(
    caller: Caller, base: SiteAccess | None, notes: list[str], active_run: ActiveRun
) -> None:
    site_wide = [check for check in active_run.plan.checks if check.is_site_wide]
    decided = dict(zip(site_wide, await run_site_checks(active_run, site_wide), strict=True))
    checks, unmatched = await expand_patterns(active_run)
    decided |= unmatched
    on_pages = [check for check in checks if check not in decided]
    readings = await _read_pages(active_run, on_pages)
    gates = await run_gate_checks(caller, active_run, [c for c in on_pages if c.needs_gate], base)
    site = to_site_evidence(active_run.stored)
    results = await anyio.to_thread.run_sync(
        lambda: tuple(
            decided.get(c) or _judge_check(c, readings.get(c), gates.get(c), site) for c in checks
        )
    )
    outcome = combine_outcomes(result.outcome for result in results)
    expanded = checks if checks != active_run.plan.checks else ()
    await active_run.put(Verification(outcome, results, notes=tuple(notes), expanded=expanded))
    await _save_result(active_run, results)


async def _read_pages(
    active_run: ActiveRun, checks: Sequence[FileCheck]
) -> dict[FileCheck, _Reading]:
    """Leaves out the checks whose pages the run did not reach."""
    groups = _group_by_state(active_run.plan.setup, checks)
    readings: dict[FileCheck, _Reading] = {}
    for setup in dict.fromkeys(setup for setup, _, _ in groups):
        async with use_check_browser(active_run, use=BrowserUse(setup)) as browser:
            for group in (group for key, group in groups.items() if key[0] == setup):
                reading = await _read_page(browser, group)
                readings |= dict.fromkeys(group, reading)
                if not isinstance(reading.state, str):
                    links = [link for each in group for link in each.links]
                    await visit_expected_links(browser, reading.state[1], links)
    return readings


async def _read_page(browser: RunBrowser, checks: Sequence[FileCheck]) -> _Reading:
    texts = [text for c in checks for text in (*c.says, *c.never_says, c.within) if text]
    texts += [label for c in checks for label, _ in c.links]
    controls = [partial(find_control, label) for label in checks[0].open]
    # If a page has moved, finding the expected words shows that it is the same page.
    allow_moved = all(c.says for c in checks)
    state = await open_page_state(browser, checks[0].page, controls, texts, allow_moved=allow_moved)
    if isinstance(state, str):
        return _Reading(state)
    awaited = await anyio.to_thread.run_sync(list_awaited_phrases, checks, state[1])
    return _Reading(state, await await_text(browser, awaited))


async def _save_result(active_run: ActiveRun, results: Sequence[CheckVerdict]) -> None:
    """`evident sites` lists it. A damaged site file does not change the run's own outcome."""
    plan, outcomes = active_run.plan, tuple((each.name, each.outcome) for each in results)
    result = ChecksFileResult(plan.series or "", plan.label or "", plan.run_id, now(), outcomes)
    with suppress(Problem):
        await active_run.actors.store.ask(SaveChecksResult(plan.site_key, result))


def _judge_check(
    check: FileCheck,
    reading: _Reading | None,
    gate_verdict: CheckVerdict | None,
    site: Site,
) -> CheckVerdict:
    """Combines a check's verdicts on text, declarations and the gate into one."""
    if gate_verdict and not (check.reads_text or check.reads_declarations):
        return gate_verdict
    state, later = reading or _Reading(NOT_REACHED)
    results = (
        [judge_text_check(check, state, later)]
        if check.reads_text or isinstance(state, str)
        else []
    )
    if not isinstance(state, str):
        results += judge_declarations(check, state[0], site)
    verdict = combine_verdicts(check.name, results)
    if gate_verdict is None:
        return verdict
    outcome = combine_outcomes([verdict.outcome, gate_verdict.outcome])
    return replace(
        verdict,
        outcome=outcome,
        detail=f"{verdict.detail} {gate_verdict.detail}",
        baseline_state=gate_verdict.baseline_state,
        approve_command=gate_verdict.approve_command,
    )
