"""Takes the gate's exact pictures, and converts the page's boxes to boxes in them."""

import base64
import io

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


def make_relative(frame: Box, box: Box) -> Box:
    return replace(box, x=box.x - frame.x, y=box.y - frame.y)
