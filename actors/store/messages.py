from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from msgspec import Struct

from evident.actors.runtime.message import Request
from evident.evidence.capture.step import Step
from evident.evidence.errors import Fault
from evident.evidence.gate.baseline_listing import BaselineListing
from evident.evidence.gate.records import Accepted, Baseline, Project
from evident.evidence.history.relinked import Relinked
from evident.evidence.history.run_listing import Listing, RunKind
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.llm.calls import Completion, ModelCall, ModelRequest
from evident.evidence.run import Plan, Receipt, Run
from evident.evidence.usage.prices import Ceiling, Charge
from evident.evidence.usage.run_usage import RunUsage
from evident.evidence.verify.records import SavedTest, SavedTestResult, TestEntry


class CreateRun(Request[None], frozen=True):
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
    """Answered with the step, its images named. The step itself is stored with the context."""

    run_id: str
    step: Step
    pictures: tuple[bytes, ...]


class FinishRun(Request[None], frozen=True):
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
    run_id: str
    name: str


class SaveModelRequest(Request[int], frozen=True):
    """Answered with the call's number in its run."""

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


class FindRun(Request[Listing], frozen=True):
    """By id, or by enough of its start to be unique."""

    run_id: str


class ListRuns(Request[tuple[Listing, ...]], frozen=True):
    """Newest first."""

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
    keeps_result: bool = False  # of the saved test that it checked


class SiteRecord(Struct, frozen=True):
    site: str
    items: tuple[MemoryItem, ...]  # every revision
    reviews: tuple[Listing, ...]  # the newest few since anything was forgotten
    tests: tuple[TestEntry, ...]
    fault: Fault | None = None  # Its file cannot be read, and `site` is the file's name.


class Recall(Request[SiteRecord], frozen=True):
    site: str


class ListSites(Request[tuple[SiteRecord, ...]], frozen=True):
    pass


class Remember(Request[MemoryItem], frozen=True):
    """Answered with the item as its key's next revision."""

    site: str
    item: MemoryItem


class Forget(Request[int], frozen=True):
    """An item or a test, or with no key the whole site. Answered with how many there were."""

    site: str
    key: str | None


class SaveTest(Request[None], frozen=True):
    test: SavedTest


class FindTest(Request[TestEntry], frozen=True):
    """By id, or by enough of its start to be unique."""

    test_id: str


class SaveResult(Request[None], frozen=True):
    test_id: str
    result: SavedTestResult


class ListNeededRuns(Request[dict[str, str]], frozen=True):
    """Answered with those of these runs that saved tests rest on, each with the reason."""

    run_ids: tuple[str, ...]


class Relink(Request[tuple[Relinked, ...]], frozen=True):
    """Both are absolute paths of folders."""

    deadline: ClassVar[float] = 600
    old: str
    new: str


class StoredBaseline(Struct, frozen=True):
    baseline: Baseline | None = None  # this platform's
    picture: bytes = b""
    accepted: Accepted = Accepted(())
    damage: str = ""
    path: str = ""
    owner: Project | None = None


class LoadBaseline(Request[StoredBaseline], frozen=True):
    root: str
    name: str
    project: Project | None = None  # in a folder that projects share


class SaveBaseline(Request[bool], frozen=True):
    """False if there is one already, which this is not to replace."""

    root: str
    name: str
    baseline: Baseline | None
    picture: bytes
    accepted: Accepted | None = None
    replaces: bool = False
    project: Project | None = None
    adopts: bool = True  # a baseline of this name that has no recorded owner


class DeleteBaseline(Request[bool], frozen=True):
    root: str
    name: str


class ListBaselines(Request[tuple[BaselineListing, ...]], frozen=True):
    root: str


class Accounts(Struct, frozen=True):
    accounts: tuple[RunUsage, ...]  # newest first
    unreadable: tuple[str, ...]
    today: tuple[Charge, ...]


class ListAccounts(Request[Accounts], frozen=True):
    deadline: ClassVar[float] = 600  # the first time, every run is read


class AppendToJournal(Request[None], frozen=True):
    journal: str
    lines: tuple[bytes, ...]


class ReadJournal(Request[tuple[bytes, ...]], frozen=True):
    """Oldest first. A line that a crash cut short may be among them."""

    journal: str


class TryWriting(Request[None], frozen=True):
    pass


class ExamineDatabase(Request[None], frozen=True):
    """Fails unless it is whole and writable."""


class Renewal(Struct, frozen=True):
    set_aside: str | None
    partial: tuple[str, ...]  # the tables of Evident 0.1.0 that could not be read in full


class RenewDatabase(Request[Renewal | None], frozen=True):
    """Answered with None if it is whole, and so stays."""

    deadline: ClassVar[float] = 600


class SitesChecked(Struct, frozen=True):
    revisions: int
    tests: int
    faults: tuple[Fault, ...]  # one for each file that cannot be read


class CheckSites(Request[SitesChecked], frozen=True):
    pass


class FolderInventory(Struct, frozen=True):
    folders: tuple[str, ...]  # the unlisted, then the newest
    unlisted: tuple[str, ...] = ()
    without_folder: tuple[str, ...] = ()
    is_compared: bool = True  # false if the index could not be read


class TakeStock(Request[FolderInventory], frozen=True):
    pass


class CheckRuns(Request[tuple[Fault, ...]], frozen=True):
    """Answered with a fault for each that is damaged."""

    run_ids: tuple[str, ...]


class Reindex(Request[tuple[str, ...]], frozen=True):
    """Answered with those that could not be read."""

    deadline: ClassVar[float] = 600
    run_ids: tuple[str, ...]


UpkeepRequest = (
    TryWriting | ExamineDatabase | RenewDatabase | CheckSites | TakeStock | CheckRuns | Reindex
)
JournalRequest = AppendToJournal | ReadJournal
BaselineRequest = LoadBaseline | SaveBaseline | DeleteBaseline | ListBaselines
SiteRequest = (
    Recall
    | ListSites
    | Remember
    | Forget
    | SaveTest
    | FindTest
    | SaveResult
    | ListNeededRuns
    | Relink
)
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
    | ListAccounts
    | DeleteRun
)
StoreRequest = RunRequest | SiteRequest | BaselineRequest | JournalRequest | UpkeepRequest
