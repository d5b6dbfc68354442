"""Takes the gate's exact pictures, and converts the page's boxes to boxes in them."""

import base64
import io
from collections.abc import Iterable

from msgspec.structs import asdict, replace
from PIL import Image as Pillow

from evident.actors.browser.tab import Tab
from evident.evidence.capture.step import Box
from evident.evidence.errors import OwnFault

MAX_PICTURE_HEIGHT = 16_000


async def take_screenshot(tab: Tab, frame: Box, screen: Box) -> bytes:
    shot = await tab.send(
        "Page.captureScreenshot",
        format="png",
        optimizeForSpeed=True,
        clip={**asdict(frame), "scale": 1},
        captureBeyondViewport=frame.within(screen) != frame,
    )
    picture = base64.b64decode(shot["data"])
    if not picture or Pillow.open(io.BytesIO(picture)).size != (frame.width, frame.height):
        raise OwnFault(
            "no_picture", "The browser could not take a picture of the page.", "try a `selector`."
        )
    return picture


async def settle_default_fonts(
    tab: Tab, families: Iterable[str], frame: Box | None, screen: Box
) -> bool:
    """Gives the page the fonts that its picture will have. Returns whether they may have changed.

    At its first screenshot beyond the screen, the headless shell goes back to its own fonts for
    two generic families. What was measured before that would not match the picture.
    """
    is_affected = any("monospace" in family or "cursive" in family for family in families)
    if not (is_affected and frame and frame.within(screen) != frame):
        return False
    pixel = {"x": 0, "y": 0, "width": 1, "height": 1, "scale": 1}
    await tab.send("Page.captureScreenshot", clip=pixel, captureBeyondViewport=True)
    return True


def make_relative(frame: Box, box: Box) -> Box:
    return replace(box, x=box.x - frame.x, y=box.y - frame.y)
