"""What became of a finding that the next review did not raise again."""

import json

import pytest
from msgspec.structs import replace

from evident.evidence.capture.actions import ControlIdentity
from evident.evidence.capture.step import ControlChange, Element, Link
from evident.evidence.compare.findings import build_history
from evident.evidence.findings.merge import merge_duplicate
from evident.evidence.findings.proposal import ProposedQuote
from evident.evidence.findings.quotes import bind_quote
from evident.evidence.findings.records import Citation, HostReview, ModelReview
from evident.evidence.fixes.prove_by_rule import PROOFS
from evident.evidence.history.site_memory import Memory, MemoryItem, Signature, signature
from evident.evidence.report.summary import summary
from evident.evidence.report.view_items import list_items
from evident.evidence.rules.registry import RULES
from evident.evidence.run import Run
from tests.support.runs import finding, plan, reviewed
from tests.support.steps import step

ORIGIN = "https://shop.example"
TEA = "We sell tea from small farms."
LOREM = "Lorem ipsum dolor sit amet."


def status(rule, before, after, **answers):
    """Returns what became of the rule's finding. `answers` are the statuses of crawled pages."""
    earlier, run = reviewed(before, guide=404), reviewed(after, **answers)
    [number] = [n for n, found in enumerate(earlier.findings) if found.rule == rule]
    entries = build_history(run, earlier, Memory()).progress
    return next(entry.status for entry in entries if entry.earlier_finding == number)


def home(*lines, **fields):
    return [step("/", "# Shop", TEA, *lines, **fields)]


def test_every_rule_says_what_proves_its_fix():
    assert {rule.__name__.replace("links", "link") for rule in RULES} == set(PROOFS)


@pytest.mark.parametrize(
    "head",
    [{"description": "nosnippet"}, {"robots": "nosnippet"}, {"social": {"og:title": "nosnippet"}}],
    ids=lambda head: next(iter(head)),
)
def test_an_agents_finding_on_a_declaration_needs_review_once_that_has_changed(head):
    page = step("/", "# Shop", head=head)
    found = finding(
        "Odd",
        author="host",
        citations=tuple(
            bind_quote([page], ProposedQuote(0, "nosnippet"), saw_indexes=False).citations
        ),
    )
    earlier = Run(plan=plan(), steps=(page,), host_review=HostReview("", (found,)))

    def status(now):
        [entry] = build_history(Run(plan=plan(), steps=(now,)), earlier, Memory()).progress
        return entry.status

    assert (status(page), status(step("/", "# Shop"))) == ("not_rechecked", "changed")


def test_a_reworded_quote_is_changed_in_the_summary_and_the_exports_and_is_not_new_later():
    def read(text, title=None):
        found = finding(title, author="host", citations=(Citation(0, 2, text),))
        return replace(reviewed(home(text)), host_review=title and HostReview("", (found,)))

    first, second = read("Prices on request.", "No price"), read("Ask us for prices.")
    second = replace(second, history=build_history(second, first, Memory()))
    [entry], [row] = second.history.progress, list_items(second)
    assert (entry.status, entry.before.quote, entry.after.quote) == (
        "changed", "Prices on request.", "Ask us for prices.",
    )  # fmt: skip
    assert "0 fixed, 0 still open, 1 changed and needs review" in summary(second)
    assert (row.type, row.status, row.needs_change) == ("earlier_finding", "changed", True)
    [again] = build_history(read("Ask us for prices.", "No price"), second, Memory()).progress
    assert again.status == "still_open"
    about = Signature("No price")
    view = MemoryItem(key="0", kind="finding_disposition", value="Dismissed", provenance="user", recorded_at="", about=about)  # fmt: skip
    assert build_history(second, first, Memory((view,))).progress == ()


