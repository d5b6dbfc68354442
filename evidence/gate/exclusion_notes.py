"""Says what a comparison of pictures left out."""

from evident.evidence.advice import Advice, advise
from evident.evidence.gate.records import Capture
from evident.evidence.text.normalize import clip, count

TOO_LONG = (
    "The page has more text than can be read, so its end was not compared. "
    "Gate its parts with `selector`."
)


def is_too_long(capture: Capture) -> bool:
    """Tells whether some of the page is neither in the picture nor among the things."""
    return capture.text_truncated and capture.whole_height > capture.height


def disclosures(capture: Capture, baseline: Capture | None) -> list[str]:
    boxes = list(dict.fromkeys([*capture.unstable, *(baseline.unstable if baseline else ())]))
    places = "; ".join(f"{b.x}, {b.y} ({b.width} × {b.height} px)" for b in boxes[:3])
    regions = count(len(boxes), "region is", "regions are")
    words = [t.text[w.start : w.end].strip() for t in capture.things for w in t.varying]
    quoted = ", ".join(f"“{clip(each, 30)}”" for each in words[:3])
    more = f" and {len(words) - 3} more" if len(words) > 3 else ""
    is_cut = capture.whole_height > capture.height
    is_out_of_view = any(t.clipped or not 0 <= t.box.x < capture.width for t in capture.things)
    values = [thing.value for thing in capture.things if thing.value]
    lacks_values = baseline and baseline.format == 1 and any(value.digest for value in values)
    said = {
        f"Words that are unstable between loads were not compared: {quoted}{more}.": words,
        f"{regions} unstable between two loads, so only the steady words and styles there were "
        f"compared: {places}.": boxes,
        f"{count(len(capture.ignored), 'region was', 'regions were')} ignored.": capture.ignored,
        f"Below {capture.height:,} px only the words and styles were compared.": is_cut,
        "Of what is scrolled out of view, only words and styles were compared.": is_out_of_view,
        "Passwords are never stored, so they were not compared.": any(
            v.is_password for v in values
        ),
        advise(
            "This baseline holds no values of fields.", Advice.APPROVE_TO_COMPARE_FIELDS
        ): lacks_values,
        "The page has so much text that its end was compared by pixels alone.": (
            capture.text_truncated and not is_cut
        ),
        f"It was drawn without: {'; '.join(capture.unloaded[:3])}.": capture.unloaded,
    }
    return [sentence for sentence, applies in said.items() if applies]
