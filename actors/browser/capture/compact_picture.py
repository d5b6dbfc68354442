"""Makes a screenshot smaller. Chromium's own PNGs are quick to make, and hardly compressed."""

import io
import math
from heapq import nlargest
from typing import cast

from PIL import Image as Pillow

_Colour = tuple[int, ...]
# Smoothed text and flat shapes have fewer colours than this. Photographs and gradients have more.
_MOST_FLAT_COLOURS = 16_384
_EXACT_COLOURS = 8
_NEARLY_THE_SAME = 10  # the distance between two colours


def compact_png(png: bytes, jpeg_quality: int) -> bytes:
    """Returns a PNG with a palette if the picture is flat, and otherwise a JPEG."""
    picture, compacted = Pillow.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
    if counted := picture.getcolors(_MOST_FLAT_COLOURS):
        commonest = [cast(_Colour, colour) for _, colour in nlargest(_EXACT_COLOURS, counted)]
        palette = _build_palette(picture, commonest)
        picture.quantize(palette=palette, dither=Pillow.Dither.NONE).save(compacted, "PNG")
    else:
        picture.save(compacted, "JPEG", quality=jpeg_quality)
    return min(png, compacted.getvalue(), key=len)


def _build_palette(picture: Pillow.Image, exact: list[_Colour]) -> Pillow.Image:
    """Keeps the backgrounds' own colours, since the fast method would merge two pale ones."""
    palette = picture.quantize(256 - len(exact), Pillow.Quantize.FASTOCTREE)
    channels = palette.getpalette() or []
    found = (tuple(channels[at : at + 3]) for at in range(0, len(channels), 3))
    others = [c for c in found if all(math.dist(c, each) > _NEARLY_THE_SAME for each in exact)]
    palette.putpalette([channel for colour in (*exact, *others)[:256] for channel in colour])
    return palette
