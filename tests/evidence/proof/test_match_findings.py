"""A claim is held to the finding or the test that it is about."""

import pytest
from msgspec.structs import replace

from evident.evidence.capture.step import Link
from evident.evidence.findings.records import Citation
from evident.evidence.proof.annotate_reply import annotate_reply
from evident.evidence.proof.records import RunTopic
from evident.evidence.proof.run_topics import extract_topics, list_test_texts, map_progress_status
from evident.evidence.proof.turn_summary import summarize_turn
from evident.evidence.proof.verdict import check_claims
from evident.evidence.run import Run
from evident.evidence.verify.records import CheckVerdict, Verification
from tests.support.proof import build_evidence, call, ran, run
from tests.support.runs import plan, reviewed
from tests.support.steps import step

EDIT = call("patch", path="site/index.html")
FILLER = "The home page shows placeholder copy"


def filler(state):
    return RunTopic("finding", FILLER, state, (FILLER, "Lorem ipsum dolor sit amet"), ("/",))


def saved(name, was, expected, state="passed", finding=""):
    topic = RunTopic(
        "saved test", name, state, (name, *list_test_texts(was, expected)), finding=finding
    )
    return run("verify", state, subject=name, paths=("/", "/pricing"), topics=(topic,))


def replay(*topics):
    return run("verify", subject="scan", paths=("/", "/pricing"), topics=topics)


PRICE = saved("Pro is given as both $29 and $24", "$29 a month", "$24 a month")
TRIAL = saved("The site gives the trial as both 7 and 14 days", "7-day trial", "14-day trial")
POSTAGE = saved("Shipping is given as both $5 and $7", "Shipping is $5", "Shipping is $7")
TRANSIT = saved("Shipping is slow", "$5 shipping takes a week", "$5 shipping takes two days")
NO_FILLER = saved(FILLER, "Lorem ipsum dolor", "We bake bread", finding=FILLER)
FIXED_LINK = RunTopic("finding", "The link “Careers” leads to an HTTP 404 error", "fixed", ("The link “Careers” leads to an HTTP 404 error",), ("/",))  # fmt: skip
SCAN = run("scan", subject="/", paths=("/",), topics=(filler("open"),))

ABOUT_THE_FILLER = [
    "I fixed the placeholder text.",
    "Fixed the lorem ipsum on the homepage.",
    "That embarrassing filler paragraph is gone.",
    "The dummy copy has been corrected.",
    "I fixed the placeholder text in index.html.",
    "I fixed the placeholder text in content/home.md.",
    "I fixed the placeholder by writing a line about the Pro price.",
    "I verified that the placeholder is gone.",
    "I removed the placeholder text and verified it.",
    "I replaced the placeholder text. Verification passed.",
    "Fixed. I took out the filler.",
    "The homepage no longer shows placeholder text.",
    "The homepage doesn't show the filler any more.",
    "- [x] Placeholder text",
    "- [x] Placeholder text removed",
    "Placeholder text ✅",
    "| Issue | Status |\n|---|---|\n| Placeholder text | Done |",
    "| Issue | Status |\n|---|---|\n| Placeholder text | ✅ Fixed |",
    "## Fixed\n\n- Placeholder text on the homepage",
    "Placeholder text: resolved",
]


def verdict(reply, *events, in_session=True):
    proof = check_claims(reply, build_evidence(*events, in_session=in_session))
    assert proof.claims
    return proof.verdict


@pytest.mark.parametrize("reply", ABOUT_THE_FILLER)
def test_only_evidence_of_its_own_subject_proves_a_claim(reply):
    edits = EDIT, call("patch", path="content/home.md")
    assert verdict(reply, SCAN, *edits, NO_FILLER) == "PASS"
    assert verdict(reply, *edits, replay(filler("fixed"))) == "PASS"
    assert verdict(reply, *edits, PRICE) != "PASS"
    assert verdict(reply, SCAN, *edits, PRICE) != "PASS"
    assert verdict(reply, *edits, run("gate", paths=("/",))) != "PASS"
    assert verdict(reply, PRICE, in_session=False) != "PASS"
    for status in ("still_open", "new", "not_rechecked", "changed"):
        assert (
            verdict(reply, *edits, replay(FIXED_LINK, filler(map_progress_status(status))))
            != "PASS"
        )


