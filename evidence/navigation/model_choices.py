"""What a planning model is offered, what it may answer, and the record of what it chose.

The model answers with indexes into what was observed, so it cannot name an address or a selector.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from evident.evidence.capture.step import Control, Step
from evident.evidence.capture.urls import short_name
from evident.evidence.llm.page_text import PromptStep, select_page_text
from evident.evidence.llm.parse_reply import Drop, parse_valid_parts
from evident.evidence.llm.records import estimate_tokens, fit_items
from evident.evidence.navigation.frontier import PageNode
from evident.evidence.text.normalize import clip, tidy

Decision = Literal["investigate", "skip", "unknown"]
MOST_TASKS = 4
UNDECIDED = "The model gave no decision."
MOST_LINKS = 120
_MOST_HEADINGS = 40
_HEADINGS_A_CALL = 4


class LinkChoice(Struct, frozen=True):
    link: int
    reason: str = ""


class HeadingChoice(Struct, frozen=True):
    heading: int
    reason: str = ""


class ControlChoice(Struct, frozen=True):
    controls: tuple[int, ...]
    decision: Decision
    reason: str = ""


class Choices(Struct, frozen=True):
    tasks: tuple[str, ...] = ()
    links: tuple[LinkChoice, ...] = ()
    headings: tuple[HeadingChoice, ...] = ()
    controls: tuple[ControlChoice, ...] = ()


class Choice(Struct, frozen=True):
    kind: Literal["link", "heading", "control"]
    index: str  # As the model wrote it.
    label: str = ""
    decision: Decision = "investigate"
    reason: str = ""
    step: int | None = None  # The step that carried the choice out.
    rejected: str = ""  # Why the choice was not carried out.


class PlanningRound(Struct, frozen=True):
    """One planning call, and what came of it."""

    round: int
    tasks: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()
    dropped: tuple[Drop, ...] = ()
    failure: str = ""


class PendingControl(NamedTuple):
    """A control that the model has yet to decide about, and the step that first showed it."""

    step: int
    control: Control


class _Link(Struct, omit_defaults=True):
    link: int
    page: str
    text: str = ""
    title: str = ""
    snippet: str = ""


class _Heading(Struct):
    heading: int
    step: int
    text: str


class _Control(Struct, omit_defaults=True):
    control: int
    step: int
    kind: str
    text: str
    group: str = ""
    part: str = "main"
    governs: str = ""


class _Listing(Struct):
    objective: str
    tasks: Sequence[str]
    pages_visited: Sequence[str]
    most_links: int
    steps: Sequence[PromptStep]
    links: list[_Link]
    headings: list[_Heading]
    controls: list[_Control]


class PlanningTask(NamedTuple):
    """What one planning call is to decide."""

    objective: str
    tasks: Sequence[str]
    steps: Sequence[int]  # The steps whose text the model reads.
    own: Sequence[int]  # The steps whose headings it chooses among.
    link_targets: Sequence[PageNode]
    most_links: int
    pending: Sequence[PendingControl]


class OfferedChoices:
    """The numbered links, headings and controls of a task, as many as fit in `room` tokens."""

    def __init__(self, steps: Sequence[Step], task: PlanningTask, room: int) -> None:
        self._most_links = task.most_links
        controls = fit_items([_list_control(n, p) for n, p in enumerate(task.pending)], room // 3)
        links = _list_links(task.link_targets, room // 3)
        self.headings = [
            (number, index)
            for number in task.own
            for index in _find_headings(steps[number])[:_MOST_HEADINGS]
        ]
        headings = fit_items(
            [
                _Heading(n, number, clip(steps[number].elements[index].text, 100))
                for n, (number, index) in enumerate(self.headings)
            ],
            room // 10,
        )
        self.pending = task.pending[: len(controls)]
        self.link_targets = task.link_targets[: len(links)]
        visited = list(dict.fromkeys(clip(short_name(step.url), 80) for step in steps))
        self.listing = _Listing(
            task.objective,
            task.tasks,
            visited,
            task.most_links,
            (),
            links,
            headings,
            controls,
        )
        # Planning needs only the gist of each page, and every further token delays the scan.
        room = min(room - estimate_tokens(self.listing), 2500 + 1500 * len(task.steps))
        questions = [task.objective, *task.tasks]
        self.listing.steps = select_page_text(steps, task.steps, questions, room).steps

    def read(self, reply: str, round: int) -> PlanningRound:
        """Parses the model's reply. An invalid choice is marked as rejected, and never repaired."""
        choices, drops = parse_valid_parts(reply, Choices)
        if choices is None:
            return PlanningRound(
                round, failure=f"The model's reply was not a plan (“{tidy(reply, 80)}”)."
            )
        listing = self.listing
        links = _validate_choices(
            "link",
            [(c.link, c.reason) for c in choices.links],
            [k.page for k in listing.links],
            self._most_links,
        )
        headings = _validate_choices(
            "heading",
            [(c.heading, c.reason) for c in choices.headings],
            [h.text for h in listing.headings],
            _HEADINGS_A_CALL,
        )
        tasks = tuple(tidy(text, 200) for text in choices.tasks if text.strip())[:MOST_TASKS]
        made = (*links, *headings, *self._validate_controls(choices.controls))
        usable = any(not choice.rejected and choice.reason != UNDECIDED for choice in made)
        wasted = drops or any(choice.rejected for choice in made)
        failure = "None of the model's choices could be used." if wasted and not usable else ""
        return PlanningRound(round, tasks, made, tuple(drops), failure)

    def _validate_controls(self, choices: Sequence[ControlChoice]) -> Iterator[Choice]:
        labels = [control.text for control in self.listing.controls]
        undecided = dict.fromkeys(range(len(labels)))
        for choice in choices:
            for index in choice.controls:
                rejected = _why_rejected(index, len(labels), is_repeat=index not in undecided)
                undecided.pop(index, None)
                label = labels[index] if 0 <= index < len(labels) else ""
                reason = tidy(choice.reason, 200)
                yield Choice(
                    "control", _format_index(index), label, choice.decision, reason, None, rejected
                )
        for index in undecided:
            yield Choice("control", str(index), labels[index], "unknown", UNDECIDED)


