"""Judging the entries of a checks file, and writing a saved test's criteria as such entries."""

from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.advice import Advice, advise
from evident.evidence.capture.step import Control, Element, Step, is_frame_gap
from evident.evidence.findings.records import Citation
from evident.evidence.text.amounts import prices
from evident.evidence.text.normalize import bind, clip, fold, has_phrase, opening
from evident.evidence.text.normalize import words as words_of
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.verify.locate_section import section
from evident.evidence.verify.page_structure import parse_numbered_label, unstruck
from evident.evidence.verify.records import Checked, FileCheck, Undecidable

_MOST_COMPARED = 2000
_FEWEST_WORDS = 3  # on a page that has loaded


class _View(NamedTuple):
    number: int
    step: Step
    held: Sequence[int]  # the elements that the check is about


def labelled(label: str, page: Step) -> Control:
    """The control with this label, or the only one that has it. "Label [2]" is the second."""
    numbered = parse_numbered_label(label)
    for name, turn in [(label, 0), *([numbered] if numbered else [])]:
        found = [c for c in page.controls if fold(c.text) == fold(name)]
        found = found or [
            c for c in page.controls if has_phrase(name, c.text) and "?" not in c.text
        ]
        found = found or [c for c in page.controls if has_phrase(name, c.text)]
        if 0 < turn <= len(found) or (len(found) == 1 and not turn):
            return found[turn - 1]
        if found:
            cause = f"{len(found)} controls are labelled “{clip(name, 60)}”."
            raise Undecidable(advise(cause, Advice.GIVE_MORE_OF_LABEL, clip(name, 60)))
    for barred in (b for b in page.barred_controls if has_phrase(label, b.text)):
        raise Undecidable(f"“{clip(barred.text, 60)}” is never tried: {barred.reason}.")
    labels = [control.text for control in page.controls if control.text]
    near = get_close_matches(label, labels, 3, 0.4) or labels[:3]
    hint = f" It has {', '.join(f'“{clip(text, 50)}”' for text in near)}." if near else ""
    raise Undecidable(f"The page has no control labelled “{clip(label, 60)}”.{hint}")


def checked(
    check: FileCheck, after: tuple[int, Step] | str, later: Sequence[tuple[int, Step]] = ()
) -> Checked:
    """`after` is a numbered step, or the reason that there is none. Timers brought on `later`."""
    result = Checked(
        name=check.name, outcome="inconclusive", detail="", expected=" … ".join(check.says)
    )
    if isinstance(after, str):
        return replace(result, detail=after)
    try:
        return _judged(result, check, [after, *later])
    except Undecidable as doubt:
        return replace(result, detail=str(doubt))


def still_awaited(checks: Sequence[FileCheck], step: Step) -> list[str]:
    """The phrases whose later appearance would change a check's outcome."""
    awaited: list[str] = []
    for check in checks:
        with suppress(Undecidable):
            views = [_View(0, step, _held(check, step))]
            awaited += [w for w in check.never_says if not _first(w, views, same_amount=False)]
            awaited += [w for w in check.says if not _first(w, views, same_amount=True)]
    return awaited


def late_failure(later: Sequence[tuple[int, Step]]) -> str:
    """Why the page stopped being the one asked for as time passed, or "" if it did not."""
    causes = (step.fault.detail if step.fault else step.doubt for _, step in later)
    return next((f"{cause} This came after the page had loaded." for cause in causes if cause), "")


