"""The records of a gate of several pages or views."""

from typing import Literal

from msgspec import Struct

from evident.evidence.audience import Diagnostic, Private, Public
from evident.evidence.gate.records import ChangeKind

SITE_GATE_LABEL = "Pages of the site"
GroupKind = Literal["problem", "removed", "violation"] | ChangeKind


class PageOutline(Struct, frozen=True):
    """What a page's source tells without a browser."""

    links: tuple[str, ...]
    assets: tuple[str, ...]  # The addresses of the images, scripts and other files that it loads.
    places: frozenset[str]  # The ids and anchor names that a link's fragment can lead to.
    template: str  # A hash that is equal for pages of one layout.
    pieces: frozenset[int]  # A checksum of each tag with its text.
    is_document: bool  # It is false for a fragment that other pages include.
    says_not_found: bool


class ProbedAddress(Struct, frozen=True):
    """What the site answers at an address."""

    url: str  # after any redirects
    status: int
    sha256: str
    outline: PageOutline | None  # It is None for an error, and for anything but HTML.


class PageSample(Struct, frozen=True):
    """Pages of one template, of which only some were rendered."""

    section: Public[str]
    pages: Public[int]
    rendered: Public[int]


class SkippedPage(Struct, frozen=True):
    page: Public[str]
    reason: Diagnostic[str]


class SiteCoverage(Struct, frozen=True, kw_only=True):
    """Says which of a site's pages its gates cover."""

    found: Public[int]
    samples: tuple[PageSample, ...] = ()
    skipped: tuple[SkippedPage, ...] = ()
    doubts: Diagnostic[tuple[str, ...]] = ()  # Each of these prevents a pass.
    has_found_only_entry: bool = False  # All pages were asked for, and no other was found.
    approve_command: Private[str] = ""
    approval_advice: Private[str] = ""


class GroupedChange(Struct, frozen=True):
    """One change or defect, with every page on which it was found."""

    kind: GroupKind
    description: Diagnostic[str]
    pages: Public[tuple[str, ...]]
    selector: Public[str] = ""  # on the first of those pages
