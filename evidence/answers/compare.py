"""Validates comparisons of the site with AI answers and with competitors' pages.

The quotes on both sides must be found in stored text. A model's proposals and a calling agent's
both go through these functions.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from evident.evidence.answers.model_reply_schemas import (
    ProposedComparison,
    ProposedCompetitor,
    ProposedContrast,
)
from evident.evidence.answers.records import Answer, Comparison, Competitor, Contrast
from evident.evidence.answers.report_arguments import (
    SuppliedComparison,
    SuppliedCompetitor,
    SuppliedContrast,
)
from evident.evidence.capture.step import Step
from evident.evidence.findings.highlights import move_to_pictured_step
from evident.evidence.findings.proposal import ProposedQuote
from evident.evidence.findings.quotes import UnboundQuote, bind_quote
from evident.evidence.findings.records import Citation
from evident.evidence.llm.parse_reply import Drop
from evident.evidence.text.normalize import clip, find_exact_quote, tidy

_MOST_COMPARISONS = 8


def bind_comparisons(
    piece: str,
    answer: Answer,
    proposed: Sequence[ProposedComparison | SuppliedComparison],
    steps: Sequence[Step],
    drops: list[Drop],
) -> tuple[Comparison, ...]:
    """Returns the valid comparisons of an answer with the site, and adds the rest to `drops`."""
    comparisons = []
    for number, proposal in enumerate(proposed[:_MOST_COMPARISONS]):
        answer_quote = find_exact_quote(proposal.answer_quote, answer.text) or ""
        citations = _bind_site_quotes(piece, proposal.citations, steps, drops)
        if proposal.answer_quote.strip() and not answer_quote:
            reason = "Its quote is not in the answer."
        elif isinstance(citations, UnboundQuote):
            reason = citations.reason
        elif not (answer_quote or citations):
            reason = "It quotes neither the answer nor the site."
        elif proposal.relation == "omitted" and not citations:
            reason = "It does not quote what the site says."
        elif proposal.relation in ("consistent", "in_tension") and not (answer_quote and citations):
            reason = "It needs a quote from both the answer and the site."
        else:
            note = tidy(proposal.note, 400)
            comparisons.append(
                Comparison(proposal.relation, proposal.topic, answer_quote, citations, note)
            )
            continue
        drops.append(Drop(f"{piece}'s comparison {number}", reason))
    return tuple(comparisons)


def bind_contrasts(
    competitor: Competitor,
    proposal: ProposedCompetitor | SuppliedCompetitor | None,
    steps: Sequence[Step],
    most: int,
    drops: list[Drop],
) -> Competitor:
    """Returns the competitor with up to `most` valid contrasts, and adds the rest to `drops`.

    If no contrast is valid, the suggested change has no basis and is left out too.
    """
    piece = f"competitor “{competitor.name}”"
    bare = replace(competitor, why="", contrasts=(), change="")
    if competitor.page is None:
        return bare
    if proposal is None:
        drops.append(Drop(piece, "It was not compared."))
        return bare
    if not proposal.is_alternative:
        return replace(
            bare, why=f"Judged not to be an alternative. {tidy(proposal.why, 400)}".strip()
        )
    contrasts = []
    points: Sequence[ProposedContrast | SuppliedContrast] = proposal.contrasts[:most]
    for number, point in enumerate(points):
        contrast = _bind_contrast(piece, point, competitor.page, steps, drops)
        if isinstance(contrast, UnboundQuote):
            drops.append(Drop(f"{piece}'s contrast {number}", contrast.reason))
        else:
            contrasts.append(contrast)
    if not contrasts:
        return bare
    why, change = tidy(proposal.why, 400), tidy(proposal.change, 800)
    return replace(bare, why=why, contrasts=tuple(contrasts), change=change)


def _bind_contrast(
    piece: str,
    proposal: ProposedContrast | SuppliedContrast,
    page: Step,
    steps: Sequence[Step],
    drops: list[Drop],
) -> Contrast | UnboundQuote:
    theirs = bind_quote(
        [page], ProposedQuote(0, proposal.their_quote, proposal.their_element), saw_indexes=True
    )
    if isinstance(theirs, UnboundQuote):
        return UnboundQuote("Its quote is not on the competitor's page.")
    if isinstance(ours := _bind_site_quotes(piece, proposal.ours, steps, drops), UnboundQuote):
        return ours
    return Contrast(
        tidy(proposal.topic, 100), tuple(theirs.citations), ours, tidy(proposal.note, 400)
    )


def _bind_site_quotes(
    piece: str, quotes: Sequence[ProposedQuote], steps: Sequence[Step], drops: list[Drop]
) -> tuple[Citation, ...] | UnboundQuote:
    """Binds quotes of the site.

    If there are quotes and none binds, the result is Unbound, because an empty result would mean
    that the site does not cover the point.
    """
    results = [bind_quote(steps, q, saw_indexes=True) for q in quotes[:3]]
    citations = [
        c for bound in results if not isinstance(bound, UnboundQuote) for c in bound.citations
    ]
    reasons = [clip(result.reason, 200) for result in results if isinstance(result, UnboundQuote)]
    if reasons and not citations:
        return UnboundQuote(reasons[0])
    drops.extend(Drop(f"a quote of {piece}", reason, unbound_quotes=1) for reason in reasons)
    return tuple(move_to_pictured_step(citation, steps) for citation in dict.fromkeys(citations))
