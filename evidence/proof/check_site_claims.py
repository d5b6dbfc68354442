"""Holding claims about a website to Evident's own stored runs."""

import re
from collections.abc import Iterator

from evident.evidence.capture.urls import parse, site_of
from evident.evidence.gate.records import Aspect, Gate
from evident.evidence.history.run_listing import RunKind
from evident.evidence.proof.match_findings import TopicEvidence
from evident.evidence.proof.records import Claim, Family, Ruling, RunReceipt, RunTopic
from evident.evidence.proof.reply.claim_subjects import (
    ClaimSubject,
    edited_in,
    subjects_of,
    with_its_list,
)
from evident.evidence.proof.reply.find_claims import admits_failure
from evident.evidence.proof.reply.named_locations import folders_in, sites_in
from evident.evidence.proof.run_coverage import Receipts, of_the_pages, read_one_of
from evident.evidence.proof.run_topics import topics_of
from evident.evidence.proof.tool_calls import ids_in
from evident.evidence.run import Run

TELLING: tuple[RunKind, ...] = ("scan", "verify", "check", "gate")
_PROVED_BY: dict[Family, tuple[tuple[RunKind, ...], str]] = {
    "reviewed": (("scan",), "evident_scan"),
    "fixed": (("verify", "check"), "evident_verify"),
    "verified": (("verify", "check"), "evident_verify"),
    "gate": (("gate",), "evident_gate"),
}
_SPEAKS_OF: dict[Aspect, re.Pattern[str]] = {
    "a11y": re.compile(
        r"contrast|accessib|a11y|wcag|violation|\balt\b|label|\baria\b|screen.reader", re.I
    ),
    "visual": re.compile(
        r"(?<!accessibility )(?<!a11y )regress|unchanged|visual(?! (?:and|&) \w+ gate)"
        r"|pixel|screenshot|(?:match\w*|against) (?:\w+ ){0,2}baseline",
        re.I,
    ),
}
_UNTESTED: dict[Aspect, str] = {
    "a11y": "did not run the accessibility check",
    "visual": "compared nothing with a baseline",
}
_ONLY_A_GATE_SEES = re.compile(r"contrast|a11y|wcag|accessibility(?! (?:page|statement))", re.I)
_A_FIX = re.compile(r"\b(?:fix\w*|correction|resolved)\b", re.I)


def receipt_of(run: Run, baseline: Run | None) -> RunReceipt:
    """`baseline` is the run that this one verifies, if it is still stored."""
    plan, url = run.plan, parse(run.plan.url)
    gate = run.gates[0] if plan.kind == "gate" and run.gates else None
    is_complete = plan.kind == "scan" and run.receipt and not run.receipt.fault
    # A saved test has the address of the scan that it came from, which it may never open.
    opened = [u for s in run.steps if not s.fault for u in (s.requested_url, s.url) if "://" in u]
    topics = topics_of(run, baseline)
    return RunReceipt(
        run_id=plan.run_id,
        kind=plan.kind,
        site=plan.folder or site_of(url),
        began=plan.created_at,
        outcome=run.outcome or ("passed" if is_complete else "inconclusive"),
        subject=plan.test_id or plan.baseline or (gate.spec.name if gate else url.path),
        paths=tuple(dict.fromkeys(parse(each).path for each in opened or [plan.url])),
        about=" ".join(step.title for step in run.steps),
        tested=() if plan.compared else tuple(a for each in run.gates for a in _tested(each)),
        topics=topics,
        is_idle=plan.kind == "verify" and not _shows_a_fix(run, topics),
        is_of_a_folder=bool(plan.folder),
        is_demo=plan.is_demo,
    )


def _tested(gate: Gate) -> Iterator[Aspect]:
    if gate.baseline_state == "compared":
        yield "visual"
    if gate.audit:
        yield "a11y"


def _shows_a_fix(replay: Run, topics: tuple[RunTopic, ...]) -> bool:
    assertions = replay.verification.assertions if replay.verification else ()
    is_met = any(assertion.result == "met_after" for assertion in assertions)
    return is_met or any(topic.state in ("passed", "fixed") for topic in topics)


