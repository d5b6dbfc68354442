"""What is known of a page when it is judged, and the faults that it can be given."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from evident.evidence.capture.step import Element
from evident.evidence.errors import Blocked, Fault

GONE_STATUSES = (404, 410)
# These prove that a link is broken. Other errors may be temporary, or sent only to crawlers.
BROKEN_STATUSES = (*GONE_STATUSES, 500)
NOT_FOUND = "soft_404"
ERROR_PAGE = "error_page"
STUCK_LOADING = "still_loading"
COVERED = "page_covered"
BLANK = "blank_page"
# A page in one of these states may recover if it is given more time.
UNREADY = (STUCK_LOADING, COVERED, BLANK)


class PageFeatures(Struct, frozen=True):
    """What a rendered page shows besides its text."""

    password_field: bool = False
    other_fields: int = 0
    captcha: bool = False
    spinner: bool = False
    graphics: bool = False  # a picture, canvas, frame or control in its main part
    main_region: bool = False  # its markup has a `main` element, or an app's outlet


class Overlay(Struct, frozen=True):
    """A layer that floats over the page: a dialog, its backdrop, a banner or a loading screen."""

    lines: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()  # Each is a label, which is empty for an icon.
    fills: bool = False  # It fills the screen, or is a modal dialog.
    conceals: bool = False  # The text under it cannot be read.
    is_consent: bool = False
    is_loader: bool = False
    signs: PageFeatures = PageFeatures()


class LoadFailures(NamedTuple):
    """What went wrong as a page loaded. Each entry is a phrase that names a request or an error."""

    script_errors: Sequence[str] = ()
    failed_data: Sequence[str] = ()
    failed_scripts: Sequence[str] = ()
    has_server_error: bool = False  # among `failed_data`
    refused_data: bool = False
    refused_scripts: bool = False
    is_cut_short: bool = False
    is_concealed: bool = False  # Most of its text is laid out but never drawn.

    @property
    def has_failed(self) -> bool:
        return bool(self.script_errors or self.failed_data or self.failed_scripts)

    @property
    def may_be_our_fault(self) -> bool:
        return self.refused_scripts or (self.refused_data and not self.failed_data)


class RenderedPage(NamedTuple):
    requested_url: str
    url: str
    status: int
    title: str
    elements: Sequence[Element]
    signs: PageFeatures


class PageVerdict(NamedTuple):
    fault: Fault | None = None  # Set if it is not the page that was asked for.
    doubt: str = ""  # Set if its text can be read, but no check may pass on it.
    gaps: tuple[str, ...] = ()  # reasons why content may be missing from it
    is_unready: bool = False  # It may recover if it is given more time.


def challenge_fault(url: str, answer: str) -> Fault:
    return Blocked(
        "bot_wall",
        f"{url} turned Evident away with {answer}.",
        "if the site is yours, allow user agents that contain “Evident/” in its firewall, or set "
        "origin_headers for a protected preview.",
    ).fault


def sign_in_fault(what_happened: str) -> Fault:
    return Blocked(
        "sign_in_required",
        f"{what_happened}, and Evident never signs in.",
        "make the page public, or set origin_headers for a protected preview.",
    ).fault
