"""The result of `evident_explain`."""

from typing import Annotated

from msgspec import Struct

from evident.daemon.results.base import UNTRUSTED, OfRun, ToolResult, Untrusted
from evident.daemon.results.fields import about
from evident.evidence.llm.records import ModelRoute, Usage


class Observation(Struct, frozen=True):
    step: int
    text: str


class Explained(ToolResult, frozen=True, kw_only=True):
    run_id: OfRun
    summary: Annotated[str, about("The model's summary of the run.")]
    observations: Annotated[
        tuple[Observation, ...], about("What the model noticed, each with its step.")
    ]
    assumptions: Annotated[tuple[str, ...], about("What the model says that it assumed.")]
    limitations: Annotated[tuple[str, ...], about("What the model says that it could not tell.")]
    dropped_observations: Annotated[
        int, about("How many observations were left out for citing a step that does not exist.")
    ]
    route: Annotated[ModelRoute, about("How the model was reached.")]
    model: Annotated[str, about("The model's name, if it gave one.")]
    usage: Annotated[Usage, about("What the model call used and cost.")]
    was_saved: Annotated[
        bool, about("Whether an earlier call had saved the answer, so that this one cost nothing.")
    ]
    untrusted: Untrusted = UNTRUSTED
