"""The cookies of one run's crawler. They are held in memory, and end with the run."""

from collections import defaultdict
from email.message import Message
from http.cookiejar import CookieJar
from io import BytesIO
from urllib.request import Request
from urllib.response import addinfourl

from evident.evidence.capture.urls import Url
from evident.sandbox.response import Response
from evident.sandbox.same_site import name_cookie_site


class CrawlerCookies:
    def __init__(self) -> None:
        # Each site has a jar of its own, so no `Domain` attribute can reach another site.
        self._jars: defaultdict[str, CookieJar] = defaultdict(CookieJar)

    def build_header(self, url: Url) -> str:
        self._jars[name_cookie_site(url)].add_cookie_header(request := _as_request(url))
        return request.get_header("Cookie", "")

    def keep(self, response: Response) -> None:
        headers, url = Message(), response.url
        for cookie in response.cookies:
            headers["Set-Cookie"] = cookie
        received = addinfourl(BytesIO(), headers, url.document)
        self._jars[name_cookie_site(url)].extract_cookies(received, _as_request(url))  # type: ignore[arg-type]


def _as_request(url: Url) -> Request:
    # Every origin that Evident reads is secure or local, so browsers send it `Secure` cookies.
    return Request(f"https://{url.host}{url.path}")
