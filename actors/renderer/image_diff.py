"""Compares two pictures and draws their difference."""

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageOps

from evident.actors.renderer.crop import encode_png, open_picture
from evident.actors.renderer.messages import Compare, PictureComparison
from evident.evidence.errors import Unavailable
from evident.evidence.gate.comparison_scope import pair_things
from evident.evidence.gate.describe_changes import difference
from evident.evidence.gate.pixel_diff import Mask, changes, patches
from evident.evidence.gate.records import Difference
from evident.evidence.gate.text_contrast import Pixels, pixels_of

_CHANGED = (226, 24, 84)


def compare_pictures(request: Compare) -> PictureComparison:
    was, now = request.before, request.after
    before, after = _decode(request.before_picture), _decode(request.after_picture)
    pairing = pair_things(was, now)
    masked = pairing.ignored + pairing.unstable
    mask, shift = changes(
        before, after, request.threshold, masked, pairing.repainted, align=request.align
    )
    found = difference(was, now, pairing, patches(mask), shift, request.tolerance)
    return PictureComparison(found, _draw_difference(after, mask, found) if found.regions else b"")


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
    return pixels_of(open_picture(picture))


def _draw_difference(after: Pixels, mask: Mask, found: Difference) -> bytes:
    """Draws the page faded, with the changed pixels in colour and each region outlined."""
    canvas = np.full((*mask.shape, 3), 255, dtype=np.uint8)
    canvas[: after.shape[0], : after.shape[1]] = after // 4 + 192
    canvas[mask] = _CHANGED
    picture = Pillow.fromarray(canvas)
    pen = ImageDraw.Draw(picture)
    for region in found.regions:
        box = region.box
        pen.rectangle(
            (box.x - 6, box.y - 6, box.right + 5, box.bottom + 5), outline=_CHANGED, width=2
        )
    return encode_png(picture)
