"""Changes to a site's file. Each function returns a new record, and does no I/O."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from evident.actors.store import messages as m
from evident.actors.store.sites.files import SiteFile, StoredTest
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.register import updates
from evident.evidence.register.records import Register
from evident.evidence.verify.records import ChecksFileResult, SavedTest, SavedTestResult

KEPT_RESULTS = 100  # of each test


def add_item(file: SiteFile, item: MemoryItem) -> tuple[SiteFile, MemoryItem]:
    """Adds the item as the next revision of its key."""
    latest = max((each.revision for each in file.items if each.key == item.key), default=0)
    item = replace(item, revision=latest + 1)
    return replace(file, items=_sort_items((*file.items, item))), item


def apply_update(file: SiteFile, update: m.SiteUpdate, scans: Collection[str]) -> SiteFile:
    """Returns the file with the update applied. `scans` has the ids of the site's scans."""
    register = file.register
    match update:
        case m.EnterReview():
            register = updates.enter_review(register, update.entries, scans)
        case m.AddFinding():
            register = replace(register, findings=(*register.findings, update.finding))
        case m.EditFindings():
            register = updates.add_edits(register, update.edits)
        case m.NameClient():
            register = replace(register, client=update.client)
        case m.SaveChecksResult():
            return replace(file, checks=_keep_latest_checks((*file.checks, update.result)))
    return replace(file, register=register)


def add_test(file: SiteFile, test: SavedTest) -> SiteFile:
    """Adds or replaces a test. A test that is saved again keeps its results."""
    results = next((each.results for each in file.tests if each.test.test_id == test.test_id), ())
    others = (each for each in file.tests if each.test.test_id != test.test_id)
    return replace(file, tests=(*others, StoredTest(test, results)))


def add_result(file: SiteFile, test_id: str, result: SavedTestResult) -> SiteFile:
    tests = (
        replace(each, results=keep_newest_results((*each.results, result)))
        if each.test.test_id == test_id
        else each
        for each in file.tests
    )
    return replace(file, tests=tuple(tests))


def remove_result(file: SiteFile, run_id: str) -> SiteFile:
    tests = (
        replace(each, results=tuple(r for r in each.results if r.run_id != run_id))
        for each in file.tests
    )
    checks = tuple(each for each in file.checks if each.run_id != run_id)
    return replace(file, tests=tuple(tests), checks=checks)


def forget(file: SiteFile, key: str | None, at: str) -> tuple[SiteFile, int]:
    """Forgets an item or a test, or all of them if `key` is None, and counts them."""
    keys = {item.key for item in file.items if key in (None, item.key)}
    tests = [t for t in file.tests if key in (None, t.test.test_id) and not t.is_forgotten]
    private = [
        i.value for i in file.items if i.key in keys and i.kind in ("goal", "audience", "fact")
    ]
    changed = replace(
        file,
        register=updates.remove_mentions(file.register, private) if key else Register(),
        checks=file.checks if key else (),
        items=tuple(item for item in file.items if item.key not in keys),
        tests=tuple(mark_forgotten(each) if each in tests else each for each in file.tests),
        forgotten_at=at if keys or key is None else file.forgotten_at,
    )
    return changed, len(keys) + len(tests)


def mark_forgotten(stored: StoredTest) -> StoredTest:
    """Removes a test's wording. Its id stays, so that `verify` can say that it was forgotten."""
    blank = replace(stored.test, title="A forgotten test", criteria=(), checks=(), premises="")
    return replace(stored, test=blank, is_forgotten=True)


def merge(into: SiteFile, other: SiteFile) -> SiteFile:
    """Combines two records under the first one's site. Merging the same one again adds nothing."""
    tests: dict[str, StoredTest] = {}
    for each in (*into.tests, *other.tests):
        same = tests.get(each.test.test_id, each)
        latest = max(same, each, key=lambda t: (t.test.confirmed_at, t.is_forgotten))
        tests[each.test.test_id] = replace(
            latest,
            test=replace(latest.test, site=into.site),
            results=keep_newest_results((*same.results, *each.results)),
        )
    return replace(
        into,
        items=_merge_items(into.items, other.items),
        tests=tuple(tests.values()),
        forgotten_at=max(into.forgotten_at, other.forgotten_at),
        register=updates.merge_registers(into.register, other.register),
        checks=_keep_latest_checks((*into.checks, *other.checks)),
        moves=tuple(dict.fromkeys((*into.moves, *other.moves))),
    )


def keep_newest_results(results: Iterable[SavedTestResult]) -> tuple[SavedTestResult, ...]:
    """Returns the newest results, with only the first one given for each run."""
    by_run: dict[str, SavedTestResult] = {}
    for result in results:
        by_run.setdefault(result.run_id, result)
    return tuple(sorted(by_run.values(), key=lambda r: r.at, reverse=True)[:KEPT_RESULTS])


def _keep_latest_checks(results: Iterable[ChecksFileResult]) -> tuple[ChecksFileResult, ...]:
    return tuple({each.series: each for each in sorted(results, key=lambda r: r.at)}.values())


def _merge_items(
    ours: tuple[MemoryItem, ...], theirs: tuple[MemoryItem, ...]
) -> tuple[MemoryItem, ...]:
    """Merges the items. If both sides have a key, its revisions are renumbered by their times."""
    every = list(dict.fromkeys((*ours, *theirs)))
    shared = {item.key for item in set(ours) - set(theirs)} & {item.key for item in theirs}
    merged = [item for item in every if item.key not in shared]
    for key in shared:
        revisions = dict.fromkeys(replace(item, revision=0) for item in every if item.key == key)
        by_time = sorted(revisions, key=lambda item: item.recorded_at)
        merged += (replace(item, revision=number) for number, item in enumerate(by_time, start=1))
    return _sort_items(merged)


def _sort_items(items: Iterable[MemoryItem]) -> tuple[MemoryItem, ...]:
    return tuple(sorted(items, key=lambda item: (item.key, item.revision)))
