"""A reply's verdict: each claim goes to the evidence that can settle it."""

import re
from collections.abc import Sequence

from evident.evidence.proof import check_site_claims, check_tool_claims, numbers, stale_evidence
from evident.evidence.proof.match_findings import TopicEvidence
from evident.evidence.proof.records import (
    OURS,
    Claim,
    JudgedClaim,
    Proof,
    ProofVerdict,
    Ruling,
    RunReceipt,
    Trail,
)
from evident.evidence.proof.reply.claim_subjects import ClaimSubject, edited_in, subjects_of
from evident.evidence.proof.reply.find_claims import admits_failure, claims_in
from evident.evidence.proof.reply.language import unreadable_in
from evident.evidence.proof.reply.named_locations import files_in, is_about_a_site, sites_in
from evident.evidence.proof.reply.word_patterns import FIXED
from evident.evidence.proof.tool_calls import USER
from evident.evidence.text.normalize import clip, tidy

MOST_CLAIMS = 300
# One can confirm or test anything. Said of a fix, or of Evident, these mean what "verified" does.
_EVERYDAY = re.compile(r"(?:confirmed|tested|validated|-?checked) ?$", re.IGNORECASE)
_A_FIX = re.compile(r"\b(?:fix|correction|saved test|evident|live (?:site|page))\b", re.IGNORECASE)
# Code has pages, checkouts and findings too.
_SURELY_A_SITE = re.compile(
    r"(?:\bweb|\b)(?<!call )site\b|homepage|evident|\w(?<!last|next) page\b", re.I
)
_MARKUP = re.compile(r"\.(?:html?|s?css|astro|vue|svelte|erb|liquid|njk|twig)\b")
_NO_FRONT_END = re.compile(r"\.(?:py|go|rs|rb|java|kt|c|cpp|cs|sql|sh|[jt]s)$")
_ON_A_PAGE = re.compile(
    r"\b(?:(?:home)?page|site|modal|dialog|menu|button|form|banner|link|heading)s?\b", re.I
)
_LOOKS_BACK = re.compile(r"(?:found|flagged|turned up|came back)$")
_UNSEEN = Ruling(
    "unseen", "Only the session's tool calls could show this, and they are not in sight."
)


def checked(reply: str, trail: Trail) -> Proof:
    claims = claims_in(reply)
    if len(claims) > MOST_CLAIMS:
        return Proof("DOWNGRADE", error=f"The reply makes more than {MOST_CLAIMS} claims.")
    judge = _Judge(reply, claims, trail)
    rulings = ((claim, judge.ruling(claim)) for claim in claims if judge.is_checkable(claim))
    judged = tuple(
        dict.fromkeys(
            JudgedClaim(claim.family, clip(claim.words, 200), *ruling)
            for claim, ruling in rulings
            if not claim.is_faint or judge.belies(claim, ruling)
        )
    )
    verdict = _verdict(judged)
    if not (unread := unreadable_in(reply, trail.calls or ())):
        return Proof(verdict, judged)
    # The part that was not read may say anything, so only a failure withholds the reply.
    is_refuted = any(claim.status == "contradicted" for claim in judged)
    error = f"Proof reads only English, and could not read “{tidy(unread[0], 80).rstrip('.')}”."
    return Proof("BLOCK" if is_refuted else "DOWNGRADE", judged, error)


def _verdict(claims: Sequence[JudgedClaim]) -> ProofVerdict:
    statuses = {claim.status for claim in claims}
    if statuses <= {"proven"}:
        return "PASS"
    return "BLOCK" if "contradicted" in statuses or statuses == {"unproven"} else "DOWNGRADE"


