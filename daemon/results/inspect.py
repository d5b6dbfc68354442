"""The results of `evident_inspect`: a whole run, its summary, or one step."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from evident.daemon.results.base import UNTRUSTED, OfRun, ToolResult, Untrusted
from evident.daemon.results.fields import Empty, Inline, Shortening, about
from evident.daemon.results.run.base import CITING
from evident.daemon.results.run.findings import Matches
from evident.daemon.results.run.kinds import RunResult
from evident.evidence.answers.records import Comparison, Competitor, Reference, Span
from evident.evidence.capture.step import AssertionResult, Control, ControlChange, Head
from evident.evidence.findings.records import CheckOutcome
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.run import RunKind

ReviewChecks = Annotated[
    tuple[CheckOutcome, ...] | UnsetType,
    about("The review's nine checks, unless the run has an `outcome` and checks of its own."),
    CITING,
]


class PassageView(Struct, frozen=True):
    step: int
    text: str


class AnswerView(Struct, frozen=True):
    answer: int
    question: str
    text: str
    model: str
    sources: tuple[int, ...]


class ClaimView(Struct, frozen=True):
    answer: int
    span: Span


class ElementView(Struct, frozen=True, omit_defaults=True):
    element: int
    text: str
    selector: str
    with_generated: str = ""


class LinkView(Struct, frozen=True):
    text: str
    href: str
    visible: bool


class StoredRunResult(Struct, frozen=True, kw_only=True):
    """What `evident_inspect` gives of every run."""

    run: Annotated[RunResult, Inline()]
    kind: Annotated[RunKind, about("The kind of run.")]
    created_at: Annotated[str, about("When the run began, in UTC.")]


class InspectedRun(StoredRunResult, frozen=True, kw_only=True):
    """A run, with its pages' text and its AI answers."""

    checks: ReviewChecks = UNSET
    answers: Annotated[
        tuple[AnswerView, ...], about("What models answered to the questions about the site.")
    ] = ()
    claims: Annotated[
        tuple[ClaimView, ...],
        about("The statements of fact in those answers, and what their sources say."),
        Shortening(quotes=("quote",)),
    ] = ()
    comparisons: Annotated[
        tuple[Comparison, ...], about("How the answers compare with what the site says."), CITING
    ] = ()
    competitors: Annotated[
        tuple[Competitor, ...],
        about("The competitors, and how each differs from the site."),
        CITING,
    ] = ()
    sources: Annotated[
        tuple[Reference, ...],
        about("The pages that the answers named, and whether each could be read."),
    ] = ()
    drops: Annotated[
        tuple[Drop, ...],
        about("The pieces of models' replies that were left out, each with the reason."),
    ] = ()
    text: Annotated[
        tuple[PassageView, ...],
        about("The text that each step showed, without what earlier steps had shown."),
    ] = ()


class InspectedSummary(StoredRunResult, frozen=True, kw_only=True):
    """A run with `summary_only`."""

    matches: Annotated[
        Matches, about("The passage that best matches the objective's words, if there is one.")
    ] = ()
    journeys: Empty = ()
    findings: Empty = ()
    steps: Empty = ()
    digest: Empty = ()
    unvisited: Empty = ()
    answers: Empty = ()
    claims: Empty = ()
    comparisons: Empty = ()
    competitors: Empty = ()
    sources: Empty = ()
    drops: Empty = ()
    text: Empty = ()


class InspectedStep(ToolResult, frozen=True, kw_only=True):
    """One `step` of a run."""

    run_id: OfRun
    step: Annotated[int, about("The step's index.")]
    url: Annotated[str, about("The address of the step's page.")]
    title: Annotated[str, about("The page's title.")]
    http_status: Annotated[int | None, about("The page's HTTP status, if it had one.")]
    text_truncated: Annotated[bool, about("Whether the page had more text than was kept.")]
    head: Annotated[Head, about("What the page declares about itself, apart from its JSON-LD.")]
    change: Annotated[ControlChange | None, about("What changed, if the step activated a control.")]
    degraded: Annotated[tuple[str, ...], about("Why the page may differ from what a visitor sees.")]
    doubt: Annotated[str, about("Why no check may pass on this page, or an empty string.")]
    script_errors: Annotated[tuple[str, ...], about("The errors that the page's scripts raised.")]
    notes: Annotated[
        tuple[str, ...], about("Anything else that Evident did or noticed during the step.")
    ]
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
    links: Annotated[tuple[LinkView, ...], about("The page's links.")]
    json_ld: Annotated[tuple[PassageView, ...], about("The page's JSON-LD, in pieces.")]
    untrusted: Untrusted = UNTRUSTED
