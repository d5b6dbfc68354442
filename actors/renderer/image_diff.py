"""Comparing two pictures, and drawing their difference."""

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageOps

from evident.actors.renderer.crop import opened, png
from evident.actors.renderer.messages import Compare, PictureComparison
from evident.evidence.errors import Unavailable
from evident.evidence.gate.comparison_scope import pair_things
from evident.evidence.gate.describe_changes import difference
from evident.evidence.gate.pixel_diff import Mask, changes, patches
from evident.evidence.gate.records import Difference
from evident.evidence.gate.text_contrast import Pixels, pixels_of

_CHANGED = (226, 24, 84)


def compare(request: Compare) -> PictureComparison:
    was, now = request.before, request.after
    before, after = _decoded(request.before_picture), _decoded(request.after_picture)
    pairing = pair_things(was, now)
    masked = pairing.ignored + pairing.unstable
    mask, shift = changes(
        before, after, request.threshold, masked, pairing.repainted, align=request.align
    )
    found = difference(was, now, pairing, patches(mask), shift, request.tolerance)
    return PictureComparison(found, _drawn(after, mask, found) if found.regions else b"")


def as_png(picture: bytes) -> tuple[bytes, int, int]:
    """Any image file, upright and on white, with its width and height."""
    try:
        upright = ImageOps.exif_transpose(opened(picture)).convert("RGBA")
    except (OSError, ValueError, Pillow.DecompressionBombError):
        raise Unavailable(
            "bad_image", "It is not an image that can be read; give a PNG or a JPEG."
        ) from None
    flat = Pillow.alpha_composite(Pillow.new("RGBA", upright.size, "white"), upright).convert("RGB")
    return png(flat), flat.width, flat.height


def _decoded(picture: bytes) -> Pixels:
    return pixels_of(opened(picture))


def _drawn(after: Pixels, mask: Mask, found: Difference) -> bytes:
    """The page, faded, with what changed in colour and each region outlined."""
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
    return png(picture)
