"""The order in which findings are read. A report and its exports number them alike."""

from typing import NamedTuple, get_args

from evidence.finding import Finding, Priority
from evidence.run import Run

_LEADING = 3


class Ranked(NamedTuple):
    number: int  # as readers see it, from 1
    place: int  # among the run's findings, as tools name it
    finding: Finding
    leads: bool
    is_set_aside: bool  # the owner has dismissed it


def ranked(run: Run) -> list[Ranked]:
    """What to change before what to keep, by priority, and a reader's findings before a rule's."""
    findings = judged.findings if (judged := run.judged) else ()
    aside = {f.finding for f in run.history.feedback if f.dismissed} if run.history else set()

    def urgency(place: int) -> tuple[bool, bool, int, bool]:
        finding = findings[place]
        priority = get_args(Priority).index(finding.priority)
        return finding.kind == "strength", place in aside, priority, finding.author == "rule"

    return [
        Ranked(
            number,
            place,
            findings[place],
            leads=number <= _LEADING and not any(urgency(place)[:2]),
            is_set_aside=place in aside,
        )
        for number, place in enumerate(sorted(range(len(findings)), key=urgency), 1)
    ]