def ruling_on(
    claim: Claim, reply_sites: set[str], receipts: Receipts, edited: str | None
) -> Ruling:
    """`edited` is when the session last edited anything, or None where no session is in sight."""
    named = subjects_of(with_its_list(claim)) if claim.family in ("fixed", "verified") else []
    named = edited_in(claim.words) if claim.is_faint and claim.family == "fixed" else named
    each: list[ClaimSubject | None] = [*named] or [None]
    rulings = [_ruling_on_one(claim, subject, reply_sites, receipts, edited) for subject in each]
    if doubted := [ruling for ruling in rulings if ruling.status != "proven"]:
        return min(doubted, key=lambda ruling: ruling.status != "contradicted")
    return Ruling("proven", " ".join(dict.fromkeys(ruling.reason for ruling in rulings)))


def _ruling_on_one(
    claim: Claim,
    subject: ClaimSubject | None,
    reply_sites: set[str],
    receipts: Receipts,
    edited: str | None,
) -> Ruling:
    kinds, tool = _PROVED_BY[claim.family]
    words = subject.words if subject else claim.words
    if "verify" in kinds and _ONLY_A_GATE_SEES.search(words):
        kinds, tool, subject = ("check", "gate"), "evident_gate", None
    elif "verify" in kinds and (_aspects(words) or (not subject and _may_mean_a_gate(claim))):
        kinds = (*kinds, "gate")
    is_of_demo = "demo" in claim.sentence.lower()
    fitting = [r for r in receipts if r.kind in kinds and (is_of_demo or not r.is_demo)]
    known = {receipt.site for receipt in receipts}
    sites = sites_in(claim.words, known) or reply_sites & known
    if edited is None:  # nothing else ties a run to this text
        sites = sites or reply_sites
    if cited := [r for r in fitting if r.run_id[:8] in ids_in(claim.sentence)]:
        sites = sites or {receipt.site for receipt in cited}
    if missing := sites - {receipt.site for receipt in fitting}:
        return Ruling("unproven", f"There is no recent run of {tool} for {min(missing)}.")
    fitting = [receipt for receipt in fitting if not sites or receipt.site in sites]
    if not fitting:
        return Ruling("unproven", f"There is no recent run of {tool} to show it.")
    is_tied = bool(sites) or edited is not None  # to these runs, by a name or by the session
    if folders := folders_in(claim.words):
        # A served site may come from any folder.
        fitting = [r for r in fitting if (read_one_of(folders, r) if r.is_of_a_folder else is_tied)]
        if not fitting:
            return Ruling("unproven", f"No run of {tool} read that folder.")
    elif not is_tied and len(known) > 1:
        return Ruling("unproven", "Several sites have recent runs; name the site or the run.")
    if damage := next((receipt.damage for receipt in fitting if receipt.damage), ""):
        return Ruling("unseen", damage)  # it may be the run that failed
    if not (fitting := of_the_pages(claim.words, fitting)):
        return Ruling("unproven", f"No run of {tool} covered that page.")
    passed = _passing(claim, fitting, edited or "", tool, has_a_subject=bool(subject))
    if isinstance(passed, Ruling):
        return passed
    if claim.family == "reviewed":
        return Ruling("proven", f"{_named(passed[-1])} read it.")
    if "verify" not in kinds:
        return _by_gates(words, passed)
    of_the_site = [r for r in receipts if r.site in {each.site for each in fitting}]
    return _by_topics(claim, subject, of_the_site, passed, edited or "")


def _may_mean_a_gate(claim: Claim) -> bool:
    is_a_status = claim.is_implied and not _A_FIX.search(claim.words)  # "| /pricing | Passed |"
    return is_a_status or bool(re.search(r"\bgate", claim.words, re.IGNORECASE))


def _aspects(words: str) -> list[Aspect]:
    return [aspect for aspect, pattern in _SPEAKS_OF.items() if pattern.search(words)]