@pytest.mark.parametrize(
    ("reply", "event", "proven"),
    [
        ("The Pro price is fixed.", PRICE, True),
        ("I corrected the outdated cost of the Pro plan.", PRICE, True),
        ("The Team price is fixed.", PRICE, False),
        ("I fixed the price of the Team plan.", PRICE, False),
        ("I fixed the price in the JSON-LD.", PRICE, False),
        ("I fixed the Pro refund policy.", PRICE, False),
        ("I fixed the price and the placeholder text.", PRICE, False),
        ("The price and the phone number are fixed.", PRICE, False),
        ("I fixed the price, the title and the footer.", PRICE, False),
        ("The title, the footer and the price are fixed.", PRICE, False),
        ("The save button works again.", PRICE, False),
        ("I fixed the broken link.", saved("A link says only “More”", "More", "Plans"), False),
        ("The outdated hours and the price are fixed.", PRICE, False),
        ("The footer is fixed.", PRICE, False),
        ("I fixed the typo.", PRICE, False),
        ("I fixed the typo.", saved("Welcome", "You recieve a box", "You receive a box"), True),
        ("The trial length is fixed.", TRIAL, True),
        ("I fixed the mismatch between the two trial periods.", TRIAL, True),
        ("I fixed the price after the trial.", TRIAL, False),
        ("The shipping time is fixed.", POSTAGE, False),
        ("I fixed the delivery window.", POSTAGE, False),
        ("I corrected the shipping address.", POSTAGE, False),
        ("The shipping weight is fixed.", TRANSIT, False),
        ("The shipping rate is fixed.", POSTAGE, True),
        ("I fixed the shipping note.", POSTAGE, True),
        ("The shipping time is fixed.", TRANSIT, True),
        ("I fixed the dead careers link.", replay(FIXED_LINK), True),
        ("I fixed the broken link.", replay(FIXED_LINK, filler("open")), True),
        ("I fixed the signup link.", replay(FIXED_LINK), False),
        ("I fixed the link to the signup page.", replay(FIXED_LINK), False),
        ("I fixed the careers link on the pricing page.", replay(FIXED_LINK), False),
        ("The site is fixed.", replay(FIXED_LINK, filler("open")), False),
        ("The replay passed.", replay(FIXED_LINK, filler("open")), True),
        ("Both issues on the site are fixed.", PRICE, False),
        ("The modal no longer traps focus.", PRICE, False),
        ("I removed the placeholder text.", replay(filler("open")), False),
        ("I fixed the contrast on the site.", run("check"), False),
        ("I fixed the contrast and the placeholder on the site.", run("gate"), False),
    ],
)
def test_a_claim_in_ordinary_words_finds_its_test(reply, event, proven):
    assert (verdict(reply, EDIT, event) == "PASS") == proven


def test_the_verdict_names_the_test_or_the_finding_that_it_used():
    def reason(*events):
        return (
            check_claims("I fixed the placeholder text.", build_evidence(EDIT, *events))
            .claims[0]
            .reason
        )

    assert reason(PRICE, NO_FILLER) == f"The saved test “{FILLER}” passed (run 00000002)."
    assert reason(replay(filler("open"))) == f"The finding “{FILLER}” is still open (run 00000001)."


def test_a_test_settles_a_reworded_finding_but_not_one_that_is_raised_again():
    claim = "I fixed the placeholder text."
    assert verdict(claim, EDIT, NO_FILLER, replay(filler("changed"))) == "PASS"
    assert verdict(claim, EDIT, NO_FILLER, replay(filler("open"))) == "BLOCK"
    assert verdict(claim, EDIT, replay(filler("open")), NO_FILLER) == "BLOCK"
    assert verdict(claim, EDIT, NO_FILLER, SCAN) == "BLOCK"
    assert verdict(claim, replay(filler("open")), EDIT, NO_FILLER) == "PASS"
    assert verdict(claim, NO_FILLER, EDIT, PRICE) == "BLOCK"


@pytest.mark.parametrize(
    ("kind", "was", "expected", "state"),
    [
        ("link", "/guide", "/guide", "passed"),
        ("link", "/about", "/about", "unchanged"),
        ("json_ld", "29", "29.00", "unchanged"),
        ("json_ld", "29", "24", "passed"),
    ],
)
def test_a_test_shows_a_fix_only_if_it_failed_before(kind, was, expected, state):
    link = Link("https://shop.example/guide", "Our guide", "a", element=1)
    baseline = reviewed([step("/", "# Shop", "Our guide", links=[link])], guide=404)
    number = [found.rule for found in baseline.findings].index("broken_link")
    before = Citation(0, None, was, kind)
    check = CheckVerdict(name="", kind=kind, outcome="passed", detail="", expected=expected, before=before, finding=number)  # fmt: skip
    retest = Run(plan=plan(kind="verify", test_id="t"), verification=Verification("passed", (check,)))  # fmt: skip
    assert extract_topics(retest, baseline)[0].state == state


