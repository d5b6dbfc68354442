"""Chooses the pages to render, and samples those that share a template.

A page is left out only if others of its section have its template, and changed in the same way
since the base. So an edit to one post of a large blog, or to its image, is always rendered.
"""

from collections import Counter, defaultdict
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
    changed_targets: frozenset[str] = frozenset()  # Its changed assets, and its newly dead links.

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
    """Returns the paths to render, with the changed pages first, and the samples that were taken.

    Those in `rendered` were chosen before more pages were found, so they stay in their samples.
    """
    groups = defaultdict(list)
    for page in sorted(found, key=lambda each: (each.path not in rendered, each.path)):
        template = page.head and page.head.template
        groups[page.section, template, page.edit, page.changed_targets].append(page)
    chosen, samples = [], []
    for (section, *_), pages in groups.items():
        most = _MOST_UNSAMPLED_AT_THE_TOP if section == "/" else _MOST_UNSAMPLED_IN_A_FOLDER
        kept = [page for page in pages if page.is_required or page.path in rendered]
        others = [page for page in pages if not (page.is_required or page.path in rendered)]
        kept += others if len(pages) <= most else others[: max(0, _SAMPLE - len(kept))]
        chosen += kept
        if len(kept) < len(pages):
            samples.append(PageSample(section, len(pages), len(kept)))
    sharing = Counter(page.changed_targets for page in found)

    def rank(page: FoundPage) -> tuple[bool, bool, int, int]:
        # A style sheet that all pages load says less about a page than an image of its own.
        shared_by = sharing[page.changed_targets] if page.changed_targets else len(found)
        is_changed = page.edit or page.changed_targets
        return not page.is_required, not is_changed, shared_by, page.path.count("/")

    return [page.path for page in sorted(chosen, key=rank)], samples
