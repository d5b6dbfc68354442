"""Tells an overlay that a visitor can close from one that blocks the page."""

from collections.abc import Sequence

from evident.evidence.errors import Fault, SiteFault
from evident.evidence.text.normalize import clip, fold
from evident.evidence.wrong_page import phrases
from evident.evidence.wrong_page.records import (
    COVERED,
    ERROR_PAGE,
    STUCK_LOADING,
    Overlay,
    PageFeatures,
    challenge_fault,
    sign_in_fault,
)
from evident.evidence.wrong_page.substitute_pages import is_challenge


def find_blocking_overlay(url: str, overlays: Sequence[Overlay]) -> Fault | None:
    """Returns a fault if a visitor cannot simply close the overlays and read on."""
    others = [overlay for overlay in overlays if not overlay.is_consent]
    if not any(overlay.fills for overlay in others):
        return None
    lines = [line for overlay in others for line in overlay.lines]
    if error := next(filter(None, map(_error_in, others)), ""):
        return SiteFault(ERROR_PAGE, f"{url} is covered by an error: “{clip(error, 120)}”.").fault
    if any(map(_is_loading_screen, others)):
        return SiteFault(STUCK_LOADING, f"{url} never gets past its loading screen.").fault
    if is_challenge("", lines, PageFeatures()):
        return challenge_fault(url, "a bot challenge")
    if any(map(_can_be_dismissed, overlays)):
        return None
    if any(overlay.signs.password_field for overlay in others):
        return sign_in_fault(f"{url} is covered by a sign-in form")
    if any(overlay.conceals for overlay in others):
        says = f", which says “{clip(lines[0], 120)}”" if lines else ""
        detail = f"{url} is covered by a layer that a visitor cannot close{says}."
        return SiteFault(COVERED, detail).fault
    return None


def find_closable_overlays(overlays: Sequence[Overlay]) -> list[int]:
    """Returns the indexes of the overlays that may be hidden.

    An error stays on the page, and so does a dialog whose every control leads away from the page.
    """
    return [
        index
        for index, overlay in enumerate(overlays)
        if not _error_in(overlay)
        if overlay.is_consent or not overlay.controls or _can_be_dismissed(overlay)
    ]


def _error_in(overlay: Overlay) -> str:
    lines = () if overlay.is_consent else overlay.lines[:3]
    return next((line for line in lines if phrases.ERROR.search(fold(line)[:200])), "")


def _is_loading_screen(overlay: Overlay) -> bool:
    says_so = any(phrases.LOADING.search(fold(line)) for line in overlay.lines)
    looks_it = overlay.signs.spinner or (overlay.is_loader and overlay.conceals)
    return overlay.fills and not overlay.controls and (says_so or looks_it)


def _can_be_dismissed(overlay: Overlay) -> bool:
    return any(not phrases.LEADS_AWAY.search(fold(label)) for label in overlay.controls)
