"""`ReportView`: what a run came to, in the words that every format shows.

`build_view.py` makes it. The HTML report, the Markdown fix list, the CSV export and the terminal
only lay it out. It travels to the CLI over the socket, so this module imports nothing heavy.
"""

from typing import Literal

from msgspec import Struct

# These are the kinds of run, plus "diff" for a gate that only compares two pictures.
ViewKind = Literal[
    "scan",
    "browse",
    "observe",
    "verify",
    "check",
    "gate",
    "diff",
    "turn",
    "competitor",
    "visibility",
]
ItemType = Literal[
    "finding", "earlier_finding", "check", "assertion", "gate", "region", "violation",
    "problem", "unverified", "turn", "run", "claim",
]  # fmt: skip
ReportSection = Literal[
    "since_last_review", "check_results", "replayed_assertions", "assertions", "gates",
    "questions", "best_matches", "findings", "comparison", "fact_sheet", "buyer_tasks",
    "page_errors", "site_gate", "turn_opinions", "visibility", "what_was_read",
    "steps", "review_checks", "ai_answers", "competitors", "remembered_facts", "scope_and_method",
]  # fmt: skip
_UNMET = {"failed": "Not met: ", "inconclusive": "Not settled: "}
_NEEDS_NO_CHANGE = ("strength", "dismissed", "passed", "unchanged", "accepted", "no_objection")


class ItemLocation(Struct, frozen=True):
    page: str
    selector: str = ""
    quote: str = ""
    source: str = ""  # where the quote is from, unless it is visible text
    after: str = ""  # the control that was used to show the quote


class ReportItem(Struct, frozen=True, omit_defaults=True):
    """One numbered result, such as a finding, a check or a changed region."""

    type: ItemType
    status: str  # a finding's kind, or another item's outcome
    title: str
    locations: tuple[ItemLocation, ...] = ()
    detail: str = ""
    number: int = 0  # counts from 1, and is the same in every format
    id: str = ""  # a finding's, which is the same in every run of the site
    index: int = 0  # the position of a finding or a check among those that the run stores
    author: str = "rule"
    priority: str = ""
    check: str = ""
    change: str = ""
    wording: str = ""  # what the page should say
    acceptance: str = ""
    second_opinion: str = ""
    objections: tuple[str, ...] = ()
    pages: tuple[str, ...] = ()  # every page that is affected
    targets: tuple[str, ...] = ()  # every address that does not load
    expected: str = ""  # the value that an assertion looked for
    difference: str = ""  # how a replayed assertion compares with the first run
    where: str = ""  # names the pages to change
    is_top: bool = False  # whether it is one of the findings to act on first
    is_strength: bool = False
    is_routine: bool = False  # whether it went as expected, so that a short listing may omit it

    @property
    def heading(self) -> str:
        """A check's title says what should be true, so alone it would read as a pass."""
        return _UNMET.get(self.status, "") * (self.type == "check") + self.title

    @property
    def is_blocked(self) -> bool:
        return self.status == "blocked"

    @property
    def needs_change(self) -> bool:
        return not (self.is_blocked or self.status in _NEEDS_NO_CHANGE)

    @property
    def is_failed_gate(self) -> bool:
        return self.type == "gate" and self.status == "failed"


class LabelledText(Struct, frozen=True):
    label: str
    text: str
    detail: str = ""


class QuestionRow(Struct, frozen=True):
    """A buyer's question. Each passage is labelled with its place, and its detail is the route."""

    question: str
    status: str  # one of the four, or "not_read"
    label: str
    note: str = ""
    passages: tuple[LabelledText, ...] = ()


class Badge(Struct, frozen=True):
    """A short fact about the run, such as "3 pages read"."""

    text: str
    tone: Literal["passed", "failed", "inconclusive", ""] = ""


class IncompleteNotice(Struct, frozen=True):
    """Says why the run did not complete."""

    state: str
    title: str
    detail: str
    consequence: str = ""


class WrittenReview(Struct, frozen=True):
    """The words that a model or the calling agent wrote about the site as a whole."""

    headline: str
    lead: str
    detail: str
    caveat: str  # says whose words they are, and what code has checked


class AiAnswersSummary(Struct, frozen=True):
    summary: str = ""  # empty if there are no answers
    competitors: str = ""
    caveat: str = ""
    why_incomplete: str = ""


