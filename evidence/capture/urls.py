"""Parses URLs as a browser does, and decides when two are the same page or the same site."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

import ada_url

TRACKING = re.compile(
    r"utm_\w+|(?:g|d|fb|ms|y|tt|tw)cl(?:k?id)|[gw]braid|gad_\w+|mc_[ce]id|_g[al]|_hs\w+|hsa_\w+"
    r"|igshid|mkt_tok|li_fat_id|srsltid|ref_src|[mp]t?[mk]_campaign",
    re.IGNORECASE,
)
_INDEX_FILE = re.compile(r"/index\.(?:html?|php)$")
_FILE_ENDING = re.compile(r"(?:/index|\.html?)$")
# `#/pricing`, `#!pricing` and `#docs/install` are routes; `#pricing` is a place on the page.
_ROUTE = re.compile(r"#(?:!|[^/]*/)")


class Url(NamedTuple):
    href: str
    origin: str
    scheme: str
    host: str
    port: str
    path: str
    query: str
    fragment: str
    has_credentials: bool

    @property
    def parameters(self) -> list[str]:
        """The query's `name=value` pairs, spelled as they came."""
        return [pair for pair in self.query.removeprefix("?").split("&") if pair]

    def without_tracking(self) -> "Url":
        kept = [pair for pair in self.parameters if not TRACKING.fullmatch(parameter_name(pair))]
        if len(kept) == len(self.parameters):
            return self
        query = "?" + "&".join(kept) if kept else ""
        return parse(self.origin + self.path + query + self.fragment)

    @property
    def is_pdf(self) -> bool:
        return self.path.lower().endswith(".pdf")

    @property
    def document(self) -> str:
        """The URL without its fragment, which is what a server is asked for."""
        return self.origin + self.path + self.query


def parameter_name(pair: str) -> str:
    return unquote(pair.partition("=")[0])


@lru_cache(maxsize=8192)
def parse(text: str, base: str | None = None) -> Url:
    """Raises ValueError for what a browser would not parse."""
    if "\0" in text:
        raise ValueError("a URL cannot hold a NUL")
    href = ada_url.URL(text, base).href
    document, _, fragment = href.partition("#")
    return _split_parts(document)._replace(href=href, fragment=f"#{fragment}" if fragment else "")


@lru_cache(maxsize=8192)
def _split_parts(document: str) -> Url:
    """Reading the parts is most of the work, and a site's links lead to few documents."""
    url = ada_url.URL(document)
    return Url(
        href=url.href,
        origin=url.origin,
        scheme=url.protocol.removesuffix(":"),
        host=url.hostname,
        port=url.port,
        path=url.pathname,
        query=url.search,
        fragment=url.hash,
        has_credentials=bool(url.username or url.password),
    )


def web_url(text: str, base: str | None = None) -> Url | None:
    """Returns the HTTP or HTTPS URL that `text` names, or None."""
    try:
        url = parse(text, base) if base else parse(text)  # The cache tells the two calls apart.
    except ValueError:
        return None
    return url if url.scheme in ("http", "https") else None


def is_route(fragment: str) -> bool:
    """Returns whether the fragment is an app's route, and not a place on the page."""
    return bool(_ROUTE.match(fragment)) and fragment not in ("#/", "#!", "#!/")


def _route(url: Url) -> str:
    """Returns the route without any plain fragment after it, as in `#/docs#install`."""
    return "#" + url.fragment.split("#")[1] if is_route(url.fragment) else ""


@lru_cache(maxsize=8192)
def page_key(href: str) -> str:
    """Returns a key that is equal for URLs that a visitor would call the same page."""
    url = parse(href).without_tracking()
    path = _INDEX_FILE.sub("/", url.path).rstrip("/")
    route = _route(url).rstrip("/")
    return f"{site_of(url)}{path}{url.query}{route}"


def document_key(href: str) -> str:
    """Returns a key that is also equal for `/terms` and `/terms.html`, which may be one file."""
    return _FILE_ENDING.sub("", page_key(href))


def site_of(url: Url) -> str:
    """Returns the host and port without `www.`, because the apex and `www` are one site."""
    return url.host.removeprefix("www.") + (f":{url.port}" if url.port else "")


def short_name(href: str) -> str:
    """Returns the path, query and route by which a person would name the page within its site."""
    url = parse(href)
    return unquote(url.path + url.query + _route(url))


def name_page(href: str) -> str:
    """Returns the page's name within a sentence."""
    return "the home page" if (name := short_name(href)) == "/" else name
