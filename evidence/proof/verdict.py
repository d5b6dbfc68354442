"""Decides a reply's verdict. Each claim is checked against the kind of evidence that fits it."""

import re
from collections.abc import Sequence

from evident.evidence.proof import (
    check_site_claims,
    check_tool_claims,
    match_numbers,
    stale_evidence,
)
from evident.evidence.proof.match_findings import TopicEvidence
from evident.evidence.proof.records import (
    SITE_FAMILIES,
    Claim,
    ClaimResult,
    JudgedClaim,
    Proof,
    ProofEvidence,
    ProofVerdict,
    RunReceipt,
)
from evident.evidence.proof.reply.claim_subjects import (
    ClaimSubject,
    find_edited_subjects,
    find_subjects,
)
from evident.evidence.proof.reply.find_claims import admits_failure, find_claims
from evident.evidence.proof.reply.language import find_non_english
from evident.evidence.proof.reply.named_locations import find_files, find_sites, is_about_a_site
from evident.evidence.proof.reply.word_patterns import FIXED
from evident.evidence.proof.tool_calls import USER_TOOL
from evident.evidence.text.normalize import clip, tidy

MOST_CLAIMS = 300
# These verbs can be used of anything. They mean "verified" only if they are about a fix or about
# Evident.
_EVERYDAY_VERB = re.compile(r"(?:confirmed|tested|validated|-?checked) ?$", re.IGNORECASE)
_A_FIX = re.compile(r"\b(?:fix|correction|saved test|evident|live (?:site|page))\b", re.IGNORECASE)
# Only these words surely mean a website. "Page", "checkout" and "finding" also occur in code.
_SURELY_A_SITE = re.compile(
    r"(?:\bweb|\b)(?<!call )site\b|homepage|evident|\w(?<!last|next) page\b", re.I
)
_MARKUP = re.compile(r"\.(?:html?|s?css|astro|vue|svelte|erb|liquid|njk|twig)\b")
_BACK_END_FILE = re.compile(r"\.(?:py|go|rs|rb|java|kt|c|cpp|cs|sql|sh|[jt]s)$")
_ON_A_PAGE = re.compile(
    r"\b(?:(?:home)?page|site|modal|dialog|menu|button|form|banner|link|heading)s?\b", re.I
)
_REPORTS_PAST_SCAN = re.compile(r"(?:found|flagged|turned up|came back)$")
_UNSEEN = ClaimResult(
    "unseen", "Only the session's tool calls could show this, and they are not available."
)


def check_claims(reply: str, evidence: ProofEvidence) -> Proof:
    """Finds the reply's claims, judges each against the evidence, and returns the verdict."""
    claims = find_claims(reply)
    if len(claims) > MOST_CLAIMS:
        return Proof("DOWNGRADE", error=f"The reply makes more than {MOST_CLAIMS} claims.")
    checker = _ClaimJudge(reply, claims, evidence)
    results = ((claim, checker.judge(claim)) for claim in claims if checker.is_checkable(claim))
    judged = tuple(
        dict.fromkeys(
            JudgedClaim(claim.family, clip(claim.words, 200), *result)
            for claim, result in results
            if not claim.is_ambiguous or checker.is_contradicted(claim, result)
        )
    )
    verdict = _combine_statuses(judged)
    if not (unread := find_non_english(reply, evidence.calls or ())):
        return Proof(verdict, judged)
    # The text that was not read may say anything, so only a contradiction blocks the reply.
    is_refuted = any(claim.status == "contradicted" for claim in judged)
    error = f"Proof reads only English, and could not read “{tidy(unread[0], 80).rstrip('.')}”."
    return Proof("BLOCK" if is_refuted else "DOWNGRADE", judged, error)


def _combine_statuses(claims: Sequence[JudgedClaim]) -> ProofVerdict:
    statuses = {claim.status for claim in claims}
    if statuses <= {"proven"}:
        return "PASS"
    return "BLOCK" if "contradicted" in statuses or statuses == {"unproven"} else "DOWNGRADE"


