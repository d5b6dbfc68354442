"""Compares two pictures and draws their difference."""

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageOps

from evident.actors.renderer.crop import encode_png, open_picture
from evident.actors.renderer.messages import Compare, PictureComparison
from evident.evidence.errors import Unavailable
from evident.evidence.gate.comparison_scope import find_comparison_scope
from evident.evidence.gate.describe_changes import describe_difference
from evident.evidence.gate.pixel_diff import (
    Mask,
    Pixels,
    find_changed_pixels,
    group_changed_pixels,
    to_pixels,
)
from evident.evidence.gate.records import Difference

_HIGHLIGHT = (226, 24, 84)


def compare_pictures(request: Compare) -> PictureComparison:
    """Returns the changed regions, and a picture of them if there are any."""
    before, after = request.before, request.after
    old_pixels, new_pixels = _decode(request.before_picture), _decode(request.after_picture)
    scope = find_comparison_scope(before, after)
    masked = scope.ignored + scope.unstable
    mask, shift = find_changed_pixels(
        old_pixels, new_pixels, request.threshold, masked, scope.repainted, align=request.align
    )
    difference = describe_difference(
        before, after, scope, group_changed_pixels(mask), shift, request.tolerance
    )
    picture = _draw_difference(new_pixels, mask, difference) if difference.regions else b""
    return PictureComparison(difference, picture)


def convert_to_png(picture: bytes) -> tuple[bytes, int, int]:
    """Returns any image as an upright PNG on a white background, with its width and height."""
    try:
        upright = ImageOps.exif_transpose(open_picture(picture)).convert("RGBA")
    except (OSError, ValueError, Pillow.DecompressionBombError):
        raise Unavailable(
            "bad_image", "It is not an image that can be read; give a PNG or a JPEG."
        ) from None
    flat = Pillow.alpha_composite(Pillow.new("RGBA", upright.size, "white"), upright).convert("RGB")
    return encode_png(flat), flat.width, flat.height


def _decode(picture: bytes) -> Pixels:
    return to_pixels(open_picture(picture))


def _draw_difference(new_pixels: Pixels, mask: Mask, difference: Difference) -> bytes:
    """Draws the page faded, with the changed pixels in colour and each region outlined."""
    canvas = np.full((*mask.shape, 3), 255, dtype=np.uint8)
    canvas[: new_pixels.shape[0], : new_pixels.shape[1]] = new_pixels // 4 + 192
    canvas[mask] = _HIGHLIGHT
    picture = Pillow.fromarray(canvas)
    pen = ImageDraw.Draw(picture)
    for region in difference.regions:
        box = region.box
        pen.rectangle(
            (box.x - 6, box.y - 6, box.right + 5, box.bottom + 5), outline=_HIGHLIGHT, width=2
        )
    return encode_png(picture)
