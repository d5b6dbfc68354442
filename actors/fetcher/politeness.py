"""What each origin allows the crawler: its robots.txt, by RFC 9309, and its pace."""

from collections.abc import Awaitable, Callable

import anyio

from evident.actors.fetcher.rate_limit import RateLimit
from evident.evidence.capture.robots import Robots
from evident.evidence.capture.urls import Url, parse
from evident.evidence.errors import Exhausted, Problem, Refusal
from evident.sandbox import user_agent
from evident.sandbox.grant import FOLDER_ORIGIN
from evident.sandbox.response import Response


class OriginRules:
    def __init__(self, *, local: bool) -> None:
        self.rate_limit = RateLimit(local=local)
        self.robots = Robots()
        self.robots_text = ""
        self.is_known = False  # Whether the rules were read, or the origin is known to have none.
        self._reading = anyio.Lock()
        self._was_asked = False

    async def read_once(self, page: Url, fetch: Callable[[Url], Awaitable[Response]]) -> None:
        """Reads robots.txt. If that is missing all is allowed, and if unreachable nothing is."""
        async with self._reading:
            if self._was_asked:
                return
            self._was_asked = True
            try:
                response = await fetch(parse("/robots.txt", page.href))
            except Problem as problem:
                # Redirects that Evident will not follow count as a missing file.
                is_ours = isinstance(problem, Refusal | Exhausted)
                if not is_ours or problem.code == "response_too_large":
                    self.rate_limit.stop("robots.txt could not be read")
                return
            await self._apply_response(response)

    async def _apply_response(self, response: Response) -> None:
        self.is_known = response.status in (200, 404, 410)
        if response.status >= 500:
            self.rate_limit.stop(f"robots.txt answered HTTP {response.status}")
        elif response.status == 200 and response.body.lstrip()[:1] != b"<":
            self.robots_text = response.text()
            self.robots = await anyio.to_thread.run_sync(Robots, self.robots_text)
            if response.url.origin != FOLDER_ORIGIN:  # A folder has no server to overload.
                self.rate_limit.slow_to(self.robots.delay(user_agent.TOKEN))
