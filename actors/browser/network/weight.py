"""Adds up what a page and its frames ask for and get."""

import hashlib

from evident.evidence.capture.urls import Url
from evident.evidence.gate.health.records import PageWeight
from evident.sandbox.response import Response

# These change what the browser does with a body.
_HEADERS = ("content-type", "content-security-policy", "access-control-allow-origin")


class WeightMeter:
    def __init__(self, page: Url | None) -> None:
        self._origin = page.origin if page else ""
        self._requests = self._bytes = self._unloaded = 0
        self._responses: set[str] = set()

    def add(self, url: Url, response: Response | None) -> None:
        self._requests += 1
        if response is None:
            self._unloaded += 1
            return
        self._bytes += len(response.body)
        address, headers = url.document.removeprefix(self._origin), map(response.header, _HEADERS)
        self._responses.add(f"{address} {response.status} {response.transfer.sha256} {[*headers]}")

    def measure(self, layout_shift: float) -> PageWeight:
        return PageWeight(self._bytes, self._requests, round(layout_shift, 3), self._unloaded)

    def hash_responses(self) -> str:
        """Returns a hash that is equal for two pages that were served the same bytes."""
        return hashlib.sha256("\n".join(sorted(self._responses)).encode()).hexdigest()
