"""The store's messages about runs: their parts, reports, model calls, listings and usage."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.capture.step import Step
from evident.evidence.history.run_listing import RunKind, RunListing
from evident.evidence.llm.records import Completion, ModelCall, ModelRequest
from evident.evidence.run import Receipt, Run
from evident.evidence.run_plan import Plan
from evident.evidence.usage.prices import Ceiling, Charge
from evident.evidence.usage.run_usage import RunUsage


class CreateRun(Request[None], frozen=True):
    """Makes a run's folder, stores its plan, and lists it as running."""

    plan: Plan
    max_runs: int


class PutPart(Request[Any], frozen=True):
    """Stores one record of a part of a run (see `Run`), and replies with it as it is stored.

    Files are written once. If a single part is already stored, it stays and is the reply. Storing
    an item of a numbered part twice is an error.
    """

    run_id: str
    name: str
    record: Struct
    number: int = 0  # The item's position, in a numbered part.
    # A step's pictures in order, or a gate's by role. The reply has their file names.
    pictures: Sequence[bytes] | Mapping[str, bytes] = ()
    stage: str | None = None  # If this is set, only that stage's fields are stored.


class LoadPart(Request[Any], frozen=True):
    """Replies with one part of a run, which is empty or None if it was never stored."""

    run_id: str
    name: str


class SaveCompetitor(Request[Step], frozen=True):
    """Stores the pictures of a competitor's page, and replies with the step naming their files.

    The step itself is stored with the run's AI answers.
    """

    run_id: str
    step: Step
    pictures: tuple[bytes, ...]


class FinishRun(Request[None], frozen=True):
    """Stores a run's receipt, and lists the run as ended. It is safe to repeat."""

    run_id: str
    receipt: Receipt
    summary: str


class SaveReport(Request[None], frozen=True):
    run_id: str
    name: str
    html: bytes


class LoadRun(Request[Run], frozen=True):
    run_id: str


class LoadPictures(Request[dict[str, bytes]], frozen=True):
    run_id: str
    names: tuple[str, ...]


class HasReport(Request[bool], frozen=True):
    """Replies with whether that report exists and is undamaged."""

    run_id: str
    name: str


class SaveModelRequest(Request[int], frozen=True):
    """Stores a model request before it is sent, and replies with the call's number in its run."""

    run_id: str
    request: ModelRequest
    ceiling: Ceiling = Ceiling()


class SaveCompletion(Request[None], frozen=True):
    run_id: str
    number: int
    completion: Completion


class LoadModelCalls(Request[tuple[ModelCall, ...]], frozen=True):
    run_id: str


class FindModelCall(Request[ModelCall | None], frozen=True):
    """Returns the run's latest call for this purpose, if there is one."""

    run_id: str
    purpose: str


class FindRun(Request[RunListing], frozen=True):
    """Finds a run by its id, or by a unique prefix of it."""

    run_id: str


class ListRuns(Request[tuple[RunListing, ...]], frozen=True):
    """Replies with the runs that match every given filter, newest first."""

    limit: int | None = None
    page: str | None = None
    site: str | None = None
    folder: str | None = None
    kind: RunKind | None = None
    objective: str | None = None
    series: str | None = None


class DeleteRun(Request[None], frozen=True):
    deadline: ClassVar[float] = 60
    run_id: str
    keeps_result: bool = False  # The saved test that the run checked keeps its result.


class UsageListing(Struct, frozen=True):
    runs: tuple[RunUsage, ...]  # Newest first.
    unreadable: tuple[str, ...]  # The ids of the runs that could not be loaded.
    today: tuple[Charge, ...]


class ListUsage(Request[UsageListing], frozen=True):
    deadline: ClassVar[float] = 600  # The first request reads every run.


RunRequest = (
    CreateRun
    | PutPart
    | SaveCompetitor
    | FinishRun
    | SaveReport
    | LoadRun
    | LoadPart
    | LoadPictures
    | HasReport
    | SaveModelRequest
    | SaveCompletion
    | LoadModelCalls
    | FindModelCall
    | FindRun
    | ListRuns
    | ListUsage
    | DeleteRun
)
