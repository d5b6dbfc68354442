"""Telling a redirect that ends on the same page from one that ends on another."""

import re
from urllib.parse import unquote

from evidence.pages import Url, is_route, parse, short_name
from evidence.step import Step
from evidence.text import clip

_LOCALE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4}){0,2}")
_EXTENSION = re.compile(r"\.(?:html?|php|aspx?)$")
_STAND_IN = re.compile(
    r"maintenance|coming[-_]?soon|construction|error|unavailable|blocked|denied|suspended|expired"
    r"|unsupported|offline|challenge|captcha|consent|^age(?:[-_]|gate|check|$)|verif|waiting|queue"
)
_PERMANENT = (301, 308)


def is_same_page(asked: str, reached: str) -> bool:
    """Whether two addresses differ only as a server commonly corrects them.

    That is by a slash, `www`, the scheme, case, an extension, a locale or added parameters. A
    page may also lead to one beneath it, or to its own name with more words: `/docs` to
    `/docs/start`, and `/p/7` to `/p/7-kettle`.
    """
    start, end = parse(asked).without_tracking(), parse(reached)
    was, now = _segments(start), _segments(end)
    if was and now and now[-1].startswith(f"{was[-1]}-") and was[-1].isdigit():
        now[-1] = was[-1]
    if any(_STAND_IN.search(segment) for segment in now if segment not in was):
        return False
    keeps_query = set(start.parameters) <= set(end.parameters) or len(now) > len(was)
    return keeps_query and any(
        _without_locale(now, skip)[: len(wanted)] == wanted
        for wanted in {tuple(was), _without_locale(was, len(was) > 1 or start.path.endswith("/"))}
        for skip in (False, True)
    )


def redirected_elsewhere(step: Step, *, allow_moved: bool = False) -> str:
    """Why this is not the page that the step opened, or "" if it is.

    With `allow_moved`, a permanent redirect to a page other than the home page is accepted.
    """
    if is_same_page(step.requested_url, step.url):
        return ""
    is_home = not _without_locale(_segments(parse(step.url)), True)
    hops = [hop for hop in step.redirects if hop.by != "upgrade"]
    has_moved = hops and all(hop.status in _PERMANENT for hop in hops)
    if allow_moved and has_moved and not (is_home or _STAND_IN.search(short_name(step.url))):
        return ""
    asked, reached = (clip(short_name(url), 200) for url in (step.requested_url, step.url))
    return (
        f"{asked} redirects to {'the home page' if is_home else reached}, which is another page; "
        "restore the page, or name its new address."
    )


def page_path(href: str) -> str:
    """An address's path, followed by its `#/` route if it has one."""
    url = parse(href)
    route = url.fragment.lstrip("#!/").partition("?")[0] if is_route(url.fragment) else ""
    return unquote(f"{url.path.rstrip('/')}/{route}" if route else url.path)


def _segments(url: Url) -> list[str]:
    parts = (_EXTENSION.sub("", part) for part in page_path(url.href).lower().split("/"))
    return [part for part in parts if part not in ("", "index")]


def _without_locale(segments: list[str], skip: bool) -> tuple[str, ...]:
    has_locale = skip and segments and _LOCALE.fullmatch(segments[0])
    return tuple(segments[1:] if has_locale else segments)
