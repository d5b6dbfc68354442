"""Counts and describes how much of a site a scan read."""

from collections import Counter
from collections.abc import Collection, Iterable

from evident.evidence.snapshot.page_kinds import PageKind
from evident.evidence.snapshot.records import Coverage, LeftOut, LeftOutReason
from evident.evidence.text.normalize import count

_IN_WORDS: dict[LeftOutReason, str] = {
    "page_limit": "over the limit of pages to read",
    "repeats": "in a calendar or listing that only repeats itself",
    "robots_txt": "closed by robots.txt",
    "gone": "that the site no longer has",
    "error": "that did not load",
    "not_a_page": "with no content to read, such as a sign-in form",
    "unreadable": "encrypted, damaged or without text",
    "needs_scripts": "drawn by scripts and not rendered",
    "blocked": "refused by the site",
    "time_limit": "not reached in time",
    "budget": "over the budget of requests or bytes",
}
# These reasons may leave out any page, while the page limit leaves out only the least promising.
_INVOLUNTARY = (
    "robots_txt", "error", "unreadable", "needs_scripts", "blocked", "time_limit", "budget",
)  # fmt: skip
# If every page of one of these kinds was left out for that reason, answers were probably missed.
_NEEDED: dict[LeftOutReason, tuple[PageKind, ...]] = {
    "blocked": ("pricing", "terms", "help"),
    "error": ("pricing",),
    "robots_txt": ("pricing",),
}
_LEAST_SAMPLE = 25


def count_coverage(
    read: int,
    rendered: int,
    left_out: Iterable[LeftOutReason],
    unread_kinds: Collection[tuple[LeftOutReason, PageKind]] = (),
) -> Coverage:
    """Builds the coverage. `unread_kinds` has the kinds with no page read, each with a reason."""
    reasons = Counter(left_out)
    listed = tuple(
        LeftOut(why, number, tuple(k for k in _NEEDED.get(why, ()) if (why, k) in unread_kinds))
        for why, number in reasons.most_common()
    )
    return Coverage(read + reasons.total(), read, rendered, listed)


def count_unread(coverage: Coverage) -> int:
    """Counts the pages that were found and not read, and that may have text of their own."""
    without_text = ("gone", "not_a_page", "repeats")
    return sum(each.count for each in coverage.left_out if each.reason not in without_text)


def is_thorough(coverage: Coverage) -> bool:
    """Tells whether enough was read to say that the site does not answer a question."""
    is_small = coverage.read < _LEAST_SAMPLE
    missed = sum(
        each.count
        for each in coverage.left_out
        if each.reason in _INVOLUNTARY or (is_small and each.reason == "page_limit")
    )
    return coverage.read > missed and not any(each.kinds for each in coverage.left_out)


def describe_reading(coverage: Coverage) -> str:
    """Returns, for example, "31 of the 40 pages found"."""
    if coverage.read == coverage.found:
        return f"all {coverage.read:,} pages found" if coverage.read > 1 else "the 1 page found"
    return f"{coverage.read:,} of the {count(coverage.found, 'page')} found"


def describe_left_out(coverage: Coverage) -> str:
    return "; ".join(
        f"{each.count:,} {_IN_WORDS[each.reason]}"
        + (f", including the {' and '.join(each.kinds)} pages" if each.kinds else "")
        for each in coverage.left_out
    )


def describe_site_coverage(coverage: Coverage) -> str:
    if not coverage.found:
        return "The site was not read."
    left_out = f" Left out: {describe_left_out(coverage)}." if coverage.left_out else ""
    return f"Read {describe_reading(coverage)}, and rendered {coverage.rendered:,}.{left_out}"
