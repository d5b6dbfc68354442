"""A request that a page did not get, and that may have held some of its content."""

import re
from typing import Literal

from msgspec import Struct

from evident.evidence.audience import Private, Public
from evident.evidence.capture.urls import web_url
from evident.evidence.text.normalize import clip

GapKind = Literal["frame", "data", "script", "stylesheet", "file", "socket"]
MISSING_FROM_FOLDER = "missing_from_folder"
NETWORK_SHUT = "network_shut"
ERROR_STATUS = "error_status"
REQUEST_FAILED = "request_failed"
_NEVER_LOADED = frozenset({
    "origin_not_granted", "offline", "local_from_public", "https_only", "host_blocked", "may_act",
    "not_a_page", "refused_by_site", "too_many_frames",
})  # fmt: skip

# An origin goes into a command that people paste, so it must have no other characters than these.
PLAIN_ORIGIN = re.compile(r"https?://(?:[a-z0-9.-]+|\[::1\])(?::\d+)?")
# Why a request was not made, and what the operator can do, by the code of the problem.
_EXPLANATIONS = {
    "origin_not_granted": ("its origin is not granted", "To load it, run `{authorize}`."),
    "offline": ("the offline setting is on", "Turn that off to load it."),
    "strict_network": ("the network mode is strict", "Set the plan's `network` to `data`."),
    "not_a_read": (
        "it is not a GET",
        "If it only reads, as a search or a GraphQL query does, add its URL to read_posts.",
    ),
    NETWORK_SHUT: (
        "a control that does not declare what it does had been used",
        "If the control is a tab, a radio button or a disclosure, give it that role.",
    ),
    "may_act": ("its address suggests that it changes something", ""),
    MISSING_FROM_FOLDER: (
        "the folder does not have it",
        "If it is outside this folder, name the site's top folder.",
    ),
    "response_too_large": ("it is too large", "Raise max_response_bytes to load it."),
    "never_finished": ("it never finished", ""),
    "unreadable": ("it was replaced while it was being read", ""),
    ERROR_STATUS: ("it answered with an error", ""),
    REQUEST_FAILED: ("one of its own requests failed", ""),
    "not_a_page": ("it is not a web page", ""),
    "refused_by_site": ("a policy of the site does not allow it, for visitors either", ""),
    "cors": (
        "its server does not share it with a page on this machine",
        "Review the published site, or let the server accept this origin.",
    ),
    "socket": ("Evident never opens sockets", ""),
}
_OFFLINE_FRAME_ADVICE = "To load it, turn that off and run `{authorize}`."


class Gap(Struct, frozen=True):
    kind: GapKind
    url: Public[str]
    code: Public[str]
    advice: Private[str] = ""
    is_own: bool = False  # It is from the page's own site, and not from another company's service.
    is_in_frame: bool = False  # A frame asked for it, so the page around that frame is complete.

    @property
    def concerns_frame(self) -> bool:
        return self.kind == "frame" or self.is_in_frame

    @property
    def has_loaded(self) -> bool:
        """Whether it is a frame that shows what its server sent, although that is an error."""
        return self.code in (ERROR_STATUS, REQUEST_FAILED)

    @property
    def is_failed_frame(self) -> bool:
        """Whether it is a frame that may be loaded, and that this time was not."""
        return self.kind == "frame" and not (self.has_loaded or self.code in _NEVER_LOADED)

    @property
    def summary(self) -> str:
        """The entry of `Step.degraded` that stands for this gap."""
        origin = url.origin if (url := web_url(self.url)) else "the page"
        if self.kind in ("frame", "socket"):
            return f"frame from {origin}" if self.kind == "frame" else f"socket to {origin}"
        if self.code == MISSING_FROM_FOLDER:
            return f"{self.kind} missing from the folder{' in a frame' * self.is_in_frame}"
        return f"{self.kind} from {origin} ({self.code}){' in a frame' * self.is_in_frame}"

    def explain(self) -> str:
        """Returns which request it was and why it was not loaded, as the end of a sentence."""
        reason, _ = _EXPLANATIONS.get(self.code, (f"it failed or was refused ({self.code})", ""))
        return f"the {self.kind} at {clip(self.url, 200)}, because {reason}"


def build_gap(kind: GapKind, href: str, code: str, command: str, *, is_own: bool = False) -> Gap:
    """`command` is how the operator runs Evident."""
    _, advice = _EXPLANATIONS.get(code, ("", ""))
    if (kind, code) == ("frame", "offline"):
        advice = _OFFLINE_FRAME_ADVICE
    url = web_url(href)
    if url and PLAIN_ORIGIN.fullmatch(url.origin):
        advice = advice.format(authorize=f"{command} authorize {url.origin}")
    elif "{authorize}" in advice:
        advice = ""
    return Gap(kind, clip(href, 500), code, advice, is_own)