class _ClaimJudge:
    """Judges the claims of one reply, using what the reply and the evidence show as a whole."""

    def __init__(self, reply: str, claims: Sequence[Claim], evidence: ProofEvidence) -> None:
        self._calls, self._receipts = evidence.calls, evidence.receipts
        self._edited = (
            None if evidence.calls is None else stale_evidence.find_last_edit_time(evidence.calls)
        )
        self._sites = find_sites(reply, [receipt.site for receipt in evidence.receipts])
        folders = {receipt.site for receipt in evidence.receipts if receipt.is_folder}
        self._other_folders = {
            f for f in folders if stale_evidence.are_edits_outside(f, evidence.calls or ())
        }
        calls = evidence.calls or ()
        self._figures = match_numbers.SessionFigures(
            reply,
            [call.figures for call in calls],
            may_count_items=any(call.succeeded and call.tool != USER_TOOL for call in calls),
        )
        targets = [call.target for call in calls if "edit" in call.operations]
        self._is_code_work = bool(targets) and all(map(_BACK_END_FILE.search, targets))
        self._is_site_work = is_about_a_site(reply) or any(map(_MARKUP.search, targets))
        self._has_verified = any(r.kind in ("verify", "check") for r in evidence.receipts)
        self._has_used_tools = any(call.tool != USER_TOOL for call in evidence.calls or ())
        self._has_tried_a_change = bool(targets) or self._has_verified
        changes = [n for n, claim in enumerate(claims) if claim.family in ("file", "fixed")]
        self._claims_before_last_change = set(claims[: max(changes, default=0)])

    def is_checkable(self, claim: Claim) -> bool:
        """Tells whether the claim is about work that tool calls or runs could show."""
        if claim.is_implied:
            return self._calls is None or self._implies_a_fix(claim)
        if self._calls is None or self._has_used_tools:
            return True
        if claim.family == "figure":
            return match_numbers.sounds_looked_up(claim.sentence)
        # If no tool was used and no file is named, the rewritten text is in the reply itself.
        is_shown = re.search(r"```|^>|: ?[\"“]", claim.reply, re.MULTILINE)
        return not (claim.family in ("file", "fixed") and is_shown and not find_files(claim.words))

    def _implies_a_fix(self, claim: Claim) -> bool:
        """Tells whether an implied claim is about a change to a site.

        A tick in a review, or in a report on code, is not.
        """
        has_a_page = self._is_site_work and not self._is_code_work
        is_on_a_site = self._receipts or has_a_page or _ON_A_PAGE.search(claim.words)
        says_fixed = re.search(rf"(?<!is )(?<!are )\b{FIXED}\b", claim.reply, re.IGNORECASE)
        return bool(is_on_a_site and (self._has_tried_a_change or says_fixed))

    def is_contradicted(self, claim: Claim, result: ClaimResult) -> bool:
        """Tells whether the evidence is against an ambiguous claim, which is otherwise ignored."""
        if claim.family == "reviewed":  # Any kind of run may find something.
            return all(receipt.outcome == "inconclusive" for receipt in self._receipts)
        # It is contradicted if a run since the last edit found what the reply says was removed.
        if claim.family == "fixed":
            found = self._judge_subjects(claim, find_edited_subjects(claim.words))
            is_still_there = any(each and each.status == "contradicted" for each in found)
            return is_still_there and result.status != "proven" and not admits_failure(claim.reply)
        return result.status == "contradicted"

    def judge(self, claim: Claim) -> ClaimResult:
        if self._is_site_claim(claim):
            # "I reviewed the site, then changed it" is true of a scan from before the change.
            is_history = claim.family == "reviewed" and (
                claim in self._claims_before_last_change or _REPORTS_PAST_SCAN.search(claim.trigger)
            )
            edited = "" if is_history and self._edited else self._edited
            return check_site_claims.judge_claim(
                claim, self._sites, self._select_runs(claim), edited
            )
        if self._calls is None:
            return _UNSEEN
        if claim.family == "figure":
            return self._judge_figure(claim)
        if claim.family == "tests" and self._means_saved_tests():
            # In "The page is fixed, and its test passed", the page says which test.
            before = claim.sentence.partition(claim.words)[0] * claim.words.startswith("its ")
            return self.judge(claim._replace(family="verified", words=before + claim.words))
        return check_tool_claims.JUDGES[claim.family](claim, self._calls)

    def _select_runs(self, claim: Claim) -> Sequence[RunReceipt]:
        """Returns the runs that may prove the claim.

        A run of one folder proves no edit in another.
        """
        if claim.family == "reviewed" or not self._calls:
            return self._receipts
        return [r for r in self._receipts if r.site not in self._other_folders]

    def _is_site_claim(self, claim: Claim) -> bool:
        """Tells whether the claim is about a website, so that Evident's runs must prove it.

        A parser can be fixed and verified too, but Evident's runs say nothing about that.
        """
        if claim.family not in SITE_FAMILIES or claim.family == "gate":
            return claim.family == "gate"
        if find_files(claim.words) and not is_about_a_site(claim.words):
            folders = {receipt.site for receipt in self._receipts if receipt.is_folder}
            return self._is_about_a_flaw(claim) or not folders.isdisjoint(find_files(claim.words))
        if claim.family == "verified" and _EVERYDAY_VERB.search(claim.trigger) and self._calls:
            is_about_a_fix = (
                self._is_site_work and not self._is_code_work and _A_FIX.search(claim.words)
            )
            return self._has_verified or bool(is_about_a_fix)
        if claim.is_implied:
            return self._calls is not None or self._has_verified
        if self._receipts or claim.family == "reviewed":
            return True
        if self._is_code_work:
            return bool(_SURELY_A_SITE.search(claim.reply) or find_sites(claim.words))
        return self._is_site_work

    def _is_about_a_flaw(self, claim: Claim) -> bool:
        """Tells whether a claim that names a file says that a flaw of the site is gone.

        "The filler in index.html is fixed" claims more than that the file was edited.
        """
        if claim.family != "fixed" or not self._receipts:
            return False
        files = [file for file in find_files(claim.words) if not _BACK_END_FILE.search(file)]
        is_about_a_page = (
            any(map(stale_evidence.is_site_file, files)) and "correct" not in claim.trigger.lower()
        )
        return bool(is_about_a_page or any(self._judge_subjects(claim, find_subjects(claim.words))))

    def _judge_subjects(
        self, claim: Claim, subjects: Sequence[ClaimSubject]
    ) -> list[ClaimResult | None]:
        """Judges each subject against all topics, without counting any topic as a pass."""
        topics = TopicEvidence(self._receipts, (), self._edited or "", needs_fix=True)
        return [topics.judge_subject(claim, subject) for subject in subjects]

    def _means_saved_tests(self) -> bool:
        has_run_others = any("tests" in call.operations for call in self._calls or ())
        return not has_run_others and self._has_verified

    def _judge_figure(self, claim: Claim) -> ClaimResult:
        if self._figures.supports(claim.trigger, claim.words):
            return ClaimResult(
                "proven", f"{claim.trigger} is in this session's evidence, or follows from it."
            )
        return ClaimResult(
            "unproven", f"No tool result in this session has the figure {claim.trigger}."
        )
