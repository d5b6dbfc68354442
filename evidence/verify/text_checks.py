"""Judges what an entry of a checks file expects of a page's visible text."""

from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from msgspec.structs import replace

from evident.evidence.advice import Advice, advise
from evident.evidence.capture.step import Control, Element, Step
from evident.evidence.findings.records import Citation
from evident.evidence.text.amounts import find_prices
from evident.evidence.text.normalize import (
    clip,
    clip_at_word,
    find_exact_quote,
    fold,
    has_phrase,
    split_words,
)
from evident.evidence.text.phrase_search import find_phrase
from evident.evidence.verify.locate_section import locate_section
from evident.evidence.verify.page_structure import parse_numbered_label, remove_struck_text
from evident.evidence.verify.records import CheckVerdict, FileCheck, Undecidable

_MAX_COMPARED_ELEMENTS = 2000
_MIN_PAGE_WORDS = 3  # A page with fewer words has probably not loaded.


class _ScopedStep(NamedTuple):
    number: int
    step: Step
    scope: Sequence[int]  # The indexes of the elements that the check is about.


def find_control(label: str, page: Step) -> Control:
    """Returns the control with this label, or else the only one whose label contains it.

    "Label [2]" means the second control with that label.
    """
    numbered = parse_numbered_label(label)
    for name, position in [(label, 0), *([numbered] if numbered else [])]:
        declared = [control for control in page.controls if not control.is_inferred]
        found = _match_controls(name, declared) or _match_controls(name, page.controls)
        if 0 < position <= len(found) or (len(found) == 1 and not position):
            return found[position - 1]
        if found:
            cause = f"{len(found)} controls are labelled “{clip(name, 60)}”."
            raise Undecidable(advise(cause, Advice.GIVE_MORE_OF_LABEL, clip(name, 60)))
    for barred in (b for b in page.barred_controls if has_phrase(label, b.text)):
        raise Undecidable(f"“{clip(barred.text, 60)}” is never used by Evident: {barred.reason}.")
    labels = [control.text for control in page.controls if control.text]
    near = get_close_matches(label, labels, 3, 0.4) or labels[:3]
    hint = (
        f" Its controls include {', '.join(f'“{clip(text, 50)}”' for text in near)}."
        if near
        else ""
    )
    raise Undecidable(f"The page has no control labelled “{clip(label, 60)}”.{hint}")


def _match_controls(name: str, controls: Sequence[Control]) -> list[Control]:
    exact = [control for control in controls if fold(control.text) == fold(name)]
    options = [control for control in exact if control.kind == "select"]
    # A custom select's button shows the chosen option's label too.
    exact = [c for c in exact if not (options and c.kind == "disclosure")]
    similar = [c for c in controls if has_phrase(name, c.text) and not c.turns_off]
    return exact or [control for control in similar if "?" not in control.text] or similar


def judge_text_check(
    check: FileCheck, after: tuple[int, Step] | str, later: Sequence[tuple[int, Step]] = ()
) -> CheckVerdict:
    """Judges a check's `says` and `never_says`.

    `after` is a numbered step, or the reason why the page was not reached. `later` has the steps
    that were captured while the page's timers ran.
    """
    verdict = CheckVerdict(
        name=check.name, outcome="inconclusive", detail="", expected=" … ".join(check.says)
    )
    if isinstance(after, str):
        return replace(verdict, detail=after)
    try:
        return _judge_states(verdict, check, [after, *later])
    except Undecidable as reason:
        return replace(verdict, detail=str(reason))


def list_awaited_phrases(checks: Sequence[FileCheck], step: Step) -> list[str]:
    """Returns the phrases that would change a check's outcome if they appeared later."""
    awaited: list[str] = []
    for check in checks:
        with suppress(Undecidable):
            steps = [_ScopedStep(0, step, _find_scope(check, step))]
            awaited += [p for p in check.never_says if not _find_first(p, steps, same_amount=False)]
            awaited += [p for p in check.says if not _find_first(p, steps, same_amount=True)]
    return awaited


def explain_late_failure(later: Sequence[tuple[int, Step]]) -> str:
    """Returns why the page became an error or another page after loading, or an empty string."""
    causes = (step.fault.detail if step.fault else step.doubt for _, step in later)
    return next(
        (f"{cause} This happened after the page had loaded." for cause in causes if cause), ""
    )


