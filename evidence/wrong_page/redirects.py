"""Tells a redirect that ends on the same page from one that ends on another."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from evident.evidence.advice import Advice, advise
from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import Url, is_route, parse, short_name
from evident.evidence.text.normalize import clip

_LOCALE = re.compile(r"[a-z]{2}(?:[-_](?:[a-z]{2,4}|\d{3})){0,2}")
_EXTENSION = re.compile(r"(?:\.(?:html?|php|aspx?))?(?:;jsessionid=.*)?$")
_FIRST_PAGE = re.compile(r"home|start|welcome|default|main|overview|intro(?:duction)?|latest")
_SUBSTITUTE_PATH = re.compile(
    r"maintenance|coming[-_]?soon|construction|error|unavailable|blocked|denied|suspended|expired"
    r"|unsupported|offline|challenge|captcha|consent|/age(?:[-_]|gate|check|$)|verif|waiting|queue"
)
_PERMANENT = (301, 308)


def is_same_page(asked: str, reached: str) -> bool:
    """Returns whether two addresses differ only as a server commonly corrects them.

    They may differ by a slash, `www`, the scheme, case, an extension, a locale, added parameters, a
    name after a number (`/p/7-kettle`), or a first page's usual name (`/home`, `/docs/intro`).
    """
    beneath = _added_segments(asked, reached)
    return beneath is not None and all(
        _LOCALE.fullmatch(segment) or _FIRST_PAGE.fullmatch(segment) for segment in beneath
    )


def redirected_elsewhere(step: Step, *, allow_moved: bool = False) -> str:
    """Returns why this is not the page that the step opened, or "" if it is.

    With `allow_moved`, it may have redirected to a page beneath it, or permanently to any page
    but the home page.
    """
    asked, reached = step.requested_url, step.url
    if is_same_page(asked, reached) or find_added_base_path(step):
        return ""
    is_home = is_same_page(parse(reached).origin + "/", reached)
    hops = [hop for hop in step.redirects if hop.by != "upgrade"]
    is_permanent = hops and all(hop.status in _PERMANENT for hop in hops)
    has_moved = _added_segments(asked, reached) or (is_permanent and not is_home)
    if allow_moved and has_moved and not _SUBSTITUTE_PATH.search(page_path(reached).lower()):
        return ""
    target = "the home page" if is_home else clip(short_name(reached), 200)
    cause = f"{clip(short_name(asked), 200)} redirects to {target}, which is another page."
    return advise(cause, Advice.RESTORE_PAGE)


def find_added_base_path(step: Step) -> str:
    """Returns the base path that a folder put before the step's address, or an empty string."""
    if not (step.transfer and step.transfer.peer == "folder" and step.redirects):
        return ""
    hop = step.redirects[0]
    asked, given = parse(hop.url).path, parse(hop.to).path
    is_added = hop.by == "http" and given.endswith(asked) and is_same_page(hop.to, step.url)
    return given.removesuffix(asked) if is_added else ""


def page_path(href: str) -> str:
    """Returns an address's path, followed by its `#/` route if it has one."""
    url = parse(href)
    route = url.fragment.lstrip("#!/").partition("?")[0] if is_route(url.fragment) else ""
    return unquote(f"{url.path.rstrip('/')}/{route}" if route else url.path)


def _added_segments(asked: str, reached: str) -> tuple[str, ...] | None:
    """Returns what the second path adds to the first, ignoring a locale.

    Returns None if the second path does not begin with the first.
    """
    start, end = parse(asked).without_tracking(), parse(reached)
    was, now = _segments(start), _segments(end)
    if was and now and was[-1].isdigit() and now[-1].startswith(f"{was[-1]}-"):
        now[-1] = was[-1]
    if not (set(start.parameters) <= set(end.parameters) or len(now) > len(was)):
        return None
    # A lone `/qa` may be a page, and only `/qa/` is taken for a locale.
    may_have_locale = len(was) > 1 or start.path.endswith("/")
    for wanted in (tuple(was), _without_locale(was) if may_have_locale else tuple(was)):
        for path in (_without_locale(_without_locale(now)), _without_locale(now), tuple(now)):
            if path[: len(wanted)] == wanted:
                return path[len(wanted) :]
    return None


def _segments(url: Url) -> list[str]:
    parts = (_EXTENSION.sub("", part) for part in page_path(url.href).lower().split("/"))
    return [part for part in parts if part not in ("", "index")]


def _without_locale(segments: Sequence[str]) -> tuple[str, ...]:
    return tuple(segments[1:] if segments and _LOCALE.fullmatch(segments[0]) else segments)
