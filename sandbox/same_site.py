"""Decides which addresses browsers treat as one site."""

from functools import cache

from publicsuffixlist import PublicSuffixList

from evident.evidence.capture.urls import Url
from evident.sandbox.addresses import is_loopback, parse_ip


def is_same_site(one: Url, other: Url) -> bool:
    """Tests whether the schemes and the registered domains agree, whatever the ports are."""
    return one.scheme == other.scheme and (
        one.host == other.host or _registered_domain(one) == _registered_domain(other)
    )


def name_cookie_site(url: Url) -> str:
    """Returns a name that is equal for the addresses that may share cookies.

    Browsers ignore the port, but two servers on this machine are two sites.
    """
    return url.origin if is_loopback(url.host) else _registered_domain(url)


def _registered_domain(url: Url) -> str:
    if is_loopback(url.host) or parse_ip(url.host):
        return url.host
    return _load_suffixes().privatesuffix(url.host) or url.host


@cache
def _load_suffixes() -> PublicSuffixList:
    return PublicSuffixList()
