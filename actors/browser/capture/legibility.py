"""Checks that words are legible, by comparing screenshots with and without them."""

import base64
import io
from collections.abc import Sequence

import anyio
from msgspec import Struct
from PIL import Image

from evident.actors.browser import probe
from evident.actors.browser.tab import Tab
from evident.evidence.capture.legibility import WordBox, WordState, word_states

# The check stops after this many screens on which every word was legible.
_MOST_CLEAR_SCREENS = 4
_MOST_SCREENS = 40


class _Words(Struct):
    width: float  # The screen's width, in CSS pixels.
    boxes: list[WordBox]


async def without_illegible_words(
    tab: Tab, text: probe.ProbedText, wanted: Sequence[int]
) -> probe.ProbedText:
    """Checks the `wanted` and the doubtful elements, and returns the text that is legible."""
    await tab.tell("beginLegibility", wanted)
    clear_screens = _MOST_CLEAR_SCREENS + len(wanted)
    for _ in range(_MOST_SCREENS):
        if not clear_screens or not (words := await tab.ask("nextWords", _Words)).boxes:
            break
        inked = await _screenshot(tab)
        await tab.tell("hideWords")
        bare = await _screenshot(tab)
        states = await anyio.to_thread.run_sync(_compare, inked, bare, words)
        await tab.tell("recordWords", states)
        clear_screens -= "hidden" not in states
    return await tab.ask("endLegibility", probe.ProbedText | None) or text  # type: ignore[arg-type]


async def _screenshot(tab: Tab) -> bytes:
    shot = await tab.send("Page.captureScreenshot", format="png", optimizeForSpeed=True)
    return base64.b64decode(shot["data"])


def _compare(inked: bytes, bare: bytes, words: _Words) -> list[WordState]:
    with_words, without = (Image.open(io.BytesIO(shot)).convert("RGB") for shot in (inked, bare))
    scale = with_words.width / words.width
    boxes = [WordBox(*(length * scale for length in box)) for box in words.boxes]
    return word_states(with_words, without, boxes)
