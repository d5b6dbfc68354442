"""Checks claims about a website against Evident's own stored runs."""

import re
from collections.abc import Iterator

from evident.evidence.capture.urls import parse, site_of
from evident.evidence.gate.records import Aspect, Gate
from evident.evidence.history.run_listing import RunKind
from evident.evidence.proof.match_findings import TopicEvidence
from evident.evidence.proof.records import Claim, ClaimFamily, ClaimResult, RunReceipt, RunTopic
from evident.evidence.proof.reply.claim_subjects import (
    ClaimSubject,
    find_edited_subjects,
    find_subjects,
    rejoin_subject_list,
)
from evident.evidence.proof.reply.find_claims import admits_failure
from evident.evidence.proof.reply.named_locations import find_folders, find_sites
from evident.evidence.proof.run_coverage import Receipts, filter_by_named_pages, is_of_named_folder
from evident.evidence.proof.run_topics import extract_topics
from evident.evidence.proof.tool_calls import find_ids
from evident.evidence.run import Run

# The kinds of run that can prove a claim.
RECEIPT_KINDS: tuple[RunKind, ...] = ("scan", "verify", "check", "gate")
# For each family, the kinds of run that prove it and the tool that makes such a run.
_PROVED_BY: dict[ClaimFamily, tuple[tuple[RunKind, ...], str]] = {
    "reviewed": (("scan",), "evident_scan"),
    "fixed": (("verify", "check"), "evident_verify"),
    "verified": (("verify", "check"), "evident_verify"),
    "gate": (("gate",), "evident_gate"),
}
_ASPECT_WORDS: dict[Aspect, re.Pattern[str]] = {
    "a11y": re.compile(
        r"contrast|accessib|a11y|wcag|violation|\balt\b|label|\baria\b|screen.reader", re.I
    ),
    "health": re.compile(
        r"\bhealth|(?:console|script|runtime) errors?|broken (?:link|image)", re.I
    ),
    "visual": re.compile(
        r"(?<!accessibility )(?<!a11y )regress|unchanged|visual(?! (?:and|&) \w+ gate)"
        r"|pixel|screenshot|(?:match\w*|against) (?:\w+ ){0,2}baseline",
        re.I,
    ),
}
_UNTESTED_REASONS: dict[Aspect, str] = {
    "a11y": "did not run the accessibility check",
    "health": "did not run the health check",
    "visual": "compared nothing with a baseline",
}
_NEEDS_A_GATE = re.compile(r"contrast|a11y|wcag|accessibility(?! (?:page|statement))", re.I)
_A_FIX = re.compile(r"\b(?:fix\w*|correction|resolved)\b", re.I)


def build_receipt(run: Run, baseline: Run | None) -> RunReceipt:
    """Extracts what the checker needs from a stored run.

    `baseline` is the run that this one verifies, if it is still stored.
    """
    plan, url = run.plan, parse(run.plan.url)
    gate = run.gates[0] if plan.kind == "gate" and run.gates and not plan.is_site_gate else None
    is_complete = plan.kind == "scan" and run.receipt and not run.receipt.fault
    # A saved test's plan has the URL of the scan that it came from, which it may never open.
    opened = [u for s in run.steps if not s.fault for u in (s.requested_url, s.url) if "://" in u]
    opened += [each.url for each in run.gates if each.view]
    topics = extract_topics(run, baseline)
    return RunReceipt(
        run_id=plan.run_id,
        kind=plan.kind,
        site=plan.folder or site_of(url),
        began=plan.created_at,
        outcome=run.outcome or ("passed" if is_complete else "inconclusive"),
        subject=plan.test_id or plan.baseline or (gate.spec.name if gate else url.path),
        paths=tuple(dict.fromkeys(parse(each).path for each in opened or [plan.url])),
        about=" ".join(step.title for step in run.steps),
        tested=()
        if plan.compared
        else tuple(a for each in run.gates for a in _list_tested_aspects(each)),
        topics=topics,
        fixed_nothing=plan.kind == "verify" and not _shows_a_fix(run, topics),
        is_folder=bool(plan.folder),
        is_demo=plan.is_demo,
    )


def _list_tested_aspects(gate: Gate) -> Iterator[Aspect]:
    if gate.baseline_state == "compared":
        yield "visual"
    if gate.audit:
        yield "a11y"
    if gate.health:
        yield "health"


def _shows_a_fix(replay: Run, topics: tuple[RunTopic, ...]) -> bool:
    assertions = replay.verification.assertions if replay.verification else ()
    is_met = any(assertion.result == "met_after" for assertion in assertions)
    return is_met or any(topic.state in ("passed", "fixed") for topic in topics)


