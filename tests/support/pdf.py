"""The text of a PDF that Chromium printed, read through its fonts' own maps to Unicode."""

import re
import zlib

from evident.evidence.text.normalize import fold


def letters_in(pdf):
    """Folded and without spaces, which a PDF holds as positions."""
    objects = dict(re.findall(rb"(?ms)^(\d+) 0 obj\n(.*?)\nendobj$", pdf))
    fonts = {
        name: _letters_of(_stream(objects[mapping[1]]))
        for name, number in set(re.findall(rb"/(F\d+) (\d+) 0 R", pdf))
        if (mapping := re.search(rb"/ToUnicode (\d+)", objects[number]))
    }
    letters, font = [], {}
    for page in re.findall(rb"/Contents (\d+) 0 R", pdf):
        for name, glyphs in re.findall(rb"/(F\d+) [\d.]+ Tf|<(\w+)> Tj", _stream(objects[page])):
            font = fonts.get(name, font)
            letters += [font.get(int(glyph, 16), "") for glyph in re.findall(rb"\w{4}", glyphs)]
    return "".join(fold("".join(letters)).split())


def _stream(body):
    return zlib.decompressobj().decompress(body.partition(b"stream\n")[2])


def _letters_of(mapping):
    letters = {}
    entries = mapping.partition(b"endcodespacerange")[2]
    for first, last, text in re.findall(rb"(?m)^<(\w+)> (?:<(\w+)> )?<(\w+)>$", entries):
        *head, tail = bytes.fromhex(text.decode()).decode("utf-16-be")
        for offset, glyph in enumerate(range(int(first, 16), int(last or first, 16) + 1)):
            letters[glyph] = "".join(head) + chr(ord(tail) + offset)
    return letters
