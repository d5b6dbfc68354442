"""Proof over the real store: its receipts and its ledger."""

import json
import uuid
from contextlib import closing

from evident.actors.store import journal
from evident.actors.store.messages import AppendToJournal, CreateRun, ReadJournal
from evident.actors.store.paths import JOURNALS, run_dir
from evident.actors.store.store import Store
from evident.evidence.capture.budget import Amounts
from evident.evidence.run import now
from evident.evidence.stored_plan import StoredPlan, restore_plan
from tests.support.web import page


def observed(tool, result="", session="s", began=None, **arguments):
    times = {"began": began or now(), "ended": now()}
    return dict(
        session=session, tool=tool, status="ok", arguments=arguments, result=result, **times
    )


def verdict(evident, text, *calls, session="s"):
    return evident.call("check_draft", {"session": session, "text": text, "calls": calls})[
        "verdict"
    ]


def test_a_stored_run_proves_a_claim_only_for_its_site_and_its_session(fresh, serve, tmp_path):
    site, claim = serve(page("<h1>Acme</h1><p>Support costs $42.</p>")), "I reviewed the site."
    fresh.start_without_spare_pages()
    assert fresh.cli("proof", claim).returncode == 1
    run_id = fresh.scan(site.url())["run_id"]

    outside = fresh.call("evident_proof", {"text": f"{claim} I sent the email."}, operator=False)
    assert [c["status"] for c in outside["claims"]] == ["unseen", "proven"]
    assert (outside["verdict"], "No session" in outside["scope"]) == ("DOWNGRADE", True)
    assert fresh.call("evident_proof", {"text": "I reviewed example.org."})["verdict"] == "BLOCK"
    assert verdict(fresh, claim, observed("evident_scan", run_id)) == "PASS"
    assert verdict(fresh, claim, session="another") == "BLOCK"
    assert verdict(fresh, claim, observed("patch", path="index.html")) == "BLOCK"

    (run_dir(fresh.home, run_id) / "receipt.json").write_text("{")
    assert verdict(fresh, claim) == "DOWNGRADE"
    assert "2 DOWNGRADE, 4 BLOCK" in fresh.cli("proof").stdout

    fresh.scan((other := serve(page("<h1>Other</h1>"))).url())
    (reply := tmp_path / "my reply").write_text(f"I reviewed {other.url()}", encoding="utf-16")
    assert [c["status"] for c in fresh.json("proof", str(reply))["claims"]] == ["proven"]
    assert fresh.cli("proof", "mistyped.txt").returncode == 2


def test_a_replay_proves_a_fix_only_if_something_became_fixed(evident, serve):
    site = serve({})

    def after_replaying(run_id, claim="The site is fixed."):
        replay = evident.call("evident_verify", {"run_id": run_id, "change_context": "Copy"})
        assert replay["outcome"] == "passed"
        called = observed("evident_verify", replay["run_id"], replay["run_id"])
        return verdict(evident, claim, called, session=replay["run_id"])

    site.routes["/"] = page('<h1>Acme</h1><p>Lorem ipsum dolor sit amet</p><a href="/a">Plans</a>')
    site.routes["/a"] = page("<h1>Plans</h1><p>Pro is $24 a month.</p>", "Plans")
    scan = evident.scan(site.url())["run_id"]
    met, unmet = (
        evident.json("observe", site.url(), "--contains", text)["run_id"]
        for text in ("Acme", "Open")
    )
    assert after_replaying(scan) == after_replaying(met) == "BLOCK"
    site.routes["/"] = site.routes["/"].replace("Lorem ipsum dolor sit amet", "Open every day.")
    assert after_replaying(scan, "I fixed the placeholder text.") == "PASS"
    assert after_replaying(unmet) == "PASS"


