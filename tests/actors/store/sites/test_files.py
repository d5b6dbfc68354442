"""A site's file: what is in it, what damage does to it, and how it follows a moved folder."""

import json
import stat
from contextlib import closing

import pytest

from evident.actors.store import messages as m
from evident.actors.store.paths import DATABASE
from evident.actors.store.sites.files import SiteFiles
from evident.actors.store.store import Store
from evident.evidence.capture.actions import Viewport
from evident.evidence.capture.urls import parse
from evident.evidence.errors import Problem
from evident.evidence.gate.baseline_names import make_default_name
from evident.evidence.run import now
from evident.evidence.verify.records import FileCheck
from tests.support import stocked_store
from tests.support.stocked_store import (
    KEPT,
    begin,
    code_of,
    end,
    files_in,
    rebuild,
    remember,
    save_test,
)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def store(home):
    with closing(Store(home)) as store:
        stocked_store.stock(store)
        yield store


@pytest.fixture
def file(home, store):
    return SiteFiles(home).path_of(KEPT)


def test_a_site_is_one_private_file_of_plain_json(file):
    held = json.loads(file.read_text())
    assert (held["site"], held["items"][0]["value"]) == (KEPT, "Pro is $24")
    assert held["tests"][0]["results"][0]["outcome"] == "passed"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]


def test_a_forgotten_item_or_test_leaves_no_words_even_in_a_half_written_file(store, file):
    file.with_suffix(".json.part").write_bytes(file.read_bytes())
    assert [store.serve(m.Forget(KEPT, key)) for key in ("price", "test")] == [1, 1]
    assert not any(b"$24" in data or b"Price" in data for data in files_in(file.parent).values())


DAMAGE = {
    "empty": lambda text: "",
    "truncated": lambda text: text[:-40],
    "not a site": lambda text: "{}",
    "a misspelt field": lambda text: text.replace('"forgotten_at"', '"forgoten_at"'),
    "another site": lambda text: text.replace(KEPT, "other.example"),
    "a bad item": lambda text: text.replace('"fact"', "7"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_file_is_named_is_never_written_and_harms_no_other_site(store, file, name):
    whole = file.read_text()
    file.write_text(damaged := DAMAGE[name](whole))
    for request in (m.Recall(KEPT), m.Forget(KEPT, None), m.FindTest("test")):
        assert code_of(store, request) == "site_damaged"
    with pytest.raises(Problem, match=file.name):
        remember(store, "more")

    remember(store, "price", site="other.example")
    save_test(store, "another", "elsewhere", "other.example")
    assert store.serve(m.FindTest("another")).test.site == "other.example"
    listed = store.serve(m.ListSites())
    assert [site.site for site in listed if site.items] == ["other.example"]
    assert [site.fault for site in listed if site.fault] == [*store.serve(m.CheckSites()).faults]
    assert list(store.serve(m.ListNeededRuns(("review", "secret")))) == ["review"]
    rebuild(store)
    store.serve(m.DeleteRun("retest"))
    assert file.read_text() == damaged

    file.write_text(whole)
    assert len(store.serve(m.Recall(KEPT)).items) == 1


def test_a_newer_file_and_a_symlink_are_left_alone(store, file, tmp_path):
    file.write_text('{"format": 2}')
    assert code_of(store, m.Forget(KEPT, None)) == "data_from_newer_version"
    file.symlink_to(file.rename(tmp_path / "elsewhere"))
    assert code_of(store, m.Forget(KEPT, None)) == "symlink_refused"


def scanned(store, run_id, folder, fact=None):
    begin(store, run_id, "folder.localhost", folder=folder, created_at=now())
    end(store, run_id)
    if fact:
        remember(store, "price", fact, folder)


def folders(store):
    listed = {run.run_id: run.folder for run in store.serve(m.ListRuns()) if run.folder}
    assert listed == {run_id: store.serve(m.LoadRun(run_id)).plan.folder for run_id in listed}
    return listed


def test_moves_outlive_the_index_and_leave_a_later_site_at_the_old_path_alone(store, home):
    scanned(store, "first", "/srv/site", "$1")
    scanned(store, "inner", "/srv/site/docs")
    scanned(store, "apart", "/srv/site-two")
    runs = files_in(home / "runs")
    store.serve(m.Relink("/srv/site", "/srv/moved"))
    store.serve(m.Relink("/srv", "/play"))
    assert files_in(home / "runs") == runs
    begin(store, "later", "folder.localhost", folder="/srv/site", created_at="9999")
    expected = {
        "first": "/play/moved",
        "inner": "/play/moved/docs",
        "apart": "/play/site-two",
        "later": "/srv/site",
    }
    assert folders(store) == expected
    store.close()
    (home / DATABASE).unlink()
    rebuild(store)
    assert folders(store) == expected
    assert "/play/moved" in {account.site for account in store.serve(m.ListUsage()).runs}
    assert store.serve(m.Recall("/srv/site")).items == ()
    store.serve(m.Relink("/play/moved", "/srv/site"))
    assert [item.value for item in store.serve(m.Recall("/srv/site")).items] == ["$1"]


def test_a_relink_joins_what_the_new_folder_has_and_can_be_run_again_if_cut_short(store, home):
    scanned(store, "first", "/old", "$1")
    save_test(store, "moved", "first", "/old")
    scanned(store, "second", "/new", "$2")
    old_file = SiteFiles(home).path_of("/old")
    content = old_file.read_bytes()
    store.serve(m.Relink("/old", "/new"))
    joined = store.serve(m.Recall("/new"))
    assert [(item.revision, item.value) for item in joined.items] == [(1, "$1"), (2, "$2")]
    assert [review.run_id for review in joined.reviews] == ["second", "first"]

    old_file.write_bytes(content)  # as if the daemon had been killed before it removed this
    assert store.serve(m.FindTest("moved")).test.site == "/new"
    store.serve(m.Relink("/old", "/new"))
    assert (store.serve(m.Recall("/new")), old_file.exists()) == (joined, False)


def test_a_relink_of_an_unknown_folder_or_onto_a_damaged_file_changes_nothing(store, home):
    scanned(store, "first", "/old", "$1")
    with pytest.raises(Problem, match="no longer exist: /old"):
        store.serve(m.Relink("/odl", "/new"))
    SiteFiles(home).path_of("/new").write_text("{")
    before = files_in(home / "sites")
    assert code_of(store, m.Relink("/old", "/new")) == "site_damaged"
    assert (files_in(home / "sites"), folders(store)) == (before, {"first": "/old"})


def test_a_checks_files_baselines_follow_the_folder_and_replace_none(store, home):
    def baseline(site, label):
        name = make_default_name(parse("http://folder.localhost/"), site, Viewport(), "", label)
        return home / "baselines" / name

    checks = tuple(
        FileCheck(name=label, page="http://folder.localhost/", open=(label,), gate=("a11y",))
        for label in ("Annual", "Monthly")
    )
    begin(store, "checked", "folder.localhost", "check", folder="/old", checks=checks)
    for site, label in (("/old", "Annual"), ("/old", "Monthly"), ("/new", "Monthly")):
        baseline(site, label).mkdir(parents=True)
    [moved] = store.serve(m.Relink("/old", "/new"))
    assert (moved.baselines, baseline("/old", "Monthly").name in moved.notes[0]) == (1, True)
    assert [baseline(site, "Annual").exists() for site in ("/old", "/new")] == [False, True]
