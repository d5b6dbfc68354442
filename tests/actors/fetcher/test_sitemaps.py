"""Sitemaps that name one another in any way are each read once, and give only the site's pages."""

from types import SimpleNamespace

import anyio
from hypothesis import given, settings
from hypothesis import strategies as st

from evident.actors.fetcher.sitemaps import MOST_SITEMAPS, list_sitemap_pages
from evident.evidence.capture.urls import parse
from evident.evidence.errors import SiteFault
from evident.sandbox.grant import Grant

SITE, OTHER_SITE = "https://a.example", "https://b.example"
NUMBERS = st.lists(st.integers(0, 6), max_size=4)
# A file's number is its place in the list. Those past the end are missing.
FILES = st.lists(st.tuples(st.sampled_from(["index", "pages", "failing"]), NUMBERS), max_size=6)


class ScriptedReader:
    def __init__(self, files):
        self.transport = SimpleNamespace(grant=Grant(local=False, origins=frozenset([SITE])))
        self.requested = []
        self._files = {f"{SITE}/{number}.xml": file for number, file in enumerate(files)}

    async def fetch_site_file(self, url, *_):
        self.requested.append(url.href)
        kind, numbers = self._files.get(url.href, ("missing", []))
        if kind == "failing":
            raise SiteFault("connection_failed", "The server hung up.")
        root, ending = ("sitemapindex", "xml") if kind == "index" else ("urlset", "html")
        listed = (f"<loc>{site}/{n}.{ending}</loc>" for n in numbers for site in (OTHER_SITE, SITE))
        return b"" if kind == "missing" else f"<{root}>{''.join(listed)}</{root}>".encode()


def read(files, declared):
    reader, addresses = ScriptedReader(files), [f"{SITE}/{number}.xml" for number in declared]
    return anyio.run(list_sitemap_pages, reader, parse(SITE), addresses), reader.requested


@settings(max_examples=60)
@given(FILES, NUMBERS.filter(bool))
def test_each_reachable_sitemap_is_read_once_and_gives_its_pages(files, declared):
    reachable = set(declared)
    for _ in files:
        indexes = (files[n][1] for n in reachable if n < len(files) and files[n][0] == "index")
        reachable = reachable.union(*indexes)
    lists = (files[n][1] for n in reachable if n < len(files) and files[n][0] == "pages")
    pages, requested = read(files, declared)
    assert set(pages) == {f"{SITE}/{number}.html" for numbers in lists for number in numbers}
    assert sorted(requested) == sorted(f"{SITE}/{number}.xml" for number in reachable)


def test_a_chain_of_indexes_is_followed_only_so_far():
    pages, requested = read([("index", [number + 1]) for number in range(100)], [0])
    assert (pages, len(requested)) == ([], MOST_SITEMAPS)
