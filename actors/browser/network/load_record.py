"""Records what one document asked for and did not get."""

import re
from collections.abc import Collection, Sequence

from evident.actors.browser import probe
from evident.actors.browser.network.error_log import ErrorLog
from evident.actors.browser.network.weight import WeightMeter
from evident.evidence.capture.gaps import MISSING_FROM_FOLDER, Gap, GapKind, build_gap
from evident.evidence.capture.page_errors import PageError
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Exhausted, Problem, Refusal
from evident.evidence.gate.records import NewlyLoaded
from evident.evidence.text.normalize import clip, tidy
from evident.evidence.text.secrets import redacted
from evident.evidence.wrong_page.records import LoadFailures
from evident.sandbox.page_policy import DATA_KINDS, DISPLAY_KINDS, PageRequest
from evident.sandbox.same_site import is_same_site
from evident.sandbox.urls import without_secrets

_MOST_NOTED = 5  # For each kind of failure.
_MOST_GAPS = 100
_LONGEST_ERROR = 200
_GIVEN_UP = ("never_finished", "site_too_slow")  # A long poll ends in these too.
_ASSET_KINDS: dict[str, GapKind] = {"script": "script", "stylesheet": "stylesheet"}
# A page asks here whether the visitor is signed in, and an error status is the usual answer.
_SESSION_CHECK = re.compile(r"/(?:session|me|whoami|current[-_]?user)/?$")


class LoadRecord:
    def __init__(self, page: Url | None, command: str) -> None:
        self.unloaded: set[str] = set()  # The images, fonts and styles that it did not get.
        self.refusals: list[Gap] = []  # Those that Evident refused since this was last cleared.
        self.is_unfinished = False  # It was still loading when it was read.
        self.has_refused_tag = False  # A script for analytics or tests was refused.
        self.has_stale_script = False  # A dev server is rebuilding a script that it asked for.
        # What it got that Evident 0.1.0 did not load.
        self.newly_loaded: set[NewlyLoaded] = set()
        self.errors = ErrorLog(page)
        self.weight = WeightMeter(page)
        self.scripts = {page.document} if page else set()  # The document has scripts in it too.
        self._page = page
        self._command = command
        self._gaps: dict[Gap, bool] = {}  # Each is True if Evident refused the request.
        self._posts: dict[Gap, str] = {}  # The URL of each refused request that was not a GET.
        self._failures = LoadFailures()
        self._own_failures: set[str] = set()

    @property
    def gaps(self) -> list[Gap]:
        return list(self._gaps)

    @property
    def has_refused_posts(self) -> bool:
        return bool(self._posts)

    @property
    def failures(self) -> LoadFailures:
        refused = (gap for gap, is_refused in self._gaps.items() if is_refused)
        return self._failures._replace(refused_data=any(gap.kind == "data" for gap in refused))

    def list_errors(self, shown: probe.ShownErrors) -> tuple[PageError, ...]:
        refused = (gap.kind for gap, is_refused in self._gaps.items() if is_refused)
        lacks_content = any(kind in ("data", "script", "socket") for kind in refused)
        return self.errors.list_errors(shown, lacks_content=lacks_content)

    def list_own_failures(self) -> tuple[str, ...]:
        """Returns the entries of `Step.degraded` that the site's own failed requests explain."""
        missing = [gap for gap in self._gaps if gap.code == MISSING_FROM_FOLDER]
        outside = {gap.summary for gap in missing if gap.url in self.errors.refused}
        return tuple(sorted(self._own_failures | {gap.summary for gap in missing} - outside))

    def note_problem(self, request: PageRequest, problem: Problem) -> None:
        is_ours = isinstance(problem, Refusal | Exhausted)
        if is_ours or problem.code in _GIVEN_UP:
            self.errors.note_refusal(request)
        else:
            self.errors.note_failure(request, f"failed ({problem.code})")
        if request.invisible_kind:
            self.has_refused_tag |= request.kind == "script"
            return
        if is_ours and request.kind == "script":
            self.suspect_refused_scripts()
        if request.may_hold_content or isinstance(problem, Exhausted):
            gap = self.note_gap(
                name_gap_kind(request), request.url, problem.code, is_refused=is_ours
            )
            if request.method != "GET":
                self._posts[gap] = request.url.document
            if not is_ours:
                self._note_failure(request, f"failed ({problem.code})", is_server_error=False)
        elif request.kind in DISPLAY_KINDS:
            self.unloaded.add(f"{request.kind} from {request.url.host}")

    def note_gap(self, kind: GapKind, url: Url, code: str, *, is_refused: bool = True) -> Gap:
        is_own = self._page is None or is_same_site(url, self._page)
        gap = build_gap(kind, without_secrets(url.document), code, self._command, is_own=is_own)
        if len(self._gaps) < _MOST_GAPS:
            self._gaps[gap] = is_refused
        if is_refused and len(self.refusals) < _MOST_GAPS:
            self.refusals.append(gap)
        return gap

    def suspect_refused_scripts(self) -> None:
        """Notes that a page which shows nothing may do so because of a script that we refused."""
        self._failures = self._failures._replace(refused_scripts=True)

    def forget_posts(self, urls: Collection[str]) -> None:
        """Forgets the refusal of these requests, because the page never looked at their replies."""
        for gap in [gap for gap, url in self._posts.items() if url in urls]:
            del self._posts[gap]
            self._gaps.pop(gap, None)
            self.refusals = [other for other in self.refusals if other != gap]

    def note_error_status(self, request: PageRequest, status: int, *, is_content: bool) -> None:
        if status in (401, 403, 404) and _SESSION_CHECK.search(request.url.path):
            return
        # An anonymous visitor may be refused data, and a rate limit is the result of our own visit.
        if status == 429 or (status in (401, 403) and request.kind in DATA_KINDS):
            self.errors.note_refusal(request)
        elif request.url.document not in self.errors.refused:
            self.errors.note_failure(request, f"answered HTTP {status}")
        if is_content:
            is_servers = status >= 500 or status == 429
            self._note_failure(request, f"answered HTTP {status}", is_server_error=is_servers)

    def _note_failure(self, request: PageRequest, outcome: str, *, is_server_error: bool) -> None:
        known, address = self._failures, clip(request.url.path, 120)
        if request.kind == "script":
            failed = _add(known.failed_scripts, f"request for the script {address} {outcome}")
            self._failures = known._replace(failed_scripts=failed)
        else:
            failure = f"data request for {address} {outcome}"
            if self.errors.has_failed(request):
                self._own_failures.add(failure)
            self._failures = known._replace(
                failed_data=_add(known.failed_data, failure),
                has_server_error=known.has_server_error or is_server_error,
            )

    def note_script_error(self, message: str, place: str) -> None:
        said = tidy(redacted(message), _LONGEST_ERROR)
        self.errors.note_exception(said, place)
        errors = _add(self._failures.script_errors, said)
        self._failures = self._failures._replace(script_errors=errors)


def name_gap_kind(request: PageRequest) -> GapKind:
    return "data" if request.kind in DATA_KINDS else _ASSET_KINDS.get(request.kind, "file")


def _add(noted: Sequence[str], another: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*noted, another]))[:_MOST_NOTED]
