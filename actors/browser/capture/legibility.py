"""Checks that words are legible, by comparing screenshots with and without them."""

import base64
import io
from collections.abc import Sequence

import anyio
from msgspec import Struct
from PIL import Image

from evident.actors.browser import probe
from evident.actors.browser.tab import Tab
from evident.evidence.capture.legibility import WordBox, WordState, judge_words

# The check stops after this many screens on which every word was legible.
_MOST_CLEAR_SCREENS = 4
_MOST_SCREENS = 40


class _Words(Struct):
    width: float  # The screen's width, in CSS pixels.
    boxes: list[WordBox]


async def drop_illegible_words(
    tab: Tab, text: probe.ProbedText, wanted: Sequence[int]
) -> probe.ProbedText:
    """Checks the `wanted` and the doubtful elements, and returns the text that is legible."""
    await tab.tell("beginLegibility", wanted)
    clear_screens = _MOST_CLEAR_SCREENS + len(wanted)
    for _ in range(_MOST_SCREENS):
        if not clear_screens or not (words := await tab.ask("nextWords", _Words)).boxes:
            break
        with_text = await _screenshot(tab)
        await tab.tell("hideWords")
        without_text = await _screenshot(tab)
        states = await anyio.to_thread.run_sync(_compare, with_text, without_text, words)
        await tab.tell("recordWords", states)
        clear_screens -= "hidden" not in states
    return await tab.ask("endLegibility", probe.ProbedText | None) or text  # type: ignore[arg-type]


async def _screenshot(tab: Tab) -> bytes:
    shot = await tab.send("Page.captureScreenshot", format="png", optimizeForSpeed=True)
    return base64.b64decode(shot["data"])


def _compare(with_text: bytes, without_text: bytes, words: _Words) -> list[WordState]:
    with_words, without = (
        Image.open(io.BytesIO(shot)).convert("RGB") for shot in (with_text, without_text)
    )
    scale = with_words.width / words.width
    boxes = [WordBox(*(length * scale for length in box)) for box in words.boxes]
    return judge_words(with_words, without, boxes)
