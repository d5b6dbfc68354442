"""The operations that monitor one site. The command sends the alerts.

A scan counts as reported once it is entered in the site's register, and the command asks for that
after it has told the news. So if anything stops sooner, the next call compares with the same
earlier scan, and finds the same news.
"""

from contextlib import suppress
from functools import partial
from itertools import takewhile

import anyio
from msgspec import UNSET
from msgspec.structs import replace

from evident.actors.runtime.actor import retry_after_crash
from evident.actors.store.messages import DeleteRun, ListNeededRuns, ListRuns, SiteRecord
from evident.daemon.results.base import fault_fields
from evident.daemon.results.monitor import (
    FailingTest,
    MonitoredFinding,
    MonitorResult,
    ReportedScan,
)
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.site_register import enter_scan, recall_site
from evident.daemon.tools.arguments import RunArguments
from evident.daemon.tools.scan.tool import ScanArguments, start_scan
from evident.daemon.tools.site_history import CRASHES, has_crashed, load_last_review
from evident.daemon.tools.sites.memory import resolve_site_key
from evident.daemon.tools.verify.tool import verify_test
from evident.evidence.capture.actions import DEFAULT_LOCALE, Strict, UrlText
from evident.evidence.capture.urls import site_of
from evident.evidence.compare.outage import explain_outage
from evident.evidence.compare.registration import find_scope, list_entries
from evident.evidence.errors import EVIDENT, Cancelled, Fault, Overdue, Problem
from evident.evidence.history.records import History
from evident.evidence.questions.records import MOST_QUESTIONS
from evident.evidence.register.updates import enter_review
from evident.evidence.run import MONITOR, Run
from evident.evidence.verify.records import TestEntry
from evident.sandbox.urls import requested_url

_KEPT_SCANS = 6
_KEPT_RESULTS = 2  # runs of each saved test
_OWN_FAULTS = (*CRASHES, "internal_error", "browser_failed", "too_slow")


class MonitorArguments(Strict, frozen=True):
    url: UrlText
    objective: str | None = None


async def monitor(caller: Caller, arguments: MonitorArguments) -> MonitorResult:
    site, url = resolve_site_key(caller, arguments.url), requested_url(arguments.url)
    record = await recall_site(caller.actors, site)
    earlier = await load_last_review(caller.actors, record, url, caller.greeting.folder, None)
    record = await _leave_out_unreported_results(caller, record, earlier)
    scanned = await start_scan(caller, _repeat_scan(arguments, earlier, record), series=MONITOR)
    _require_listener(caller)
    run = await caller.daemon.runs.load_and_repair(scanned.run_id)
    fault = run.receipt.fault if run.receipt else None
    if outage := explain_outage(run, earlier):
        # No later scan may compare with it.
        await caller.actors.store.ask(DeleteRun(run.plan.run_id))
        return _report_unread(site, outage, fault)
    if fault and (has_crashed(run) or (earlier and not run.history)):  # It was not fully compared.
        await _delete_older_runs(caller, record, run)
        return MonitorResult(
            **fault_fields(fault),
            site=site,
            run_id=run.plan.run_id,
            report_path=scanned.report_path,
        )
    failing = [test for entry in record.tests if (test := await _run_test(caller, entry))]
    entries = await anyio.to_thread.run_sync(list_entries, run)
    tested = await recall_site(caller.actors, site)
    now = replace(tested, register=enter_review(tested.register, entries, ()))
    await _delete_older_runs(caller, now, run)
    history = run.history or History()
    new, fixed = _list_new(history, now), _list_fixed(record, now)
    has_failed = history.changes or new or any(test.outcome == "failed" for test in failing)
    return MonitorResult(
        **(fault_fields(fault) if fault and not has_failed else {}),
        site=site,
        outcome="failed" if has_failed else UNSET if fault else "passed",
        is_first=earlier is None,
        is_compared=True,
        changes=history.changes,
        new=new,
        fixed=fixed,
        failing_tests=tuple(test for test in failing if test.outcome == "failed"),
        undecided_tests=tuple(test for test in failing if test.outcome != "failed"),
        run_id=run.plan.run_id,
        report_path=scanned.report_path,
    )


async def mark_reported(caller: Caller, arguments: RunArguments) -> ReportedScan:
    """Makes a monitor's scan the one that the next is compared with."""
    run = await caller.daemon.runs.load_and_repair(arguments.run_id)
    await retry_after_crash(partial(enter_scan, caller.actors, run))
    return ReportedScan(run_id=run.plan.run_id)


async def _leave_out_unreported_results(
    caller: Caller, record: SiteRecord, earlier: Run | None
) -> SiteRecord:
    """An interrupted call may have stored its tests' results, and what they show is still news."""
    if not (earlier and record.tests):
        return record
    site, folder = site_of(requested_url(earlier.plan.url)), earlier.plan.folder
    scans = await caller.actors.store.ask(ListRuns(site=site, folder=folder, series=MONITOR))
    since_reported = takewhile(lambda scan: scan.run_id not in record.register.runs, scans)
    if not (starts := [scan.created_at for scan in since_reported]):
        return record
    tests = (
        replace(entry, results=tuple(each for each in entry.results if each.at < min(starts)))
        for entry in record.tests
    )
    return replace(record, tests=tuple(tests))


