"""Proving a box by the pixels under it. Fixtures give their target text a known background."""

from PIL import Image, ImageChops

MAGENTA = (255, 0, 255)
TARGET = "Phone support costs $42 a month"
MARKED = f'<span style="background:#f0f;color:#000">{TARGET}</span>'


def painted(path, colour=MAGENTA):
    """A mask of the pixels that are this colour, allowing for JPEG."""
    picture = Image.open(path).convert("RGB")
    difference = ImageChops.difference(picture, Image.new("RGB", picture.size, colour))
    red, green, blue = difference.split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda d: 255 * (d < 70))


def assert_lands(step, text=TARGET):
    """The box is filled with the colour, and the colour reaches no further than the box."""
    [element] = [element for element in step["elements"] if element["text"] == text]
    assert element["box"], "the element is in no picture"
    image, box = step["images"][element["image"]], element["box"]
    mask = painted(image["path"])
    assert mask.size == (image["width"], image["height"])
    edges = (box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])
    assert mask.crop(edges).histogram()[255] > 0.25 * box["width"] * box["height"]
    assert all(abs(a - b) <= 4 for a, b in zip(mask.getbbox(), edges, strict=True)), (
        mask.getbbox(),
        edges,
    )
