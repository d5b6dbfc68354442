"""Deciding whether what was captured is the page that was asked for.

Every tool gets its answer here. A status, or the words on a page, can show that another page was
served in its place. A rendered page can also be blank, covered, still loading or cut short.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from evidence import wrong_page_phrases as phrases
from evidence.problem import Blocked, Fault, SiteFault
from evidence.redirects import is_same_page, page_path
from evidence.step import Element
from evidence.survey import Source
from evidence.text import clip, fold, words

NOT_FOUND = "soft_404"
BLANK = "blank_page"
ERROR_PAGE = "error_page"
STILL_LOADING = "still_loading"
# A page in one of these states may come right if it is given more time.
UNREADY = (BLANK, STILL_LOADING, "page_covered")

_TURNED_AWAY = (401, 403, 407, 429, 451)
# An article about errors or bot challenges uses the same words, but at length.
_SHORT_TEXT = 600
_SHORT_UNDER_A_HEADING = 1500
_LITTLE_TEXT = 250
_LONGEST_NOTICE = 120
_MOST_WORDS_IN_A_MASTHEAD = 6
_TITLE_PARTS = re.compile(r" [-|·:•] ")


class Signs(Struct, frozen=True):
    """What a rendered page shows beside its text."""

    password_field: bool = False
    other_fields: int = 0
    captcha: bool = False
    spinner: bool = False
    graphics: bool = False  # a picture, canvas, frame or control in its main part
    main_region: bool = False  # its markup has a `main` element, or an app's outlet


class Overlay(Struct, frozen=True):
    """A layer that floats over the page: a dialog, its backdrop, a banner or a loading screen."""

    lines: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()  # by their labels; an icon has an empty one
    fills: bool = False  # the screen, or it is a modal dialog
    conceals: bool = False  # what lies under it cannot be read
    is_consent: bool = False
    is_loader: bool = False
    signs: Signs = Signs()


class Load(NamedTuple):
    """How the loading of a page went. Each entry is a phrase that names a request or an error."""

    script_errors: Sequence[str] = ()
    failed_data: Sequence[str] = ()
    failed_scripts: Sequence[str] = ()
    has_server_error: bool = False  # among `failed_data`
    refused_data: bool = False
    refused_scripts: bool = False
    is_cut_short: bool = False

    @property
    def has_failed(self) -> bool:
        return bool(self.script_errors or self.failed_data or self.failed_scripts)

    @property
    def may_be_our_fault(self) -> bool:
        return self.refused_scripts or (self.refused_data and not self.failed_data)


class RenderedPage(NamedTuple):
    requested_url: str
    url: str
    status: int
    title: str
    elements: Sequence[Element]
    signs: Signs


class PageText(NamedTuple):
    requested_url: str
    url: str
    status: int
    title: str
    headings: Sequence[str]  # the most prominent first
    lines: Sequence[str]  # of its own content, where that is known, and without bare links


class PageVerdict(NamedTuple):
    fault: Fault | None = None  # it is not the page
    doubt: str = ""  # it may be, and its text can be read, but no check may pass on it
    gaps: tuple[str, ...] = ()  # reasons why content may be missing from it


def source_fault(source: Source) -> Fault | None:
    """What can be told without a browser. An app's source is empty, and that is no fault."""
    linked = {link.text for link in source.links}
    lines = [line for line in source.blocks or source.text.splitlines() if line not in linked]
    headings = [source.blocks[at] for at in source.headings[:1] if at < len(source.blocks)]
    page = PageText(source.requested_url, source.url, source.status, source.title, headings, lines)
    return _substitute(page, Signs())


def judge_page(rendered: RenderedPage, load: Load, blocker: Fault | None = None) -> PageVerdict:
    """`blocker` is what `blocking_overlay` found."""
    page, signs = _own_text(rendered), rendered.signs
    fault = _substitute(page, signs)
    if fault and fault.code != ERROR_PAGE:
        return PageVerdict(_with_errors(fault, load) if fault.state == "error" else fault)
    is_waiting = signs.spinner or any(phrases.LOADING.search(fold(line)) for line in page.lines)
    is_thin = _is_short(page.lines, _LITTLE_TEXT)
    fault = blocker or fault
    is_misleading = fault is not None  # the text that was read is not what a visitor gets
    if not fault and is_waiting and is_thin and _is_stuck(page, load):
        fault = _site_fault(STILL_LOADING, f"{page.url} never finishes loading.")
    if not fault and _is_blank(rendered, page, load):
        fault = _site_fault(BLANK, f"{page.url} is blank: it shows no content of its own.")
    if fault and not load.may_be_our_fault:
        return PageVerdict(_with_errors(fault, load))
    if fault:
        cause = _with_errors(fault, load).detail
        doubt = f"{cause} This may be because Evident did not load all that the page asked for."
        return PageVerdict(None, doubt if is_misleading else "", (cause.removesuffix("."),))
    if load.is_cut_short:
        return PageVerdict(None, cut_short_doubt(page.url), ("its source breaks off",))
    # A page that asks who is signed in expects an error status, and carries on.
    has_stalled = is_waiting or bool(load.script_errors)
    gaps = load.failed_data if load.has_server_error or has_stalled or is_thin else ()
    if is_waiting and load.script_errors:
        gaps = (f"it is still loading after the script error “{load.script_errors[0]}”", *gaps)
    return PageVerdict(gaps=tuple(gaps))


