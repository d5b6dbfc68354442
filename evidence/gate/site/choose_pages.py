"""Chooses the pages to render, and samples those that share a template.

A page is left out only if others of its section have its template, and were edited in the same way
since the base. So an edit to one post of a large blog is always rendered.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from evident.evidence.gate.site.records import PageOutline, PageSample

_SAMPLE = 3
_MOST_UNSAMPLED_IN_A_FOLDER = 12
_MOST_UNSAMPLED_AT_THE_TOP = 50  # Pages at the top level are more often made one by one.


class FoundPage(NamedTuple):
    path: str  # within the site's root
    head: PageOutline | None
    base: PageOutline | None = None
    is_required: bool = False  # It is the entry page, has a baseline, or is on one side only.

    @property
    def edit(self) -> frozenset[int]:
        """How its source differs from the base's."""
        return self.head.pieces ^ self.base.pieces if self.head and self.base else frozenset()

    @property
    def section(self) -> str:
        address, has_query, _ = self.path.partition("?")
        folder, _, rest = address.strip("/").partition("/")
        return address if has_query else f"/{folder}/" if rest else "/"


def choose_pages(
    found: Sequence[FoundPage], rendered: Collection[str]
) -> tuple[list[str], list[PageSample]]:
    """Returns the paths to render, with the edited pages first, and the samples that were taken.

    Those in `rendered` were chosen before more pages were found, so they stay in their samples.
    """
    groups = defaultdict(list)
    for page in sorted(found, key=lambda each: (each.path not in rendered, each.path)):
        groups[page.section, page.head and page.head.template, page.edit].append(page)
    chosen, samples = [], []
    for (section, _, _), pages in groups.items():
        most = _MOST_UNSAMPLED_AT_THE_TOP if section == "/" else _MOST_UNSAMPLED_IN_A_FOLDER
        kept = [page for page in pages if page.is_required or page.path in rendered]
        others = [page for page in pages if not (page.is_required or page.path in rendered)]
        kept += others if len(pages) <= most else others[: max(0, _SAMPLE - len(kept))]
        chosen += kept
        if len(kept) < len(pages):
            samples.append(PageSample(section, len(pages), len(kept)))
    chosen.sort(key=lambda page: (not page.is_required, not page.edit, page.path.count("/")))
    return [page.path for page in chosen], samples
