"""Chooses which of a page's controls a scan opens when it has no model."""

import re
from collections.abc import Sequence

from evident.evidence.capture.actions import SEMANTIC_KINDS
from evident.evidence.capture.step import Control, Step, opens_an_answer
from evident.evidence.search.query import Objective
from evident.evidence.search.scoring import rank_controls
from evident.evidence.text import lexicon
from evident.evidence.text.amounts import find_amounts
from evident.evidence.text.normalize import fold

_RELEVANT = 0.3
_MOST_RELEVANT = 3
_MOST_AMOUNTS = 4
_MOST_MENUS = 3
_MENU = re.compile(r"\bmenu|navigation|メニュー|메뉴|菜单|☰")


def choose_controls(
    step: Step, objective: Objective, *, samples: int, menus: bool
) -> list[Control]:
    """Returns the closed controls to open, in the order in which to open them.

    They are those that match the objective, one choice of billing period, answers that contain
    amounts, and other folded content until there are `samples` with the matching ones. With
    `menus`, menus whose links are not in the page until they open come last.
    """
    closed = [control for control in step.controls if not control.active]
    content = [control for control in closed if control.landmark in ("main", "header", "aside")]
    scores = rank_controls(objective, content)
    floor = max(_RELEVANT, 0.6 * max(scores, default=0))
    ranked = sorted(zip(scores, content, strict=True), key=lambda pair: -pair[0])
    relevant = [c for score, c in ranked if score >= floor and _may_reveal(c)][:_MOST_RELEVANT]
    billing = [c for c in content if _is_billing(c)][:1] if samples or relevant else []
    folded = [c for c in content if c.landmark == "main" and (c.hint or c.kind == "tab") and c.text]
    # Amounts are opened whatever the objective, because pages contradict each other on them.
    amounts = [c for c in folded if opens_an_answer(c) and find_amounts(c.hint)]
    sampled = folded[: max(0, samples - len(relevant))]
    chosen = list(dict.fromkeys([*relevant, *billing, *amounts[:_MOST_AMOUNTS], *sampled]))
    # A control with no semantic role turns the tab's network off, and an open menu may cover the
    # other controls, so those go last.
    chosen.sort(key=lambda control: control.kind not in SEMANTIC_KINDS)
    return chosen + [menu for menu in _empty_menus(closed) if menus and menu not in chosen]


def _may_reveal(control: Control) -> bool:
    """Rules out plain `href="#"` links, which are common in templates and do nothing."""
    return control.kind != "anchor" or bool(control.hint) or control.text.endswith(("?", "؟"))


def _is_billing(control: Control) -> bool:
    label = fold(f"{control.text} {control.group}")
    return (
        len(label) <= 80
        and "?" not in label
        and bool(lexicon.BILLING_CHOICE.search(label))
        and (
            not fold(control.text).startswith("month")
            or control.kind in ("switch", "checkbox", "toggle")
        )
    )


def _empty_menus(controls: Sequence[Control]) -> list[Control]:
    return [
        control
        for control in controls
        if control.landmark in ("navigation", "header")
        and not control.hint
        and (control.kind == "disclosure" or _MENU.search(fold(control.text)))
    ][:_MOST_MENUS]
