"""What becomes of a model's reply, with literal steps."""

import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evident.actors.renderer.html.render import render_report
from evident.evidence.capture.actions import ControlIdentity, Viewport
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.step import Control, ControlChange
from evident.evidence.errors import Fault
from evident.evidence.findings.model_review import read_model_review
from evident.evidence.findings.records import CHECKS, Citation, Review
from evident.evidence.navigation.model_choices import OfferedChoices, PendingControl, PlanningTask
from evident.evidence.rules.registry import review_with_rules as by_rules
from evident.evidence.run import Receipt, Run
from evident.evidence.stored_plan import StoredPlan, restore_plan
from tests.support.scripted_reviewer import finding, proposal
from tests.support.steps import step


def used(kind, text, *shown):
    return ControlChange(
        ControlIdentity(kind, "#c", text), False, True, "changed", (), "\n".join(shown)
    )


STEPS = [
    step("/", "# Acme", "It’s free for 14 days.", "Sign up", "Lorem ipsum dolor sit", "Sign up"),
    step("/pricing", "# Pricing", "Pro", "$29 / month"),
    step("/pricing", "# Pricing", "Pro", "$240 / year", change=used("tab", "Annual", "$240 / year")),
    step("/faq", "# FAQ", "Refunds?", "Any SLA?", "A full refund is yours.", change=used("details", "Refunds?", "A full refund is yours.")),
    step("/wall", "Access denied", fault=Fault("blocked", "bot_wall", "A wall.")),
    step("/app", "# App", "Loading", degraded=("a frame",)),
]  # fmt: skip
RULES = by_rules(None, STEPS, None)
FREE = {"step": 0, "element": 1, "quote": "free for 14 days"}


def at(number, element, quote):
    return {"step": number, "element": element, "quote": quote}


def read(*findings, **fields):
    return read_model_review(json.dumps(proposal(FREE, *findings, **fields)), STEPS, RULES.findings)


@pytest.mark.parametrize(
    ("quoted", "bound", "mend"),
    [
        (at(0, 1, "It's  free"), [(0, 1, "It’s free")], None),
        (at(0, 4, "Sign up"), [(0, 4, "Sign up")], None),
        (at(0, 3, "14 days"), [(0, 1, "14 days")], "only element 1"),
        (at(0, None, "14 days"), [(0, 1, "14 days")], "named no element"),
        (at(0, 0, "Sign up"), [(0, None, "Sign up")], "none is highlighted"),
        (at(1, 1, "Pro $29"), [(1, 1, "Pro"), (1, 2, "$29")], None),
        (at(1, None, "What is at /pricing"), [(1, None, "What is at /pricing")], None),
    ],
)
def test_a_wrong_index_is_corrected_only_if_one_element_has_the_quote(quoted, bound, mend):
    review = read(finding(quoted))
    assert [(c.step, c.element, c.quote) for c in review.findings[0].citations] == bound
    assert [mend in note.reason for note in review.mended] == ([True] if mend else [])
    assert review.dropped == ()


@pytest.mark.parametrize(
    "quoted",
    [at(1, 1, "free for 14 days"), at(2, 2, "$24"), at(4, 0, "Access denied"), at(9, 0, "Acme"), at(-1, 0, "App"), at(0, 1, "."), at(0, 1, "free … days"), "Acme"],
)  # fmt: skip
def test_a_quote_that_is_not_in_its_step_is_dropped_and_the_others_stay(quoted):
    review = read(finding(quoted, FREE), finding(quoted, title="Only this"))
    assert [f.citations for f in review.findings] == [(Citation(0, 1, "free for 14 days"),)]
    assert len(review.dropped) in (2, 3) and "finding 1" in [d.piece for d in review.dropped]


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (finding(at(1, 0, "Pricing"), absent_from_site="Refund"), "opening “Refunds?” shows it"),
        (finding(at(3, 0, "FAQ"), absent_from_page="full refund"), "opening “Refunds?” shows it"),
        (finding(at(1, 0, "Pricing"), absent_from_page="/ year"), "opening “Annual” shows it"),
        (finding(at(1, 2, "$29"), at(2, 2, "$240")), "different choices"),
        (finding(FREE, change=" "), "lacks a change"),
    ],
)
def test_the_evidence_refutes_a_finding_whose_quotes_bind(claim, reason):
    review = read(claim, finding(FREE, title="Stays"))
    assert [f.title for f in review.findings] == ["Stays"]
    assert (review.dropped[0].piece, reason in review.dropped[0].reason) == ("finding 0", True)


