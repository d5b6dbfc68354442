"""From a model's proposal to a review. Each piece stands on quotes that bind, or it is dropped."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.findings.disproved_claims import is_between_states, where_said
from evident.evidence.findings.merge import absorbing, is_duplicate
from evident.evidence.findings.proposal import (
    Proposal,
    ProposedCheck,
    ProposedExhibit,
    ProposedFinding,
    ProposedJourney,
    ProposedPanel,
    Quoted,
)
from evident.evidence.findings.quotes import Unbound, bind_indexed
from evident.evidence.findings.records import (
    CHECKS,
    CheckOutcome,
    Citation,
    Exhibit,
    Finding,
    JourneyOutcome,
    ModelReview,
    Panel,
)
from evident.evidence.llm.parse_reply import Drop, salvage
from evident.evidence.text.lexicon import subject_of
from evident.evidence.text.normalize import clip, tidy

MOST_FINDINGS = 12
_MOST_JOURNEYS = 6
_MOST_CITATIONS = 8
_MOST_PANELS = 5
_SCORE = re.compile(r"(?<![\d/.])\d{1,3}(?:\.\d)? ?(?:/|out of) ?(?:10|100)\b(?!/)")


class _Invalid(Exception):
    """The piece being read cannot stand."""


def interpret(reply: str, steps: Sequence[Step], rules: Sequence[Finding]) -> ModelReview | None:
    """None if the reply is not a review at all."""
    proposal, drops = salvage(reply, Proposal)
    return None if proposal is None else _Interpreter(steps, rules, drops).review(proposal)


def _speaks_of(text: str, subject: set[str]) -> bool:
    """`subject` is the words of a dropped finding that no standing one has."""
    return bool(subject) and 2 * len(subject & subject_of(text)) >= len(subject)


class _Interpreter:
    def __init__(self, steps: Sequence[Step], rules: Sequence[Finding], drops: list[Drop]) -> None:
        self._steps = steps
        self._rules = rules
        self._drops = drops
        self._mends: list[Drop] = []
        self._absorbed: set[int] = set()
        self._lost: list[ProposedFinding] = []
        self._lost_subjects: list[set[str]] = []

    def review(self, proposal: Proposal) -> ModelReview:
        findings = self._findings(proposal.findings)
        standing = subject_of(" ".join(f"{f.title} {f.why} {f.change}" for f in findings))
        self._lost_subjects = [subject_of(offer.title) - standing for offer in self._lost]
        journeys = self._journeys(proposal.journeys)
        checks = self._checks(proposal.checks, findings)
        cited = findings or any(j.citations for j in journeys) or any(c.citations for c in checks)
        # The cover sums up the findings, so it falls with the last of them.
        lost_all = not findings and any(d.piece.startswith("finding") for d in self._drops)
        stands = bool(cited) and not lost_all
        return ModelReview(
            headline=self._cover("headline", proposal.headline, 200, stands),
            standfirst=self._cover("standfirst", proposal.standfirst, 500, stands),
            summary=self._cover("summary", proposal.summary, 1500, stands),
            journeys=journeys,
            findings=findings,
            checks=checks,
            absorbed=tuple(sorted(self._absorbed)),
            dropped=tuple(self._drops),
            mended=tuple(self._mends),
        )

    def _cover(self, piece: str, text: str, length: int, stands: bool) -> str:
        if not text.strip():
            self._drops.append(Drop(piece, "The model gave none."))
        elif not stands:
            self._drops.append(Drop(piece, "What it sums up could not be bound to the pages."))
        elif any(_speaks_of(text, lost) for lost in self._lost_subjects):
            self._drops.append(Drop(piece, "It repeats a finding that was dropped."))
        elif any(not self._is_on_a_page(score) for score in _SCORE.findall(text)):
            self._drops.append(Drop(piece, "It gives a score, and nothing here measures one."))
        else:
            return tidy(text, length)
        return ""

    def _is_on_a_page(self, text: str) -> bool:
        return any(text in step.text for step in self._steps)

    def _findings(self, proposed: Sequence[ProposedFinding]) -> tuple[Finding, ...]:
        findings: list[Finding] = []
        for number, offer in enumerate(proposed):
            piece, counted = f"finding {number}", len(self._drops)
            try:
                if len(findings) == MOST_FINDINGS:
                    raise _Invalid(f"A review holds {MOST_FINDINGS} findings at most.")
                finding = self._finding(piece, offer)
            except _Invalid as invalid:
                self._drop_whole(counted, piece, str(invalid))
                self._lost.append(offer)
                continue
            if any((f.title, f.citations) == (finding.title, finding.citations) for f in findings):
                self._mends.append(Drop(piece, "It repeats an earlier finding."))
            else:
                findings.append(finding)
        claims = {tidy(offer.title, 200): offer.same_as_rules for offer in proposed}
        return tuple(self._with_rules(finding, claims[finding.title]) for finding in findings)

    def _drop_whole(self, since: int, piece: str, reason: str) -> None:
        """One entry stands for a piece and for the parts of it that were dropped on the way."""
        unbound = sum(drop.unbound_quotes for drop in self._drops[since:])
        self._drops[since:] = [Drop(piece, reason, unbound)]

    def _finding(self, piece: str, offer: ProposedFinding) -> Finding:
        if not offer.title.strip():
            raise _Invalid("It has no title.")
        if offer.kind != "strength" and not (offer.change.strip() and offer.acceptance.strip()):
            raise _Invalid("It lacks a change, or a test of that change.")
        if not (citations := self._citations(piece, offer.citations)):
            raise _Invalid("None of its quotes is on the page that it cites.")
        finding = Finding(
            rule="",
            author="model",
            title=tidy(offer.title, 200),
            kind=offer.kind,
            check=offer.check,
            priority=offer.priority,
            priority_reason=tidy(offer.priority_reason, 400),
            why=tidy(offer.why, 1200),
            change=tidy(offer.change, 1200),
            wording=tidy(offer.wording, 1200),
            acceptance=tidy(offer.acceptance, 800),
            citations=citations,
        )
        if is_between_states(self._steps, finding):
            raise _Invalid("Its amounts belong to different choices on one page, so they agree.")
        finding = self._if_missing(piece, offer, finding)
        exhibits = (self._exhibit(f"{piece}'s exhibit", e) for e in offer.exhibits[:1])
        return replace(finding, exhibit=next(exhibits, None))

    def _if_missing(self, piece: str, offer: ProposedFinding, finding: Finding) -> Finding:
        """Absence is observed only on a page that was captured whole. A site never is."""
        first = self._steps[finding.citations[0].step]
        on_page, on_site = offer.absent_from_page.strip(), offer.absent_from_site.strip()
        # The other citations may well show where the site does say it.
        if on_page and (reason := where_said(self._steps, on_page, {page_key(first.url)})):
            raise _Invalid(reason)
        if on_site and (reason := where_said(self._steps, on_site)):
            raise _Invalid(reason)
        unsure = on_site or (on_page and not first.is_whole)
        if unsure and finding.kind == "observed":
            reason = "It calls something missing from more than was read, so it is a hypothesis."
            self._mends.append(Drop(piece, reason))
            return replace(finding, kind="hypothesis")
        return finding

    def _with_rules(self, finding: Finding, claimed: Sequence[int]) -> Finding:
        for number, rule in enumerate(self._rules):
            if number not in self._absorbed and is_duplicate(
                self._steps, finding, rule, claimed=number in claimed
            ):
                self._absorbed.add(number)
                finding = absorbing(self._steps, finding, rule)
        return finding

    def _exhibit(self, piece: str, offer: ProposedExhibit) -> Exhibit | None:
        try:
            if not 2 <= len(offer.panels) <= _MOST_PANELS:
                raise _Invalid(f"An exhibit has 2 to {_MOST_PANELS} panels.")
            panels = tuple(self._panel(piece, panel) for panel in offer.panels)
            order = [panel.citation.step for panel in panels if panel.citation]
            if not order:
                raise _Invalid("None of its panels was observed.")
            if offer.kind == "sequence" and order != sorted(order):
                raise _Invalid("Its steps did not happen in that order.")
        except _Invalid as invalid:
            self._drops.append(Drop(piece, str(invalid)))
            return None
        return Exhibit(offer.kind, tidy(offer.title, 160), panels)

    def _panel(self, piece: str, offer: ProposedPanel) -> Panel:
        label = tidy(offer.label, 100)
        if not offer.observed:
            if not offer.proposed.strip():
                raise _Invalid("A panel is neither observed nor proposed.")
            return Panel(label, proposed=tidy(offer.proposed, 400))
        if isinstance(bound := self._bound(piece, offer.observed[0]), Unbound):
            raise _Invalid(bound.reason)
        return Panel(label, max(bound, key=lambda citation: len(citation.quote)))

    def _journeys(self, proposed: Sequence[ProposedJourney]) -> tuple[JourneyOutcome, ...]:
        journeys = []
        for number, offer in enumerate(proposed):
            piece = f"journey {number}"
            citations = self._citations(piece, offer.citations)
            walked = {n for n in offer.steps if 0 <= n < len(self._steps)}
            if number >= _MOST_JOURNEYS or not offer.task.strip():
                self._drops.append(Drop(piece, "It has no task, or is one too many."))
            elif not citations and offer.outcome in ("answered", "partly_answered"):
                self._drops.append(Drop(piece, "No quote shows the answer that it reports."))
            else:
                steps = tuple(sorted(walked | {citation.step for citation in citations}))
                task, summary = tidy(offer.task, 240), tidy(offer.summary, 800)
                journeys.append(JourneyOutcome(task, offer.outcome, summary, steps, citations))
        return tuple(journeys)

    def _checks(
        self, proposed: Sequence[ProposedCheck], findings: Sequence[Finding]
    ) -> tuple[CheckOutcome, ...]:
        """A check that the model does not settle keeps the rules' outcome."""
        offers = {offer.check: offer for offer in reversed(proposed)}
        with_issues = {f.check for f in (*findings, *self._rules) if f.kind != "strength"}
        outcomes = []
        for check in CHECKS:
            piece = f"check {check}"
            if not (offer := offers.get(check)):
                self._drops.append(Drop(piece, "The model gave no outcome."))
                continue
            counted = len(self._drops)
            citations = self._citations(piece, offer.citations)
            shown = citations or (offer.outcome == "issue" and check in with_issues)
            if offer.outcome == "issue" and check in {f.check for f in self._lost} - with_issues:
                self._drop_whole(counted, piece, "The finding behind it was dropped.")
                continue
            if offer.outcome in ("issue", "none_in_scope") and not shown:
                self._drop_whole(counted, piece, "No quote bears its outcome out.")
                continue
            outcome = CheckOutcome(check, offer.outcome, tidy(offer.detail, 600), (), citations)
            outcomes.append(self._if_whole(piece, replace(outcome, author="model")))
        return tuple(outcomes)

    def _if_whole(self, piece: str, result: CheckOutcome) -> CheckOutcome:
        cited = (self._steps[citation.step] for citation in result.citations)
        if result.outcome != "none_in_scope" or all(step.is_whole for step in cited):
            return result
        reason = "Only part of a page that it rests on was captured."
        self._mends.append(Drop(piece, reason))
        return replace(result, outcome="inconclusive", detail=f"{result.detail} {reason}")

    def _citations(self, piece: str, quotes: Iterable[Quoted]) -> tuple[Citation, ...]:
        citations: list[Citation] = []
        for number, quoted in enumerate(quotes):
            name = f"{piece}'s quote {number}"
            if len(citations) >= _MOST_CITATIONS:
                self._mends.append(Drop(piece, f"Only {_MOST_CITATIONS} quotes were kept."))
                break
            if isinstance(bound := self._bound(name, quoted), Unbound):
                self._drops.append(Drop(name, bound.reason, unbound_quotes=1))
            else:
                citations += bound
        return tuple(dict.fromkeys(citations))

    def _bound(self, piece: str, quoted: Quoted) -> Sequence[Citation] | Unbound:
        bound = bind_indexed(self._steps, quoted.step, quoted.quote, quoted.element)
        if isinstance(bound, Unbound):
            return bound._replace(reason=clip(bound.reason, 200))
        if bound.mend:
            self._mends.append(Drop(piece, bound.mend))
        return bound.citations
