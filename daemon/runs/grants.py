"""Decides what a run may reach and which browser it uses, from the settings and the caller."""

import os
import shlex

from msgspec.structs import replace

from evident.actors.browser.messages import BrowserChoice
from evident.daemon.runs.active_run import SiteAccess
from evident.daemon.runs.caller import Caller
from evident.daemon.settings import chat_folders
from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import EVIDENT, Refusal, Unavailable
from evident.evidence.run_plan import Plan
from evident.sandbox.addresses import is_loopback
from evident.sandbox.find_browser import find_browser
from evident.sandbox.grant import FOLDER_ORIGIN, Grant
from evident.sandbox.urls import toggle_www


def grant_for(
    caller: Caller, url: Url, *, own_public_origin: bool = False, folder: str | None = None
) -> Grant:
    """Returns what a run of `url` may reach, or raises if it may not load that URL.

    A scan passes `own_public_origin`, which grants its URL's origin if that is public. A local
    origin is granted only by the settings or by a typed command.
    """
    settings, is_operator = caller.settings, caller.greeting.operator
    local = is_loopback(url.host)
    origins = set(settings.local_origins if local else settings.authorized_origins)
    if is_operator or (own_public_origin and not local):
        origins |= {url.origin, toggle_www(url) or url.origin}
    is_on_disk = is_operator and url.origin == FOLDER_ORIGIN
    folder = (folder or caller.greeting.folder) if is_on_disk else None
    permitted = caller.greeting.chat_folders
    if folder and permitted is not None and not chat_folders.is_within(folder, permitted):
        raise chat_folders.not_authorized_error("That site's folder")
    if folder and not os.path.isdir(folder):
        raise Unavailable(
            "folder_missing",
            f"The site's folder {folder} no longer exists.",
            f"If it has moved, run `{EVIDENT} relink {shlex.quote(folder)} NEW_FOLDER` in a "
            "terminal.",
        )
    grant = replace(
        grant_for_cited_pages(caller, url),
        origins=frozenset(origins),
        public_frames=frozenset(settings.authorized_origins if local else ()),
        folder=folder,
        # A folder's run starts at its root, so any other path means that the target is a file.
        file_url=url.href if folder and url.path != "/" else None,
        origin_headers=_read_origin_headers(caller, origins),
        read_posts=frozenset(settings.read_posts),
    )
    try:
        grant.permit(url, "page")
    except Refusal as refusal:
        raise Unavailable(refusal.code, refusal.detail) from None
    return grant


def access_for(caller: Caller, url: Url, *, own_public_origin: bool = False) -> SiteAccess:
    """Returns the browser and the grant with which this caller may render `url`."""
    browser = browser_for(caller)
    return SiteAccess(url, grant_for(caller, url, own_public_origin=own_public_origin), browser)


def access_for_stored_run(caller: Caller, plan: Plan, *, renders: bool = True) -> SiteAccess:
    """Returns the access to a stored run's site that this caller would get by naming it now."""
    if plan.folder and not caller.greeting.operator:
        raise Unavailable(
            "origin_not_granted",
            "That run read a folder, which only a typed command grants.",
            f"use `{EVIDENT} verify`.",
        )
    url = parse(plan.url)
    grant = grant_for(caller, url, own_public_origin=plan.kind == "scan", folder=plan.folder)
    return SiteAccess(url, grant, browser_for(caller) if renders else None)


def grant_for_cited_pages(caller: Caller, site: Url) -> Grant:
    """Returns only what the settings grant now, for pages that a finished run's answers cite."""
    settings, local = caller.settings, is_loopback(site.host)
    return Grant(
        local=local,
        origins=frozenset(settings.local_origins if local else ()),
        offline=settings.offline,
        allow_fake_ip_dns=settings.allow_fake_ip_dns,
        follow_query_links=settings.follow_query_links,
        blocked_hosts=caller.greeting.blocked_hosts,
    )


def browser_for(caller: Caller, *, for_own_page: bool = False) -> BrowserChoice:
    """Returns the browser that the settings choose. Evident's own pages need no permission."""
    settings = caller.settings
    if not (settings.browser_enabled or caller.greeting.operator or for_own_page):
        raise Unavailable(
            "browser_disabled",
            "Tools may not render pages until the operator sets browser_enabled.",
            f"run `{EVIDENT} config set browser_enabled true`.",
        )
    if settings.browser_server_url:
        return BrowserChoice("server", settings.browser_server_url)
    if not settings.hosted_browser_url:
        return jailed_browser(caller)
    if not settings.allow_hosted_browser:
        raise Unavailable(
            "hosted_browser_not_allowed",
            "hosted_browser_url is set, and a hosted browser sees every page and may charge; set "
            "allow_hosted_browser to use it, or unset the URL.",
        )
    host = parse(settings.hosted_browser_url).host
    if settings.offline and not is_loopback(host):
        raise Unavailable(
            "offline", f"The hosted browser at {host} is not local and offline is on; unset one."
        )
    return BrowserChoice("hosted", settings.hosted_browser_url)


def jailed_browser(caller: Caller) -> BrowserChoice:
    path = find_browser(caller.settings.browser_path)
    return BrowserChoice("jailed", str(path), caller.settings.network_namespace)


def _read_origin_headers(caller: Caller, in_scope: set[str]) -> dict[str, dict[str, str]]:
    values: dict[str, dict[str, str]] = {}
    for origin, headers in caller.settings.origin_headers.items():
        for header, variable in headers.items():
            value = caller.greeting.variables.get(variable, "").strip()
            if value and value.isprintable():
                values.setdefault(origin, {})[header.lower()] = value
            elif origin in in_scope:
                raise Unavailable(
                    "header_variable_unset",
                    f"origin_headers sends {header} to {origin} from the variable {variable}, "
                    "which is empty or not one line; export it, or remove that entry.",
                )
    return values
