"""Makes a screenshot smaller. Chromium's own PNGs are quick to make, and hardly compressed."""

import io

from PIL import Image as Pillow

# Smoothed text and flat shapes have fewer colours than this. Photographs and gradients have more.
_MOST_FLAT_COLOURS = 16_384


def compact_png(png: bytes, jpeg_quality: int) -> bytes:
    """Returns a PNG with a palette if the picture is flat, and otherwise a JPEG."""
    picture, compacted = Pillow.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
    if picture.getcolors(_MOST_FLAT_COLOURS):
        picture.quantize(method=Pillow.Quantize.FASTOCTREE).save(compacted, "PNG")
    else:
        picture.save(compacted, "JPEG", quality=jpeg_quality)
    return min(png, compacted.getvalue(), key=len)
