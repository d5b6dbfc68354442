"""The result of `evident_inspect` for one step."""

from typing import Annotated

from msgspec import Struct

from evident.daemon.results.base import UNTRUSTED, OfRun, ToolResult, Untrusted
from evident.daemon.results.fields import about
from evident.evidence.capture.step import AssertionResult, Control, ControlChange, FormField, Head


class PassageView(Struct, frozen=True):
    step: int
    text: str


class ElementView(Struct, frozen=True, omit_defaults=True):
    element: int
    text: str
    selector: str
    with_generated: str = ""
    frame: str = ""


class LinkView(Struct, frozen=True):
    text: str
    href: str
    visible: bool


Degraded = Annotated[tuple[str, ...], about("Why the page may differ from what a visitor sees.")]
Doubt = Annotated[str, about("Why no check may pass on this page, or an empty string.")]
Notes = Annotated[
    tuple[str, ...], about("Anything else that Evident did or noticed during the step.")
]


class StepHeader(ToolResult, frozen=True, kw_only=True):
    """What `evident_inspect` gives of every step."""

    run_id: OfRun
    step: Annotated[int, about("The step's index.")]
    url: Annotated[str, about("The address of the step's page.")]
    title: Annotated[str, about("The page's title.")]
    http_status: Annotated[int | None, about("The page's HTTP status, if it had one.")]
    text_truncated: Annotated[bool, about("Whether the page had more text than was kept.")]


class StepText(StepHeader, frozen=True, kw_only=True):
    """One `step` of a run, with `text_only`."""

    degraded: Degraded
    doubt: Doubt
    notes: Notes
    lines: Annotated[
        tuple[str, ...],
        about(
            "The text of each visible element, after its index and a colon. A page that was read "
            "with no browser has no indexes."
        ),
    ]
    untrusted: Untrusted = UNTRUSTED


class InspectedStep(StepHeader, frozen=True, kw_only=True):
    """One `step` of a run."""

    head: Annotated[Head, about("What the page declares about itself, apart from its JSON-LD.")]
    change: Annotated[ControlChange | None, about("What changed, if the step activated a control.")]
    degraded: Degraded
    doubt: Doubt
    script_errors: Annotated[tuple[str, ...], about("The errors that the page's scripts raised.")]
    notes: Notes
    assertions: Annotated[
        tuple[AssertionResult, ...], about("The step's assertions, each with its outcome.")
    ]
    elements: Annotated[
        tuple[ElementView, ...],
        about("The visible elements. A long one is split into pieces with the same index."),
    ]
    text: Annotated[
        tuple[PassageView, ...],
        about("The text of a page that was read with no browser, and so has no elements."),
    ]
    controls: Annotated[tuple[Control, ...], about("The controls that `activate_control` can use.")]
    fields: Annotated[
        tuple[FormField, ...], about("The fields of its forms, and whether each is required.")
    ] = ()
    links: Annotated[tuple[LinkView, ...], about("The page's links.")]
    json_ld: Annotated[tuple[PassageView, ...], about("The page's JSON-LD, in pieces.")]
    untrusted: Untrusted = UNTRUSTED