def cut_short_doubt(url: str) -> str:
    return f"The source of {url} breaks off before its end; check the server and the build."


def blocking_overlay(url: str, overlays: Sequence[Overlay]) -> Fault | None:
    """The fault of a page whose overlays a visitor cannot simply close to read on."""
    others = [overlay for overlay in overlays if not overlay.is_consent]
    if not any(overlay.fills for overlay in others):
        return None
    lines = [line for overlay in others for line in overlay.lines]
    if error := next(filter(None, map(error_in, others)), ""):
        return _site_fault(ERROR_PAGE, f"{url} is covered by an error: “{clip(error, 120)}”.")
    for overlay in (overlay for overlay in others if overlay.fills and not overlay.controls):
        says_so = any(phrases.LOADING.search(fold(line)) for line in overlay.lines)
        if says_so or overlay.signs.spinner or (overlay.is_loader and overlay.conceals):
            return _site_fault(STILL_LOADING, f"{url} never gets past its loading screen.")
    if _is_challenge("", lines, Signs()):
        return _challenge(url, "a bot challenge")
    labels = (fold(label) for overlay in overlays for label in overlay.controls)
    if any(not phrases.LEADS_AWAY.search(label) for label in labels):
        return None
    if any(overlay.signs.password_field for overlay in others):
        return _sign_in(f"{url} is covered by a sign-in form")
    if any(overlay.conceals for overlay in others):
        says = f", which says “{clip(lines[0], 120)}”" if lines else ""
        detail = f"{url} is covered by a layer that a visitor cannot close{says}."
        return _site_fault("page_covered", detail)
    return None


def error_in(overlay: Overlay) -> str:
    """The line with which an overlay reports an error, if it does."""
    lines = () if overlay.is_consent else overlay.lines[:3]
    return next((line for line in lines if phrases.ERROR.search(fold(line)[:200])), "")


def _own_text(page: RenderedPage) -> PageText:
    own = [e for e in page.elements if e.is_own and e.role != "link"]
    headings = sorted((e for e in own if e.level), key=lambda e: (e.landmark != "main", e.level))
    return PageText(*page[:4], [e.text for e in headings], [e.text for e in own])


def _substitute(page: PageText, signs: Signs) -> Fault | None:
    """The fault of a page that the server, or an app's router, shows in place of another."""
    if _is_challenge(page.title, page.lines, signs):
        return _challenge(page.url, "a bot challenge")
    if page.status in _TURNED_AWAY:
        return _challenge(page.url, f"HTTP {page.status}")
    if page.status >= 400:
        detail = f"{page.url} answered HTTP {page.status}; check the address and the server."
        return _site_fault("http_error", detail)
    asked, reached = (fold(page_path(url)) for url in (page.requested_url, page.url))
    arrival = f"{page.requested_url} {'shows' if page.url == page.requested_url else 'leads to'}"
    if _is_sign_in(page, signs, asked, reached):
        where = "" if page.url == page.requested_url else f" at {clip(page.url, 200)}"
        return _sign_in(f"{arrival} a sign-in or password page{where}")
    if not phrases.NOT_FOUND_ADDRESS.search(asked):
        notice = _notice(phrases.NOT_FOUND, page)
        if notice or (phrases.NOT_FOUND_ADDRESS.search(reached) and _is_short(page.lines)):
            return _site_fault(
                NOT_FOUND,
                f"{arrival} a “not found” page with HTTP {page.status}"
                f"{f' (“{notice}”)' if notice else ''}; check the address and the site's routes.",
            )
    if not phrases.ERROR_ADDRESS.search(asked) and (notice := _notice(phrases.ERROR, page)):
        detail = f"{arrival} an error page with HTTP {page.status}: “{notice}”."
        return _site_fault(ERROR_PAGE, detail)
    return None


