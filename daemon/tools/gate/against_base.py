"""Gates one page against the same page of a base, which is rendered in the same run."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evident.daemon.settings.schema import Settings
from evident.daemon.tools.gate.capture_page import PageCaptures
from evident.daemon.tools.gate.judge_page import JudgedPage, PageJudge, build_uncaptured_gate
from evident.daemon.tools.gate.page_side import NotLoaded, PageSide
from evident.evidence.capture.step import Step
from evident.evidence.gate.accepted_violations import mark_accepted, mark_known_in_base
from evident.evidence.gate.health.records import HealthBaseline, KnownProblem
from evident.evidence.gate.records import AcceptedViolations, Audit, Gate, GateSpec
from evident.evidence.gate.verdict import VisualCheck

_MOST_ERRORS = 3


class NotGated(NamedTuple):
    """The page did not load. `base` says why the base's did not either, and is None if it did."""

    head: NotLoaded
    base: NotLoaded | None


async def gate_against_base(
    settings: Settings,
    head: PageSide,
    base: PageSide,
    spec: GateSpec,
    other_gates: Sequence[Gate] = (),
    is_unchanged: Callable[[Step], Awaitable[bool]] | None = None,
) -> JudgedPage | NotGated:
    """Renders the page on both sides, and judges the head's against the base's.

    `other_gates` show what the base has on its other pages, which is not new on an added one.
    `is_unchanged` may spare the rest of the work once the head's page is open.
    """
    page, before = PageCaptures(head, settings, spec), PageCaptures(base, settings, spec)
    page.pin_clock(None)
    before.share_clock_with(page)
    if not (failure := await page.open()):
        if is_unchanged and await is_unchanged(page.step):
            return _pass_as_unchanged(spec, page.step)
        await page.capture_first_load(None)
    await head.browser.release()  # A gate that held two browsers could wait for ever for a third.
    base_failure = await before.open()
    if failure:
        return NotGated(failure, base_failure)
    if base_failure:
        await base.browser.release()
        return await _judge_alone(page, base_failure, other_gates)
    await before.capture_as_base_of(page)
    await base.browser.release()
    return await _judge_against(page, before)


def _pass_as_unchanged(spec: GateSpec, step: Step) -> JudgedPage:
    reasons = [
        "The base serves the same bytes for this page and all that it loads, so nothing is new.",
        *(f"{error.describe()}, as in the base." for error in step.errors[:_MOST_ERRORS]),
    ]
    gate = build_uncaptured_gate(spec, step.url, "PASS", *reasons)
    return JudgedPage(replace(gate, is_unchanged=True), {}, step)


async def _judge_against(page: PageCaptures, before: PageCaptures) -> JudgedPage:
    judge, aspects = PageJudge(page), page.spec.aspects
    shared = _share_gaps(judge, page, before)
    visual, health, audit = VisualCheck(None), None, None
    if "visual" in aspects:
        visual = judge.disclose(await judge.compare((before.capture, before.picture)), None)
        visual = visual._replace(unchanged_note="The page looks the same as the base's.")
    if "health" in aspects:
        health = await judge.check_health((await before.assess_health()).as_baseline)
    if page.audit:
        audit = await _mark_known(page, before)
    if shared:
        note = f"Both sides were rendered without: {'; '.join(shared)}."
        visual = visual._replace(notes=[*visual.notes, note])
    judged = judge.conclude(visual, audit, health, before.weight)
    return judged._replace(gate=replace(judged.gate, shared_gaps=shared))


async def _mark_known(page: PageCaptures, before: PageCaptures) -> Audit:
    """Marks the violations that the base has too.

    A carousel shows another slide to each audit. So a violation is new only if a second audit of
    both sides again finds a new one of its rule.
    """
    assert page.audit
    if not before.audit:
        return page.audit
    audit = mark_known_in_base(page.audit, before.audit)
    if not (rules := tuple({each.rule for each in audit.blocking})):
        return audit
    head_again = await page.audit_again(rules)
    await page.side.browser.release()
    base_again = await before.audit_again(rules)
    await before.side.browser.release()
    if not (head_again and base_again):
        return audit
    new = {v.rule for v in mark_known_in_base(head_again, base_again).blocking}
    return replace(
        audit,
        violations=tuple(
            replace(v, accepted=True) if v.is_blocking and v.rule not in new else v
            for v in audit.violations
        ),
    )


def _share_gaps(judge: PageJudge, page: PageCaptures, before: PageCaptures) -> tuple[str, ...]:
    """Takes the requests that neither side got out of the judge's doubts, and returns them."""
    ours, theirs = (
        dict.fromkeys(_hide_origin(entry, page) for entry in each.list_degraded())
        for each in (page, before)
    )
    requests = {_hide_origin(gap.summary, page) for gap in page.step.gaps}
    shared = tuple(each for each in ours if each in theirs and each in requests)
    only_base = (f"in the base, {each}" for each in theirs if each not in ours)
    judge.degraded = [*(each for each in ours if each not in shared), *only_base]
    return shared


def _hide_origin(entry: str, page: PageCaptures) -> str:
    for root in sorted(page.side.builds.roots, key=len, reverse=True):
        entry = entry.replace(f"from {root.removesuffix('/')} ", "from the site ").replace(
            root, "/"
        )
    return entry


async def _judge_alone(
    page: PageCaptures, base_failure: NotLoaded, other_gates: Sequence[Gate]
) -> JudgedPage:
    """Judges a page that the base does not have, or could not load."""
    judge = PageJudge(page)
    elsewhere = {gap for gate in other_gates for gap in gate.shared_gaps}
    judge.degraded = [each for each in judge.degraded if _hide_origin(each, page) not in elsewhere]
    accepted, known = _collect_known(other_gates)
    audit = page.audit and mark_accepted(page.audit, accepted)
    health = await judge.check_health(known) if "health" in page.spec.aspects else None
    if not base_failure.is_missing:
        doubt = f"The base's page did not load. {base_failure.fault.detail}"
        return judge.conclude(VisualCheck(None, doubts=[doubt]), audit, health, None)
    note = "The page was added: the base does not have it, so no picture was compared."
    judged = judge.conclude(VisualCheck(None, notes=[note]), audit, health, None)
    return judged._replace(gate=replace(judged.gate, presence="added"))


def _collect_known(gates: Sequence[Gate]) -> tuple[AcceptedViolations, HealthBaseline]:
    """Returns the base's violations and problems, each as often as any one page has it."""
    violations, problems = Counter[str](), Counter[KnownProblem]()
    for gate in gates:
        violations |= Counter(
            v.key for v in (gate.audit.violations if gate.audit else ()) if v.accepted
        )
        found = gate.health.problems if gate.health else ()
        problems |= Counter(KnownProblem(p.key, p.size) for p in found if p.accepted)
    return AcceptedViolations(tuple(violations.elements())), HealthBaseline(
        tuple(problems.elements())
    )
