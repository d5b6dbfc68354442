"""A data folder stocked through the real store, and ways to harm its database."""

from contextlib import closing

import apsw
import pytest

from evident.actors.store import messages as m
from evident.actors.store.paths import DATABASE
from evident.evidence.capture.budget import Amounts
from evident.evidence.errors import Problem
from evident.evidence.history.site_memory import MemoryItem
from evident.evidence.llm.records import Completion, ModelRequest, Prompt
from evident.evidence.report.summary import summary
from evident.evidence.run import Receipt, Run, now
from evident.evidence.stored_plan import StoredPlan, restore_plan
from evident.evidence.verify.records import SavedTest, SavedTestResult, Verification
from tests.support.steps import step

KEPT, FORGOTTEN = "kept.example", "forgotten.example"
PAGE = 4096


def begin(store, run_id, site=KEPT, kind="scan", **fields):
    fields = {"created_at": f"2026-01-01T00:00:00.{sum(run_id.encode()) % 1000:03}Z", **fields}
    plan = restore_plan(
        StoredPlan(
            run_id=run_id,
            kind=kind,
            url=f"https://{site}/",
            objective=None,
            limits=Amounts(),
            **fields,
        )
    )
    store.serve(m.CreateRun(plan, 100_000))
    store.serve(m.PutPart(run_id, "steps", step("/", "Hello"), 0))


def end(store, run_id):
    receipt, run = Receipt(finished_at=now()), store.serve(m.LoadRun(run_id))
    said = summary(
        Run(plan=run.plan, steps=run.steps, verification=run.verification, receipt=receipt)
    )
    store.serve(m.FinishRun(run_id, receipt, said))
    store.serve(m.SaveReport(run_id, "report.html", b"<p>"))


def remember(store, key, value="Pro is $24", site=KEPT):
    item = MemoryItem(key=key, kind="fact", value=value, provenance="user", recorded_at=now())
    store.serve(m.SaveMemoryItem(site, item))


def call_model(store, run_id):
    prompt = Prompt(purpose="review", system="", text="", schema={}, max_tokens=900, seconds=1)
    request = ModelRequest(route="hermes", model="", prompt=prompt, sent_at=now())
    store.serve(m.SaveModelRequest(run_id, request))
    store.serve(m.SaveCompletion(run_id, 0, Completion(text="", input_tokens=9, output_tokens=1)))


def save_test(store, test_id, run_id, site=KEPT, title="Price"):
    test = SavedTest(
        test_id=test_id, site=site, url=f"https://{KEPT}/", mobile=False, run_id=run_id, finding=0, title=title,
        criteria=(), baseline_outcome="failed", confirmed_at=now(), premises="", checks=(),
    )  # fmt: skip
    store.serve(m.SaveTest(test))


def stock(store):
    """A site with a review, a model call, a fact, a test and its result; and one since forgotten."""
    begin(store, "review")
    call_model(store, "review")
    end(store, "review")
    remember(store, "price")
    save_test(store, "test", "review")
    begin(store, "retest", kind="verify", test_id="test")
    store.serve(m.PutPart("retest", "verification", Verification("passed")))
    store.serve(m.SaveResult("test", SavedTestResult("retest", "passed", now())))
    end(store, "retest")
    begin(store, "secret", FORGOTTEN)
    end(store, "secret")
    remember(store, "price", site=FORGOTTEN)
    store.serve(m.Forget(FORGOTTEN, None))


def code_of(store, request):
    with pytest.raises(Problem) as raised:
        store.serve(request)
    return raised.value.code


def rebuild(store):
    renewal, stock = store.serve(m.ReplaceDatabase()), store.serve(m.ListRunFolders())
    return renewal, store.serve(m.Reindex(stock.folders + stock.without_folder))


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def overwrite(home, offset, length):
    with (home / DATABASE).open("r+b") as file:
        file.seek(offset)
        file.write(b"\xa5" * length)


def pages_of(home, table):
    """The offsets of the pages that hold its rows."""
    with closing(apsw.Connection(str(home / DATABASE))) as db:
        query = "SELECT pgoffset FROM dbstat WHERE name = ? AND pagetype = 'leaf'"
        return [offset for (offset,) in db.execute(query, (table,))]


def spoil(home, table):
    overwrite(home, pages_of(home, table)[0], PAGE)


def execute(home, statement):
    with closing(apsw.Connection(str(home / DATABASE))) as db:
        db.execute(statement)