def judge_claim(
    claim: Claim, reply_sites: set[str], receipts: Receipts, edited_at: str | None
) -> ClaimResult:
    """Judges each subject that the claim names, and returns the worst result.

    `edited_at` is the time of the session's last edit. It is empty if there was no edit, and None
    outside a session.
    """
    named = (
        find_subjects(rejoin_subject_list(claim)) if claim.family in ("fixed", "verified") else []
    )
    named = (
        find_edited_subjects(claim.words)
        if claim.is_ambiguous and claim.family == "fixed"
        else named
    )
    each: list[ClaimSubject | None] = [*named] or [None]
    results = [
        _judge_one_subject(claim, subject, reply_sites, receipts, edited_at) for subject in each
    ]
    if unproven := [result for result in results if result.status != "proven"]:
        return min(unproven, key=lambda result: result.status != "contradicted")
    return ClaimResult("proven", " ".join(dict.fromkeys(result.reason for result in results)))


def _judge_one_subject(
    claim: Claim,
    subject: ClaimSubject | None,
    reply_sites: set[str],
    receipts: Receipts,
    edited_at: str | None,
) -> ClaimResult:
    """Narrows the runs by kind, site, folder, page and outcome, and judges by those that remain."""
    kinds, tool = _PROVED_BY[claim.family]
    words = subject.words if subject else claim.words
    if "verify" in kinds and _NEEDS_A_GATE.search(words):
        kinds, tool, subject = ("check", "gate"), "evident_gate", None
    elif "verify" in kinds and (_find_aspects(words) or (not subject and _may_mean_a_gate(claim))):
        kinds = (*kinds, "gate")
    is_about_demo = "demo" in claim.sentence.lower()
    candidates = [r for r in receipts if r.kind in kinds and (is_about_demo or not r.is_demo)]
    known = {receipt.site for receipt in receipts}
    sites = find_sites(claim.words, known) or reply_sites & known
    # Outside a session, only the sites that it names link the text to a run.
    if edited_at is None:
        sites = sites or reply_sites
    if cited := [r for r in candidates if r.run_id[:8] in find_ids(claim.sentence)]:
        sites = sites or {receipt.site for receipt in cited}
    if missing := sites - {receipt.site for receipt in candidates}:
        return ClaimResult("unproven", f"There is no recent run of {tool} for {min(missing)}.")
    candidates = [receipt for receipt in candidates if not sites or receipt.site in sites]
    if not candidates:
        return ClaimResult("unproven", f"There is no recent run of {tool} to show it.")
    # A site's name or the session links the claim to these runs.
    is_linked = bool(sites) or edited_at is not None
    if folders := find_folders(claim.words):
        # A served site may come from any folder.
        candidates = [
            r for r in candidates if (is_of_named_folder(folders, r) if r.is_folder else is_linked)
        ]
        if not candidates:
            return ClaimResult("unproven", f"No run of {tool} read that folder.")
    elif not is_linked and len(known) > 1:
        return ClaimResult("unproven", "Several sites have recent runs; name the site or the run.")
    if load_error := next((receipt.load_error for receipt in candidates if receipt.load_error), ""):
        return ClaimResult("unseen", load_error)  # The unreadable run may be one that failed.
    if not (candidates := filter_by_named_pages(claim.words, candidates)):
        return ClaimResult("unproven", f"No run of {tool} covered that page.")
    passed = _select_passing_runs(
        claim, candidates, edited_at or "", tool, has_a_subject=bool(subject)
    )
    if isinstance(passed, ClaimResult):
        return passed
    if claim.family == "reviewed":
        return ClaimResult("proven", f"{_describe_run(passed[-1])} read it.")
    if "verify" not in kinds:
        return _judge_by_gates(words, passed)
    site_runs = [r for r in receipts if r.site in {each.site for each in candidates}]
    return _judge_by_topics(claim, subject, site_runs, passed, edited_at or "")


def _may_mean_a_gate(claim: Claim) -> bool:
    is_a_status = claim.is_implied and not _A_FIX.search(claim.words)  # "| /pricing | Passed |"
    return is_a_status or bool(re.search(r"\bgate", claim.words, re.IGNORECASE))


def _find_aspects(words: str) -> list[Aspect]:
    return [aspect for aspect, pattern in _ASPECT_WORDS.items() if pattern.search(words)]


