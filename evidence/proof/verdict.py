"""A reply's verdict: each claim goes to the evidence that can settle it."""

from collections.abc import Sequence

from evidence.proof import deeds, figures, receipts
from evidence.proof.claims import claims_in, is_about_a_site, paths_in
from evidence.proof.records import OURS, Claim, JudgedClaim, Proof, Ruling, Trail, Verdict
from evidence.text import clip

MOST_CLAIMS = 300
_UNSEEN = Ruling("unseen", "Only the session's tool calls could show this, and they are not in sight.")


def checked(reply: str, trail: Trail) -> Proof:
    claims = claims_in(reply)
    if len(claims) > MOST_CLAIMS:
        return Proof("DOWNGRADE", error=f"The reply makes more than {MOST_CLAIMS} claims.")
    judge = _Judge(reply, trail)
    judged = tuple(
        dict.fromkeys(
            JudgedClaim(claim.family, clip(claim.words, 200), *judge.ruling(claim)) for claim in claims
        )
    )
    return Proof(_verdict(judged), judged)


def _verdict(claims: Sequence[JudgedClaim]) -> Verdict:
    statuses = {claim.status for claim in claims}
    if statuses <= {"proven"}:
        return "PASS"
    return "BLOCK" if "contradicted" in statuses or statuses == {"unproven"} else "DOWNGRADE"


class _Judge:
    def __init__(self, reply: str, trail: Trail) -> None:
        self._calls, self._receipts = trail.calls, trail.receipts
        self._edited = None if trail.calls is None else deeds.last_edit(trail.calls)
        self._sites = receipts.sites_in(reply, [receipt.site for receipt in trail.receipts])
        self._seen = {figure for call in trail.calls or () for figure in call.figures}
        self._said = figures.numbers_in(reply)
        self._is_site_work = is_about_a_site(reply) or bool(trail.calls and trail.receipts)

    def ruling(self, claim: Claim) -> Ruling:
        if self._is_ours(claim):
            return receipts.ruling_on(claim, self._sites, self._receipts, self._edited)
        if self._calls is None:
            return _UNSEEN
        if claim.family == "figure":
            return self._figure(claim)
        if claim.family == "tests" and self._means_saved_tests():
            return self.ruling(claim._replace(family="verified"))
        return deeds.RULES[claim.family](claim, self._calls)

    def _is_ours(self, claim: Claim) -> bool:
        """A parser can be fixed and verified too, and Evident's runs say nothing of that."""
        if claim.family not in deeds.RULES:
            return claim.family in OURS
        is_of_code = paths_in(claim.sentence) and not is_about_a_site(claim.sentence)
        return claim.family in OURS and self._is_site_work and not is_of_code

    def _means_saved_tests(self) -> bool:
        has_run_others = any("tests" in call.deeds for call in self._calls or ())
        return not has_run_others and any(r.kind in ("verify", "check") for r in self._receipts)

    def _figure(self, claim: Claim) -> Ruling:
        if figures.is_supported(claim.cue, claim.words, self._seen, self._said):
            return Ruling("proven", f"{claim.cue} is in this session's evidence, or follows from it.")
        return Ruling("unproven", f"No tool result in this session has the figure {claim.cue}.")
