"""The build under test and its base, and how an address of one corresponds to one of the other."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from evident.daemon.runs.active_run import ActiveRun, SiteAccess
from evident.daemon.runs.caller import Caller
from evident.daemon.runs.grants import grant_for
from evident.daemon.tools.gate.site_addresses import SiteAddresses, open_site_addresses
from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import Fault, SiteFault, Unavailable
from evident.evidence.gate.site.records import ProbedAddress
from evident.evidence.gate.site.roots import SiteRoot, find_matching_roots
from evident.sandbox.urls import requested_url


class Build(NamedTuple):
    addresses: SiteAddresses
    entry: Url
    root: SiteRoot


class Builds(NamedTuple):
    head: Build
    base: Build | None

    @property
    def roots(self) -> tuple[str, ...]:
        """The addresses that are written as paths when links and errors are compared."""
        origin = f"{self.head.entry.origin}/"
        if not self.base:
            return (origin,)
        head, base = find_matching_roots(self.head.root, self.base.root)
        return origin, f"{self.base.entry.origin}/", head.url.href, base.url.href

    def find_in_base(self, url: Url) -> Url:
        assert self.base
        if url == self.head.entry:
            return self.base.entry
        head, base = find_matching_roots(self.head.root, self.base.root)
        path = head.to_path(url)
        return base.to_url(path) if path else parse(url.path + url.query, self.base.entry.href)


def grant_base(caller: Caller, head: SiteAccess, typed: str | None) -> SiteAccess | None:
    """The base is granted as the site itself is."""
    if typed is None:
        return None
    url = requested_url(typed)
    grant = grant_for(caller, url, folder=caller.greeting.base_folder)
    if (url, grant.folder) == (head.url, head.grant.folder):
        raise Unavailable("bad_arguments", "The base is the site itself; name another build of it.")
    return SiteAccess(url, grant, head.browser)


@asynccontextmanager
async def open_builds(
    active_run: ActiveRun, base: SiteAccess | None, *, crawls: bool
) -> AsyncIterator[Builds]:
    async def open_addresses(access: SiteAccess) -> SiteAddresses:
        return await stack.enter_async_context(open_site_addresses(active_run, access))

    async with AsyncExitStack() as stack:
        addresses, url = await open_addresses(active_run.access), active_run.access.url
        if not (base or crawls):
            yield Builds(Build(addresses, url, SiteRoot(parse("/", url.href))), None)
            return
        head = await _locate(addresses, url)
        yield Builds(head, base and await _locate_base(await open_addresses(base), head))


async def _locate(addresses: SiteAddresses, entry: Url) -> Build:
    answer = await addresses.probe(entry)
    landed = parse(answer.url) if isinstance(answer, ProbedAddress) else entry
    # A folder is served under the path for which it was built.
    is_whole_folder = addresses.access.grant.folder and entry.path == "/"
    typed = parse("./", landed.href) if is_whole_folder else entry
    return Build(addresses, entry, SiteRoot.of_entry(typed, landed))


async def _locate_base(addresses: SiteAddresses, head: Build) -> Build:
    """Finds the base's entry and root. If its URL names no page, the head's page is used."""
    entry = addresses.access.url
    answer = await addresses.probe(entry)
    if isinstance(answer, Fault) and answer.state in ("error", "timeout"):
        raise SiteFault(answer.code, f"The base could not be read. {answer.detail}")
    base = await _locate(addresses, entry)
    if entry.path != "/" or head.entry.path == "/":
        return base
    page = head.entry.href.removeprefix(head.entry.origin)
    is_folder = head.root.url.path.rstrip("/") == head.entry.path.rstrip("/")
    # A preview has the page under folders of its own, as /pr-12/pricing/ has /pricing/.
    folders = head.root.url.path.split("/")[1:-1]
    for dropped in range(len(folders) + (not is_folder)):
        start = sum(len(folder) + 1 for folder in folders[:dropped])
        answer = await addresses.probe(same_page := base.root.to_url(page[start:]))
        if isinstance(answer, ProbedAddress) and answer.outline:
            root = SiteRoot(base.root.to_url(head.root.url.path[start:]))
            return Build(addresses, same_page, root)
    if is_folder:
        return base
    return Build(addresses, base.root.to_url(page), SiteRoot(base.root.to_url(head.root.url.path)))
