"""Exports a site's saved tests as the checks of a checks file."""

from msgspec.structs import replace

from evident.actors.store.messages import Recall
from evident.daemon.results.saved_tests import ExportedChecks
from evident.daemon.runs.caller import Caller
from evident.daemon.tools.sites.memory import resolve_site_key
from evident.evidence.capture.actions import Strict, UrlText
from evident.evidence.errors import EVIDENT, Unavailable
from evident.evidence.history.site_memory import build_memory
from evident.sandbox.folder.file_target import are_different_files
from evident.sandbox.urls import requested_url


class ExportChecksArguments(Strict, frozen=True):
    url: UrlText


async def export_checks(caller: Caller, arguments: ExportChecksArguments) -> ExportedChecks:
    known = await caller.actors.store.ask(Recall(resolve_site_key(caller, arguments.url)))
    tests, premises = [entry.test for entry in known.tests], build_memory(known.items).premises
    if caller.greeting.folder:  # A file target cannot read the other files beside it.
        tests = [test for test in tests if not are_different_files(arguments.url, test.url)]
    if not tests:
        subject = "That file" if known.tests else known.site
        raise Unavailable(
            "no_tests", f"{subject} has no saved tests.", f"save one with `{EVIDENT} save-test`."
        )
    # A checks file has only one screen size and one locale.
    mobile, locale = all(test.mobile for test in tests), tests[-1].locale
    left_out = {}
    for test in tests:
        reasons = {
            "it must be confirmed again.": test.premises != premises,
            "it uses a phone's screen.": test.mobile != mobile,
            f"it uses the locale {test.locale}.": test.locale != locale,
        }
        if reason := next((reason for reason, holds in reasons.items() if holds), ""):
            left_out[test.test_id] = f"“{test.title}” is left out: {reason}"
    checks = (
        replace(check, name=f"{check.name} ({number})" if len(test.checks) > 1 else check.name)
        for test in tests
        if test.test_id not in left_out
        for number, check in enumerate(test.checks, start=1)
    )
    site = caller.greeting.folder or requested_url(tests[-1].url).origin
    return ExportedChecks(
        site=site,
        mobile=mobile,
        locale=locale,
        checks=tuple(checks),
        left_out=tuple(left_out.values()),
    )
