"""The fields that the results of all kinds of run share."""

from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from evident.daemon.results.base import OfRun, ToolResult
from evident.daemon.results.fields import Shortening, about
from evident.evidence.audience import Private, Public
from evident.evidence.capture.budget import Meter
from evident.evidence.capture.step import AssertionResult
from evident.evidence.errors import Fault

# How a list is shortened if its items hold citations.
CITING = Shortening(dispensable=("source", "link"), quotes=("quote",))


class StepBrief(Struct, frozen=True, omit_defaults=True):
    step: int
    action: str
    url: str
    title: str
    http_status: int | None
    assertions: tuple[AssertionResult, ...]
    text_truncated: bool = False
    degraded: tuple[str, ...] = ()
    control: str = ""
    shown_text: str = ""
    stopped_by: str = ""
    fault: Fault | None = None


Steps = Annotated[
    tuple[StepBrief, ...],
    about("Each finished step in brief, with the outcomes of its assertions."),
    Shortening(whole=("assertions",)),
]
Suggestions = Annotated[
    Public[tuple[str, ...]],
    about("What the user should know about the run, or could do to get more from it."),
]


class RunHeader(ToolResult, frozen=True, kw_only=True):
    """The fields with which the result of every run begins."""

    run_id: OfRun
    url: Annotated[Public[str], about("The address at which the run began.")]
    objective: Annotated[
        Public[str | None],
        about("The buyer's question or the plan's goal, or else the name of what was checked."),
    ]
    summary: Annotated[Public[str], about("What the run did and found, in a few sentences.")]
    report_path: Annotated[
        Private[str | None],
        about("The path of the HTML report, or null if none has been written yet."),
    ]
    next_tool: Annotated[
        Public[str | UnsetType], about("The tool that waits for the run, while it is still going.")
    ] = UNSET
    limits_reached: Annotated[
        tuple[Meter, ...], about("The parts of the run's budget that it used up.")
    ] = ()