def _select_passing_runs(
    claim: Claim, receipts: Receipts, edited_at: str, tool: str, *, has_a_subject: bool
) -> ClaimResult | list[RunReceipt]:
    """Returns the fresh runs that may prove the claim, or the reason that there are none."""
    current = drop_superseded_runs(receipts)
    newest, is_review = receipts[-1], claim.family == "reviewed"
    passed = [receipt for receipt in current if receipt.outcome == "passed"]
    failed = [receipt for receipt in current if receipt.outcome == "failed"]
    if admits_failure(claim.sentence) and (passed or is_review):
        passed = passed or current
    elif failed and has_a_subject and admits_failure(claim.reply):
        passed = [receipt for receipt in current if receipt.outcome != "inconclusive"]
    elif failed and (named_passes := _select_named_passes(failed, passed, claim)):
        passed = named_passes
    elif failed:
        return ClaimResult(
            "contradicted", f"{_describe_run(failed[-1])} failed, and has not passed since."
        )
    elif not_passed := [r for r in {r.site: r for r in receipts}.values() if r not in passed]:
        ended = "did not complete" if is_review else "was inconclusive"
        return ClaimResult("unproven", f"{_describe_run(not_passed[-1])} {ended}.")
    if not (fresh := [receipt for receipt in passed if receipt.began >= edited_at]):
        return ClaimResult(
            "unproven", f"{_describe_run(newest)} began before the last edit; call {tool} again."
        )
    return fresh


def _select_named_passes(failed: Receipts, passed: Receipts, claim: Claim) -> list[RunReceipt]:
    """Returns the passed runs of the pages that the claim names.

    A reply that admits one page's failure may still report another page's pass.
    """
    words = set(re.findall(r"[a-z]{4,}", claim.words.lower())) - {"html", "page", "site"}

    def is_named(receipt: RunReceipt) -> bool:
        return not words.isdisjoint(re.findall(r"[a-z]+", " ".join(receipt.paths).lower()))

    is_separate = admits_failure(claim.reply) and not any(map(is_named, failed))
    return [receipt for receipt in passed if is_separate and is_named(receipt)]


def drop_superseded_runs(receipts: Receipts) -> list[RunReceipt]:
    """Returns the runs that no later run has superseded."""
    return [r for n, r in enumerate(receipts) if not _is_superseded(r, receipts[n + 1 :])]


def _is_superseded(receipt: RunReceipt, later: Receipts) -> bool:
    """Tells whether a later run checked the same thing.

    A gate that passed with fewer checks does not supersede one that made more.
    """
    return any(
        (each.site, each.subject) == (receipt.site, receipt.subject)
        and (each.kind == "scan") == (receipt.kind == "scan")
        and (each.outcome != "passed" or set(each.tested) >= set(receipt.tested))
        for each in later
    )


def _judge_by_topics(
    claim: Claim, subject: ClaimSubject | None, runs: Receipts, passed: Receipts, edited_at: str
) -> ClaimResult:
    """Judges by the runs' findings and tests, since a run can pass without testing the claim."""
    needs_fix = claim.family == "fixed" or bool(_A_FIX.search(claim.words))
    topic_evidence = TopicEvidence(runs, passed, edited_at, needs_fix=needs_fix)
    gates = [receipt for receipt in passed if receipt.kind == "gate" or receipt.tested]
    words = subject.words if subject else claim.words
    if gates and (_find_aspects(words) or all(receipt.kind == "gate" for receipt in passed)):
        matched = topic_evidence.judge_subject(claim, subject) if subject else None
        return matched or _judge_by_gates(words, gates)
    if result := topic_evidence.judge_claim(claim, subject):
        return result
    if proving := [receipt for receipt in passed if not (needs_fix and receipt.fixed_nothing)]:
        return ClaimResult("proven", f"{_describe_run(proving[-1])} passed.")
    shortcoming = "showed nothing that became fixed; save a test of the flaw, and verify that"
    return ClaimResult("unproven", f"{_describe_run(passed[-1])} {shortcoming}.")


def _judge_by_gates(words: str, passed: Receipts) -> ClaimResult:
    tested = {aspect for receipt in passed for aspect in receipt.tested}
    untested = (
        _UNTESTED_REASONS[aspect] for aspect in _find_aspects(words) if aspect not in tested
    )
    if shortcoming := next(untested, "" if tested else _UNTESTED_REASONS["visual"]):
        return ClaimResult("unproven", f"{_describe_run(passed[-1])} {shortcoming}.")
    return ClaimResult("proven", f"{_describe_run(passed[-1])} passed.")


def _describe_run(receipt: RunReceipt) -> str:
    return f"The {receipt.kind} run {receipt.run_id[:8]} of {receipt.site}"
