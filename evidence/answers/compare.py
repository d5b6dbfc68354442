"""Setting answers, and competitors' pages, beside the site's own words. Both sides must bind."""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.answers.records import Answer, Comparison, Competitor, Contrast
from evident.evidence.answers.reply_schemas import (
    ProposedComparison,
    ProposedCompetitor,
    ProposedContrast,
)
from evident.evidence.capture.step import Step
from evident.evidence.findings.highlights import best_pictured
from evident.evidence.findings.proposal import Quoted
from evident.evidence.findings.quotes import Unbound, bind_indexed
from evident.evidence.findings.records import Citation
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import bind, clip, tidy

_MOST_COMPARISONS = 8


def compared(
    piece: str,
    answer: Answer,
    proposed: Sequence[ProposedComparison],
    steps: Sequence[Step],
    drops: list[Drop],
) -> tuple[Comparison, ...]:
    comparisons = []
    for number, offer in enumerate(proposed[:_MOST_COMPARISONS]):
        said = bind(offer.answer_quote, answer.text) or ""
        citations = _cited(piece, offer.citations, steps, drops)
        if offer.answer_quote.strip() and not said:
            reason = "Its quote is not in the answer."
        elif isinstance(citations, Unbound):
            reason = citations.reason
        elif not (said or citations):
            reason = "It quotes neither the answer nor the site."
        elif offer.relation == "omitted" and not citations:
            reason = "It does not quote what the site says."
        elif offer.relation in ("consistent", "in_tension") and not (said and citations):
            reason = "It needs a quote from both the answer and the site."
        else:
            note = tidy(offer.note, 400)
            comparisons.append(Comparison(offer.relation, offer.topic, said, citations, note))
            continue
        drops.append(Drop(f"{piece}'s comparison {number}", reason))
    return tuple(comparisons)


def contrasted(
    competitor: Competitor,
    offer: ProposedCompetitor | None,
    steps: Sequence[Step],
    most: int,
    drops: list[Drop],
) -> Competitor:
    """With no bound contrast there is nothing to base a change on, so none is shown."""
    piece = f"competitor “{competitor.name}”"
    bare = replace(competitor, why="", contrasts=(), change="")
    if competitor.page is None:
        return bare
    if offer is None:
        drops.append(Drop(piece, "It was not compared."))
        return bare
    if not offer.is_alternative:
        return replace(bare, why=f"Judged not to be an alternative. {tidy(offer.why, 400)}".strip())
    contrasts = []
    for number, proposed in enumerate(offer.contrasts[:most]):
        contrast = _contrast(piece, proposed, competitor.page, steps, drops)
        if isinstance(contrast, Unbound):
            drops.append(Drop(f"{piece}'s contrast {number}", contrast.reason))
        else:
            contrasts.append(contrast)
    if not contrasts:
        return bare
    why, change = tidy(offer.why, 400), tidy(offer.change, 800)
    return replace(bare, why=why, contrasts=tuple(contrasts), change=change)


def _contrast(
    piece: str, offer: ProposedContrast, page: Step, steps: Sequence[Step], drops: list[Drop]
) -> Contrast | Unbound:
    theirs = bind_indexed([page], 0, offer.their_quote, offer.their_element)
    if isinstance(theirs, Unbound):
        return Unbound("Its quote is not on the competitor's page.")
    if isinstance(ours := _cited(piece, offer.ours, steps, drops), Unbound):
        return ours
    return Contrast(tidy(offer.topic, 100), tuple(theirs.citations), ours, tidy(offer.note, 400))


def _cited(
    piece: str, quotes: Sequence[Quoted], steps: Sequence[Step], drops: list[Drop]
) -> tuple[Citation, ...] | Unbound:
    """Unbound if it has quotes and none binds: to show none would say that the site is silent."""
    results = [bind_indexed(steps, q.step, q.quote, q.element) for q in quotes[:3]]
    citations = [c for bound in results if not isinstance(bound, Unbound) for c in bound.citations]
    reasons = [clip(result.reason, 200) for result in results if isinstance(result, Unbound)]
    if reasons and not citations:
        return Unbound(reasons[0])
    drops.extend(Drop(f"a quote of {piece}", reason, unbound_quotes=1) for reason in reasons)
    return tuple(best_pictured(citation, steps) for citation in dict.fromkeys(citations))
