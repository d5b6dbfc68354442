"""Records what a page and its frames ask for and get."""

from evident.evidence.capture.urls import Url
from evident.evidence.gate.health.records import PageWeight, ServedResponse
from evident.sandbox.page_policy import PageRequest
from evident.sandbox.response import Response
from evident.sandbox.same_site import is_same_site

_MOST_SERVED = 2000


class WeightMeter:
    def __init__(self, page: Url | None) -> None:
        self._page = page
        self._requests = self._bytes = self._unloaded = 0
        self.media_bytes = 0  # of images and video
        self._served: dict[ServedResponse, None] = {}
        self._is_repeatable = True

    def add(
        self, request: PageRequest, response: Response | None, *, has_failed: bool = False
    ) -> None:
        self._requests += 1
        self._bytes += len(response.body) if response else 0
        if response and response.mime.startswith(("image/", "video/")):
            self.media_bytes += len(response.body)
        self._unloaded += response is None
        url = response.url if response else request.url  # A folder serves its published address.
        if not (self._page and (is_same_site(url, self._page) or url.host == self._page.host)):
            return
        if has_failed or len(self._served) == _MOST_SERVED:
            self._is_repeatable = False
        elif response:
            self._is_repeatable &= request.method == "GET" and "cookie" not in request.headers
            accept = request.headers.get("accept", "*/*")
            self._served[ServedResponse(url.document, accept, response.fingerprint)] = None

    def measure(self, layout_shift: float) -> PageWeight:
        return PageWeight(self._bytes, self._requests, round(layout_shift, 3), self._unloaded)

    def list_served(self) -> tuple[ServedResponse, ...]:
        """Returns the site's own responses, or none if a plain request may not repeat one."""
        return tuple(self._served) if self._is_repeatable else ()