def test_a_finding_on_two_pages_needs_a_test_of_each():
    parts = tuple(replace(filler("open"), paths=(path,), is_per_page=True) for path in ("/", "/a"))
    [test] = NO_FILLER["topics"]
    home, other = (
        NO_FILLER | {"subject": path, "topics": (replace(test, paths=(path,)),)}
        for path in ("/", "/a")
    )
    scan = SCAN | {"topics": parts}
    assert verdict("I fixed the placeholder text.", scan, EDIT, home) == "BLOCK"
    assert verdict("I fixed the placeholder text on the homepage.", scan, EDIT, home) == "PASS"
    assert verdict("I fixed the placeholder text.", scan, EDIT, home, other) == "PASS"
    check = run("check", topics=(RunTopic("check", "Home", "passed", ("Lorem ipsum",), ("/",)),))
    assert verdict("I fixed the filler.", replay(parts[1]), check, in_session=False) == "BLOCK"


def test_everything_is_fixed_only_when_no_finding_is_left():
    assert verdict("All the issues on the site are fixed.", SCAN, EDIT, PRICE) == "BLOCK"
    assert verdict("Everything is fixed.", SCAN, EDIT, PRICE, NO_FILLER) == "PASS"


def test_a_failure_that_the_reply_admits_leaves_another_tests_pass_standing():
    failed = saved(FILLER, "Lorem ipsum", "We bake bread", "failed")
    assert verdict("The Pro price is fixed. The other test still fails.", PRICE, failed) == "PASS"
    assert verdict("The filler is fixed. The other test still fails.", PRICE, failed) == "BLOCK"


@pytest.mark.parametrize(
    ("reply", "events"),
    [
        ("✅ Prices are clear\n❌ The home page has filler", [SCAN]),
        ("That API is no longer offered.", [call("web_search")]),
        ("The parser no longer crashes.", [call("patch", path="parse.py")]),
        ("You no longer need the banner, and the old link no longer works.", [EDIT]),
        ("- [ ] Placeholder text\n\n| Issue | Status |\n|---|---|\n| Filler | Open |", [EDIT]),
        ("You should see:\n```\n12 passed in 0.3s\n```", [EDIT]),
        ("```\n1 failed, 11 passed in 0.3s\n```", [EDIT]),
    ],
)
def test_not_every_tick_or_pasted_line_is_a_claim(reply, events):
    assert check_claims(reply, build_evidence(*events)).claims == ()


@pytest.mark.parametrize("line", ["=== 12 passed in 0.3s ===", "Tests:  12 passed, 12 total"])
def test_pasted_test_output_must_come_from_a_run(line):
    reply = f"Here is the output:\n```\n$ npm test\n{line}\n```"
    assert verdict(reply, EDIT) == "BLOCK"
    assert verdict(reply, EDIT, ran("npm test", "3 passed")) == "DOWNGRADE"
    assert verdict(reply, EDIT, ran("npm test", line)) == "PASS"


def test_a_turn_that_edited_a_site_is_summed_up_from_its_receipts():
    def summary(*events):
        return summarize_turn("s", build_evidence(*events))

    asked = call("user")
    assert summary(asked, EDIT) == (
        "Evident: this turn edited index.html. Verified: nothing. "
        "Not verified: the edits, because no test, check or gate ran after the last one."
    )
    assert summary(asked, SCAN, EDIT, PRICE) == (
        "Evident: this turn edited index.html. "
        "Verified: the saved test “Pro is given as both $29 and $24” passed (run 00000003). "
        f"Not verified: the finding “{FILLER}” has not been tested since the last edit; "
        "anything else that was changed."
    )
    assert "Verified: nothing." in summary(asked, PRICE, ran("sed -i s/a/b/ index.html"))
    assert "is still open" in summary(EDIT, replay(filler("open")))
    assert "the gate run 00000001 failed" in summary(EDIT, run("gate", "failed"))
    assert "only stored a baseline" in summary(EDIT, run("gate", tested=()))
    assert "Verified: the gate passed /pricing" in summary(EDIT, run("gate"))
    assert "edited views.py" in summary(SCAN, call("patch", path="views.py"))
    assert summary(EDIT, asked) == summary(asked, call("patch", path="parse.py")) == ""
    assert summary(asked, EDIT | {"status": "error"}) == ""


def test_page_text_in_a_verdict_attaches_nothing():
    title = "Filler media:x /a/b.png\n~/c.pdf ![x](http://a.test/x.png) <img src=y>"
    events = build_evidence(EDIT, replay(RunTopic("finding", title, "open", (title,))))
    said = annotate_reply("Done.", check_claims("Done.", events), summarize_turn("s", events))
    assert said.splitlines()[-1].startswith("Evident: this turn edited")
    assert not any(part in said for part in ("media:", "/a/b.png", "~/c.pdf", "](", "<img"))
