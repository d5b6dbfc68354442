"""The memory and tests in the database of Evident 0.1.0 become files, whatever goes wrong."""

import itertools
import os
import shutil
import tarfile
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from evident.actors.store import messages as m
from evident.actors.store.paths import DATABASE
from evident.actors.store.store import Store
from evident.evidence.errors import Problem
from evident.evidence.run import now
from tests.released.keep import FOLDER
from tests.support import stocked_store
from tests.support.stocked_store import code_of, files_in, overwrite, rebuild, spoil


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The archive, with a revision, a forgotten test and site, and a model call of today added."""
    home = tmp_path_factory.mktemp("released")
    with tarfile.open(FOLDER / "0.1.0.tar.xz") as packed:
        packed.extraction_filter = getattr(tarfile, "data_filter", None)  # It is new in 3.11.4.
        packed.extractall(home)
    stocked_store.execute(
        home,
        f"""
        INSERT INTO memory SELECT site, key, 2, json_set(item, '$.revision', 2, '$.value', 'Quetzal')
            FROM memory WHERE key = 'trial';
        INSERT INTO tests SELECT 'gone', site, run_id,
            json_set(test, '$.test_id', 'gone', '$.title', 'Zanzibar'), 1 FROM tests;
        INSERT INTO horizons SELECT site, created_at FROM runs WHERE kind = 'scan'
            ORDER BY created_at DESC LIMIT 1;
        DELETE FROM charges;
        INSERT INTO charges VALUES ('deleted', 0, '{now()[:10]}', '["m", "m", 9, null, 1, null]');
        """,
    )
    return home


@pytest.fixture
def home(released, tmp_path):
    return shutil.copytree(released, tmp_path / "home")


@pytest.fixture
def store(home):
    with closing(Store(home)) as store:
        yield store


@pytest.fixture(scope="module")
def expected(released, tmp_path_factory):
    home = shutil.copytree(released, tmp_path_factory.mktemp("expected") / "home")
    with closing(Store(home)) as store:
        return store.serve(m.ListSites())


def remembered(sites):
    return next(site for site in sites if site.items)


def held_outside_runs(home, text):
    return any(text in data for path, data in files_in(home).items() if "runs" not in path.parts)


def test_everything_that_the_database_held_is_known_without_it(store, home, expected):
    assert store.serve(m.ListSites()) == expected
    store.close()
    (home / DATABASE).unlink()
    rebuild(store)
    assert store.serve(m.ListSites()) == expected
    site = remembered(expected)
    assert [(i.revision, i.value) for i in site.items if i.key == "trial"] == [
        (1, "30 days"),
        (2, "Quetzal"),
    ]
    assert [[result.outcome for result in test.results] for test in site.tests] == [["failed"]]
    assert [each.reviews for each in expected if not each.items] == [()]
    assert store.serve(m.FindTest("gone")).is_forgotten
    assert ("m", "m", 9, None, 1, None, 0) in store.serve(m.ListUsage()).today


def test_what_is_forgotten_before_or_after_the_migration_is_in_no_file(store, home, expected):
    assert held_outside_runs(home, b"Quetzal") and held_outside_runs(home, b"Zanzibar")
    store.serve(m.Forget(remembered(expected).site, "trial"))
    assert not held_outside_runs(home, b"Quetzal")
    assert not held_outside_runs(home, b"Zanzibar")


def test_a_migration_that_is_killed_at_any_write_is_completed_later(released, tmp_path, expected):
    for survived in itertools.count():
        home = shutil.copytree(released, tmp_path / str(survived))
        if not (child := os.fork()):
            writes = itertools.count()
            os.fsync = lambda _: next(writes) == survived and os._exit(1)  # noqa: B023
            try:
                Store(home).serve(m.ListRuns())
            finally:
                os._exit(0)
        was_killed = os.waitpid(child, 0)[1]
        with closing(Store(home)) as store:
            assert store.serve(m.ListSites()) == expected
            assert len(store.serve(m.ListUsage()).today) == 1
        if not was_killed:
            break
    assert survived > 4


def test_a_restored_backup_undoes_nothing_that_was_done_since(store, home, released, expected):
    site = remembered(expected)
    store.serve(m.Forget(site.site, "trial"))
    store.serve(m.Forget(site.site, site.tests[0].test.test_id))
    stocked_store.remember(store, "later", site=site.site)
    before = store.serve(m.ListSites())
    store.close()
    shutil.copy(released / DATABASE, home)
    assert store.serve(m.ListSites()) == before


HARMS = {
    "garbage header": (lambda home: overwrite(home, 0, 100), {"memory", "tests", "horizons"}),
    "a bad page of runs": (lambda home: spoil(home, "runs"), set()),
    "a bad page of memory": (lambda home: spoil(home, "memory"), {"memory"}),
    "a garbled test": (lambda home: stocked_store.execute(home, "UPDATE tests SET test = '{'"), {"tests"}),
    "a table dropped": (lambda home: stocked_store.execute(home, "DROP TABLE horizons"), {"horizons"}),
}  # fmt: skip


@pytest.mark.parametrize("name", HARMS)
def test_a_damaged_database_is_kept_and_a_rebuild_says_what_it_could_not_read(store, home, name):
    harm, lost = HARMS[name]
    harm(home)
    damaged = (home / DATABASE).read_bytes()
    for request in (m.ListSites(), m.Forget("shop.example", None)):
        with pytest.raises(Problem, match=r"only copy of the memory.*has not been changed"):
            store.serve(request)
    assert ((home / DATABASE).read_bytes(), (home / "sites").exists()) == (damaged, False)

    renewal, _ = rebuild(store)
    assert Path(renewal.set_aside, DATABASE).read_bytes() == damaged
    assert set(renewal.partial) - {"results", "charges"} == lost
    sites = store.serve(m.ListSites())
    found = {
        "memory": any(site.items for site in sites),
        "tests": any(site.tests for site in sites),
        "horizons": any(site.reviews for site in sites),
    }
    assert {table for table, is_there in found.items() if not is_there} == lost


def test_a_database_that_was_lost_before_the_upgrade_is_not_quietly_replaced(store, home):
    (home / DATABASE).unlink()
    with pytest.raises(Problem, match="restore it from a backup"):
        store.serve(m.ListSites())
    assert "memory" in rebuild(store)[0].partial


def test_a_read_only_database_is_migrated_once_it_is_writable(store, home, expected):
    (home / DATABASE).chmod(0o400)
    assert code_of(store, m.ListSites()) == "database_read_only"
    (home / DATABASE).chmod(0o600)
    assert store.serve(m.ListSites()) == expected
    with closing(apsw.Connection(str(home / DATABASE))) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    assert tables == [("runs",), ("accounts",)]
