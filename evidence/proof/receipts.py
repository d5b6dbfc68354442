"""Holding claims about a website to Evident's own stored runs."""

import re
from collections.abc import Sequence

from evidence.pages import parse, site_of
from evidence.proof.calls import ids_in
from evidence.proof.claims import admits_failure
from evidence.proof.records import Claim, Family, Ruling, RunReceipt
from evidence.run import Kind, Run

Receipts = Sequence[RunReceipt]
_PROVED_BY: dict[Family, tuple[tuple[Kind, ...], str]] = {
    "reviewed": (("scan",), "evident_scan"),
    "fixed": (("verify", "check"), "evident_verify"),
    "verified": (("verify", "check"), "evident_verify"),
    "gate": (("gate",), "evident_gate"),
}
_HOST = re.compile(
    r"(?<![\w@./-])(?:https?://)?(?:www\.)?((?:localhost|127\.0\.0\.1):\d+"
    r"|(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,12}\b(?::\d+)?)",
    re.IGNORECASE,
)
_A_DOMAIN = re.compile(r"(?:\.(?:com|org|net|io|dev|app|co|ai|shop|example|test|uk|de)|:\d+)$")
_PATH = re.compile(r"(?<![\w./:<])(/[a-z][\w-]*)(?![\w/-]|\.\w)")
_PAGE = re.compile(r"\b(?:the|your|our) ([a-z]{3,}) page\b", re.IGNORECASE)
_ANY_PAGE = ("home", "landing", "live", "same", "whole", "entire", "updated", "new", "rendered")
_THE_GATE_SEES = re.compile(r"gate|contrast|accessib|a11y|wcag|violation|alt text|label", re.I)
_COMPARED = re.compile(r"regress|unchanged|(?:match\w*|against) (?:\w+ )?baseline|no visual", re.I)


def receipt_of(run: Run) -> RunReceipt:
    plan, url = run.plan, parse(run.plan.url)
    gate = run.gates[0] if plan.kind == "gate" and run.gates else None
    is_complete = plan.kind == "scan" and run.receipt and not run.receipt.fault
    urls = (plan.url, *(step.url for step in run.steps if step.url.startswith("http")))
    return RunReceipt(
        run_id=plan.run_id,
        kind=plan.kind,
        site=plan.folder or site_of(url),
        began=plan.created_at,
        outcome=run.outcome or ("passed" if is_complete else "inconclusive"),
        subject=plan.test_id or plan.baseline or (gate.spec.name if gate else url.path),
        paths=tuple(dict.fromkeys(parse(each).path for each in urls)),
        about=" ".join([plan.objective or "", *(step.title for step in run.steps)]),
        is_first_look=bool(gate and gate.baseline_state == "created"),
        is_demo=plan.is_demo,
    )


def sites_in(text: str, known: Sequence[str]) -> set[str]:
    hosts = {host.lower() for host in _HOST.findall(text)}
    return {host for host in hosts if host in known or _A_DOMAIN.search(host)}


def ruling_on(
    claim: Claim, reply_sites: set[str], receipts: Receipts, edited: str | None
) -> Ruling:
    """`edited` is when the session last edited anything, or None where no session is in sight."""
    kinds, tool = _PROVED_BY[claim.family]
    if claim.family in ("fixed", "verified") and _THE_GATE_SEES.search(claim.words):
        kinds = (*kinds, "gate")
    is_of_demo = "demo" in claim.sentence.lower()
    fitting = [r for r in receipts if r.kind in kinds and (is_of_demo or not r.is_demo)]
    known = [receipt.site for receipt in receipts]
    sites = sites_in(claim.words, known) or reply_sites.intersection(known)
    if edited is None:  # nothing else ties a run to this text
        sites = sites or reply_sites
    if cited := [r for r in fitting if r.run_id[:8] in ids_in(claim.sentence)]:
        sites = sites or {receipt.site for receipt in cited}
    if missing := sites - {receipt.site for receipt in fitting}:
        return Ruling("unproven", f"There is no recent run of {tool} for {min(missing)}.")
    fitting = [receipt for receipt in fitting if not sites or receipt.site in sites]
    if not fitting:
        return Ruling("unproven", f"There is no recent run of {tool} to show it.")
    if edited is None and not sites and len(set(known)) > 1:
        return Ruling("unproven", "Several sites have recent runs; name the site or the run.")
    if claim.family != "reviewed" and not (fitting := _of_the_page(claim, fitting)):
        return Ruling("unproven", f"No run of {tool} covered that page.")
    return _by_outcome(claim, fitting, edited or "", tool)


def _of_the_page(claim: Claim, receipts: Receipts) -> list[RunReceipt]:
    if paths := _PATH.findall(claim.words):
        covering = [[r for r in receipts if path in " ".join(r.paths)] for path in paths]
        return [r for r in receipts if all(covering) and any(r in group for group in covering)]
    names = [name.lower() for name in _PAGE.findall(claim.words) if name.lower() not in _ANY_PAGE]
    named = [r for r in receipts if any(n[:4] in f"{r.paths} {r.about}".lower() for n in names)]
    # A site of one page may call it anything.
    return named or [r for r in receipts if not names or set(r.paths) <= {"/"}]


def _by_outcome(claim: Claim, receipts: Receipts, edited: str, tool: str) -> Ruling:
    standing = list({(r.site, r.subject): r for r in receipts}.values())
    newest, is_review = receipts[-1], claim.family == "reviewed"
    passed = [receipt for receipt in standing if receipt.outcome == "passed"]
    failed = [receipt for receipt in standing if receipt.outcome == "failed"]
    if admits_failure(claim.sentence) and (passed or is_review):
        passed = passed or standing
    elif failed:
        return Ruling("contradicted", f"{_named(failed[-1])} failed, and has not passed since.")
    elif unsettled := [r for r in {r.site: r for r in receipts}.values() if r not in passed]:
        ended = "did not complete" if is_review else "was inconclusive"
        return Ruling("unproven", f"{_named(unsettled[-1])} {ended}.")
    if not (fresh := [receipt for receipt in passed if receipt.began >= edited]):
        return Ruling(
            "unproven", f"{_named(newest)} began before the last edit; call {tool} again."
        )
    if _COMPARED.search(claim.words) and all(receipt.is_first_look for receipt in fresh):
        return Ruling("unproven", f"{_named(newest)} only stored a baseline, and compared nothing.")
    return Ruling("proven", f"{_named(fresh[-1])} {'read it' if is_review else 'passed'}.")


def _named(receipt: RunReceipt) -> str:
    return f"The {receipt.kind} run {receipt.run_id[:8]} of {receipt.site}"