class RetestAdvice(Struct, frozen=True):
    """Says how to confirm that the edits worked."""

    instruction: str
    command: str  # completes the instruction, if that does not end in a full stop
    for_client: str  # replaces both for a reader who does not have Evident


class FactValueRow(Struct, frozen=True):
    text: str
    pages: str
    places: tuple[LabelledText, ...]


class FactRow(Struct, frozen=True):
    subject: str
    values: tuple[FactValueRow, ...]
    is_disputed: bool


class FactsOfSites(Struct, frozen=True):
    subject: str
    cells: tuple[tuple[LabelledText, ...], ...]


class QuestionMatrix(Struct, frozen=True):
    """Each row has a cell for each site, with the reviewed site first."""

    sites: tuple[LabelledText, ...]  # who chose it, its name, and how much of it was read
    questions: tuple[tuple[QuestionRow, ...], ...]
    facts: tuple[FactsOfSites, ...]
    note: str


class VisibilitySummary(Struct, frozen=True):
    shares: tuple[LabelledText, ...]  # the brands that are named most
    domains: tuple[LabelledText, ...]  # those that are cited most
    caveat: str
    unchecked: str  # why the answers were not checked against the site, if they were not


class ReportView(Struct, frozen=True, kw_only=True):
    run_id: str
    kind: ViewKind
    kind_label: str
    created_at: str
    site: str
    url: str
    folder: str | None
    compared: tuple[str, ...]  # the names of the two pictures of a diff
    goal: LabelledText | None
    change: str  # what the operator said had been changed
    prepared_by: str
    is_for_client: bool

    headline: str
    lead: str  # adds to the headline, and may be empty
    summary: str  # replaces both where there is room for only one line
    outcome: str | None  # of a run that checks something
    verdict: str | None  # of a gate or a diff
    reasons: tuple[str, ...]  # for the verdict
    errors: tuple[LabelledText, ...]  # of the pages that were checked, each with its page
    badges: tuple[Badge, ...]
    incomplete: IncompleteNotice | None
    reviews: tuple[WrittenReview, ...]  # the model's, then the agent's
    second_opinion: str  # counts the findings by what the verifiers said
    opinion_coverage: str  # says how many findings the verifiers read
    model_coverage: str  # says how much the model read, if it could not read everything

    coverage: str  # says how much of the site a scan read
    what_was_read: tuple[str, ...]  # says so to a client, in a few lines
    questions: tuple[QuestionRow, ...]
    facts: tuple[FactRow, ...]
    matrix: QuestionMatrix | None
    questions_intro: str
    items: tuple[ReportItem, ...]
    no_items: str  # what to say if no item needs a change
    unsettled: tuple[LabelledText, ...]  # the review's checks that could not be decided
    tasks: tuple[LabelledText, ...]  # the buyer's tasks, each labelled with its outcome
    changes: tuple[str, ...]  # of facts and answers, since the last review
    progress: tuple[LabelledText, ...]  # findings that are new, fixed or changed
    matches: tuple[LabelledText, ...]  # quotes, each labelled with its heading and page
    ai_answers: AiAnswersSummary
    visibility: VisibilitySummary | None

    notes: tuple[str, ...]  # Evident's own sentences, in which `commands` are in backticks
    brand_warning: str  # for the operator only, so no file includes it
    retest: RetestAdvice | None
    step_count: int
    page_count: int
    quotes_site: bool  # whether any text in the view may come from the site
    sections: tuple[ReportSection, ...]  # of the HTML report, in order

    def items_of(self, item_type: ItemType) -> list[ReportItem]:
        return [item for item in self.items if item.type == item_type]

    @property
    def findings(self) -> list[ReportItem]:
        return self.items_of("finding")

    @property
    def still_open(self) -> list[ReportItem]:
        return self.items_of("earlier_finding")

    @property
    def to_change(self) -> list[ReportItem]:
        """Leaves out a failed gate, because its regions and violations are items themselves."""
        return [item for item in self.items if item.needs_change and not item.is_failed_gate]

    @property
    def blocked(self) -> list[ReportItem]:
        return [item for item in self.items if item.is_blocked]

    @property
    def to_keep(self) -> list[ReportItem]:
        return [item for item in self.items if not (item.needs_change or item.is_blocked)]
