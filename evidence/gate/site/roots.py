"""Converts between a site's addresses and the paths by which two builds of it are matched."""

import re
from typing import NamedTuple

from evident.evidence.capture.urls import Url, is_route, parse, site_of


class SiteRoot(NamedTuple):
    """The folder that a site's pages are under. A preview's may be such as /pr-12/."""

    url: Url

    @classmethod
    def of_entry(cls, typed: Url, landed: Url) -> "SiteRoot":
        """`landed` is where `typed` redirects to, which shows whether it names a folder."""
        is_folder = landed.path.startswith(f"{typed.path}/")
        return cls(parse(f"{typed.path}/" if is_folder else "./", typed.href))

    def to_path(self, url: Url) -> str | None:
        """Returns None for an address that is not under the root."""
        if site_of(url) != site_of(self.url) or not f"{url.path}/".startswith(self.url.path):
            return None
        route = url.fragment if is_route(url.fragment) else ""
        return f"/{url.path[len(self.url.path) :]}{url.without_tracking().query}{route}"

    def to_url(self, path: str) -> Url:
        return parse(self.url.href + path[1:])


def find_matching_roots(head: SiteRoot, base: SiteRoot) -> tuple[SiteRoot, SiteRoot]:
    """Leaves out the folders that both end in: /pr-12/shop/ and /shop/ give /pr-12/ and /."""
    ours, theirs = (root.url.path.split("/")[1:-1] for root in (head, base))
    if ours and ours[-1:] == theirs[-1:]:
        return find_matching_roots(*(SiteRoot(parse("../", r.url.href)) for r in (head, base)))
    return head, base


def is_pattern(page: str) -> bool:
    return "*" in page


def matches_pattern(pattern: Url, url: Url) -> bool:
    """A `*` stands for any characters, including slashes."""
    wanted, path = (each.href.removeprefix(each.origin) for each in (pattern, url))
    first, *middle, last = re.split(r"\*+", wanted)
    for form in (path, path.removesuffix(".html"), path.removesuffix("/")):
        at = len(first) if form.startswith(first) else -1
        for part in middle:
            at = found + len(part) if at >= 0 and (found := form.find(part, at)) >= 0 else -1
        if at >= 0 and form[at:].endswith(last):
            return True
    return False
