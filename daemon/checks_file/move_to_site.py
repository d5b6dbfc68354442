"""Gives a file's checks the addresses of the site that is checked, which may be a preview."""

import msgspec

from evident.daemon.checks_file.document import describe_mistake
from evident.daemon.checks_file.read import ChecksFile, ChecksFileEntry
from evident.evidence.capture.urls import Url, site_of, web_url
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import clip
from evident.evidence.verify.records import FileCheck
from evident.sandbox.urls import requested_url, unwrap_url


def move_checks_to_site(file: ChecksFile, site: Url) -> tuple[FileCheck, ...]:
    return tuple(_move_check(file, entry, site) for entry in file.entries)


def _move_check(file: ChecksFile, entry: ChecksFileEntry, site: Url) -> FileCheck:
    """Returns the check with its page and its links on the site that is being checked."""
    check, sites = entry.check, _list_same_sites(site, file.site)

    def move_link(address: str) -> str:
        url = web_url(address, site.href)
        is_absolute = address.startswith("/") or "://" in address
        return _rebase_path(url, site) if url and is_absolute and site_of(url) in sites else address

    return msgspec.structs.replace(
        check,
        page=_resolve_page(file.name, entry, site, sites),
        links=tuple((label, move_link(address)) for label, address in check.links),
        never_links_to=tuple(map(move_link, check.never_links_to)),
    )


def _list_same_sites(site: Url, file_site: str) -> set[str]:
    """Returns the checked site and the one that the file names. A URL of either is accepted."""
    own = web_url(file_site if "://" in file_site else f"https://{file_site}")
    return {site_of(site), *([site_of(own)] if own else [])}


def _rebase_path(url: Url, site: Url) -> str:
    """Returns the URL's path within the site, which for a preview may be under /repo/."""
    path, root = url.href.removeprefix(url.origin), site.href.removeprefix(site.origin)
    return root + path[1:] if root.endswith("/") and not f"{path}/".startswith(root) else path


def _resolve_page(file: str, entry: ChecksFileEntry, site: Url, sites: set[str]) -> str:
    page = unwrap_url(entry.check.page)
    names_host = page.lower().removeprefix("www.").partition("/")[0] in sites
    url = web_url(f"https://{page}" if names_host else page, site.href)
    if not url or site_of(url) not in sites:
        raise describe_mistake(
            file,
            entry.page_line,
            f"“{clip(page, 80)}” is not a page of the site; write it as /pricing.",
        )
    try:
        return requested_url(site.origin + _rebase_path(url, site)).href
    except Unavailable as error:
        raise describe_mistake(file, entry.page_line, error.detail) from None
