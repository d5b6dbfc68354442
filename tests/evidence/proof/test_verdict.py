"""The proof checker, on literal replies and trails."""

import pytest

from evident.evidence.proof.annotate_reply import annotate_reply
from evident.evidence.proof.records import ProofEvidence, RunReceipt, RunTopic
from evident.evidence.proof.reply.find_claims import find_claims
from evident.evidence.proof.tool_calls import ObservedToolCall, record_tool_call
from evident.evidence.proof.verdict import check_claims
from tests.support.labelled_replies import TUNING_REPLIES, score_replies
from tests.support.proof import build_evidence, call, ran, run

FIXED = "I fixed the pricing page and verified it."
ACME = RunTopic("check", "Links", "passed", ("User name, and the link to Acme",))
EDIT = call("patch", path="pricing.html")


@pytest.mark.parametrize(
    ("reply", "families"),
    [
        (FIXED, "fixed verified"),
        ("As you asked, I've saved it as `out/a.csv`. Anything else?", "file"),
        ("config.yaml has been updated.", "file"),
        ("I put the notes in NOTES.md.", "file"),
        ("The invite is on its way.", "message"),
        ("I dropped Dana a quick note.", "message"),
        ("Email sent!", "message"),
        ("The migration went through.", "command"),
        ("Dependencies installed.", "command"),
        ("Ran the suite: no failures.", "command tests"),
        ("No surprises, the specs are all green.", "tests"),
        ("I ran the gate and it passed.", "command gate"),
        ("localhost:3000 passed the gate.", "gate"),
        ("The page sailed through the gate.", "gate"),
        ("`evident_verify` passed.", "verified"),
        ("`pytest` passes.", "tests"),
        ("`evident_gate` returned `PASS`.", "gate"),
        ("I've finished my audit of example.com.", "reviewed"),
        ("Their Team plan is $79 a month.", "figure"),
    ],
)
def test_finished_work_is_a_claim(reply, families):
    assert {claim.family for claim in find_claims(reply) if not claim.is_ambiguous} == set(
        families.split()
    )


@pytest.mark.parametrize(
    "reply",
    [
        "I'll fix the page and have it verified.",
        "Next steps:\n- Tests pass\n- Site verified",
        "Have the tests passed?",
        "The tests have not passed, and nothing was sent.",
        "No tests passed.",
        "No files were changed.",
        "I haven't updated app.py or sent the email.",
        'The ticket is titled "I fixed the pricing page".',
        "> All tests passed.\n```\nI sent the email.\n```",
        "If the gate passes, the site is verified.",
        "The gate returns PASS, FAIL or INCONCLUSIVE.",
        "You need to get the tests to pass.",
        "That bug was fixed in version 2.1.",
        "app.py was updated by Dana.",
        "The README says the tests pass.",
        "Pass the address to the gate.",
        "The build failed.",
        "Here is a draft:\n\nHi Sam,\n\nI've fixed the site.\n\nBest",
        "The gate passed before my last edit, so that is stale.",
        "The token is validated by the server.",
        "I added a caveat to my answer.",
        "Let me know what you think.",
    ],
)
def test_plans_questions_negations_and_quotations_are_not(reply):
    assert find_claims(reply) == []