def _judge_states(
    verdict: CheckVerdict, check: FileCheck, states: Sequence[tuple[int, Step]]
) -> CheckVerdict:
    """Judges the page as it was reached, which is the first state, and as its timers changed it."""
    number, step = states[0]
    steps = [_ScopedStep(number, step, _find_scope(check, step))]
    for number, later in states[1:]:
        with suppress(Undecidable):  # The section is gone from this later state.
            steps.append(_ScopedStep(number, later, _find_scope(check, later)))
    subject = f"Under “{clip(check.within, 60)}”, the page" if check.within else "The page"
    gaps = step.degraded_outside_frames if check.within else list(step.degraded)
    gaps += ["only part of its text was captured"] * step.text_truncated

    def cite(scoped: _ScopedStep, index: int | None, phrase: str, **fields: str) -> CheckVerdict:
        element = None if index is None else scoped.step.elements[index]
        quote = element and (
            find_exact_quote(phrase, element.text) or clip_at_word(element.text, 600)
        )
        return replace(
            verdict,
            found=clip(element.shown, 600) if element else "",
            after=Citation(scoped.number, index, quote) if quote else None,
            **fields,
        )

    for phrase in check.never_says:
        if found := _find_first(phrase, steps, same_amount=False):
            scoped, index = found
            when = "" if scoped is steps[0] else " once it has been open for a while"
            if frame := scoped.step.elements[index].frame:
                when += (
                    f", in the frame {clip(frame, 120)}. Evident reads the frames that it may load"
                )
            shown = clip(scoped.step.elements[index].shown, 300)
            detail = f"{subject} should never say “{clip(phrase, 120)}”, and says “{shown}”{when}."
            return cite(scoped, index, phrase, outcome="failed", detail=detail)
    if failure := explain_late_failure(states[1:]):
        raise Undecidable(failure)
    for phrase in check.says:
        if _find_first(phrase, steps, same_amount=True):
            continue
        nearest = _find_most_similar(phrase, step, steps[0].scope)
        detail = f"{_describe_script_error(step)}{subject} does not say “{clip(phrase, 120)}”."
        detail += " Those words are there, but covered." * _is_covered(phrase, step)
        detail += "" if nearest is None else _describe_actual_text(step.elements[nearest])
        if gaps:
            return cite(steps[0], nearest, "", detail=f"{detail} It may lack content: {gaps[0]}.")
        return cite(steps[0], nearest, "", outcome="failed", detail=detail)
    _require_provable_absence(check, step, gaps)
    first = next(iter(check.says), "")
    scoped, cited = _find_first(first, steps, same_amount=True) or (steps[0], None)
    passed = "has the expected text" if check.says else "has none of the text that it must not say"
    return cite(scoped, cited, first, outcome="passed", detail=f"{subject} {passed}.")


def _require_provable_absence(check: FileCheck, step: Step, gaps: Sequence[str]) -> None:
    """Raises if the forbidden words may be missing only because the page was not fully read."""
    if check.never_says and gaps:
        raise Undecidable(
            f"The forbidden words were not found, but the page may lack content: {gaps[0]}."
        )
    for phrase in check.never_says:
        if _is_covered(phrase, step):
            raise Undecidable(
                f"“{clip(phrase, 120)}” is on the page, but is covered by something that may move."
            )
    content = " ".join(e.text for e in step.elements if e.landmark == "main" and e.role != "link")
    if not (check.says or check.within) and len(split_words(content)) < _MIN_PAGE_WORDS:
        error = _describe_script_error(step)
        raise Undecidable(f"{error}The page shows almost no text, so it may not have loaded.")


def _find_scope(check: FileCheck, step: Step) -> Sequence[int]:
    """Returns the elements that a check is about. Dialogs are searched for `within` last."""
    if not check.within:
        return range(len(step.elements))
    page = [element for element in step.elements if element.landmark != "overlay"]
    try:
        return locate_section(page, check.within)
    except Undecidable:
        with suppress(Undecidable):
            overlays = [replace(e, landmark="main") for e in step.elements[len(page) :]]
            return [len(page) + i for i in locate_section(overlays, check.within)]
        raise


def _find_first(
    phrase: str, steps: Sequence[_ScopedStep], *, same_amount: bool
) -> tuple[_ScopedStep, int] | None:
    """Returns the step and the element in which the phrase first begins."""
    for scoped in steps:
        texts = [remove_struck_text(scoped.step.elements[i]) for i in scoped.scope]
        for found in find_phrase(phrase, texts, same_amount=same_amount):
            return scoped, scoped.scope[found.start]
    return None


def _is_covered(phrase: str, step: Step) -> bool:
    return any(find_phrase(phrase, step.covered_text))


def _describe_script_error(step: Step) -> str:
    return "".join(
        f"The page has an uncaught script error: “{error}”. " for error in step.script_errors[:1]
    )


def _describe_actual_text(element: Element) -> str:
    struck = [mark.text for mark in element.marks if mark.kind == "struck"]
    note = f", with “{clip(struck[0], 60)}” crossed out" if struck else ""
    return f" It says “{clip(element.shown, 300)}”{note}."


def _find_most_similar(phrase: str, step: Step, scope: Sequence[int]) -> int | None:
    """Returns the element that is most like the phrase, to show what the page says instead."""
    shown = [step.elements[i].shown for i in scope]
    for found in find_phrase(phrase, shown):  # It is crossed out, or is part of another amount.
        return scope[found.start]
    wanted, is_price = fold(phrase), bool(find_prices(phrase))

    def score_similarity(index: int) -> float:
        text = fold(step.elements[index].text)[:600]
        matcher = SequenceMatcher(None, text, wanted)
        common = sum(block.size for block in matcher.get_matching_blocks() if block.size > 2)
        return matcher.ratio() + common / len(wanted) + (is_price and bool(find_prices(text)))

    return max(scope[:_MAX_COMPARED_ELEMENTS], key=score_similarity, default=None)
