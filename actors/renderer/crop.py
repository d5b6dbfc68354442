"""Cutting and encoding pictures."""

import io

from PIL import Image as Pillow

_QUALITY = 82


def piece(picture: bytes, top: int, side: int, height: int) -> tuple[bytes, int, int]:
    whole = opened(picture)
    part = whole.crop((0, top, whole.width, min(whole.height, top + height)))
    part.thumbnail((side, side))
    return jpeg(part), part.width, part.height


def opened(picture: bytes) -> Pillow.Image:
    return Pillow.open(io.BytesIO(picture))


def png(picture: Pillow.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def jpeg(picture: Pillow.Image, quality: int = _QUALITY) -> bytes:
    buffer = io.BytesIO()
    subsampling = "4:4:4" if quality >= _QUALITY else "4:2:0"  # which smears coloured text
    picture.convert("RGB").save(buffer, "JPEG", quality=quality, subsampling=subsampling)
    return buffer.getvalue()
