"""Crops, decodes and encodes pictures."""

import io

from PIL import Image as Pillow

_QUALITY = 82


def crop_band(picture: bytes, top: int, side: int, height: int) -> tuple[bytes, int, int]:
    """Returns a full-width band as a JPEG no larger than `side`, with its width and height."""
    whole = open_picture(picture)
    part = whole.crop((0, top, whole.width, min(whole.height, top + height)))
    part.thumbnail((side, side))
    return encode_jpeg(part), part.width, part.height


def open_picture(picture: bytes) -> Pillow.Image:
    return Pillow.open(io.BytesIO(picture))


def encode_png(picture: Pillow.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def encode_jpeg(picture: Pillow.Image, quality: int = _QUALITY) -> bytes:
    buffer = io.BytesIO()
    # 4:2:0 makes a smaller file, but smears coloured text.
    subsampling = "4:4:4" if quality >= _QUALITY else "4:2:0"
    picture.convert("RGB").save(buffer, "JPEG", quality=quality, subsampling=subsampling)
    return buffer.getvalue()