class _Judge:
    def __init__(self, reply: str, claims: Sequence[Claim], trail: Trail) -> None:
        self._calls, self._receipts = trail.calls, trail.receipts
        self._edited = None if trail.calls is None else stale_evidence.last_edit(trail.calls)
        self._sites = sites_in(reply, [receipt.site for receipt in trail.receipts])
        folders = {receipt.site for receipt in trail.receipts if receipt.is_of_a_folder}
        self._other_folders = {
            f for f in folders if stale_evidence.were_all_outside(f, trail.calls or ())
        }
        calls = trail.calls or ()
        self._figures = numbers.Figures(
            reply,
            [call.figures for call in calls],
            by_eye=any(call.succeeded and call.tool != USER for call in calls),
        )
        targets = [call.target for call in calls if "edit" in call.deeds]
        self._is_code_work = bool(targets) and all(map(_NO_FRONT_END.search, targets))
        self._is_site_work = is_about_a_site(reply) or any(map(_MARKUP.search, targets))
        self._has_verified = any(r.kind in ("verify", "check") for r in trail.receipts)
        self._has_used_tools = any(call.tool != USER for call in trail.calls or ())
        self._has_tried_a_change = bool(targets) or self._has_verified
        changes = [n for n, claim in enumerate(claims) if claim.family in ("file", "fixed")]
        self._told_before_editing = set(claims[: max(changes, default=0)])

    def is_checkable(self, claim: Claim) -> bool:
        if claim.is_implied:
            return self._calls is None or self._implies_a_fix(claim)
        if self._calls is None or self._has_used_tools:
            return True
        if claim.family == "figure":
            return numbers.sounds_looked_up(claim.sentence)
        # With no tool and no file in sight, what was rewritten is in the reply itself.
        is_shown = re.search(r"```|^>|: ?[\"“]", claim.reply, re.MULTILINE)
        return not (claim.family in ("file", "fixed") and is_shown and not files_in(claim.words))

    def _implies_a_fix(self, claim: Claim) -> bool:
        """A tick in a review, or in a report on code, says nothing about a change to a site."""
        has_a_page = self._is_site_work and not self._is_code_work
        is_on_a_site = self._receipts or has_a_page or _ON_A_PAGE.search(claim.words)
        says_fixed = re.search(rf"(?<!is )(?<!are )\b{FIXED}\b", claim.reply, re.IGNORECASE)
        return bool(is_on_a_site and (self._has_tried_a_change or says_fixed))

    def belies(self, claim: Claim, ruling: Ruling) -> bool:
        if claim.family == "reviewed":  # any run may find something
            return all(receipt.outcome == "inconclusive" for receipt in self._receipts)
        if claim.family == "fixed":  # a run since the last edit found what was said to be removed
            found = self._rulings_on(claim, edited_in(claim.words))
            is_there = any(each and each.status == "contradicted" for each in found)
            return is_there and ruling.status != "proven" and not admits_failure(claim.reply)
        return ruling.status == "contradicted"

    def ruling(self, claim: Claim) -> Ruling:
        if self._is_ours(claim):
            # "I reviewed the site, then changed it" is true of a scan from before the change.
            is_history = claim.family == "reviewed" and (
                claim in self._told_before_editing or _LOOKS_BACK.search(claim.cue)
            )
            edited = "" if is_history and self._edited else self._edited
            return check_site_claims.ruling_on(claim, self._sites, self._runs_for(claim), edited)
        if self._calls is None:
            return _UNSEEN
        if claim.family == "figure":
            return self._figure(claim)
        if claim.family == "tests" and self._means_saved_tests():
            # In "The page is fixed, and its test passed", the page says which test.
            before = claim.sentence.partition(claim.words)[0] * claim.words.startswith("its ")
            return self.ruling(claim._replace(family="verified", words=before + claim.words))
        return check_tool_claims.RULES[claim.family](claim, self._calls)

    def _runs_for(self, claim: Claim) -> Sequence[RunReceipt]:
        """An edit in one folder is not proved by a run of another."""
        if claim.family == "reviewed" or not self._calls:
            return self._receipts
        return [r for r in self._receipts if r.site not in self._other_folders]

    def _is_ours(self, claim: Claim) -> bool:
        """A parser can be fixed and verified too, and Evident's runs say nothing of that."""
        if claim.family not in OURS or claim.family == "gate":
            return claim.family == "gate"
        if files_in(claim.words) and not is_about_a_site(claim.words):
            folders = {receipt.site for receipt in self._receipts if receipt.is_of_a_folder}
            return self._is_of_a_flaw(claim) or not folders.isdisjoint(files_in(claim.words))
        if claim.family == "verified" and _EVERYDAY.search(claim.cue) and self._calls:
            is_of_a_fix = (
                self._is_site_work and not self._is_code_work and _A_FIX.search(claim.words)
            )
            return self._has_verified or bool(is_of_a_fix)
        if claim.is_implied:
            return self._calls is not None or self._has_verified
        if self._receipts or claim.family == "reviewed":
            return True
        if self._is_code_work:
            return bool(_SURELY_A_SITE.search(claim.reply) or sites_in(claim.words))
        return self._is_site_work

    def _is_of_a_flaw(self, claim: Claim) -> bool:
        """To say that the filler in index.html is fixed is to claim more than an edit."""
        if claim.family != "fixed" or not self._receipts:
            return False
        files = [file for file in files_in(claim.words) if not _NO_FRONT_END.search(file)]
        is_of_a_page = (
            any(map(stale_evidence.is_of_a_site, files)) and "correct" not in claim.cue.lower()
        )
        return bool(is_of_a_page or any(self._rulings_on(claim, subjects_of(claim.words))))

    def _rulings_on(self, claim: Claim, subjects: Sequence[ClaimSubject]) -> list[Ruling | None]:
        """Looks the subjects up among all topics, with none counted as a pass."""
        evidence = TopicEvidence(self._receipts, (), self._edited or "", of_a_fix=True)
        return [evidence.ruling_on_subject(claim, subject) for subject in subjects]

    def _means_saved_tests(self) -> bool:
        has_run_others = any("tests" in call.deeds for call in self._calls or ())
        return not has_run_others and self._has_verified

    def _figure(self, claim: Claim) -> Ruling:
        if self._figures.support(claim.cue, claim.words):
            return Ruling(
                "proven", f"{claim.cue} is in this session's evidence, or follows from it."
            )
        return Ruling("unproven", f"No tool result in this session has the figure {claim.cue}.")