def _judged(result: Checked, check: FileCheck, states: Sequence[tuple[int, Step]]) -> Checked:
    """The first state is the page as it was reached. Any others are what its timers showed."""
    number, step = states[0]
    views = [_View(number, step, _held(check, step))]
    for number, later in states[1:]:
        with suppress(Undecidable):  # its section has gone since
            views.append(_View(number, later, _held(check, later)))
    where = f"Under “{clip(check.within, 60)}”, the page" if check.within else "The page"
    gaps = [why for why in step.degraded if not (check.within and is_frame_gap(why))]
    gaps += ["only part of its text was captured"] * step.text_truncated

    def citing(view: _View, at: int | None, words: str, **fields: str) -> Checked:
        element = None if at is None else view.step.elements[at]
        quote = element and (bind(words, element.text) or opening(element.text, 600))
        return replace(
            result,
            found=clip(element.shown, 600) if element else "",
            after=Citation(view.number, at, quote) if quote else None,
            **fields,
        )

    for words in check.never_says:
        if found := _first(words, views, same_amount=False):
            view, at = found
            when = "" if view is views[0] else " once it has been open for a while"
            said = clip(view.step.elements[at].shown, 300)
            detail = f"{where} should never say “{clip(words, 120)}”, and says “{said}”{when}."
            return citing(view, at, words, outcome="failed", detail=detail)
    if failure := late_failure(states[1:]):
        raise Undecidable(failure)
    for words in (words for words in check.says if not _first(words, views, same_amount=True)):
        nearest = _nearest(words, step, views[0].held)
        detail = f"{_script_error(step)}{where} does not say “{clip(words, 120)}”."
        detail += " Those words are there, but covered." * _is_covered(words, step)
        detail += "" if nearest is None else _says_instead(step.elements[nearest])
        if gaps:
            return citing(views[0], nearest, "", detail=f"{detail} It may lack content: {gaps[0]}.")
        return citing(views[0], nearest, "", outcome="failed", detail=detail)
    if check.never_says and gaps:
        raise Undecidable(f"What it never says cannot be shown, as it may lack content: {gaps[0]}.")
    for words in (words for words in check.never_says if _is_covered(words, step)):
        raise Undecidable(f"“{clip(words, 120)}” is on the page, under something that may move.")
    content = " ".join(e.text for e in step.elements if e.landmark == "main" and e.role != "link")
    if not (check.says or check.within) and len(words_of(content)) < _FEWEST_WORDS:
        raise Undecidable(
            f"{_script_error(step)}The page shows next to no text, so it may not have loaded."
        )
    first = next(iter(check.says), "")
    view, shown_at = _first(first, views, same_amount=True) or (views[0], None)
    return citing(view, shown_at, first, outcome="passed", detail=f"{where} reads as it should.")


def _held(check: FileCheck, step: Step) -> Sequence[int]:
    """The elements that a check is about. A name is looked for in dialogs only as a last resort."""
    if not check.within:
        return range(len(step.elements))
    page = [element for element in step.elements if element.landmark != "overlay"]
    try:
        return section(page, check.within)
    except Undecidable:
        with suppress(Undecidable):
            overlays = [replace(e, landmark="main") for e in step.elements[len(page) :]]
            return [len(page) + at for at in section(overlays, check.within)]
        raise


def _first(words: str, views: Sequence[_View], *, same_amount: bool) -> tuple[_View, int] | None:
    """The first element in which the words begin."""
    for view in views:
        texts = [unstruck(view.step.elements[at]) for at in view.held]
        for place in find_phrase(words, texts, same_amount=same_amount):
            return view, view.held[place.start]
    return None


def _is_covered(words: str, step: Step) -> bool:
    return any(find_phrase(words, step.covered_text))


def _script_error(step: Step) -> str:
    return "".join(
        f"The page has an uncaught script error: “{e}”. " for e in step.script_errors[:1]
    )


def _says_instead(element: Element) -> str:
    struck = [mark.text for mark in element.marks if mark.kind == "struck"]
    note = f", with “{clip(struck[0], 60)}” crossed out" if struck else ""
    return f" It says “{clip(element.shown, 300)}”{note}."


def _nearest(words: str, step: Step, held: Sequence[int]) -> int | None:
    shown = [step.elements[at].shown for at in held]
    for place in find_phrase(words, shown):  # crossed out, or part of another amount
        return held[place.start]
    wanted, is_a_price = fold(words), bool(prices(words))

    def likeness(at: int) -> float:
        text = fold(step.elements[at].text)[:600]
        matcher = SequenceMatcher(None, text, wanted)
        shared = sum(block.size for block in matcher.get_matching_blocks() if block.size > 2)
        return matcher.ratio() + shared / len(wanted) + (is_a_price and bool(prices(text)))

    return max(held[:_MOST_COMPARED], key=likeness, default=None)
