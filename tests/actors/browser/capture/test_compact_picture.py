import io
from random import Random

from PIL import Image, ImageChops, ImageDraw

from evident.actors.browser.capture.compact_picture import compact_png


def compact(picture):
    picture.save(png := io.BytesIO(), "PNG", compress_level=1)
    compacted = compact_png(png.getvalue(), 85)
    return Image.open(io.BytesIO(compacted)), len(compacted) / png.tell()


def test_text_stays_a_sharp_png_at_under_half_the_size():
    page = Image.new("RGB", (600, 400), "white")
    for line in range(20):
        text = f"Plan {line} costs ${line * 37} a month, with support by phone."
        ImageDraw.Draw(page).text((9, 20 * line), text, "navy", font_size=17)
    compacted, share = compact(page)
    errors = ImageChops.difference(compacted.convert("RGB"), page).getextrema()
    assert compacted.format == "PNG" and share < 0.5
    assert max(most for _, most in errors) < 24


def test_a_white_card_stays_apart_from_a_pale_background():
    page = Image.new("RGB", (600, 400), (247, 248, 242))
    ImageDraw.Draw(page).rectangle((100, 100, 400, 300), "white")
    ImageDraw.Draw(page).text((120, 120), "Crew costs $40", "green", font_size=30)
    shown = compact(page)[0].convert("RGB")
    assert shown.getpixel((5, 5)) == (247, 248, 242) and min(shown.getpixel((390, 290))) > 251


def test_a_photograph_becomes_a_jpeg():
    photo = Image.frombytes("RGB", (60, 40), Random(1).randbytes(7200)).resize((600, 400))
    assert compact(photo)[0].format == "JPEG"
