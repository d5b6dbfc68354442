"""The validator for proposed findings, whether a model or the calling agent wrote them.

Both get the same checks. Only what happens to a fault differs. A model's reply is paid for and
cannot be corrected, so the faulty piece is dropped and the rest is kept. An agent can try again,
so each fault is listed as a rejection and nothing is saved.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from evident.evidence.capture.step import Step
from evident.evidence.capture.urls import page_key
from evident.evidence.findings.disproved_claims import (
    blames_stopped_control,
    compares_choices,
    disprove_absence,
)
from evident.evidence.findings.proposal import (
    ProposedExhibit,
    ProposedFinding,
    ProposedPanel,
    ProposedQuote,
)
from evident.evidence.findings.quotes import QuotePlace, UnboundQuote, bind_quote, find_nearest_text
from evident.evidence.findings.records import Citation, Exhibit, Finding, FindingKind, Panel
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import clip, tidy

# These limits are for a model's reply. The schema of the agent's tool has limits of its own.
_MOST_FINDINGS = 12
_MOST_CITATIONS = 8
_MOST_PANELS = 5
_ADVICE_ON_CHOICES = (
    "Remove this finding. If the fault is in what one of the choices offers, and not that the "
    "amounts differ, send it under `offer_clarity` or `terms_at_decision`."
)
_AMBIGUOUS = (
    "The quote is in several places of its step. Give the citation the `element` of the one that "
    "you mean, from `candidates` or from evident_inspect. Cite it once for each if you mean all."
)


class Rejection(Struct, frozen=True, omit_defaults=True):
    """A fault in an agent's review. The indexes count within the review that it sent."""

    finding: int
    citation: int  # 0 if the fault is in the finding as a whole
    reason: str
    nearest: str  # the real text that is most like a quote that was not found
    candidates: tuple[QuotePlace, ...] = ()  # the places of a quote that is in several


class _Invalid(Exception):
    """The finding or exhibit cannot be accepted. Only an agent can act on the advice."""

    def __init__(self, reason: str, advice: str = "") -> None:
        self.reason, self.advice = reason, advice


def lacks_change(kind: FindingKind, change: str, acceptance: str) -> bool:
    """Tells whether an issue fails to say what to change, or how to tell that it is done."""
    return kind != "strength" and not (change.strip() and acceptance.strip())


