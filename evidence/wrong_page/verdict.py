"""Judges whether a rendered page is a substitute, covered, still loading, blank or cut short."""

from collections.abc import Sequence

from evident.evidence.advice import Advice, advise
from evident.evidence.errors import Fault, SiteFault
from evident.evidence.text.normalize import fold, split_words
from evident.evidence.wrong_page import phrases
from evident.evidence.wrong_page.records import (
    BLANK,
    ERROR_PAGE,
    STUCK_LOADING,
    UNREADY,
    LoadFailures,
    PageVerdict,
    RenderedPage,
)
from evident.evidence.wrong_page.substitute_pages import (
    LITTLE_TEXT,
    PageText,
    find_substitute_fault,
    is_short,
)

_MOST_WORDS_IN_A_MASTHEAD = 6
_MOST_WORDS_IN_A_SIDEBAR = 30


def judge_page(
    rendered: RenderedPage, load: LoadFailures, blocker: Fault | None = None
) -> PageVerdict:
    """Returns the page's fault, doubt and gaps. `blocker` is what `find_blocking_overlay` found."""
    page, signs = _own_text(rendered), rendered.signs
    fault = find_substitute_fault(page, signs)
    if fault and fault.code != ERROR_PAGE:
        return PageVerdict(_with_errors(fault, load) if fault.state == "error" else fault)
    is_waiting = signs.spinner or any(phrases.LOADING.search(fold(line)) for line in page.lines)
    # A template's blanks stay unfilled when the script that fills them has crashed.
    is_waiting |= load.has_failed and any(phrases.UNFILLED.search(line) for line in page.lines)
    is_thin = is_short(page.lines, LITTLE_TEXT)
    fault = blocker or fault
    is_misleading = fault is not None  # The text that was read is not what a visitor gets.
    if not fault and is_waiting and is_thin and _is_stuck(page, load):
        fault = SiteFault(STUCK_LOADING, f"{page.url} never finishes loading.").fault
    if not fault and _is_blank(rendered, page, load):
        fault = SiteFault(BLANK, f"{page.url} is blank: it shows no content of its own.").fault
    is_unready = fault is not None and fault.code in UNREADY
    if fault and not load.may_be_our_fault:
        return PageVerdict(_with_errors(fault, load), is_unready=is_unready)
    if fault:
        cause = _with_errors(fault, load).cause
        doubt = f"{cause} This may be because Evident did not load all that the page asked for."
        # An overlay that we may have caused has been hidden, so waiting would not tell us more.
        gap = cause.removesuffix(".")
        return PageVerdict(None, doubt if is_misleading else "", (gap,), is_unready and not blocker)
    if load.is_cut_short:
        return PageVerdict(None, describe_cut_short(page.url), ("its source breaks off",))
    # A page's check for a session normally gets an error status, which is no failure.
    has_stalled = is_waiting or bool(load.script_errors)
    gaps = load.failed_data if load.has_server_error or has_stalled or is_thin else ()
    if is_waiting and load.script_errors:
        gaps = (f"it is still loading after the script error “{load.script_errors[0]}”", *gaps)
    if load.is_concealed and load.may_be_our_fault:
        gaps = ("most of its text stays invisible", *gaps)
    return PageVerdict(gaps=tuple(gaps))


def shows_content(new_texts: Sequence[str]) -> bool:
    """Tells whether what a control brought into view is content, and no error or “Loading…”."""
    notices = (phrases.ERROR, phrases.LOADING, phrases.APOLOGY, phrases.FAILED_REQUEST)
    is_notice = any(notice.search(fold(text)) for text in new_texts for notice in notices)
    return bool(new_texts) and not is_notice


def describe_cut_short(url: str) -> str:
    return advise(f"The source of {url} breaks off before its end.", Advice.CHECK_SERVER_AND_BUILD)


def _own_text(page: RenderedPage) -> PageText:
    own = [e for e in page.elements if e.is_own and e.role != "link"]
    headings = sorted((e for e in own if e.level), key=lambda e: (e.landmark != "main", e.level))
    return PageText(*page[:4], [e.text for e in headings], [e.text for e in own])


def _is_stuck(page: PageText, load: LoadFailures) -> bool:
    """Returns whether a page that says it is loading has nothing else to show, or never will."""
    rest = (line for line in page.lines if line not in page.headings)
    said = " ".join(line for line in rest if not phrases.LOADING.search(fold(line)))
    return load.has_failed or len(split_words(said)) < 3


def _is_blank(rendered: RenderedPage, page: PageText, load: LoadFailures) -> bool:
    landmarks = {element.landmark for element in rendered.elements} - {"overlay"}
    if rendered.signs.graphics or "main" in landmarks:
        return False
    aside = (e.text for e in rendered.elements if e.landmark == "aside" and e.role != "link")
    if len(split_words(" ".join(aside))) > _MOST_WORDS_IN_A_SIDEBAR:
        return False  # The content is marked up as a sidebar.
    if len(split_words(" ".join(page.lines))) > _MOST_WORDS_IN_A_MASTHEAD:
        return False
    # A page may be nothing but a menu. An app's shell also has a region for its content.
    is_a_shell = rendered.signs.main_region or landmarks & {"aside", "footer"} or load.has_failed
    return bool(is_a_shell) or not landmarks


def _with_errors(fault: Fault, load: LoadFailures) -> Fault:
    errors = [f"It has an uncaught script error: “{error}”." for error in load.script_errors[:1]]
    errors += [f"Its {failed}." for failed in [*load.failed_data, *load.failed_scripts][:2]]
    detail, cause = (" ".join([text, *errors]) for text in (fault.detail, fault.cause))
    return Fault(fault.state, fault.code, detail, cause)
