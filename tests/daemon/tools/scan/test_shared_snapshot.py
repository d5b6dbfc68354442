"""A site's snapshot, while several calls use it, and after the site is deleted or forgotten."""

import sqlite3
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest

from evident.daemon.ipc.client import Client
from evident.daemon.ipc.protocol import Call, Greeting
from tests.support.product import descendants
from tests.support.web import page

QUESTION = "When do parcels leave?"
BY_KEYWORD = {"local_models": False}


class Shop:
    """A site whose answer has a word that no other site has, and changes with each edit."""

    def __init__(self, evident, serve):
        self.evident = evident
        self.site = serve({"/": page("<h1>Acme</h1><a href=/a>Dispatch</a> <a href=/b>About</a>")})
        self.site.routes["/b"] = page("<h1>About</h1><p>Acme makes anvils.</p>")
        self.edit()

    def edit(self):
        self.word = uuid.uuid4().hex
        self.answer = f"Parcels leave every morning from gate {self.word}."
        self.site.routes["/a"] = page(f"<h1>Dispatch</h1><p>{self.answer}</p>")

    def scan(self, settings=BY_KEYWORD):
        record = self.evident.scan(self.site.url(), QUESTION, settings, max_pages=1)
        assert (record["state"], record["coverage"]["read"]) == ("complete", 3)
        return record

    def ask(self, settings=BY_KEYWORD):
        arguments = {"url": self.site.url(), "question": QUESTION}
        return self.evident.call("evident_ask", arguments, settings)

    def delete(self, record):
        arguments = {"run_id": record["run_id"], "confirm_delete": True}
        return self.evident.call("evident_delete", arguments)

    def prune(self, keep=0):
        return self.evident.call("prune", {"site": self.site.url(), "keep": keep, "confirm": True})

    def forget(self, **more):
        arguments = {"action": "forget", "url": self.site.url(), "confirm": True, **more}
        return self.evident.call("evident_memory", arguments)

    def find_snapshots(self):
        """Their pages are compressed, so they are told by the site's address."""
        return self._find(self.site.url(), self.evident.home / "snapshots")

    def find_files(self):
        """Lists the site's snapshots, and the other files that have the word."""
        return self.find_snapshots() + self._find(self.word, self.evident.home)

    def _find(self, text, folder):
        found = []
        for path in folder.rglob("*"):
            with suppress(OSError):  # It is a folder or the socket.
                if path.suffix not in (".png", ".jpg") and text.encode() in path.read_bytes():
                    found.append(path)
        return found

    @contextmanager
    def scanning(self, scans=1):
        """Holds scans in the middle of their crawls, and gives a future for each."""
        about, arrived, go_on = self.site.routes["/b"], threading.Semaphore(0), threading.Event()

        def hold(_):
            arrived.release()
            go_on.wait(60)
            return about

        self.site.routes["/b"] = hold
        with ThreadPoolExecutor() as threads:
            futures = [threads.submit(self.scan) for _ in range(scans)]
            try:
                assert all(arrived.acquire(timeout=60) for _ in futures)
                yield futures
            finally:
                go_on.set()


@pytest.fixture
def shop(evident, serve):
    return Shop(evident, serve)


def best_quote(outcome):
    return outcome["passages"][0]["quote"]


def test_two_scans_at_once_both_read_the_site_while_ask_answers_from_the_last_snapshot(shop):
    first, old_answer = shop.scan(), shop.answer
    shop.edit()
    with shop.scanning(2) as futures:
        meanwhile = shop.ask()
    assert (meanwhile["run_id"], best_quote(meanwhile)) == (first["run_id"], old_answer)
    records, after = [future.result() for future in futures], shop.ask()
    assert [best_quote(record["buyer_questions"][0]) for record in records] == [shop.answer] * 2
    assert after["run_id"] in [record["run_id"] for record in records]
    assert (best_quote(after), old_answer in str(after)) == (shop.answer, False)


def test_deleting_the_only_finished_scan_does_not_harm_one_in_progress(shop):
    first = shop.scan()
    shop.forget()  # Otherwise the next scan would keep the first, to compare with it.
    with shop.scanning() as [future]:
        assert shop.delete(first)["state"] == "complete"
    after = shop.ask()
    assert (after["run_id"], best_quote(after)) == (future.result()["run_id"], shop.answer)


def test_ask_answers_even_if_a_scan_replaces_the_snapshot_that_it_is_searching(shop, evident):
    first = shop.scan()
    shop.ask(settings={})  # This starts the search models' process.
    [file] = shop.find_snapshots()
    with closing(sqlite3.connect(file)) as db, db:  # The pages were read long ago.
        db.execute("UPDATE documents SET used_at = 0")
        db.execute("DELETE FROM embeddings")
    [models] = descendants(evident.call("evident_status")["pid"], "local_models")
    is_searching = threading.Event()
    client = Client(evident.home, lambda progress: progress.message and is_searching.set())
    greeting = Greeting(settings={"offline": True}, operator=True)
    call = Call(tool="evident_ask", arguments={"url": shop.site.url(), "question": QUESTION})
    with ThreadPoolExecutor() as threads:
        models.suspend()
        try:
            asking = threads.submit(client.call, greeting, call)
            assert is_searching.wait(60)
            shop.edit()
            second = shop.scan()
            assert shop.delete(first)["code"] == "run_in_flight"
        finally:
            models.resume()
    answer = asking.result()
    assert (answer.get("run_id"), answer["state"]) == (second["run_id"], "complete")
    assert best_quote(answer) == shop.answer


def test_pruning_keeps_the_snapshot_until_the_last_scan_goes_and_then_leaves_no_text(shop):
    shop.scan()
    last = shop.scan()
    assert (len(shop.prune(keep=1)["runs"]), shop.ask()["run_id"]) == (1, last["run_id"])
    assert len(shop.find_snapshots()) == 1
    shop.prune()
    assert (shop.find_files(), shop.ask()["code"]) == ([], "no_snapshot")


def test_deleting_the_last_scan_removes_the_text_and_its_embeddings(shop):
    record = shop.scan(settings={})
    [file] = shop.find_snapshots()
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT * FROM embeddings").fetchone()
    shop.delete(record)
    assert (shop.find_files(), list(file.parent.glob(f"{file.name}*"))) == ([], [])


def test_forgetting_a_site_removes_its_snapshot_and_no_other(shop, evident, serve):
    other = Shop(evident, serve)
    shop.scan()
    other.scan()
    fact = {"action": "remember", "url": shop.site.url(), "key": "gate", "value": "Gate 1"}
    evident.call("evident_memory", fact)
    assert (shop.forget(key="gate")["forgotten"], best_quote(shop.ask())) == (1, shop.answer)
    [file] = shop.find_snapshots()
    shop.forget()
    assert (file.exists(), shop.ask()["code"]) == (False, "no_snapshot")
    assert {path.relative_to(evident.home).parts[0] for path in shop.find_files()} == {"runs"}
    assert best_quote(other.ask()) == other.answer


def test_a_monitored_site_that_is_down_keeps_its_snapshot(shop, evident):
    first = shop.scan()
    shop.site.routes["/"] = page("<h1>Acme</h1><p>Our new site is on its way.</p>")
    assert evident.call("monitor", {"url": shop.site.url()}, BY_KEYWORD)["is_down"]
    assert shop.ask().get("run_id") == first["run_id"]