def trials(*faq, pricing="Start a 14-day free trial."):
    return [step("/pricing", "# Pricing", TEA, pricing), step("/faq", "# FAQ", TEA, *faq)]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (trials("Start a 14-day free trial."), "fixed"),
        (trials("The free trial lasts two weeks."), "changed"),
        (trials("Your free trial lasts 2 weeks."), "fixed"),
        (trials("Start a 30-day free trial.", pricing="Start a 30-day free trial."), "fixed"),
        (trials("Start a thirty-day free trial."), "changed"),
        (trials("Use everything for 30 days at no cost."), "changed"),
        (trials("Start a 30-day free trial in Canada."), "changed"),
        (trials("Refunds are given for 14 days."), "changed"),
        (trials("Start a 14-day free trial. It is yours for 30 days."), "changed"),
        (trials("Start a 30-day free trial.", pricing="Try us first."), "changed"),
        (trials(), "changed"),
        ([trials()[0], step("/faq", title="FAQ")], "not_rechecked"),
        ([trials()[0], step("/in", "# Sign in", requested_url=f"{ORIGIN}/faq")], "not_rechecked"),
    ],
)
def test_a_conflict_is_fixed_only_when_both_passages_state_one_amount(after, expected):
    assert status("conflicting_amounts", trials("Start a 30-day free trial."), after) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (LOREM, home("Orders ship in two days."), "fixed"),
        (LOREM, home(), "fixed"),
        (LOREM, home("Dolor sit amet."), "changed"),
        (LOREM, home("L0rem 1psum d0lor sit."), "changed"),
        (LOREM, home("Sed ut perspiciatis unde omnis iste natus."), "changed"),
        (LOREM, home("Cras mattis purus fermentum."), "changed"),
        (LOREM, home("Notre thé est cueilli à la main et séché."), "fixed"),
        (LOREM, home("Coming soon"), "changed"),
        (LOREM, home("…"), "changed"),
        (LOREM, home("Hello.", covered_text=(LOREM,)), "changed"),
        (LOREM, home("Hello.", doubt="It breaks off."), "not_rechecked"),
        (LOREM, home(Element(LOREM, role="code")), "changed"),
        (LOREM, [step("/", "# Maintenance", "We are away.", "Try later.")], "changed"),
        ("Your text here", home("Your words here"), "changed"),
        ("Write to hi@yourdomain.com", home("Write to hi@shop.test"), "fixed"),
    ],
)
def test_filler_in_other_words_is_not_fixed(before, after, expected):
    assert status("placeholder_copy", home(before), after) == expected


def test_a_finding_is_not_fixed_until_all_of_its_pages_are_read_again():
    def pages(text):
        return [step(f"/{name}", f"# On {name}", TEA, text) for name in "abcdefg"]

    assert status("placeholder_copy", pages(LOREM), pages("Fresh.")[:6]) == "not_rechecked"


def linking(href, text="Our guide"):
    return home(text, links=[Link(href.replace("~", ORIGIN), text, "a", element=2)])


@pytest.mark.parametrize(
    ("after", "answers", "expected"),
    [
        (linking("~/guide"), {"guide": 200}, "fixed"),
        (linking("~/help"), {"help": 200}, "fixed"),
        (home(), {}, "fixed"),
        (linking("~/guide", "The guide"), {}, "not_rechecked"),
        (linking("~/guide2"), {}, "not_rechecked"),
        (linking("https://elsewhere.example/", "The guide"), {}, "not_rechecked"),
        (linking("~/#"), {}, "changed"),
        (linking("~/"), {}, "changed"),
        (linking("javascript:void(0)"), {}, "changed"),
        (linking("~/guide") + home(requested_url=f"{ORIGIN}/guide"), {"guide": 200}, "changed"),
    ],
)
def test_a_broken_link_is_fixed_only_when_it_is_gone_or_leads_to_a_page(after, answers, expected):
    assert status("broken_link", linking("~/guide"), after, **answers) == expected


def kettle(shown="$29", source=None, **fields):
    offer = {"@type": "Offer", "price": fields.pop("price", "29"), "priceCurrency": "USD"}
    product = json.dumps({"@type": "Product", "name": "Kettle", "offers": offer} | fields)
    return [step("/", "# Kettle", TEA, shown, head={"json_ld": (source or product,)})]


def labelled(first, second, key="title"):
    def page(path, text):
        given = {"title": text} if key == "title" else {"head": {key: text}}
        return step(path, f"# Shop {path}", TEA, **given)

    return [page("/", first), page("/tea", second)]