def _passing(
    claim: Claim, receipts: Receipts, edited: str, tool: str, *, has_a_subject: bool
) -> Ruling | list[RunReceipt]:
    """Returns the fresh runs that may prove the claim, or the reason that there are none."""
    standing = standing_runs(receipts)
    newest, is_review = receipts[-1], claim.family == "reviewed"
    passed = [receipt for receipt in standing if receipt.outcome == "passed"]
    failed = [receipt for receipt in standing if receipt.outcome == "failed"]
    if admits_failure(claim.sentence) and (passed or is_review):
        passed = passed or standing
    elif failed and has_a_subject and admits_failure(claim.reply):
        passed = [receipt for receipt in standing if receipt.outcome != "inconclusive"]
    elif failed and (meant := _meant_beside(failed, passed, claim)):
        passed = meant
    elif failed:
        return Ruling("contradicted", f"{_named(failed[-1])} failed, and has not passed since.")
    elif unsettled := [r for r in {r.site: r for r in receipts}.values() if r not in passed]:
        ended = "did not complete" if is_review else "was inconclusive"
        return Ruling("unproven", f"{_named(unsettled[-1])} {ended}.")
    if not (fresh := [receipt for receipt in passed if receipt.began >= edited]):
        return Ruling(
            "unproven", f"{_named(newest)} began before the last edit; call {tool} again."
        )
    return fresh


def _meant_beside(failed: Receipts, passed: Receipts, claim: Claim) -> list[RunReceipt]:
    """A reply that owns to one page's failure may still tell of another page's pass."""
    words = set(re.findall(r"[a-z]{4,}", claim.words.lower())) - {"html", "page", "site"}

    def is_named(receipt: RunReceipt) -> bool:
        return not words.isdisjoint(re.findall(r"[a-z]+", " ".join(receipt.paths).lower()))

    is_apart = admits_failure(claim.reply) and not any(map(is_named, failed))
    return [receipt for receipt in passed if is_apart and is_named(receipt)]


def standing_runs(receipts: Receipts) -> list[RunReceipt]:
    """Returns those that no later run has replaced."""
    return [r for n, r in enumerate(receipts) if not _is_replaced(r, receipts[n + 1 :])]


def _is_replaced(receipt: RunReceipt, later: Receipts) -> bool:
    """Half a gate does not clear the failure of a whole one."""
    return any(
        (each.site, each.subject) == (receipt.site, receipt.subject)
        and (each.kind == "scan") == (receipt.kind == "scan")
        and (each.outcome != "passed" or set(each.tested) >= set(receipt.tested))
        for each in later
    )


def _by_topics(
    claim: Claim, subject: ClaimSubject | None, runs: Receipts, passed: Receipts, edited: str
) -> Ruling:
    """A run can pass without having tested what is claimed."""
    of_a_fix = claim.family == "fixed" or bool(_A_FIX.search(claim.words))
    evidence = TopicEvidence(runs, passed, edited, of_a_fix=of_a_fix)
    gates = [receipt for receipt in passed if receipt.kind == "gate" or receipt.tested]
    words = subject.words if subject else claim.words
    if gates and (_aspects(words) or all(receipt.kind == "gate" for receipt in passed)):
        matched = evidence.ruling_on_subject(claim, subject) if subject else None
        return matched or _by_gates(words, gates)
    if ruling := evidence.ruling_on(claim, subject):
        return ruling
    if telling := [receipt for receipt in passed if not (of_a_fix and receipt.is_idle)]:
        return Ruling("proven", f"{_named(telling[-1])} passed.")
    lack = "showed nothing that became fixed; save a test of the flaw, and verify that"
    return Ruling("unproven", f"{_named(passed[-1])} {lack}.")


def _by_gates(words: str, passed: Receipts) -> Ruling:
    tested = {aspect for receipt in passed for aspect in receipt.tested}
    untested = (_UNTESTED[aspect] for aspect in _aspects(words) if aspect not in tested)
    if lack := next(untested, "" if tested else _UNTESTED["visual"]):
        return Ruling("unproven", f"{_named(passed[-1])} {lack}.")
    return Ruling("proven", f"{_named(passed[-1])} passed.")


def _named(receipt: RunReceipt) -> str:
    return f"The {receipt.kind} run {receipt.run_id[:8]} of {receipt.site}"
