"""Describes the second opinion on a run's findings, or on a Hermes turn."""

from collections import Counter
from collections.abc import Iterator

from evident.evidence.run import Run
from evident.evidence.second_opinion.records import STATUS_IN_WORDS, OpinionStatus, combine_opinions
from evident.evidence.text.normalize import count

_FINDING_WORDS: dict[OpinionStatus, str] = {
    **STATUS_IN_WORDS,
    "caution": "with a caution",
    "note": "with a note",
    "no_objection": "with no objection",
}
_TURN_HEADLINES: dict[OpinionStatus, str] = {
    "blocked": "A verifier raised a blocker against this turn",
    "caution": "A verifier raised a caution about this turn",
    "note": "A verifier left a note on this turn",
    "no_objection": "No verifier objected to this turn",
    "partly_read": "Not every verifier read this turn",
    "unread": "No verifier read this turn",
}
_MOST_CAUSES = 2


def list_opinion_statuses(run: Run) -> list[OpinionStatus]:
    """Returns each finding's status in stored order, or nothing if no opinion was asked for."""
    if not (run.plan.wants_second_opinion or run.second_opinions):
        return []
    return [combine_opinions(run.opinions_on(index)) for index in range(len(run.findings))]


def find_blocked(run: Run) -> tuple[int, ...]:
    """Returns the indexes of the findings that a verifier blocked."""
    return tuple(
        index for index, result in enumerate(list_opinion_statuses(run)) if result == "blocked"
    )


def describe_turn_opinion(run: Run) -> str:
    return _TURN_HEADLINES[combine_opinions(run.opinions_on(None))]


def describe_finding_opinions(run: Run) -> str:
    if not (results := Counter(list_opinion_statuses(run))):
        return ""
    counts = ", ".join(f"{results[s]} {words}" for s, words in _FINDING_WORDS.items() if results[s])
    return f"Second opinion on {count(results.total(), 'finding')}: {counts}."


def list_opinion_gaps(run: Run) -> Iterator[str]:
    """Yields a note on anything that the verifiers did not read as the operator asked."""
    if list_opinion_statuses(run) and not (run.second_opinions or run.plan.route):
        yield "A second opinion needs a model, and this run had none."
    failures = [o.failure for each in run.second_opinions for o in each.opinions if o.failure]
    if failures:
        causes = " ".join(cause for cause, _ in Counter(failures).most_common(_MOST_CAUSES))
        lost = count(len(failures), "opinion is missing, and was", "opinions are missing, and were")
        yield f"{lost} not counted. {causes}"
    yield from dict.fromkeys(caveat for each in run.second_opinions for caveat in each.caveats)