def annual(*after):
    choice = ControlChange(ControlIdentity("tab", "b", "Annual"), False, True, "changed")
    lines = ("# Plans", "Annual", "## Pro")
    used = {"action": "activate_control", "change": choice, "altered": True}
    return [step("/", *lines, "$29 / month"), step("/", *lines, *after, **used)]


def scripted(text, in_source):
    return home(Element(text, in_source=in_source))


STALE = {"description": "Kettles from $39."}
SHIPS = "Orders ship within two working days."


@pytest.mark.parametrize(
    ("rule", "before", "fixed", "reworded"),
    [
        ("declared_price", kettle(price="39"), [kettle(), kettle("$39", price="39")], [
            kettle(price="39 USD"), kettle("Ask us", price="39"), kettle("$29, was $39", price="39"),
            kettle(source='{"price": 39,}'), kettle(offers={}),
        ]),
        ("declared_name", kettle(name="Boiler"), [kettle()], [kettle(name="Boiler", **{"@type": "Thing"})]),
        ("stock_title", home(title="Untitled"), [home()], [home(title="Untitled 2")]),
        ("missing_title", home(title=""), [home()], [home(title="-"), home(title="New page 1")]),
        ("shared_title", labelled("Shop", "Shop"), [labelled("Shop", "Tea | Shop")], [
            labelled("Shop", "Shop."), labelled("Shop", "Shop 2"),
        ]),
        ("shared_description", labelled("Teas.", "Teas.", "description"),
            [labelled("Teas.", "Green teas.", "description")], [labelled("Teas.", "TEAS!", "description")]),
        ("missing_description", home(head={"description": ""}), [home(head={"description": TEA})],
            [home(head={"description": "TODO"})]),
        ("misleading_description", home("$29", head=STALE), [home("$39", head=STALE)], [
            home("$29", head={"description": "Kettles from thirty-nine dollars."}), home("Ask us", head=STALE),
        ]),
        ("noindex", home(head={"robots": "noindex"}), [home(head={"robots": "index"})],
            [home(head={"robots": "noindex;nofollow"})]),
        ("empty_link_text", linking("~/a", "Click here"), [linking("~/a", "See what it costs")],
            [linking("~/a", "Click right here"), linking("~/a", "Go")]),
        ("idle_billing_choice", annual("$29 / month"), [annual("$24 / month")],
            [annual("$29 / month", "Billed yearly")]),
        ("missing_from_source", scripted(SHIPS, False), [scripted(SHIPS, True)], [scripted("Ships fast.", False)]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_escaping_a_rule_is_not_a_fix(rule, before, fixed, reworded):
    assert [status(rule, before, after) for after in fixed] == ["fixed"] * len(fixed)
    assert [status(rule, before, after) for after in reworded] == ["changed"] * len(reworded)


@pytest.mark.parametrize(("cited", "expected"), [((2,), "fixed"), ((2, 1), "changed")])
def test_a_rule_proves_only_its_own_part_of_a_models_finding(cited, expected):
    earlier = reviewed(home(LOREM))
    citations = tuple(Citation(0, at, earlier.steps[0].elements[at].text) for at in cited)
    own = finding("The offer is unclear", author="model", citations=citations)
    merged = merge_duplicate(earlier.steps, own, earlier.findings[0])
    earlier = replace(earlier, model_review=ModelReview(findings=(merged,), absorbed=(0,)))
    [entry] = build_history(reviewed(home("Orders ship daily.")), earlier, Memory()).progress
    assert entry.status == expected


def test_findings_that_share_only_a_heading_are_one_only_if_their_titles_agree():
    steps = home("Prices on request.")

    def cited(title, *elements, **fields):
        citations = tuple(Citation(0, at, steps[0].elements[at].text) for at in elements)
        return signature(finding(title, citations=citations, **fields), steps)

    assert not cited("The shop gives no price", 0, 2).matches(cited("The shop names no farm", 0, 1))
    assert not cited("The headline is vague", 0).matches(cited("No price is given", 0))
    assert not cited("/ has no title", 0, rule="missing_title").matches(
        cited("/ has no description", 0, rule="missing_description")
    )
    assert cited("The headline is vague", 0).matches(cited("A vague headline opens the page", 0))
    assert cited("No price is given", 0, 2).matches(cited("Buyers must ask", 2))
