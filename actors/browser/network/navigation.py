"""One step's permission to load a document, and the redirects that it went through."""

from dataclasses import dataclass, field
from typing import Literal

from evident.evidence.capture.step import Hop
from evident.evidence.capture.urls import Url
from evident.evidence.errors import Problem
from evident.sandbox.transport_errors import MAX_REDIRECTS, too_many_redirects_error
from evident.sandbox.urls import has_side_effects, secret_parameter, why_not_followed

# A step opens an address, clicks a link, or uses a control that does or does not say what it does.
Cause = Literal["address", "link", "declared control", "plain control"]


@dataclass
class Navigation:
    """The redirects by which one step reached its page, or the reason why it did not."""

    cause: Cause = "address"
    most_hops: int = MAX_REDIRECTS
    has_begun: bool = False
    hops: list[Hop] = field(default_factory=list)
    arrived_at: str | None = None
    problem: Problem | None = None

    @property
    def is_by_control(self) -> bool:
        return self.cause not in ("address", "link")

    def allows(self, url: Url, page: Url | None) -> bool:
        """Tells whether the page that is shown may be replaced by this one.

        A choice of currency or region often works by loading a page. A plain control might do
        anything, so it may only reload its own.
        """
        if not self.is_by_control:
            return True
        if has_side_effects(url) or secret_parameter(url):
            return False
        if self.cause == "declared control":
            return True
        if not page or (url.origin, url.path) != (page.origin, page.path):
            return False
        return url.query == page.query or not why_not_followed(url, follow_query_links=False)

    def record(self, hop: Hop) -> None:
        self.hops.append(hop)
        if hop.by != "upgrade" and sum(h.by == hop.by for h in self.hops) > self.most_hops:
            raise too_many_redirects_error(self.hops[0].url, self.most_hops)
