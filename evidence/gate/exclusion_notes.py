"""Says what a comparison of pictures left out."""

from collections.abc import Iterator, Sequence

from evident.evidence.advice import Advice, advise
from evident.evidence.capture.gaps import Gap
from evident.evidence.gate.records import Capture
from evident.evidence.text.normalize import clip, count

TOO_LONG = advise(
    "The page has more text than can be read, so its end was not compared.", Advice.GATE_PARTS
)
_MOST_LISTED = 3


def is_too_long(capture: Capture) -> bool:
    """Tells whether some of the page is neither in the picture nor among the elements."""
    return capture.text_truncated and capture.whole_height > capture.height


def describe_exclusions(capture: Capture, baseline: Capture | None) -> list[str]:
    """Returns a sentence for each part of the page that was not compared, or only in part."""
    return [*_describe_variation(capture, baseline), *_describe_limits(capture, baseline)]


def describe_unloaded_frames(gaps: Sequence[Gap]) -> list[str]:
    frames = [gap for gap in gaps if gap.kind == "frame" and not gap.has_loaded]
    return [f"Nothing was compared in {gap.explain()}." for gap in frames[:_MOST_LISTED]]


def _describe_variation(capture: Capture, baseline: Capture | None) -> Iterator[str]:
    if words := [e.text[w.start : w.end].strip() for e in capture.things for w in e.varying]:
        quoted = ", ".join(f"“{clip(each, 30)}”" for each in words[:_MOST_LISTED])
        more = f" and {len(words) - _MOST_LISTED} more" if len(words) > _MOST_LISTED else ""
        yield f"Words that are unstable between loads were not compared: {quoted}{more}."
    if boxes := list(dict.fromkeys([*capture.unstable, *(baseline.unstable if baseline else ())])):
        listed = "; ".join(
            f"{b.x}, {b.y} ({b.width} × {b.height} px)" for b in boxes[:_MOST_LISTED]
        )
        yield (
            f"{count(len(boxes), 'region is', 'regions are')} unstable between two loads, so only "
            f"the words and styles that stayed the same were compared there: {listed}."
        )


def _describe_limits(capture: Capture, baseline: Capture | None) -> Iterator[str]:
    is_picture_cut = capture.whole_height > capture.height
    values = [element.value for element in capture.things if element.value]
    if capture.ignored:
        yield f"{count(len(capture.ignored), 'region was', 'regions were')} ignored."
    if capture.has_frames and baseline and baseline.format == 1:
        yield advise(
            "Evident now loads frames, and this baseline holds nothing of theirs.",
            Advice.APPROVE_TO_COMPARE,
        )
    elif capture.has_frames:
        yield (
            f"Only the words in {count(len(capture.frames), 'frame')} were compared. To judge how "
            "a frame looks, gate its own address."
        )
    if is_picture_cut:
        yield f"Below {capture.height:,} px only the words and styles were compared."
    if any(element.clipped or not 0 <= element.box.x < capture.width for element in capture.things):
        yield "Content that is scrolled out of view was compared only by its words and styles."
    if any(value.is_password for value in values):
        yield "Passwords are never stored, so they were not compared."
    if baseline and baseline.format == 1 and any(value.digest for value in values):
        yield advise("This baseline holds no values of fields.", Advice.APPROVE_TO_COMPARE)
    if capture.text_truncated and not is_picture_cut:
        yield "The page has so much text that its end was compared by pixels alone."
    if capture.unloaded:
        yield f"The page was drawn without: {'; '.join(capture.unloaded[:_MOST_LISTED])}."
