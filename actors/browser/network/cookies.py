"""Reads and restores a browser context's cookies. Their values never leave the worker's memory."""

from evident.actors.browser.devtools.interface import Event
from evident.actors.browser.network.shared import Send
from evident.evidence.capture.urls import Url

_RESTORED = ("name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "sourcePort")


async def read_cookies(send: Send) -> list[Event]:
    """Returns the context's cookies without their dates, so that each lasts as long as the run."""
    cookies = (await send("Network.getAllCookies", {}))["cookies"]
    return [{name: cookie[name] for name in _RESTORED if name in cookie} for cookie in cookies]


async def restore_cookies(send: Send, cookies: list[Event]) -> None:
    if cookies:
        await send("Network.setCookies", {"cookies": cookies})


async def drop_other_ports(send: Send, url: Url, header: str) -> str:
    """Returns a Cookie header without the cookies that another port of this machine has set.

    Browsers share cookies between ports, but two local servers are two sites.
    """
    cookies = (await send("Network.getCookies", {"urls": [url.href]}))["cookies"]
    port = int(url.port or (443 if url.scheme == "https" else 80))
    own = {f"{each['name']}={each['value']}" for each in cookies if each["sourcePort"] == port}
    return "; ".join(pair for pair in header.split("; ") if pair in own)