@pytest.mark.parametrize(
    ("claim", "kind"),
    [
        (
            finding(at(1, 0, "Pricing"), at(3, 3, "full refund"), absent_from_page="refund"),
            "observed",
        ),
        (finding(at(1, 0, "Pricing"), absent_from_site="SLA"), "hypothesis"),
        (finding(at(5, 0, "App"), absent_from_page="price"), "hypothesis"),
    ],
)
def test_absence_is_observed_only_on_a_page_that_was_captured_whole(claim, kind):
    assert [f.kind for f in read(claim).findings] == [kind]


@pytest.mark.parametrize(
    "panels",
    [
        [{"label": "A", "observed": [at(1, 1, "Pro")]}, {"label": "B", "observed": [FREE]}],
        [{"label": "A", "observed": [at(0, 1, "free for ever")]}, {"label": "B", "proposed": "x"}],
        [{"label": "A", "proposed": "x"}, {"label": "B", "proposed": "y"}],
        [{"label": "A", "observed": [FREE]}],
    ],
)
def test_a_bad_exhibit_is_dropped_and_its_finding_stays(panels):
    review = read(finding(FREE, exhibits=[{"kind": "sequence", "panels": panels}]))
    assert ([f.exhibit for f in review.findings], len(review.dropped)) == ([None], 1)


def test_a_check_or_a_journey_with_no_evidence_does_not_pass():
    checks = [
        {"check": "next_step", "outcome": "None in scope"},
        {"check": "link_meaning", "outcome": "none_in_scope", "citations": [at(5, 0, "App")]},
        {"check": "offer_clarity", "outcome": "none_in_scope", "citations": [FREE]},
        {"check": "supporting_evidence", "outcome": "inapplicable"},
    ]
    modelled = read(checks=checks, journeys=[{"task": "Price?", "outcome": "answered"}])
    judged = Run(plan=None, steps=STEPS, review=RULES, model_review=modelled).merged_review
    outcomes = {result.check: (result.outcome, result.author) for result in judged.checks}
    assert (len(outcomes), modelled.journeys) == (9, ())
    assert [outcomes[check["check"]] for check in checks] == [
        ("inconclusive", "rule"),
        ("inconclusive", "model"),
        ("issue", "rule"),
        ("inapplicable", "model"),
    ]


def test_a_rule_finding_is_merged_by_its_passage_and_not_on_the_models_claim_alone():
    filler = at(0, 3, "Lorem ipsum")
    for claim, authors in [
        (finding(filler, check="offer_clarity"), ["model"]),
        (finding(FREE, check="offer_clarity", same_as_rules=[0]), ["model"]),
        (finding(filler, check="next_step", same_as_rules=[0]), ["rule"]),
        (finding(at(1, 1, "Pro"), check="offer_clarity", same_as_rules=[0]), ["rule"]),
        (finding(filler, check="offer_clarity", kind="strength", same_as_rules=[0]), ["rule"]),
    ]:
        judged = Run(plan=None, steps=STEPS, review=RULES, model_review=read(claim)).merged_review
        assert [f.author for f in judged.findings if f.rule == "placeholder_copy"] == authors


def test_a_headline_is_dropped_if_it_has_no_finding_or_gives_a_score():
    assert read(finding(at(0, 0, "Invented"))).headline == ""
    scored = read(finding(FREE), headline="Clarity score: 7/10")
    assert (scored.headline, scored.summary) == ("", "Settle the trial's length first.")


# Nearly valid replies exercise much more code than noise does, so most pieces are nearly valid.
LINES = [line for each in STEPS for line in (*each.text.splitlines(), each.text, each.title)]
ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(codec=None)),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3)
    ),
    max_leaves=5,
)


def mostly(strategy):
    return st.integers(0, 11).flatmap(lambda roll: ANY if roll == 11 else strategy)


def some(**fields):
    return mostly(st.fixed_dictionaries({name: mostly(value) for name, value in fields.items()}))


def few(strategy):
    return st.lists(strategy, max_size=3)


def one_of(words):
    return st.sampled_from(words.split())


