"""The order in which findings are read. A report and its exports number them alike."""

from typing import NamedTuple

from evident.evidence.findings.records import PRIORITIES, Finding
from evident.evidence.report.second_opinion import standings
from evident.evidence.run import Run
from evident.evidence.second_opinion.records import STANDING_IN_WORDS, OpinionStatus

_LEADING = 3


class Ranked(NamedTuple):
    number: int  # as readers see it, from 1
    place: int  # among the run's findings, as tools name it
    finding: Finding
    leads: bool
    is_set_aside: bool  # the owner has dismissed it
    standing: OpinionStatus | None  # None if no second opinion was asked for

    @property
    def is_blocked(self) -> bool:
        return self.standing == "blocked"

    @property
    def standing_in_words(self) -> str:
        return STANDING_IN_WORDS[self.standing] if self.standing else ""


def ranked(run: Run) -> list[Ranked]:
    """What to change before what to keep, by priority, and a reader's findings before a rule's.

    What a verifier has blocked comes after what is to be changed, and never leads.
    """
    findings = run.findings
    aside = {f.finding for f in run.history.feedback if f.dismissed} if run.history else set()
    stands = dict(enumerate(standings(run)))

    def demotions(place: int) -> tuple[bool, bool, bool]:
        return findings[place].kind == "strength", stands.get(place) == "blocked", place in aside

    def urgency(place: int) -> tuple[tuple[bool, ...], int, bool]:
        finding = findings[place]
        return demotions(place), PRIORITIES.index(finding.priority), finding.author == "rule"

    return [
        Ranked(
            number,
            place,
            findings[place],
            leads=number <= _LEADING and not any(demotions(place)),
            is_set_aside=place in aside,
            standing=stands.get(place),
        )
        for number, place in enumerate(sorted(range(len(findings)), key=urgency), 1)
    ]
