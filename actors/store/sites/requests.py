"""Answers requests about sites. Memory and tests are in a site's file, and reviews in the index."""

from collections import defaultdict
from contextlib import suppress

from msgspec.structs import replace

from evident.actors.store import messages as m
from evident.actors.store.run_index import COLUMNS, DEMO, RunIndex
from evident.actors.store.sites import changes
from evident.actors.store.sites.files import EVERY_SITE, SiteFile, SiteFiles, StoredTest
from evident.actors.store.sites.relink import relink
from evident.evidence.errors import EVIDENT, Fault, Problem, Unavailable, problem_of
from evident.evidence.history.run_listing import RunListing
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.run import MONITOR, now
from evident.evidence.text.normalize import clip
from evident.evidence.verify.records import SavedTest, SavedTestResult, TestEntry

SHORTEST_ID = 4
_RECALLED_REVIEWS = 10
_RECALLED_RESULTS = 5


class SiteRequestHandler:
    def __init__(self, index: RunIndex) -> None:
        self._index = index
        self._files = SiteFiles(index.path.parent)

    def serve(self, request: m.SiteRequest) -> object:
        # Opening the index migrates an old database, and holding it keeps other writers out.
        with self._index.connection():
            return self._answer(request)

    def _answer(self, request: m.SiteRequest) -> object:
        if isinstance(request, m.SiteUpdate):
            file = self._files.read(request.site)
            scans = {scan.run_id for scan, _ in self._list_scans(file)}
            self._write_if_changed(file, changes.apply_update(file, request, scans))
            return None
        match request:
            case m.Recall():
                return self._recall(self._files.read(request.site))
            case m.ListSites():
                return self._list()
            case m.SaveMemoryItem():
                file, item = changes.add_item(self._files.read(request.site), request.item)
                self._files.write(file)
                return self._with_source(item)
            case m.Forget():
                file, gone = changes.forget(self._files.read(request.site), request.key, now())
                self._files.write(file)
                return gone
            case m.FindTest():
                return self._build_entry(self._find(request.test_id))
            case m.ListNeededRuns():
                return self._find_needed_runs(request.run_ids)
            case m.Relink():
                return relink(self._files, self._index, request)
            case m.SaveTest():
                self._save_test(request.test)
            case m.SaveResult():
                self.save_result(request.test_id, request.result)
        return None

    def save_result(self, test_id: str, result: SavedTestResult) -> None:
        site = self._index.site_of_run(result.run_id)
        file = self._files.read(site or "")
        if all(each.test.test_id != test_id for each in file.tests):  # It has been relinked.
            file = self._files.read(self._find(test_id).test.site)
        self._write_if_changed(file, changes.add_result(file, test_id, result))

    def remove_result(self, run_id: str) -> None:
        """Removes a run's result. A damaged site file does not stop the run from being deleted."""
        with self._index.connection(), suppress(Problem):
            if site := self._index.site_of_run(run_id):
                file = self._files.read(site)
                self._write_if_changed(file, changes.remove_result(file, run_id))

    def _save_test(self, test: SavedTest) -> None:
        """Saves the test under its run's site, because the run's folder may just have moved."""
        test = replace(test, site=self._index.site_of_run(test.run_id) or test.site)
        self._files.write(changes.add_test(self._files.read(test.site), test))

    def _write_if_changed(self, before: SiteFile, after: SiteFile) -> None:
        if after != before:
            self._files.write(after)

    def _recall(self, file: SiteFile) -> m.SiteRecord:
        """A scan by `monitor` is left out until it is entered, since its news is still untold."""
        entered, scans = set(file.register.runs), self._list_scans(file)
        recalled = [scan for scan, series in scans if series != MONITOR or scan.run_id in entered]
        return m.SiteRecord(
            file.site,
            tuple(map(self._with_source, file.items)),
            tuple(reversed(recalled[-_RECALLED_REVIEWS:])),
            tuple(self._build_entry(each) for each in file.tests if not each.is_forgotten),
            register=file.register,
            unregistered=tuple(
                scan.run_id
                for scan in recalled
                if scan.state != "running" and scan.run_id not in entered
            ),
            checks=file.checks,
        )

    def _list_scans(self, file: SiteFile) -> list[tuple[RunListing, str | None]]:
        """Returns each scan that may be recalled, with its series, oldest first."""
        rows = self._index.execute(
            f"SELECT series, {COLUMNS} FROM runs WHERE coalesce(folder, site) = ? AND "
            "kind = 'scan' AND created_at > ? ORDER BY created_at",
            file.site,
            self._find_forgotten_at(file),
        )
        return [(RunListing(*row), series) for series, *row in rows]

    def _find_forgotten_at(self, file: SiteFile) -> str:
        return max(file.forgotten_at, self._files.read(EVERY_SITE).forgotten_at)

    def _list(self) -> tuple[m.SiteRecord, ...]:
        readable, damaged = self._files.read_all()
        files = {file.site: file for file in readable if file.site != EVERY_SITE}
        query = "SELECT DISTINCT coalesce(folder, site) FROM runs WHERE kind = 'scan' AND site != ?"
        for (site,) in self._index.execute(query, DEMO):
            if site not in files and self._files.path_of(site) not in damaged:
                files[site] = SiteFile(site=site, items=(), tests=())
        return (
            *(self._recall(files[site]) for site in sorted(files)),
            *(m.SiteRecord(path.name, (), (), (), fault) for path, fault in damaged.items()),
        )

    def _find_needed_runs(self, run_ids: tuple[str, ...]) -> dict[str, str]:
        by_site = defaultdict(list)
        for run_id in run_ids:
            by_site[self._index.site_of_run(run_id) or ""].append(run_id)
        reasons: dict[str, str] = {}
        for site, runs in by_site.items():
            try:
                tests = self._files.read(site).tests
            except Problem:
                why = f"a saved test may need it, and {self._files.path_of(site)} cannot be read"
                reasons |= dict.fromkeys(runs, why)
            else:
                sources = {each.test.run_id for each in tests if not each.is_forgotten}
                reasons |= dict.fromkeys(sources.intersection(runs), "a saved test needs it")
        return reasons

    def _find(self, typed: str) -> StoredTest:
        prefix = typed.strip().lower()
        readable, damaged = self._files.read_all()
        # An interrupted relink leaves a test in two files. The new one has more moves.
        found = {
            each.test.test_id: each
            for file in sorted(readable, key=lambda file: len(file.moves))
            for each in file.tests
            if len(prefix) >= SHORTEST_ID and each.test.test_id.startswith(prefix)
        }
        if len(found) == 1:
            return next(iter(found.values()))
        if damaged and not found:
            fault = next(iter(damaged.values()))
            cause = f"No file that can be read has the test “{clip(typed, 40)}”. {fault.cause}"
            raise problem_of(Fault.of(fault.state, fault.code, cause, fault.advice))
        cause = "Several tests begin with" if found else "There is no test with the id"
        raise Unavailable(
            "unknown_test",
            f"{cause} “{clip(typed, 40)}”.",
            f"`{EVIDENT} memory SITE` lists a site's tests.",
        )

    def _build_entry(self, stored: StoredTest) -> TestEntry:
        has_source = bool(self._index.site_of_run(stored.test.run_id))
        return TestEntry(
            stored.test, stored.results[:_RECALLED_RESULTS], has_source, stored.is_forgotten
        )

    def _with_source(self, item: MemoryItem) -> MemoryItem:
        if not item.source_run:
            return item
        return replace(item, source_available=bool(self._index.site_of_run(item.source_run)))