def _is_challenge(title: str, lines: Sequence[str], signs: Signs) -> bool:
    if not _is_short(lines):
        return False
    if signs.captcha and not (signs.other_fields or signs.password_field):
        return sum(map(len, lines)) <= _LITTLE_TEXT
    folded = [fold(line) for line in (title, *lines)]
    return bool(
        phrases.CHALLENGE.search("\n".join(folded))
        or phrases.OPENING_CHALLENGE.search("\n".join(folded[:3]))
    )


def _is_sign_in(page: PageText, signs: Signs, asked: str, reached: str) -> bool:
    if phrases.SIGN_IN_PAGE.search(asked) or not _is_short(page.lines, _SHORT_UNDER_A_HEADING):
        return False
    is_elsewhere = not is_same_page(page.requested_url, page.url)
    is_new_address = is_elsewhere or not phrases.SIGN_IN_ADDRESS.search(asked)
    if is_new_address and phrases.SIGN_IN_ADDRESS.search(reached):
        return True
    heading = fold(next(iter(page.headings or page.lines), page.title))
    if signs.password_field:
        said = "\n".join(map(fold, (page.title, *page.lines)))
        if phrases.PASSWORD_WALL.search(said) or (is_elsewhere and signs.other_fields <= 2):
            return True
    # The form is the page's own if its address says so. An app's root may have one too.
    is_named = phrases.ACCOUNT_ADDRESS.search(asked) or _is_named_in(heading, asked)
    if not is_elsewhere and (is_named or (reached == "/" and signs.other_fields)):
        return False
    is_bare = _is_short(page.lines, _LITTLE_TEXT)
    if signs.password_field:
        return (is_bare and not signs.other_fields) or bool(phrases.SIGN_IN.search(heading))
    return is_bare and bool(phrases.SIGN_IN_DEMAND.search(heading))


def _notice(pattern: re.Pattern[str], page: PageText) -> str:
    """The title, heading or opening line that `pattern` matches, on a page with little else."""
    if not _is_short(page.lines, _SHORT_UNDER_A_HEADING):
        return ""
    candidates = [*page.headings[:1], *_TITLE_PARTS.split(page.title.replace("–", "-"))]
    # Under a heading that its address names, a failure is only part of the page.
    is_named = _is_named_in(" ".join(page.headings[:1]), page_path(page.url))
    if _is_short(page.lines, _LITTLE_TEXT) and not is_named:
        candidates += page.lines[:3]
    found = (
        text
        for text in candidates
        if len(text) <= 2 * _LONGEST_NOTICE and not text.endswith("?")
        if pattern.search(fold(text))
    )
    return clip(next(found, ""), _LONGEST_NOTICE)


def _is_stuck(page: PageText, load: Load) -> bool:
    """Whether a page that says it is loading has nothing else to show, or never will have."""
    rest = (line for line in page.lines if line not in page.headings)
    said = " ".join(line for line in rest if not phrases.LOADING.search(fold(line)))
    return load.has_failed or len(words(said)) < 3


def _is_blank(rendered: RenderedPage, page: PageText, load: Load) -> bool:
    landmarks = {element.landmark for element in rendered.elements} - {"overlay"}
    if rendered.signs.graphics or landmarks & {"main", "aside"}:
        return False
    if len(words(" ".join(page.lines))) > _MOST_WORDS_IN_A_MASTHEAD:
        return False
    # A page may be nothing but a menu. An app's menu stands beside a place for its content.
    is_a_shell = rendered.signs.main_region or "footer" in landmarks or load.has_failed
    return is_a_shell or not landmarks


def _with_errors(fault: Fault, load: Load) -> Fault:
    causes = [f"It has an uncaught script error: “{error}”." for error in load.script_errors[:1]]
    causes += [f"Its {failed}." for failed in [*load.failed_data, *load.failed_scripts][:2]]
    return Fault(fault.state, fault.code, " ".join([fault.detail, *causes]))


def _is_named_in(heading: str, path: str) -> bool:
    return any(len(word) > 3 and word in words(path) for word in words(heading))


def _is_short(lines: Sequence[str], most: int = _SHORT_TEXT) -> bool:
    return sum(map(len, lines)) <= most


def _site_fault(code: str, detail: str) -> Fault:
    return SiteFault(code, detail).fault


def _challenge(url: str, answer: str) -> Fault:
    return Blocked(
        "bot_wall",
        f"{url} turned Evident away with {answer}; if the site is yours, allow user agents that "
        "contain “Evident/” in its firewall, or set origin_headers for a protected preview.",
    ).fault


def _sign_in(what_happened: str) -> Fault:
    return Blocked(
        "sign_in_required",
        f"{what_happened}, and Evident never signs in; make the page public, or set "
        "origin_headers for a protected preview.",
    ).fault
