"""The database's tables about sites: what is remembered of each, its tests, and their results."""

from msgspec import json
from msgspec.structs import replace

from actors.store import messages as m
from actors.store.index import COLUMNS, DEMO, EVERY_SITE, Index
from evidence.memory import Item
from evidence.problem import Unavailable
from evidence.retest.records import Result, SavedTest, TestEntry
from evidence.run import Listing, now
from evidence.text import clip

SHORTEST_ID = 4
_RECALLED_REVIEWS = 10
_RECALLED_RESULTS = 5


class Sites:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._run = index.run

    def serve(self, request: m.SiteRequest) -> object:
        with self._index.transaction():
            answer = self._answer(request)
        if isinstance(request, m.Forget):
            self._index.scrub()
        return answer

    def _answer(self, request: m.SiteRequest) -> object:
        match request:
            case m.Recall():
                return self._recall(request.site)
            case m.ListSites():
                return tuple(map(self._recall, self._known()))
            case m.Remember():
                return self._remember(request.site, request.item)
            case m.Forget():
                return self._forget(request.site, request.key)
            case m.FindTest():
                return self._find(request.test_id)
            case m.ListNeededRuns():
                rows = self._run("SELECT run_id FROM tests WHERE NOT forgotten")
                return frozenset(run_id for (run_id,) in rows)
            case m.SaveTest(test=test):
                row = test.test_id, test.site, test.run_id, json.encode(test).decode()
                self._run("INSERT OR REPLACE INTO tests VALUES (?, ?, ?, ?, 0)", *row)
            case m.SaveResult(result=result):
                row = result.run_id, request.test_id, result.outcome, result.at
                self._run("INSERT INTO results VALUES (?, ?, ?, ?)", *row)
        return None

    def _recall(self, site: str) -> m.Recollection:
        items = self._run("SELECT item FROM memory WHERE site = ? ORDER BY key, revision", site)
        reviews = self._run(
            f"SELECT {COLUMNS} FROM runs WHERE coalesce(folder, site) = ?1 AND kind = 'scan' AND "
            "created_at > coalesce((SELECT max(since) FROM horizons WHERE site IN (?1, ?3)), '') "
            "ORDER BY created_at DESC LIMIT ?2",
            site,
            _RECALLED_REVIEWS,
            EVERY_SITE,
        )
        tests = self._run(
            "SELECT test, forgotten FROM tests WHERE site = ? AND NOT forgotten", site
        )
        return m.Recollection(
            site,
            tuple(self._with_source(json.decode(item, type=Item)) for (item,) in items),
            tuple(Listing(*row) for row in reviews),
            tuple(self._entry(*row) for row in tests),
        )

    def _known(self) -> list[str]:
        rows = self._run(
            "SELECT coalesce(folder, site) FROM runs WHERE kind = 'scan' AND site != ? "
            "UNION SELECT site FROM memory UNION SELECT site FROM tests WHERE NOT forgotten",
            DEMO,
        )
        return [site for (site,) in rows]

    def _remember(self, site: str, item: Item) -> Item:
        query = "SELECT coalesce(max(revision), 0) FROM memory WHERE site = ? AND key = ?"
        item = replace(item, revision=self._run(query, site, item.key)[0][0] + 1)
        row = site, item.key, item.revision, json.encode(item).decode()
        self._run("INSERT INTO memory VALUES (?, ?, ?, ?)", *row)
        return self._with_source(item)

    def _forget(self, site: str, key: str | None) -> int:
        """An item goes with all its revisions. A test stays on disk, out of every listing."""
        items = self._run(
            "DELETE FROM memory WHERE site = ?1 AND key = coalesce(?2, key) RETURNING key",
            site,
            key,
        )
        tests = self._run(
            "UPDATE tests SET forgotten = 1 WHERE site = ?1 AND test_id = coalesce(?2, test_id) "
            "AND NOT forgotten RETURNING test_id",
            site,
            key,
        )
        if items or key is None:
            self._run("INSERT OR REPLACE INTO horizons VALUES (?, ?)", site, now())
        return len({*items, *tests})

    def _find(self, typed: str) -> TestEntry:
        prefix = typed.strip().lower()
        query = "SELECT test, forgotten FROM tests WHERE test_id BETWEEN ? AND ? LIMIT 2"
        found = self._run(query, prefix, prefix + "~") if len(prefix) >= SHORTEST_ID else []
        if len(found) != 1:
            cause = "Several tests begin with" if found else "There is no test with the id"
            raise Unavailable(
                "unknown_test",
                f"{cause} “{clip(typed, 40)}”; `evident memory SITE` lists a site's tests.",
            )
        return self._entry(*found[0])

    def _entry(self, stored: str, forgotten: int) -> TestEntry:
        test = json.decode(stored, type=SavedTest)
        results = self._run(
            "SELECT run_id, outcome, at FROM results WHERE test_id = ? ORDER BY at DESC LIMIT ?",
            test.test_id,
            _RECALLED_RESULTS,
        )
        return TestEntry(
            test, tuple(Result(*row) for row in results), self._exists(test.run_id), bool(forgotten)
        )

    def _with_source(self, item: Item) -> Item:
        return (
            replace(item, source_available=self._exists(item.source_run))
            if item.source_run
            else item
        )

    def _exists(self, run_id: str) -> bool:
        return bool(self._run("SELECT 1 FROM runs WHERE run_id = ?", run_id))