def _validate_choices(
    kind: Literal["link", "heading"], made: list[tuple[int, str]], labels: Sequence[str], most: int
) -> Iterator[Choice]:
    taken: set[int] = set()
    for index, reason in made:
        rejected = _why_rejected(index, len(labels), is_repeat=index in taken)
        if not rejected and len(taken) == most:
            rejected = f"Only {most} could be chosen."
        if not rejected:
            taken.add(index)
        label = labels[index] if 0 <= index < len(labels) else ""
        yield Choice(kind, _format_index(index), label, reason=tidy(reason, 200), rejected=rejected)


def _why_rejected(index: int, offered: int, *, is_repeat: bool) -> str:
    if not 0 <= index < offered:
        return "Nothing was offered under that index."
    return "It had been chosen already." if is_repeat else ""


def _format_index(index: int) -> str:
    return str(index) if abs(index) < 10**9 else "out of range"


def _list_control(number: int, pending: PendingControl) -> _Control:
    control = pending.control
    text, group, hint = clip(control.text, 120), clip(control.group, 60), clip(control.hint, 140)
    return _Control(number, pending.step, control.kind, text, group, control.landmark, hint)


def _find_headings(step: Step) -> list[int]:
    indexes = step.change.shown if step.change else range(len(step.elements))
    return [i for i in indexes if step.elements[i].level and step.elements[i].landmark == "main"]


def _list_links(link_targets: Sequence[PageNode], room: int) -> list[_Link]:
    """Lists the links that fit, best first, and then adds snippets while there is room."""
    bare = (
        _Link(n, clip(short_name(p.url), 120), clip(p.label, 80))
        for n, p in enumerate(link_targets)
    )
    links = fit_items(list(bare), room * 2 // 3)
    room -= estimate_tokens(links)
    for link, target in zip(links, link_targets, strict=False):
        title, snippet = clip(target.title, 80), target.snippet
        if (room := room - estimate_tokens([title, snippet]) - 7) >= 0:
            link.title, link.snippet = title, snippet
    return links