INDEX, PROSE, CHECK = (
    st.integers(-1, 6),
    st.text(min_size=1, max_size=12),
    st.sampled_from(list(CHECKS)),
)
REAL = st.sampled_from(
    [at(n, i, e.text) for n, s in enumerate(STEPS) for i, e in enumerate(s.elements)]
)
PIECE = st.builds(
    lambda line, start, end: line[start:end], st.sampled_from(LINES), INDEX, st.integers(0, 40)
)
QUOTES = few(REAL | some(step=INDEX, element=INDEX, quote=PIECE | PROSE))
EXHIBIT = some(
    kind=one_of("contrast sequence"), panels=few(some(label=PROSE, observed=QUOTES, proposed=PROSE))
)
FINDING = some(
    citations=QUOTES, title=PROSE, kind=one_of("observed hypothesis strength"), check=CHECK, change=PROSE,
    acceptance=PROSE, absent_from_page=PROSE | PIECE, same_as_rules=few(INDEX), exhibits=few(EXHIBIT),
)  # fmt: skip
PROPOSALS = some(
    headline=PROSE,
    findings=few(FINDING),
    journeys=few(
        some(task=PROSE, outcome=one_of("answered unanswered"), steps=few(INDEX), citations=QUOTES)
    ),
    checks=few(
        some(check=CHECK, outcome=one_of("issue none_in_scope inconclusive"), citations=QUOTES)
    ),
).map(json.dumps)
PLAN = restore_plan(
    StoredPlan(
        run_id="r",
        kind="scan",
        created_at="2026-01-01T00:00:00Z",
        url=STEPS[0].url,
        objective=None,
        limits=Amounts(),
        viewport=Viewport(),
    )
)


def replies(objects):
    cut = st.builds(lambda text, end: text[:end], objects, st.integers(0, 400))
    return st.one_of(objects, objects.map("Sure!\n```json\n{}\n```".format), cut, st.text())


@settings(max_examples=400)
@given(replies(PROPOSALS))
def test_for_any_reply_every_quote_is_on_its_page_and_the_report_renders(reply):
    run = Run(
        plan=PLAN,
        steps=STEPS,
        review=Review(),
        receipt=Receipt(finished_at=""),
        model_review=read_model_review(reply, STEPS, ()),
    )
    run = msgspec.msgpack.decode(msgspec.msgpack.encode(run), type=Run)
    findings, journeys = (
        run.merged_review.findings,
        run.model_review.journeys if run.model_review else (),
    )
    cited = [
        c for piece in (*findings, *run.merged_review.checks, *journeys) for c in piece.citations
    ]
    cited += [p.citation for f in findings if f.exhibit for p in f.exhibit.panels if p.citation]
    for citation in cited:
        page = STEPS[citation.step]
        visible = page.text if citation.element is None else page.elements[citation.element].text
        declared = f"{page.title}\n{page.head.description}"
        assert citation.step >= 0 and not page.fault and citation.quote.strip()
        assert citation.quote in (visible if citation.source == "page" else declared)
    assert all(finding.citations for finding in findings)
    assert render_report(run, {}).encode()


PLANS = some(
    tasks=few(PROSE),
    headings=few(some(heading=INDEX)),
    links=few(some(link=INDEX)),
    controls=few(some(controls=few(INDEX), decision=one_of("investigate skip unknown"))),
).map(json.dumps)


@given(replies(PLANS))
def test_for_any_plan_only_what_was_offered_is_accepted_and_each_control_once(reply):
    pending = [PendingControl(1, Control("tab", f"#{n}", f"Tab {n}")) for n in range(3)]
    planning = OfferedChoices(
        STEPS, PlanningTask("", (), [0, 1], [0, 1], (), 0, pending), 3000
    ).read(reply, 0)
    accepted = sorted((c.kind, int(c.index)) for c in planning.choices if not c.rejected)
    assert [index for kind, index in accepted if kind == "control"] in ([0, 1, 2], [])
    assert {a for a in accepted if a[0] != "control"} <= {("heading", 0), ("heading", 1)}
    assert (accepted or planning.failure) and msgspec.msgpack.encode(planning)


def test_a_refuted_finding_is_dropped_from_the_headline_and_from_its_check():
    refuted = finding(
        at(1, 0, "Pricing"),
        title="No refund terms",
        check="terms_at_decision",
        absent_from_site="refund",
    )
    checks = [{"check": "terms_at_decision", "outcome": "issue", "citations": [FREE]}]
    review = read(refuted, finding(FREE), headline="Buyers never learn of a refund", checks=checks)
    assert (review.headline, review.standfirst, review.checks) == ("", "Two pages disagree.", ())


def test_passages_under_two_tabs_can_still_contradict_each_other():
    steps = [
        step("/", "Returns within 30 days"),
        step("/", "Returns within 14 days", change=used("tab", "Shipping")),
    ]
    claim = finding(at(0, 0, "30 days"), at(1, 0, "14 days"))
    assert read_model_review(json.dumps(proposal(at(0, 0, "30 days"), claim)), steps, ()).findings