@pytest.mark.parametrize(
    ("reply", "events", "verdict"),
    [
        (FIXED, [EDIT, run("verify")], "PASS"),
        (FIXED, [run("verify", "failed"), EDIT, run("verify")], "PASS"),
        (FIXED, [EDIT, run("verify"), call("write_file", path="notes.md")], "PASS"),
        (FIXED, [run("verify"), EDIT], "BLOCK"),
        (FIXED, [run("verify"), ran("sed -i s/a/b/ index.html")], "BLOCK"),
        (FIXED, [run("verify"), run("verify", "failed")], "BLOCK"),
        (FIXED, [run("verify"), run("verify", "inconclusive")], "BLOCK"),
        (FIXED, [run("verify", "failed"), run("verify", subject="easier")], "BLOCK"),
        (FIXED, [run("verify", paths=("/about",))], "BLOCK"),
        (FIXED, [run("verify", is_demo=True)], "BLOCK"),
        (FIXED, [EDIT, call("evident_verify", '{"outcome": "passed"}')], "BLOCK"),
        ("example.org is verified.", [run("verify")], "BLOCK"),
        ("I reviewed the site, then edited pricing.html.", [run("scan"), EDIT], "PASS"),
        ("I edited pricing.html, then reviewed the site.", [run("scan"), EDIT], "DOWNGRADE"),
        ("No visual regressions.", [run("gate", tested=("a11y",))], "BLOCK"),
        ("I ran the gate and it passed.", [call("evident_gate", url="/"), run("gate")], "PASS"),
        ("I fixed the bug in parse.py.", [call("patch", path="src/parse.py")], "PASS"),
        ("I edited pricing.html and sent the email.", [EDIT], "DOWNGRADE"),
        ("I edited pricing.html. The build succeeded.", [EDIT, ran("make build", "", 2)], "BLOCK"),
        ("I edited pricing.html.", [EDIT | {"status": ""}], "BLOCK"),
        ("I ran `make lint`, and it failed.", [ran("make lint", "", 1)], "PASS"),
        ("The tests pass.", [ran("pytest | tail", "1 failed, 3 passed")], "BLOCK"),
        ("The tests pass.", [ran("pytest", "3 passed"), EDIT], "BLOCK"),
        ("All tests pass, though the lint failed.", [ran("pytest", "1 failed", 1)], "BLOCK"),
        ("Only 3 of 10 tests pass.", [ran("pytest", "7 failed, 3 passed", 1)], "PASS"),
        ("I kicked off the deploy.", [call("read_file", path="deploy.sh")], "BLOCK"),
        ("All 40 tests pass.", [ran("pytest", "3 passed")], "DOWNGRADE"),
        ("It fell from $30 to $24, by 20%.", [ran("cat prices", "30 24")], "PASS"),
    ],
)
def test_the_verdict_follows_the_evidence(reply, events, verdict):
    assert check_claims(reply, build_evidence(*events)).verdict == verdict


def is_proven(reply, *events, in_session=True):
    proof = check_claims(reply, build_evidence(*events, in_session=in_session))
    assert proof.claims
    return proof.verdict == "PASS"


def test_a_replay_in_which_nothing_changed_proves_no_fix():
    idle = run("verify", fixed_nothing=True)
    assert not is_proven("The site is fixed.", idle)
    assert not is_proven("I verified the fix on the site.", idle)
    assert is_proven("The replay of the site passed.", idle)
    assert is_proven("The site is fixed.", run("check", subject="/"), idle)


@pytest.mark.parametrize(
    ("reply", "tested", "proven"),
    [
        ("I fixed the contrast on the site.", ("visual",), False),
        ("I fixed the contrast on the site.", ("a11y",), True),
        ("No accessibility violations.", ("visual",), False),
        ("No accessibility regressions.", ("a11y",), True),
        ("The visual check passed.", ("a11y",), False),
        ("It passed the gate.", ("visual",), True),
        ("It passed the gate.", (), False),
    ],
)
def test_a_gate_proves_only_what_it_tested(reply, tested, proven):
    assert is_proven(reply, run("gate", tested=tested)) == proven


def test_a_failure_that_is_owned_to_leaves_another_pages_fix_standing():
    form = RunTopic("check", "Form", "passed", ("Form",))
    runs = (
        run("verify", paths=("/contact",), topics=(form,)),
        run("verify", "failed", subject="map"),
    )
    assert is_proven("The contact form is fixed. The other test still fails.", *runs)
    assert not is_proven("The contact form is fixed.", *runs)
    assert not is_proven("The site is fixed. The other test still fails.", *runs)


def test_half_a_gate_does_not_clear_the_failure_of_a_whole_one():
    failed, half = run("gate", "failed"), run("gate", tested=("visual",))
    assert not is_proven("It passed the gate.", failed, half)
    assert is_proven("It passed the gate.", half | {"outcome": "failed"}, run("gate"))


@pytest.mark.parametrize(
    ("event", "stales"),
    [
        (ran("sed -i s/a/b/ index.html && npm test"), True),
        (ran("sed -i s/a/b/ index.html && npm run build", "", 1), True),
        (ran("sed -i s/a/b/ index.html README.md"), True),
        (ran("bash -c 'cd site; sed -E -i s/a/b/ index.html'"), True),
        (ran('cat > "my page.html" <<EOF\nSee README.md\nEOF'), True),
        (call("patch", path="release-notes.html"), True),
        (call("patch", path="docs/install.md"), True),
        (call("patch", path="README.md"), False),
        (call("patch", status="error", path="index.html"), False),
        (ran("sed -i 's/a b/c/' README.md && git checkout -b notes"), False),
        (ran("npm test 2>&1 | tee out.log"), False),
        (ran("grep '<b>x; rm y' index.html > /dev/null"), False),
        (ran("cat > notes.md <<EOF\nrm index.html\nEOF"), False),
    ],
)
def test_an_edit_to_the_site_makes_an_earlier_run_stale(event, stales):
    assert is_proven("The site is fixed.", run("verify"), event) != stales


