"""Reads URLs as people type them, and decides which links a run may follow."""

import re
from urllib.parse import unquote

from evident.evidence.capture.urls import TRACKING, Url, parameter_name, parse, web_url
from evident.evidence.errors import Unavailable
from evident.evidence.text.normalize import clip
from evident.evidence.text.secret_names import (
    AMBIGUOUS_WORDS,
    SECRET_ENDINGS,
    SECRET_WORDS,
    looks_generated,
)
from evident.sandbox.addresses import is_loopback, parse_ip

_WRAPPING = " \t\r\n\u00a0\u200b\ufeff\"'`<>“”‘’«»"
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_HOST_NAME = re.compile(r"(?:[a-z0-9_](?:[a-z0-9_-]*[a-z0-9_])?\.)+[a-z0-9-]{2,}\.?")
_SECRET_NAME = re.compile(
    rf"(?:^|[_.-])(?:{SECRET_ENDINGS}|{SECRET_WORDS}|key|session|sid)(?:$|[_.-])"
    rf"|(?:{SECRET_ENDINGS})$",
    re.IGNORECASE,
)
_AMBIGUOUS_NAME = re.compile(rf"(?:^|[_.-])(?:{AMBIGUOUS_WORDS})$", re.IGNORECASE)
_PLAIN_PARAMETER = re.compile(
    r"ref|source|p|page|paged|pg|offset|start|page_?id|post|post_?id|id|slug|article|product"
    r"|product_id|cat|category|lang|language|locale|hl|lng|currency|region|country",
    re.IGNORECASE,
)
# A GET should change nothing, but these often do.
_SIDE_EFFECT_PATH = re.compile(
    r"/(?:log-?out|log-?off|sign[-_]?out|unsubscribe|add[-_]to[-_](?:cart|basket)|cart/add"
    r"|checkout|delete|wp-admin|wp-login|cdn-cgi)(?:\.\w+)?(?:/|$)",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"\.(?:pdf|zip|gz|tgz|bz2|xz|7z|rar|tar|dmg|exe|msi|pkg|deb|rpm|apk|iso|epub|docx?|xlsx?|pptx?"
    r"|csv|json|xml|rss|atom|ics|txt|md|css|m?js|png|jpe?g|gif|webp|avif|svg|ico|mp[34]|mov|webm"
    r"|wav|woff2?|ttf)$",
    re.IGNORECASE,
)


def unwrap_url(typed: str) -> str:
    """Strips the spaces, quotes and brackets around a pasted URL."""
    return typed.strip(_WRAPPING)


def requested_url(typed: str) -> Url:
    """Returns the URL that a person meant, without its tracking parameters."""
    text = unwrap_url(typed)
    has_scheme = bool(_SCHEME.match(text))
    url = _parse_or_raise(text if has_scheme else "http://" + text.removeprefix("//"), text)
    if url.scheme not in ("http", "https"):
        raise Unavailable(
            "unsupported_scheme",
            f"Evident reads web pages, not {url.scheme}: addresses; give one like "
            "https://example.com.",
        )
    if url.has_credentials:
        raise Unavailable(
            "credentials_in_url",
            "The URL holds a user name or password, which Evident never stores or sends; remove "
            "it, and set origin_headers for a protected preview.",
        )
    if not (is_loopback(url.host) or parse_ip(url.host) or _HOST_NAME.fullmatch(url.host)):
        raise _malformed(text)
    if name := secret_parameter(url):
        raise Unavailable(
            "secret_in_url",
            f"The URL's parameter “{name}” looks like a secret, and URLs are stored in reports; "
            "remove it, and set origin_headers for a protected preview.",
        )
    return upgrade_to_https(url).without_tracking()


def upgrade_to_https(url: Url) -> Url:
    """Returns the HTTPS form of a public URL, however the address was written."""
    if url.scheme == "http" and not is_loopback(url.host):
        return parse("https" + url.href.removeprefix("http"))
    return url


def toggle_www(url: Url) -> str | None:
    """Returns the same site's origin with `www.` added or removed."""
    if parse_ip(url.host) or is_loopback(url.host):
        return None
    host = url.host.removeprefix("www.") if url.host.startswith("www.") else f"www.{url.host}"
    return f"https://{host}"


def secret_parameter(url: Url) -> str | None:
    """Returns the name of the first parameter that looks like a secret."""
    in_fragment = re.split(r"[#?&]", url.fragment)
    pairs = [*url.parameters, *(pair for pair in in_fragment if "=" in pair)]
    named = ((parameter_name(pair), pair.partition("=")[2]) for pair in pairs)
    return next((n for n, v in named if not TRACKING.fullmatch(n) and _looks_secret(n, v)), None)


def without_secrets(href: str) -> str:
    """Returns the URL with its credentials removed and its secret parameters redacted."""
    if (url := web_url(href)) is None or not (url.has_credentials or secret_parameter(url)):
        return href
    bare = url.document + url.fragment
    return re.sub(
        r"(?<=[?&#])([^=&#?]+)=([^&#]*)",
        lambda pair: f"{pair[1]}=redacted" if _looks_secret(unquote(pair[1]), pair[2]) else pair[0],
        bare,
    )


def why_not_followed(url: Url, *, follow_query_links: bool) -> str | None:
    """Returns why a page's link must not be followed, whatever its origin, or None."""
    if url.has_credentials:
        return "it holds credentials"
    if name := secret_parameter(url):
        return f"its parameter “{name}” looks like a secret"
    if not follow_query_links:
        for name in map(parameter_name, url.without_tracking().parameters):
            if not _PLAIN_PARAMETER.fullmatch(name):
                return f"its parameter “{name}” may do more than name a page (follow_query_links)"
    return None


def has_side_effects(url: Url) -> bool:
    """Returns whether a GET of the URL is likely to change something, as /logout does."""
    return bool(_SIDE_EFFECT_PATH.search(url.path))


def is_file_to_download(url: Url) -> bool:
    return bool(_FILE.search(url.path))


def is_worth_exploring(url: Url) -> bool:
    return not (has_side_effects(url) or is_file_to_download(url))


def _looks_secret(name: str, value: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    if _SECRET_NAME.search(name):
        return True
    return bool(_AMBIGUOUS_NAME.search(name)) and looks_generated(unquote(value))


def _parse_or_raise(text: str, typed: str) -> Url:
    try:
        return parse(text)
    except ValueError:
        raise _malformed(typed) from None


def _malformed(typed: str) -> Unavailable:
    shown = clip(re.sub(r"//[^/]*@", "//", typed), 80).encode(errors="replace").decode()
    return Unavailable(
        "malformed_url",
        f"“{shown}” is not a web address; give one like https://example.com or localhost:3000.",
    )