def test_a_stored_run_proves_only_the_finding_that_it_fixed_or_tested(evident, serve):
    def show(body, title):
        site.routes["/"] = page(f'<h1>Acme</h1>{body}<a href="/a">Plans</a>', title)

    def proof_after(verifying, *claims):
        run = evident.call("evident_verify", verifying | {"change_context": "Copy"})
        assert run["outcome"] == "passed"
        calls = [observed("evident_verify", run["run_id"], run["run_id"])]
        asked = {"session": run["run_id"], "text": " ".join(claims), "calls": calls}
        return {c["words"]: c for c in evident.call("check_draft", asked)["claims"]}

    def saved(was, expected):
        element = [e["text"] for e in scan["steps"][0]["elements"]].index(was)
        criteria = [{"step": 0, "element": element, "expected_text": expected}]
        saving = {"run_id": scan["run_id"], "finding": 0, "criteria": criteria, "confirm": True}
        return {"test_id": evident.call("evident_save_test", saving)["test_id"]}

    filler, title = "I fixed the placeholder text.", "I fixed the page title."
    lorem, more = "Lorem ipsum dolor sit amet.", "Lorem ipsum, consectetur adipiscing elit."
    site = serve({"/a": page("<h1>Plans</h1><p>Pro is $24 a month.</p>", "Plans")})
    show(f"<p>{lorem}</p><h2>Bread</h2><p>{more}</p>", "Untitled")
    scan = evident.scan(site.url())

    show(f"<p>{lorem}</p><h2>Bread</h2><p>{more}</p>", "Acme bakery")
    found = proof_after({"run_id": scan["run_id"]}, filler, title)
    assert (found[filler]["status"], found[title]["status"]) == ("unproven", "proven")
    assert "placeholder copy” is still open" in found[filler]["reason"]
    assert "stock title" in found[title]["reason"]

    test = saved(lorem, "Open every day.")
    show(f"<p>Open every day.</p><h2>Bread</h2><p>{more}</p>", "Acme bakery")
    assert proof_after(test, filler)[filler]["status"] == "contradicted"
    show("<p>Open every day.</p><h2>Bread</h2><p>We bake it here.</p>", "Acme bakery")
    found = proof_after(test, filler, title)
    assert (found[filler]["status"], found[title]["status"]) == ("proven", "unproven")
    assert "Open every day." in found[filler]["reason"]


def test_a_stored_gate_proves_only_the_checks_that_it_made(evident, serve, tmp_path):
    url = serve(page("<main><h1>Acme</h1><p>Open every day.</p></main>")).url()

    def proven_after(*checks):
        gating, settings = {"url": url, "checks": checks}, {"baselines_dir": str(tmp_path)}
        run_id = evident.call("evident_gate", gating, settings)["run_id"]
        called = observed("evident_gate", run_id, run_id)
        texts = ("It passed the gate.", "No accessibility violations.")
        return [verdict(evident, text, called, session=run_id) == "PASS" for text in texts]

    assert proven_after("visual") == [False, False]
    assert proven_after("visual") == [True, False]
    assert proven_after("visual", "a11y") == [True, True]


def test_reviews_of_turns_are_no_site_and_crowd_out_no_run(fresh, serve):
    fresh.start_without_spare_pages().scan(serve(page("<h1>Acme</h1>")).url())
    fresh.stop()
    turn = {"kind": "turn", "url": "http://turn.invalid/", "objective": None, "limits": Amounts()}
    with closing(Store(fresh.home)) as store:
        for _ in range(61):
            store.serve(
                CreateRun(
                    restore_plan(StoredPlan(run_id=str(uuid.uuid4()), created_at=now(), **turn)),
                    100,
                )
            )
    assert fresh.call("evident_proof", {"text": "I reviewed the site."})["verdict"] == "PASS"


def test_the_ledger_is_redacted_counts_a_subagents_calls_and_is_closed_to_tools(evident):
    secret, began = "sk-" + "Zx9" * 8, now()
    calls = (
        observed(
            "write_file", json.dumps({"echo": secret}), "child", path="a.py", password="walrus7"
        ),
        observed("delegate_task", session="parent", began=began),
    )
    assert verdict(evident, f"I wrote {secret} to a.py.", *calls, session="parent") == "PASS"
    written = "".join(path.read_text() for path in (evident.home / JOURNALS).iterdir())
    assert ("a.py" in written, secret in written, "walrus7" in written) == (True, False, False)
    assert evident.call("record_calls", {"calls": calls}, operator=False)["code"] == "unknown_tool"


def test_a_full_journal_is_set_aside_and_only_the_oldest_lines_go(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "FULL_BYTES", 6)
    lines = [b"%02d" % number for number in range(12)]
    for line in lines:
        journal.serve(tmp_path, AppendToJournal("proof-calls", (line,)))
    assert journal.serve(tmp_path, ReadJournal("proof-calls")) == tuple(lines[4:])
    assert len(list((tmp_path / JOURNALS).iterdir())) == 1 + journal.ROTATED_FILES