class FindingValidator:
    """Checks one review against the steps, and records what it drops, corrects or rejects."""

    def __init__(self, steps: Sequence[Step], policy: Literal["drop", "reject"]) -> None:
        self._steps = steps
        self._is_model = policy == "drop"
        self.drops: list[Drop] = []
        self.corrections: list[Drop] = []
        self.rejections: list[Rejection] = []
        self.unbound_quotes = 0  # how many of the rejections are for a quote that was not found

    def validate_findings(self, proposed: Sequence[ProposedFinding]) -> dict[int, Finding | None]:
        """Returns each finding by its position, or None if it is invalid. Repeats are left out."""
        results: dict[int, Finding | None] = {}
        seen: set[tuple[str, tuple[Citation, ...]]] = set()
        for position, offer in enumerate(proposed):
            piece, first_drop = f"finding {position}", len(self.drops)
            if not self._is_model and self._reject_unbound_quotes(position, offer):
                results[position] = None
                continue
            try:
                if self._is_model and len(seen) == _MOST_FINDINGS:
                    raise _Invalid(f"A review can have at most {_MOST_FINDINGS} findings.")
                finding = self._validate_finding(piece, offer)
            except _Invalid as invalid:
                results[position] = None
                if self._is_model:
                    self.drop_whole(piece, invalid.reason, first_drop)
                else:
                    reason = f"{invalid.reason} {invalid.advice}".strip()
                    self.rejections.append(Rejection(position, 0, reason, ""))
                continue
            if (finding.title, finding.citations) in seen:
                self.corrections.append(Drop(piece, "It repeats an earlier finding."))
            else:
                seen.add((finding.title, finding.citations))
                results[position] = finding
        return results

    def bind_quotes(self, piece: str, quotes: Iterable[ProposedQuote]) -> tuple[Citation, ...]:
        """Returns citations for the quotes that bind, and drops the others."""
        citations: list[Citation] = []
        for position, quoted in enumerate(quotes):
            name = f"{piece}'s quote {position}"
            if self._is_model and len(citations) >= _MOST_CITATIONS:
                self.corrections.append(Drop(piece, f"Only {_MOST_CITATIONS} quotes were kept."))
                break
            if isinstance(bound := self._bind(name, quoted), UnboundQuote):
                self.drops.append(Drop(name, bound.reason, unbound_quotes=1))
            else:
                citations += bound
        return tuple(dict.fromkeys(citations))

    def drop_whole(self, piece: str, reason: str, first_drop: int) -> None:
        """Replaces the drops of a piece's parts, from `first_drop` on, with one for the piece."""
        unbound = sum(drop.unbound_quotes for drop in self.drops[first_drop:])
        self.drops[first_drop:] = [Drop(piece, reason, unbound)]

    def _reject_unbound_quotes(self, position: int, offer: ProposedFinding) -> bool:
        """Rejects each quote that is in no place or in several, and tells if there was one."""
        before = len(self.rejections)
        for citation, quoted in enumerate(offer.citations):
            bound = bind_quote(self._steps, quoted, saw_indexes=False)
            if isinstance(bound, UnboundQuote):
                nearest = find_nearest_text(self._steps, quoted)
                self.rejections.append(Rejection(position, citation, bound.reason, nearest))
                self.unbound_quotes += 1
            elif bound.places:
                self.rejections.append(Rejection(position, citation, _AMBIGUOUS, "", bound.places))
        return len(self.rejections) > before

    def _validate_finding(self, piece: str, offer: ProposedFinding) -> Finding:
        if not offer.title.strip():
            raise _Invalid("It has no title.")
        if lacks_change(offer.kind, offer.change, offer.acceptance):
            raise _Invalid("It lacks a change, or a test of that change.")
        if not (citations := self.bind_quotes(piece, offer.citations)):
            raise _Invalid("None of its quotes is on the page that it cites.")
        finding = Finding(
            rule="",
            author="model" if self._is_model else "host",
            title=self._fit(offer.title, 200),
            kind=offer.kind,
            check=offer.check,
            priority=offer.priority,
            priority_reason=self._fit(offer.priority_reason, 400),
            why=self._fit(offer.why, 1200),
            change=self._fit(offer.change, 1200),
            wording=self._fit(offer.wording, 1200),
            acceptance=self._fit(offer.acceptance, 800),
            citations=citations,
        )
        if compares_choices(self._steps, finding):
            reason = "Its amounts belong to different choices on one page, so they do not conflict."
            raise _Invalid(reason, _ADVICE_ON_CHOICES)
        if finding.kind != "strength" and (label := blames_stopped_control(self._steps, finding)):
            reason = (
                f"Evident kept “{clip(label, 60)}” from working, which is no fault of the site."
            )
            raise _Invalid(reason, "Remove this finding.")
        finding = self._check_absence(piece, offer, finding)
        exhibits = (self._validate_exhibit(f"{piece}'s exhibit", e) for e in offer.exhibits)
        return replace(finding, exhibit=next(exhibits, None))

    def _fit(self, text: str, length: int) -> str:
        return tidy(text, length) if self._is_model else text

    def _check_absence(self, piece: str, offer: ProposedFinding, finding: Finding) -> Finding:
        """Checks a claim that some words are missing from the page or from the site.

        Absence can be observed only on a page that was captured whole, and a scan never captures
        a whole site. Any other such claim becomes a hypothesis.
        """
        first = self._steps[finding.citations[0].step]
        on_page, on_site = offer.absent_from_page.strip(), offer.absent_from_site.strip()
        # Only the first citation's page is searched. The others may show where the site says it.
        if on_page and (reason := disprove_absence(self._steps, on_page, {page_key(first.url)})):
            raise _Invalid(reason)
        if on_site and (reason := disprove_absence(self._steps, on_site)):
            raise _Invalid(reason)
        is_unproven = on_site or (on_page and not first.is_whole)
        if is_unproven and finding.kind == "observed":
            reason = (
                "What it calls missing may be in text that was not read, so it is a hypothesis."
            )
            self.corrections.append(Drop(piece, reason))
            return replace(finding, kind="hypothesis")
        return finding

    def _validate_exhibit(self, piece: str, offer: ProposedExhibit) -> Exhibit | None:
        try:
            if not 2 <= len(offer.panels) <= _MOST_PANELS:
                raise _Invalid(f"An exhibit must have 2 to {_MOST_PANELS} panels.")
            panels = tuple(self._validate_panel(piece, panel) for panel in offer.panels)
            order = [panel.citation.step for panel in panels if panel.citation]
            if not order:
                raise _Invalid("None of its panels was observed.")
            if offer.kind == "sequence" and order != sorted(order):
                raise _Invalid("Its steps did not happen in that order.")
        except _Invalid as invalid:
            self.drops.append(Drop(piece, invalid.reason))
            return None
        return Exhibit(offer.kind, tidy(offer.title, 160), panels)

    def _validate_panel(self, piece: str, offer: ProposedPanel) -> Panel:
        label = tidy(offer.label, 100)
        if not offer.observed:
            if not offer.proposed.strip():
                raise _Invalid("A panel is neither observed nor proposed.")
            return Panel(label, proposed=tidy(offer.proposed, 400))
        if isinstance(bound := self._bind(piece, offer.observed[0]), UnboundQuote):
            raise _Invalid(bound.reason)
        return Panel(label, max(bound, key=lambda citation: len(citation.quote)))

    def _bind(self, piece: str, quoted: ProposedQuote) -> list[Citation] | UnboundQuote:
        bound = bind_quote(self._steps, quoted, saw_indexes=self._is_model)
        if isinstance(bound, UnboundQuote):
            return UnboundQuote(clip(bound.reason, 200))
        if bound.correction:
            self.corrections.append(Drop(piece, bound.correction))
        return bound.citations
