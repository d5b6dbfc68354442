"""The order in which findings are read. A report and its exports number them alike."""

from typing import NamedTuple, get_args

from evidence.finding import Finding, Priority
from evidence.opinion import STANDING_IN_WORDS, Standing
from evidence.run import Run
from evidence.standing import standings

_LEADING = 3


class Ranked(NamedTuple):
    number: int  # as readers see it, from 1
    place: int  # among the run's findings, as tools name it
    finding: Finding
    leads: bool
    is_set_aside: bool  # the owner has dismissed it
    standing: Standing | None  # None if no second opinion was asked for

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
    findings = judged.findings if (judged := run.judged) else ()
    aside = {f.finding for f in run.history.feedback if f.dismissed} if run.history else set()
    stands = dict(enumerate(standings(run)))

    def urgency(place: int) -> tuple[bool, bool, bool, int, bool]:
        finding = findings[place]
        priority = get_args(Priority).index(finding.priority)
        is_blocked, is_strength = stands.get(place) == "blocked", finding.kind == "strength"
        return is_strength, is_blocked, place in aside, priority, finding.author == "rule"

    return [
        Ranked(
            number,
            place,
            findings[place],
            leads=number <= _LEADING and not any(urgency(place)[:3]),
            is_set_aside=place in aside,
            standing=stands.get(place),
        )
        for number, place in enumerate(sorted(range(len(findings)), key=urgency), 1)
    ]