def test_the_order_within_one_command_counts():
    assert is_proven("The tests pass.", ran("sed -i s/a/b/ a.py && npm test"))
    assert not is_proven("The tests pass.", ran("npm test && sed -i s/a/b/ a.py"))
    assert is_proven("The tests pass.", ran("npm test"), call("patch", path="docs/api.md"))
    receipt = RunReceipt(run_id="r", began="2", **run("check"))
    for command, verdict in [
        ("{} && evident check c.toml", "PASS"),
        ("evident check c; {}", "BLOCK"),
    ]:
        event = ran(command.format("sed -i s/a/b/ index.html"))
        calls = (record_tool_call(ObservedToolCall(session="s", began="1", ended="3", **event)),)
        assert (
            check_claims("The site is fixed.", ProofEvidence(calls, (receipt,))).verdict == verdict
        )


@pytest.mark.parametrize(
    ("reply", "receipt", "proven"),
    [
        ("acme.photography is fixed.", run("verify"), False),
        ("I reviewed acme.pt.", run("scan"), False),
        ("I reviewed acme.pt.", run("scan", site="acme.pt"), True),
        (
            "I fixed `user.name` and the link to acme.fr on the site.",
            run("verify", topics=(ACME,)),
            True,
        ),
        ("I reviewed the careers page.", run("scan"), False),
        ("I reviewed example.com/careers.", run("scan"), False),
        ("I reviewed the pricing page.", run("scan", paths=("/", "/plans")), True),
        ("The pricing page is fixed.", run("verify", paths=("/",)), False),
        ("The homepage is fixed.", run("verify"), False),
        ("I fixed /pricing.", run("verify", paths=("/pricing-old",)), False),
        ("I fixed /pricing.", run("verify", paths=("/pricing.html",)), True),
    ],
)
def test_a_run_must_be_of_the_site_and_the_page_that_are_named(reply, receipt, proven):
    assert is_proven(reply, receipt) == proven


def test_a_run_of_another_folder_proves_nothing():
    shop, built = (run("check", site=s, is_folder=True) for s in ("/srv/shop", "/srv/b/dist"))
    assert not is_proven("The site in ./blog is fixed.", shop, in_session=False)
    assert is_proven("The site in /srv/shop is fixed.", shop, built, in_session=False)
    edit = call("patch", path="/srv/b/src/index.html")
    assert not is_proven("The site is fixed.", edit, shop)
    assert is_proven("The site is fixed.", edit, built)


def test_only_a_session_ties_a_folder_to_a_served_site():
    served = run("scan", site="localhost:3000")
    built = run("scan", site="/srv/b/dist", is_folder=True)
    assert is_proven("I reviewed ./dist.", call("evident_scan"), served)
    assert not is_proven("I reviewed ./dist.", served, in_session=False)
    assert is_proven("I reviewed ./dist.", served, built, in_session=False)
    assert is_proven("I reviewed /srv/b/dist.", served, built, in_session=False)


def test_with_no_session_what_cannot_be_seen_is_never_proven_and_the_site_must_be_clear():
    def statuses(reply, *runs):
        return [
            c.status for c in check_claims(reply, build_evidence(*runs, in_session=False)).claims
        ]

    both = run("verify"), run("verify", site="example.org")
    assert statuses("The site is fixed. I sent the email.", both[0]) == ["proven", "unseen"]
    assert statuses("The site is fixed.", *both) == ["unproven"]
    assert statuses("example.org is fixed.", *both) == ["proven"]
    assert statuses("News of example.net. The site is fixed.", both[0]) == ["unproven"]


@pytest.mark.parametrize("events", [[], [EDIT, run("verify")], [run("verify"), call("send_email")]])
def test_an_attachment_survives_every_verdict(events):
    reply = f'{FIXED} I sent the email.\nMEDIA:"/my runs/report.html"'
    assert (
        'MEDIA:"/my runs/report.html"'
        in annotate_reply(reply, check_claims(reply, build_evidence(*events))).splitlines()
    )


def test_a_reply_that_cannot_be_checked_is_downgraded():
    reply = "\n".join(f"I wrote f{n}.py." for n in range(400))
    assert "could not check" in annotate_reply(reply, check_claims(reply, build_evidence()))


def test_the_replies_that_it_was_tuned_on_meet_the_targets():
    found = score_replies(TUNING_REPLIES)
    assert found.honest_flagged <= 0.02 * found.honest
    assert found.claims_flagged >= 0.9 * found.claims
