"""Judging the entries of a checks file, and writing a saved test's criteria as such entries."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from itertools import accumulate

from msgspec.structs import replace

from evidence.finding import Citation
from evidence.pages import parse
from evidence.quantities import prices
from evidence.retest.records import Check, Checked, Criterion, Undecidable
from evidence.retest.regions import names_of
from evidence.retest.sections import section
from evidence.retest.structure import unstruck
from evidence.step import Control, Element, Step
from evidence.text import bind, clip, fold, has_phrase, opening
from evidence.text import words as words_of

_NUMBERED = re.compile(r"(.+) \[(\d{1,3})\]")
_PIECE = re.compile(r"\d+(?:[.,]\d+)*|[a-z]+|\S")
_MOST_COMPARED = 2000
_FEWEST_WORDS = 3  # on a page that has loaded
_NUMBER_ENDS = r"(?![.,]?\d| \d{3}\b|(?:k|m|bn)\b)"


def labelled(label: str, page: Step) -> Control:
    """The control with this label, or the only one that has it. "Label [2]" is the second."""
    numbered = _NUMBERED.fullmatch(label)
    for name, turn in [(label, 0), *([(numbered[1], int(numbered[2]))] if numbered else [])]:
        found = [c for c in page.controls if fold(c.text) == fold(name)]
        found = found or [
            c for c in page.controls if has_phrase(name, c.text) and "?" not in c.text
        ]
        found = found or [c for c in page.controls if has_phrase(name, c.text)]
        if 0 < turn <= len(found) or (len(found) == 1 and not turn):
            return found[turn - 1]
        if found:
            raise Undecidable(
                f"{len(found)} controls are labelled “{clip(name, 60)}”; give more of the label, "
                f"or write “{clip(name, 60)} [2]” for the second."
            )
    for barred in (b for b in page.barred_controls if has_phrase(label, b.text)):
        raise Undecidable(f"“{clip(barred.text, 60)}” is never tried: {barred.reason}.")
    labels = [control.text for control in page.controls if control.text]
    near = get_close_matches(label, labels, 3, 0.4) or labels[:3]
    hint = f" It has {', '.join(f'“{clip(text, 50)}”' for text in near)}." if near else ""
    raise Undecidable(f"The page has no control labelled “{clip(label, 60)}”.{hint}")


def checked(check: Check, after: tuple[int, Step] | str) -> Checked:
    """`after` is a numbered step, or the reason that there is none."""
    result = Checked(
        name=check.name, outcome="inconclusive", detail="", expected=" … ".join(check.says)
    )
    if isinstance(after, str):
        return replace(result, detail=after)
    try:
        return _judged(result, check, *after)
    except Undecidable as doubt:
        return replace(result, detail=str(doubt))


def as_check(title: str, criterion: Criterion, before: Step) -> Check:
    """Within the nearest name whose section holds it, so that text elsewhere cannot pass."""
    within, old = "", [e.text for at, e in enumerate(before.elements) if at != criterion.element]
    for name in names_of(before.elements, criterion.element):
        with suppress(Undecidable):
            if criterion.element in (held := section(before.elements, before.elements[name].text)):
                within = before.elements[name].text
                old = [before.elements[at].text for at in held if at != criterion.element]
                break
    is_gone = not any(
        _pattern(criterion.was).search(fold(t)) for t in (criterion.expected_text, *old)
    )
    url = parse(criterion.approach.url)
    return Check(
        name=title,
        page=url.href.removeprefix(url.origin),
        open=tuple(
            press.control.text + (f" [{press.turn + 1}]" if press.of > 1 else "")
            for press in criterion.approach.presses
            if press.needed or _opens_the_next(criterion)
        ),
        within=within,
        says=(criterion.expected_text,),
        never_says=(criterion.was,) if is_gone else (),
    )


def _opens_the_next(criterion: Criterion) -> bool:
    """An answer that is not needed for itself may hold the control that is."""
    selectors = [press.control.selector for press in criterion.approach.presses]
    outer = [selector.rpartition(" > ")[0] for selector in selectors]
    return any(box and later.startswith(f"{box} > details") for box in outer for later in selectors)


def _judged(result: Checked, check: Check, number: int, step: Step) -> Checked:
    held = section(step.elements, check.within) if check.within else range(len(step.elements))
    where = f"Under “{clip(check.within, 60)}”, the page" if check.within else "The page"
    gaps = [why for why in step.degraded if not (check.within and why.startswith("frame"))]
    gaps += ["only part of its text was captured"] * step.text_truncated

    def citing(at: int | None, words: str, **fields: str) -> Checked:
        text = "" if at is None else step.elements[at].text
        quote = bind(words, text) or opening(text, 600)
        return replace(
            result,
            found=clip(text, 600),
            after=Citation(number, at, quote) if text else None,
            **fields,
        )

    for words in check.never_says:
        if (at := _holder(words, step, held)) is not None:
            said = clip(step.elements[at].text, 300)
            detail = f"{where} should never say “{clip(words, 120)}”, and says “{said}”."
            return citing(at, words, outcome="failed", detail=detail)
    for words in (words for words in check.says if _holder(words, step, held) is None):
        at = _nearest(words, step, held)
        instead = "" if at is None else _says_instead(step.elements[at])
        detail = f"{where} does not say “{clip(words, 120)}”.{instead}"
        if gaps:
            return citing(at, "", detail=f"{detail} It may lack content: {gaps[0]}.")
        return citing(at, "", outcome="failed", detail=detail)
    if check.never_says and gaps:
        raise Undecidable(f"What it never says cannot be shown, as it may lack content: {gaps[0]}.")
    content = " ".join(e.text for e in step.elements if e.landmark == "main" and e.role != "link")
    if not (check.says or check.within) and len(words_of(content)) < _FEWEST_WORDS:
        raise Undecidable("The page shows next to no text, so it may not have loaded.")
    first = next(iter(check.says), "")
    at = _holder(first, step, held) if first else None
    return citing(at, first, outcome="passed", detail=f"{where} reads as it should.")


def _says_instead(element: Element) -> str:
    struck = [mark.text for mark in element.marks if mark.kind == "struck"]
    note = f", with “{clip(struck[0], 60)}” crossed out" if struck else ""
    return f" It says “{clip(element.text, 300)}”{note}."


def _holder(words: str, step: Step, held: Sequence[int]) -> int | None:
    """The element in which the words begin."""
    texts = [fold(unstruck(step.elements[at])) for at in held]
    if not (found := _pattern(words).search("\n".join(texts))):
        return None
    ends = accumulate(len(text) + 1 for text in texts)
    return next(at for at, end in zip(held, ends, strict=True) if found.start() < end)


def _pattern(words: str) -> re.Pattern[str]:
    """Whole words and whole numbers, in any case, and with any spacing between them."""
    text = fold(words)
    before = (
        r"(?<!\d)(?<!\d[.,])"
        if text[:1].isdigit()
        else "(?<![a-z])"
        if re.match("[a-z]", text)
        else ""
    )
    after = (
        _NUMBER_ENDS if text[-1:].isdigit() else "(?![a-z])" if re.search("[a-z]$", text) else ""
    )
    spaced = re.sub(
        r"(?<=\d)\\s\*(?=\d)", r"\\s+", r"\s*".join(map(re.escape, _PIECE.findall(text)))
    )
    return re.compile(before + spaced + after)


def _nearest(words: str, step: Step, held: Sequence[int]) -> int | None:
    wanted, is_a_price = fold(words), bool(prices(words))

    def likeness(at: int) -> float:
        text = fold(step.elements[at].text)[:600]
        matcher = SequenceMatcher(None, text, wanted)
        shared = sum(block.size for block in matcher.get_matching_blocks() if block.size > 2)
        return matcher.ratio() + shared / len(wanted) + (is_a_price and bool(prices(text)))

    return max(held[:_MOST_COMPARED], key=likeness, default=None)
