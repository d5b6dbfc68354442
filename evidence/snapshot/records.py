"""The records of a snapshot: a site's pages, their passages, and its coverage."""

from typing import Literal, NamedTuple

from msgspec import Struct

from evident.evidence.audience import Public
from evident.evidence.capture.step import Element, Head
from evident.evidence.snapshot.page_kinds import PageKind

# A stored page is read again, and not refreshed, if an earlier reader cut it into passages.
READER_VERSION = 2
LONGEST_PASSAGE = 400
LEAST_TEXT = 80

# Where on its page a passage is. A `review` is a customer's words, and not the site's own.
Zone = Literal["main", "footer", "menu", "review"]
# A `heading` has nothing under it, and a `link` only points to another page.
PassageForm = Literal["prose", "list", "row", "heading", "link"]
LeftOutReason = Literal[
    "page_limit", "repeats", "robots_txt", "gone", "error", "not_a_page", "unreadable",
    "needs_scripts", "blocked", "time_limit", "budget",
]  # fmt: skip


class TextBlock(Struct):
    """One paragraph, list item, heading or cell, from a source, a PDF or a rendered page."""

    text: str
    level: int = 0  # It is 1 to 6 for a heading, and `LABEL_LEVEL` for a question or a term.
    fork: int = 0  # the depth of the container that it shares with the block before
    zone: Zone = "main"
    is_link: bool = False
    row: int = 0  # Cells of one row have the same number, which is never 0.
    column: str = ""  # the heading of a cell's column
    sign: Literal["", "yes", "no"] = ""  # from a tick or a cross. Its text may then be empty.
    struck: str = ""  # the part of its text that is crossed out
    pdf_page: int = 0


LABEL_LEVEL = 7


class Passage(Struct, frozen=True, omit_defaults=True):
    """Up to 400 characters of a page, with what a reader needs in order to understand them."""

    text: Public[str]  # Each line is one block, or part of one, exactly as the page has it.
    headings: Public[tuple[str, ...]] = ()  # from the outermost to its card, question or control
    reading: Public[str] = ""  # the text with its columns and crosses spelled out, if it has any
    form: PassageForm = "prose"
    zone: Zone = "main"
    pdf_page: Public[int] = 0  # counts from 1
    cells: Public[tuple[tuple[str, str], ...]] = ()  # of a row: each column, and what it says
    crossed: Public[tuple[str, ...]] = ()  # the lines with a cross, and the parts struck through

    @property
    def is_statement(self) -> bool:
        """Whether the site itself states something here, as a review or a link does not."""
        return self.zone != "review" and self.form not in ("link", "heading")

    @property
    def in_context(self) -> str:
        """The passage as it is searched."""
        body = (self.reading or self.text).splitlines()
        lines = (*(h for h in self.headings if h not in body[:1]), *body)
        return " ".join(line if line[-1] in ".?!:,;" else f"{line}." for line in lines)


class PageLink(Struct, frozen=True, array_like=True):
    href: str
    text: str = ""
    place: Literal["menu", "main", "footer", "frame"] = "main"


class PageContent(Struct, frozen=True):
    """What a page's source or a PDF says, and what it links to."""

    title: str = ""
    language: str = ""
    passages: tuple[Passage, ...] = ()
    links: tuple[PageLink, ...] = ()
    has_scripts: bool = False
    is_pdf: bool = False
    is_cut: bool = False  # It is too long, and only its start was read.
    head: Head = Head()
    main_heading: str = ""

    @property
    def own_length(self) -> int:
        return sum(len(p.text) for p in self.passages if p.zone == "main" and p.form != "link")

    @property
    def needs_scripts(self) -> bool:
        """Whether it seems to have next to no text of its own until its scripts have run."""
        return self.has_scripts and self.own_length < LEAST_TEXT


class PageVersion(Struct, frozen=True):
    """What tells a later crawl whether a page has changed."""

    url: str  # after any redirects
    sha256: str  # of its body
    etag: str = ""
    last_modified: str = ""


class SitePage(Struct, frozen=True):
    """A page or a PDF as the crawler read it."""

    version: PageVersion
    content: PageContent


class ListedPage(Struct, frozen=True, omit_defaults=True):
    """A page in a snapshot. A rendered page is listed again, with the text that it gained."""

    url: Public[str]
    document: Public[str]  # the hash by which the store keeps its content
    kind: PageKind = "other"
    clicks: Public[int | None] = None  # from the entry page; None if no link leads there
    shown_on: Public[str] = ""  # the page that frames it, if one does


class PageWithContent(NamedTuple):
    page: ListedPage
    content: PageContent


class LeftOut(Struct, frozen=True, omit_defaults=True):
    reason: LeftOutReason
    count: Public[int]
    kinds: tuple[PageKind, ...] = ()  # the kinds of page that buyers need, if none of one was read


class Coverage(Struct, frozen=True):
    """How many pages and PDFs a scan found and read. `left_out` accounts for the difference."""

    found: Public[int] = 0
    read: Public[int] = 0
    rendered: Public[int] = 0
    left_out: tuple[LeftOut, ...] = ()


class Snapshot(Struct, frozen=True, kw_only=True):
    """The pages that one scan read, with those that matter most to a buyer first."""

    entry: str
    run_id: str
    read_at: str
    language: str
    pages: tuple[ListedPage, ...]
    coverage: Coverage


class PicturedPdfPage(Struct, frozen=True):
    elements: tuple[Element, ...]
    jpeg: bytes
    width: int
    height: int