def _require_listener(caller: Caller) -> None:
    """Cancels the call and its scan if the command has gone, since nobody would hear the news."""
    if caller.cancellation.cancel_called:
        raise Cancelled("cancelled", "The call was cancelled.")
    if caller.waiting.cancel_called:
        caller.cancel()
        raise Overdue(
            "monitor_unfinished",
            "Monitoring took longer than this call could wait, so nothing was compared.",
            f"run `{EVIDENT} monitor` in a terminal or on a schedule.",
        )


def _report_unread(site: str, outage: str, fault: Fault | None) -> MonitorResult:
    """A site is not called down if Evident itself failed, or refused to visit it."""
    if fault and fault.state == "cancelled":
        raise Cancelled(fault.code, "The call was cancelled.")
    if fault and (fault.code in _OWN_FAULTS or fault.state in ("policy_stop", "unavailable")):
        return MonitorResult(**fault_fields(fault), site=site)
    down = Fault("incomplete", "site_down", f"{site} is down. {outage}")
    return MonitorResult(**fault_fields(down), site=site, is_down=True)


def _repeat_scan(
    arguments: MonitorArguments, earlier: Run | None, record: SiteRecord
) -> ScanArguments:
    """Asks the last review's questions again, and those that are still unanswered."""
    if not earlier:
        return ScanArguments(arguments.url, arguments.objective, no_model=True)
    plan, asked = earlier.plan, earlier.search.questions if earlier.search else ()
    standard = {each.question.text for each in asked if each.question.name}
    unanswered = (
        each.finding.question
        for each in record.current_findings
        if each.is_open
        and not each.entry.is_about_goal
        and each.entry.scope == find_scope(plan.url, plan.folder, plan.setup.locale)
    )
    wanted = dict.fromkeys(filter(None, [arguments.objective, *plan.questions, *unanswered]))
    typed = [q for q in wanted if q == arguments.objective or q not in (plan.saved_goal, *standard)]
    return ScanArguments(
        arguments.url,
        buyer_questions=tuple(typed[:MOST_QUESTIONS]),
        general=bool(standard),
        mobile=plan.setup.mobile,
        color_scheme=plan.setup.color_scheme,
        locale=plan.setup.locale or DEFAULT_LOCALE,
        no_model=True,
    )


def _list_new(history: History, now: SiteRecord) -> tuple[MonitoredFinding, ...]:
    """Lists the new findings that are not dismissed, with any title that the operator gave."""
    titles = {each.entry.id: each.finding.title for each in now.current_findings if each.is_open}
    new = (entry.id for entry in history.with_status("new"))
    return tuple(MonitoredFinding(each, titles[each]) for each in new if each in titles)


def _list_fixed(before: SiteRecord, now: SiteRecord) -> tuple[MonitoredFinding, ...]:
    """Lists the findings that became fixed. The register has the tests' results too."""
    was_open = {(c.entry.scope, c.entry.id) for c in before.current_findings if c.is_open}
    return tuple(
        MonitoredFinding(each.entry.id, each.finding.title)
        for each in now.current_findings
        if each.status == "fixed" and (each.entry.scope, each.entry.id) in was_open
    )


async def _run_test(caller: Caller, entry: TestEntry) -> FailingTest | None:
    """Runs a saved test, and returns None if it passes."""
    test, was = entry.test, entry.results[0].outcome if entry.results else None
    try:
        result = await verify_test(
            caller, entry, "It was run by `monitor`.", _name_series(test.test_id)
        )
    except Problem as problem:
        return FailingTest(test.test_id, test.title, "inconclusive", problem.detail, is_new=False)
    if (outcome := result.outcome or "inconclusive") == "passed":
        return None
    detail = next((check.detail for check in result.checks if check.outcome == outcome), "")
    return FailingTest(test.test_id, test.title, outcome, detail, is_new=outcome != was)


async def _delete_older_runs(caller: Caller, record: SiteRecord, run: Run) -> None:
    """Deletes old monitoring runs, unless a saved test or an open finding needs them."""
    store, url = caller.actors.store, requested_url(run.plan.url)
    kept = {MONITOR: _KEPT_SCANS} | {
        _name_series(each.test.test_id): _KEPT_RESULTS for each in record.tests
    }
    sources = {each.entry.source_run for each in record.current_findings if each.is_open}
    for series, most in kept.items():
        listed = await store.ask(ListRuns(site=site_of(url), folder=run.plan.folder, series=series))
        old = tuple(each.run_id for each in listed[most:] if each.run_id not in sources)
        for run_id in set(old) - (await store.ask(ListNeededRuns(old))).keys():
            with suppress(Problem):  # It is in use.
                await caller.daemon.runs.delete(run_id, keeps_result=True)


def _name_series(test_id: str) -> str:
    return f"{MONITOR} {test_id}"
